"""Imports torch in a thread of a running server, without stopping its event loop."""

import ctypes
import gc
import importlib
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from boxscore_server.engine.worker import NoDeviceError

_LIBRARIES = {"libtorch_global_deps.so": os.RTLD_GLOBAL, "libtorch.so": os.RTLD_LOCAL}
"""torch's large libraries, in the order and the scope in which it loads them itself."""


def load_torch() -> None:
    """Imports torch, holding the GIL only briefly. Raises NoDeviceError if torch is missing."""
    if "torch" in sys.modules:
        return
    if not (spec := find_spec("torch")) or not spec.origin:
        raise NoDeviceError("torch is not installed, which boxscore[server] brings")
    # Python holds the GIL while it loads a library, but releases it for a call to C's own dlopen.
    # If a library fails to load here, the import loads it in its own way or says why it cannot.
    dlopen = ctypes.CDLL(None).dlopen
    for name, scope in _LIBRARIES.items():
        dlopen(bytes(Path(spec.origin).parent / "lib" / name), os.RTLD_NOW | scope)
    # A garbage collection would hold the GIL while it visits torch's many objects, which all stay.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        importlib.import_module("torch")
        gc.freeze()
    finally:
        if was_collecting:
            gc.enable()
