"""Backpropagates from a score matrix to the boxes of one side, and never stores a cell's gradient.

A block of those boxes stays in the workspace, with a running total for each coordinate, while the
kernel walks all boxes of the other side. One thread makes each total, always in the same order, so
the result does not depend on the number of threads.
"""

from functools import cache, partial
from typing import Any

import numba
import numpy as np
from numba.types import Array, float64, intp

from boxscore.core.parallel import parallel_for
from boxscore.core.types import Floats
from boxscore_server.engine.cpu import stages
from boxscore_server.engine.cpu.compiler import compile_kernel, subroutine
from boxscore_server.engine.cpu.kernels import gather, scatter
from boxscore_server.engine.cpu.workspace import (
    BLOCK,
    LARGEST,
    NWD_SCALE,
    PRED,
    PREPARE_PREDS,
    PREPARE_TARGETS,
    RESULTS,
    ROW,
    TARGET,
    WEIGHTS,
    allocate,
    pointer,
    run,
)
from boxscore_server.geometry.steps import Scoring

CELLS_PER_CHUNK = 1 << 16
"""About how many cells a thread differentiates at a time."""


def fill_gradients(
    scoring: Scoring,
    nwd_scale: float,
    wrt: int,
    pred: Floats,
    target: Floats,
    weights: Floats,
    gradients: Floats,
    threads: int,
) -> None:
    """Backpropagates the `weights` of a batch of matrices to pred (`wrt` 0) or target (1).

    `pred` is [batch, N, K], `target` is [batch, M, K], and `weights` is [batch, N, M], all with any
    strides. `gradients` is contiguous, in the shape of the side `wrt`, and is filled.
    """
    sides = (target, pred, weights.swapaxes(1, 2)) if wrt else (pred, target, weights)
    stage = stages.matrix_gradient(scoring, wrt)
    work = partial(_compiled(pred.dtype), stage, nwd_scale, wrt, *sides, gradients)
    blocks = len(gradients) * -(-gradients.shape[1] // BLOCK)
    parallel_for(work, blocks, 1 + CELLS_PER_CHUNK * blocks // (1 + weights.size), threads)


@subroutine
def _gather_weights(weights: Any, step: int, count: int, work: Any) -> bool:
    """Copies `count` weights that lie `step` apart to the workspace, and says if any is not 0."""
    has_weight = False
    if step == 1:  # With a constant stride, LLVM vectorises the copy.
        for i in range(count):
            work[WEIGHTS + i] = weights[i]
    elif step == 0:  # This is the gradient of a sum.
        weight = weights[0]
        for i in range(count):
            work[WEIGHTS + i] = weight
    else:
        for i in range(count):
            work[WEIGHTS + i] = weights[step * i]
    for i in range(count):
        has_weight |= work[WEIGHTS + i] != 0
    return has_weight


def _sum_gradients(
    stage: int,
    nwd_scale: float,
    wrt: int,
    boxes: Any,
    others: Any,
    weights: Any,
    gradients: Any,
    first: int,
    stop: int,
) -> None:
    """Fills the gradients of the blocks of boxes from `first` up to `stop`. This is numba source.

    Args:
        boxes: [batch, N, K], the predictions (`wrt` 0) or the targets (1). Their blocks are
            numbered through the whole batch.
        others: [batch, M, K], the other side.
        weights: [batch, N, M], the upstream gradient of each cell.
        gradients: [batch, N, K], which is filled.
    """
    work, largest = allocate(), np.finfo(gradients.dtype).max
    work[NWD_SCALE], work[LARGEST] = nwd_scale, largest
    own_rows, other_rows = (TARGET, PRED) if wrt else (PRED, TARGET)
    prepare_own = PREPARE_TARGETS if wrt else PREPARE_PREDS
    prepare_others = PREPARE_PREDS if wrt else PREPARE_TARGETS
    width, step = boxes.shape[2], weights.strides[1] // weights.itemsize
    blocks_per_matrix = -(-boxes.shape[1] // BLOCK)
    for block in range(first, stop):
        batch, top = block // blocks_per_matrix, block % blocks_per_matrix * BLOCK
        count = gather(boxes[batch], top, boxes.shape[1], work, own_rows)
        run(stage, work, count, prepare_own)
        for i in range(WEIGHTS, RESULTS + width * ROW):
            work[i] = 0.0
        for left in range(0, others.shape[1], BLOCK):
            columns = gather(others[batch], left, others.shape[1], work, other_rows)
            run(stage, work, columns, prepare_others)
            for column in range(columns):
                # After a matching, few cells have a weight.
                if _gather_weights(pointer(weights, batch, top, left + column), step, count, work):
                    run(stage, work, count, column)
        for i in range(RESULTS, RESULTS + width * ROW):
            if abs(work[i]) > largest:  # A sum saturates as each of its terms does.
                work[i] = np.copysign(largest, work[i])
        scatter(work, count, width, pointer(gradients, batch, top))


@cache
def _compiled(dtype: np.dtype[Any]) -> Any:
    """Returns `_sum_gradients`, compiled for arrays of `dtype`."""
    given = Array(numba.from_dtype(dtype), 3, "A", readonly=True)
    arrays = (given, given, given, Array(given.dtype, 3, "C"))
    name = f"matrix_gradient_{dtype}"
    return compile_kernel(_sum_gradients, name, intp, float64, intp, *arrays, intp, intp)
