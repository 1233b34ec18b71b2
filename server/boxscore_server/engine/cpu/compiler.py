"""Compiles stages and kernels, and keeps them in numba's disk cache.

Compiling runs `shielded`, since Ctrl-C inside numba or llvmlite can leave their locks held.
"""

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
from boxscore.core.layouts import LAYOUTS
from boxscore.core.limits import MAX_COORDINATE
from boxscore.core.options import TOLERANCE
from boxscore.core.threads import shielded
from boxscore.core.vocabulary import GRADES
from boxscore_server.engine.cpu.disk_cache import KernelCache, StageCache, disk_cache
from boxscore_server.engine.cpu.vectors import Loop, write_stage
from boxscore_server.engine.cpu.workspace import MOST_COORDINATES, MOST_SIMD_LANES

_SOURCES = (
    *Path(boxscore_server.__file__).parent.glob("engine/cpu/*.py"),
    *Path(boxscore_server.__file__).parent.glob("geometry/*.py"),
)
_COMPILED_IN = [
    MAX_COORDINATE,
    MOST_COORDINATES,
    GRADES,
    TOLERANCE,
    *(path.read_bytes() for path in sorted(_SOURCES)),
]
_DIGEST = hashlib.sha256(repr(_COMPILED_IN).encode()).hexdigest()[:10]
"""A hash of all sources and constants that go into compiled code. It is part of each cache key."""

Function = TypeVar("Function", bound=Callable[..., Any])

_libraries: dict[str, Any] = {}
"""The loaded machine code of each stage, by name. Holding it here keeps its address valid."""

_ARRAY_TYPES = [
    Array(number, axes, layout, readonly)
    for number in integer_domain | real_domain
    for axes, layout, readonly in product((1, 2, 3), "CFA", (False, True))
]
"""Every numba array type that a kernel can meet, made in advance and kept alive.

numba makes a type when it first meets it, and takes no lock. Two threads could so make duplicates
of one type, which no kernel would accept from then on.
"""


def compile_stage(name: str, loops: Callable[[], Sequence[Loop]]) -> int:
    """Compiles a stage, or loads it from the cache, and returns its address for a kernel to call.

    `name` identifies the stage. `loops` describes it, and is called only if it must be compiled.
    """
    return shielded(_compile_stage, name, loops)


def _compile_stage(name: str, loops: Callable[[], Sequence[Loop]]) -> int:
    """Does the work of `compile_stage` in the thread that calls it."""
    with global_compiler_lock:
        if name not in _libraries:
            context = cpu_target.target_context
            cache = disk_cache(StageCache, _renamed_copy(_placeholder, name))
            if (library := cache.load_overload((), context)) is None:
                library = _build(context.codegen(), name, loops())
                cache.save_overload((), library)
            _libraries[name] = library
        return int(_libraries[name].get_pointer_to_function(name))


def compile_kernel(function: Callable[..., Any], name: str, *arguments: Any) -> Any:
    """Compiles a function with numba, or loads it from the cache, for Python code to call.

    `arguments` are the numba types of its parameters, and `name` is its key in the cache. The
    compiled function releases the GIL.
    """
    return shielded(_compile_kernel, _renamed_copy(function, name), arguments)


def _compile_kernel(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Does the work of `compile_kernel` in the thread that calls it."""
    kernel = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    kernel._cache = disk_cache(KernelCache, function)
    kernel.compile(arguments)
    kernel.disable_compile()
    return kernel


def subroutine(function: Function) -> Function:
    """Decorates a function so that compiled kernels can call it, with no reference counting."""
    register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    return function


def _build(codegen: Any, name: str, loops: Sequence[Loop]) -> Any:
    """Compiles a stage's loops for this CPU, and returns the numba library that holds the code."""
    library = codegen.create_library(name)
    library.enable_object_caching()
    # numba would optimize each function, and then the whole module again. A stage is one function,
    # so the first of those only adds to the time of a first start.
    library._optimize_functions = lambda _: None
    module = library.create_ir_module(name)
    simd_lanes = MOST_SIMD_LANES // (2 if "+avx512f" in codegen.magic_tuple()[2] else 4)
    # Rotated boxes take long chains of dependent steps. With two registers' worth of pairs, the CPU
    # works on one chain while the other waits. In their gradients, as in other stages, that only
    # makes registers run out.
    is_rotated = any(layout.has_angle and key in name for key, layout in LAYOUTS.items())
    registers = 2 if is_rotated and "gradient" not in name else 1
    write_stage(module, name, loops, registers * simd_lanes)
    library.add_ir_module(module)
    library.finalize()
    return library


def _renamed_copy(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Copies a function under a name that ends in the sources' hash, for its own cache entry.

    numba alone would notice a change only in the function's own file. Also, two processes that add
    to one cache entry at the same time can swap each other's code.
    """
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{name}_{_DIGEST}"
    return copy


def _placeholder() -> None:
    """Does nothing. numba keys its cache by functions, so stages are cached under copies of it."""
