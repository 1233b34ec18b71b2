"""Compiles kernels, and keeps them in numba's disk cache."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

import boxscore_server.engine.cpu.primitives
from boxscore.core.limits import COORDINATE
from boxscore.core.vocabulary import GRADES

_SOURCES = (
    *Path(boxscore_server.__file__).parent.glob("engine/cpu/*.py"),
    *Path(boxscore_server.__file__).parent.glob("geometry/*.py"),
)
_INPUTS = [COORDINATE, GRADES, *(path.read_bytes() for path in sorted(_SOURCES))]
_DIGEST = hashlib.sha256(repr(_INPUTS).encode()).hexdigest()[:10]


def compile_stage(function: Callable[..., None], name: str) -> Any:
    """A C function of (workspace, count, index), for a kernel to call by its address."""
    signature = numba.void(numba.types.CPointer(numba.float64), numba.intp, numba.intp)
    return numba.cfunc(signature, **_options(function, name))(function)


def compile_kernel(function: Callable[..., Any], name: str, *arguments: Any) -> Any:
    """A function to call from Python, which releases the GIL."""
    return numba.njit(arguments, nogil=True, **_options(function, name))(function)


def _options(function: Callable[..., Any], name: str) -> dict[str, Any]:
    # numba notices a change in the function's own file only, and processes that add to one
    # function's cache entry at once can swap each other's code. A name of its own settles both.
    function.__qualname__ = f"{name}_{_DIGEST}"
    return {"cache": _can_cache(function), "error_model": "numpy"}


def _can_cache(function: Callable[..., Any]) -> bool:
    try:
        FunctionCache(function)
    except RuntimeError:  # no folder is writable
        return False
    return True
