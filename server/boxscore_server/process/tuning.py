"""Settings of the interpreter and the allocator. They affect the whole process, so only the server
sets them, never the embedded engine.
"""

import asyncio
import ctypes
import gc
import platform
import sys
from collections.abc import Callable

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune_process() -> None:
    # A busy thread otherwise keeps the event loop from the GIL for 5 ms at every turn.
    sys.setswitchinterval(0.0002)
    if _GLIBC:
        # Each message would otherwise be mapped, faulted in page by page, and unmapped.
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        _GLIBC.mallopt(_M_ARENA_MAX, 2)


def freeze_heap() -> None:
    """Keeps the objects that torch and numba have loaded out of later garbage collections."""
    gc.freeze()
    gc.enable()


async def return_free_memory(seconds_quiet: Callable[[], float]) -> None:
    """Hands freed memory back to the system now and then, until cancelled."""
    while True:
        await asyncio.sleep(2)
        # A failed call leaves a reference cycle that holds its request. The cycle has too few
        # objects to trigger a collection by itself.
        gc.collect()
        # Between bursts of large requests, trimmed pages would only be faulted in again.
        if _GLIBC and seconds_quiet() > 8:
            await asyncio.to_thread(_GLIBC.malloc_trim, 0)
