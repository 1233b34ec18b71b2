"""Compiles stages and kernels, and keeps them in numba's disk cache."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable
from numba.types import Array, integer_domain, real_domain

import boxscore_server
from boxscore.core.limits import COORDINATE
from boxscore.core.options import TIE
from boxscore.core.vocabulary import GRADES, ROTATED
from boxscore_server.engine.cpu.disk_cache import KernelCache, StageCache, disk_cache
from boxscore_server.engine.cpu.vectors import Loop, write_stage
from boxscore_server.engine.cpu.workspace import MOST_LANES

_SOURCES = (
    *Path(boxscore_server.__file__).parent.glob("engine/cpu/*.py"),
    *Path(boxscore_server.__file__).parent.glob("geometry/*.py"),
)
_INPUTS = [COORDINATE, GRADES, TIE, *(path.read_bytes() for path in sorted(_SOURCES))]
_DIGEST = hashlib.sha256(repr(_INPUTS).encode()).hexdigest()[:10]

Function = TypeVar("Function", bound=Callable[..., Any])

_libraries: dict[str, Any] = {}

# numba makes a type when it first meets it, with no lock. Two threads can so make twins that no
# kernel accepts, from then on. Types that are made here, and kept, are only ever looked up.
_ARRAY_TYPES = [
    Array(number, axes, layout, readonly)
    for number in integer_domain | real_domain
    for axes, layout, readonly in product((1, 2, 3), "CFA", (False, True))
]


def compile_stage(name: str, loops: Callable[[], Sequence[Loop]]) -> int:
    """The address of a C function of (workspace, count, index), for a kernel to call."""
    with global_compiler_lock:
        if name not in _libraries:
            context, cache = cpu_target.target_context, disk_cache(StageCache, _named(_blank, name))
            if (library := cache.load_overload((), context)) is None:
                library = _build(context.codegen(), name, loops())
                cache.save_overload((), library)
            _libraries[name] = library
        return int(_libraries[name].get_pointer_to_function(name))


def compile_kernel(function: Callable[..., Any], name: str, *arguments: Any) -> Any:
    """A function to call from Python, which releases the GIL."""
    function = _named(function, name)
    kernel = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    kernel._cache = disk_cache(KernelCache, function)
    kernel.compile(arguments)
    kernel.disable_compile()
    return kernel


def subroutine(function: Function) -> Function:
    """Lets kernels call a function. It counts no references to its arrays."""
    register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    return function


def _build(codegen: Any, name: str, loops: Sequence[Loop]) -> Any:
    library = codegen.create_library(name)
    library.enable_object_caching()
    module = library.create_ir_module(name)
    lanes = MOST_LANES // (2 if "+avx512f" in codegen.magic_tuple()[2] else 4)
    # Rotated boxes take long chains of dependent steps. With two registers' worth of pairs, the CPU
    # works on one chain while the other waits. In other stages, that only makes registers run out.
    write_stage(module, name, loops, 2 * lanes if ROTATED in name else lanes)
    library.add_ir_module(module)
    library.finalize()
    return library


def _named(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    # numba notices a change in the function's own file only, and processes that add to one
    # function's cache entry at once can swap each other's code. A name of its own settles both.
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{name}_{_DIGEST}"
    return copy


def _blank() -> None:
    """numba files whatever it caches under a function."""
