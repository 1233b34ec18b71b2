"""The scratch memory through which stages pass a block of boxes.

Each field of a box or a pair has a row of BLOCK values, so that a stage takes several pairs at a
time, and the rows in use stay in the L1 cache.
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

MOST_LANES = 16
"""A stage rounds its count up to at most a multiple of this."""
MOST_FIELDS = 24

NWD_SCALE, GOOD_FROM, EXCELLENT_FROM, LARGEST = range(4)
GRADES = WEIGHTS = 8
RESULTS = GRADES + ROW
PRED = RESULTS + 5 * ROW
TARGET = PRED + 5 * ROW
# Matrices keep terms, and pairwise scoring keeps pairs, so the two can share rows.
PRED_TERMS = PAIRS = TARGET + 5 * ROW
TARGET_TERMS = PAIR_GRADIENTS = PAIRS + MOST_FIELDS * ROW
SIZE = PAIR_GRADIENTS + MOST_FIELDS * ROW

READ_PREDS, READ_TARGETS = -1, -2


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


prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)
allocate: Callable[[], Any] = intrinsic(_allocate)
run: Callable[[int, Any, int, int], None] = intrinsic(_run)
pointer: Callable[..., Any] = intrinsic(_pointer)
