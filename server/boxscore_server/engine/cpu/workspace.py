"""The scratch memory through which stages pass a block of boxes.

Each field of a box or a pair has a row of BLOCK values, so that a loop over the block vectorises,
and the rows in use stay in the L1 cache. All offsets are constants, which proves to LLVM that no
two rows overlap.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 128
# A little more than a block, so that rows do not compete for the same cache sets.
ROW = BLOCK + 8

_MOST_FIELDS = 16

NWD_SCALE = 0
SCORES = ROW
PRED_COORDINATES = SCORES + ROW
TARGET_COORDINATES = PRED_COORDINATES + 5 * ROW
# Matrices use boxes, and pairwise scoring uses pairs, so the two can share rows.
PRED_BOXES = PAIRS = TARGET_COORDINATES + 5 * ROW
TARGET_BOXES = PAIR_GRADIENTS = PAIRS + _MOST_FIELDS * ROW
GRADIENTS = PAIR_GRADIENTS + _MOST_FIELDS * ROW
SIZE = GRADIENTS + 5 * ROW


def _leaves(kind: Any, path: tuple[int, ...] = ()) -> list[tuple[int, ...]]:
    if not isinstance(kind, types.BaseTuple):
        return [path] if kind == types.float64 else []
    return [leaf for at, item in enumerate(kind) for leaf in _leaves(item, (*path, at))]


def _cells(builder: Any, work: Any, offset: Any, kind: Any) -> list[tuple[Any, list[int]]]:
    """The address of each float of a nested tuple, with its path in the tuple."""
    assert len(_leaves(kind)) <= _MOST_FIELDS
    first = builder.gep(work, [offset], inbounds=True)
    return [
        (builder.gep(first, [offset.type(row * ROW)], inbounds=True), list(path))
        for row, path in enumerate(_leaves(kind))
    ]


def _store(_context: Any, work: Any, _offset: Any, value: Any) -> Any:
    """store(work, offset, value): writes a nested tuple of floats down a column."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        for cell, path in _cells(builder, args[0], args[1], value):
            builder.store(builder.extract_value(args[2], path), cell)

    return types.void(work, types.intp, value), emit


def _load(_context: Any, work: Any, _offset: Any, like: Any) -> Any:
    """load(work, offset, like): `like`, with its floats read from a column."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        value = args[2]
        for cell, path in _cells(builder, args[0], args[1], like):
            value = builder.insert_value(value, builder.load(cell), path)
        return value

    return like(work, types.intp, like), emit


def _allocate(_context: Any) -> Any:
    """allocate(): a workspace on the caller's stack."""

    def emit(_context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        with builder.goto_entry_block():
            work = builder.alloca(ir.DoubleType(), SIZE)
        work.align = 64
        return work

    return types.CPointer(types.float64)(), emit


def _run(_context: Any, _stage: Any, work: Any, _count: Any, _index: Any) -> Any:
    """run(address, work, count, index): calls a compiled stage."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        stage = ir.FunctionType(ir.VoidType(), [arg.type for arg in args[1:]])
        builder.call(builder.inttoptr(args[0], stage.as_pointer()), args[1:])

    return types.void(types.intp, work, types.intp, types.intp), emit


def _pointer(_context: Any, array: Any, *indices: Any) -> Any:
    """pointer(array, *indices): where a part starts, free of bounds logic and reference counts."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        start = view.data
        for axis, index in enumerate(cgutils.unpack_tuple(builder, args[1])):
            step = builder.mul(builder.extract_value(view.strides, axis), index)
            start = cgutils.pointer_add(builder, start, step)
        return start

    return types.CPointer(array.dtype)(array, types.StarArgTuple([types.intp] * len(indices))), emit


def _prefetch(_context: Any, coordinates: Any, _index: Any) -> Any:
    """prefetch(coordinates, index): starts to load a cache line, even past the array's end."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), cgutils.voidptr_t)
        arguments = [address, *map(cgutils.int32_t, (0, 2, 1))]  # to read, into L2, as data
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch"), arguments
        )

    return types.void(coordinates, types.intp), emit


def _interleave(_context: Any) -> Any:
    """interleave(): has LLVM unroll the vectorised loop before it twice.

    A formula is a long chain of dependent steps, and the CPU can work on a second chain while it
    waits for the first. Without this, a matrix of rotated boxes takes a quarter longer.
    """

    def emit(_context: Any, builder: Any, _signature: Any, _args: Any) -> None:
        module, blocks = builder.module, builder.function.blocks
        hint = module.add_metadata(["llvm.loop.interleave.count", ir.IntType(32)(2)])
        loop = module.add_metadata([hint, hint])
        loop.operands = (loop, hint)
        for index, block in enumerate(blocks):
            if block.terminator and block.terminator.operands[-1] in blocks[: index + 1]:
                block.terminator.set_metadata("llvm.loop", loop)

    return types.void(), emit


prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)
interleave: Callable[[], None] = intrinsic(_interleave)
store: Callable[[Any, int, Any], None] = intrinsic(_store)
load: Callable[[Any, int, Any], Any] = intrinsic(_load)
allocate: Callable[[], Any] = intrinsic(_allocate)
run: Callable[[int, Any, int, int], None] = intrinsic(_run)
pointer: Callable[..., Any] = intrinsic(_pointer)
