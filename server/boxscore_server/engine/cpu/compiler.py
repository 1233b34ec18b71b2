"""Compiles kernels, and keeps them in numba's disk cache."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.ccallback import CFunc

import boxscore_server.engine.cpu.primitives
from boxscore.core.limits import COORDINATE
from boxscore.core.vocabulary import GRADES
from boxscore_server.engine.cpu.disk_cache import disk_cache

_SOURCES = (
    *Path(boxscore_server.__file__).parent.glob("engine/cpu/*.py"),
    *Path(boxscore_server.__file__).parent.glob("geometry/*.py"),
)
_INPUTS = [COORDINATE, GRADES, *(path.read_bytes() for path in sorted(_SOURCES))]
_DIGEST = hashlib.sha256(repr(_INPUTS).encode()).hexdigest()[:10]


def compile_stage(function: Callable[..., None], name: str) -> Any:
    """A C function of (workspace, count, index), for a kernel to call by its address."""
    arguments = numba.types.CPointer(numba.float64), numba.intp, numba.intp
    stage: Any = CFunc(function, (arguments, numba.void), {}, {"error_model": "numpy"})
    stage._cache = _cache_for(function, name)
    stage.compile()
    return stage


def compile_kernel(function: Callable[..., Any], name: str, *arguments: Any) -> Any:
    """A function to call from Python, which releases the GIL."""
    kernel = numba.njit(nogil=True, error_model="numpy")(function)
    kernel._cache = _cache_for(function, name)
    kernel.compile(arguments)
    kernel.disable_compile()
    return kernel


def _cache_for(function: Callable[..., Any], name: str) -> Any:
    # numba notices a change in the function's own file only, and processes that add to one
    # function's cache entry at once can swap each other's code. A name of its own settles both.
    function.__qualname__ = f"{name}_{_DIGEST}"
    return disk_cache(function)
