"""The workspace: the scratch memory in which a kernel and its stages pass a block of boxes.

It is one array of float64 values. Each coordinate, measurement or result has a row in it, with a
value for each pair of the block. So a stage can load several pairs into one SIMD register, and the
rows in use stay in the L1 cache. The constants below are offsets into that array.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from boxscore.core.layouts import LAYOUTS, width_of

BLOCK = 128
"""The most boxes, or pairs of boxes, that the workspace holds at a time."""
ROW = BLOCK + 8
"""The distance between two rows. The padding keeps rows from competing for the same cache sets."""

MOST_SIMD_LANES = 16
"""The most pairs in one iteration of a stage. A stage rounds its count up to whole iterations."""
MOST_COORDINATES = max(map(width_of, LAYOUTS))
"""The rows set aside for the coordinates of a box, or for its gradient."""
MOST_FIELDS = 32
"""The rows set aside for a pair's measurements, or for the terms that depend on one box alone."""

NWD_SCALE, GOOD_FROM, EXCELLENT_FROM, LARGEST = range(4)
"""The offsets of the single numbers that all pairs share.

They are NWD's length scale, the two IoU thresholds of the grades, and the largest number of the
result's type, to which gradients are clamped.
"""
GRADES = WEIGHTS = 8
"""The row of each pair's grade, or in training the row of each pair's upstream gradient."""
RESULTS = GRADES + ROW
"""The first of the rows for a stage's output: one row for a score, or one for each coordinate."""
PRED = RESULTS + MOST_COORDINATES * ROW
"""The first of the rows for the predictions' coordinates."""
TARGET = PRED + MOST_COORDINATES * ROW
"""The first of the rows for the targets' coordinates."""
PRED_TERMS = PAIRS = TARGET + MOST_COORDINATES * ROW
"""The first row of the pairs' measurements, or for a matrix that of the predictions' own terms."""
TARGET_TERMS = PAIR_GRADIENTS = PAIRS + MOST_FIELDS * ROW
"""The first row of the measurements' gradients, or for a matrix that of the targets' own terms."""
SIZE = PAIR_GRADIENTS + MOST_FIELDS * ROW
"""The number of float64 values in the whole workspace."""

PREPARE_PREDS, PREPARE_TARGETS = -1, -2
"""The indices that make a matrix stage fill the PRED_TERMS or the TARGET_TERMS rows."""


def _allocate(_context: Any) -> Any:
    """Defines `allocate()` for kernels, which returns a pointer to a workspace on the stack."""

    def emit_llvm(_context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        """Emits the stack allocation, aligned to a cache line."""
        with builder.goto_entry_block():
            work = builder.alloca(ir.DoubleType(), SIZE)
        work.align = 64
        return work

    return types.CPointer(types.float64)(), emit_llvm


def _run(_context: Any, _stage: Any, work: Any, _count: Any, _index: Any) -> Any:
    """Defines `run(address, work, count, index)` for kernels, which calls a compiled stage."""

    def emit_llvm(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        """Emits an indirect call to the stage's address."""
        stage = ir.FunctionType(ir.VoidType(), [arg.type for arg in args[1:]])
        builder.call(builder.inttoptr(args[0], stage.as_pointer()), args[1:])

    return types.void(types.intp, work, types.intp, types.intp), emit_llvm


def _pointer(_context: Any, array: Any, *indices: Any) -> Any:
    """Defines `pointer(array, *indices)` for kernels, which points to where that subarray starts.

    Unlike a slice, the pointer costs no bounds logic and no reference counting.
    """

    def emit_llvm(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        """Emits the sum of the array's address and each index times its stride."""
        view = context.make_array(array)(context, builder, args[0])
        start = view.data
        for axis, index in enumerate(cgutils.unpack_tuple(builder, args[1])):
            step = builder.mul(builder.extract_value(view.strides, axis), index)
            start = cgutils.pointer_add(builder, start, step)
        return start

    return types.CPointer(array.dtype)(
        array, types.StarArgTuple([types.intp] * len(indices))
    ), emit_llvm


def _prefetch(_context: Any, coordinates: Any, _index: Any) -> Any:
    """Defines `prefetch(coordinates, index)` for kernels, which starts to load that cache line.

    The index may safely lie past the end of the array.
    """

    def emit_llvm(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        """Emits a call to LLVM's prefetch intrinsic."""
        address = builder.bitcast(builder.gep(args[0], [args[1]]), cgutils.voidptr_t)
        arguments = [address, *map(cgutils.int32_t, (0, 2, 1))]  # To read, into L2, as data.
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch"), arguments
        )

    return types.void(coordinates, types.intp), emit_llvm


prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)
allocate: Callable[[], Any] = intrinsic(_allocate)
run: Callable[[int, Any, int, int], None] = intrinsic(_run)
pointer: Callable[..., Any] = intrinsic(_pointer)
