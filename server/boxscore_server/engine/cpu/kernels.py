"""The kernels: outer loops that move blocks between the caller's arrays and the workspace.

A function with a leading underscore is numba source, and the public function of the same name
returns it compiled. Boxes are arrays of [N, coordinates]. Stages are passed by address.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba.types import Array, float64, int32, intp, uint8

from boxscore_server.engine.cpu.compiler import compile_kernel, subroutine
from boxscore_server.engine.cpu.workspace import (
    BLOCK,
    EXCELLENT_FROM,
    GOOD_FROM,
    GRADES,
    LARGEST,
    MOST_SIMD_LANES,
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
    prefetch,
    run,
)

_LARGEST_32, _LARGEST_64 = (float(np.finfo(one).max) for one in (np.float32, np.float64))


@subroutine
def _largest(floats: Any) -> float:
    """Returns the largest number that an array can hold.

    A kernel that calls `np.finfo` makes numba import SciPy as it loads, which slows every command.
    """
    return _LARGEST_32 if floats.itemsize == 4 else _LARGEST_64


@subroutine
def gather(boxes: Any, start: int, stop: int, work: Any, offset: int) -> int:
    """Copies up to BLOCK of `boxes[start:stop]` into the workspace, and returns how many.

    Each coordinate goes to a row of its own, from `offset` on. If `boxes` holds only one box, that
    box is repeated.
    """
    count, width, has_many = min(BLOCK, stop - start), boxes.shape[1], boxes.shape[0] > 1
    coordinates, size = pointer(boxes, start * has_many), boxes.itemsize
    box_step, coordinate_step = boxes.strides[0] // size * has_many, boxes.strides[1] // size
    if (
        count % MOST_SIMD_LANES
    ):  # What the stack held may be denormal, and then slow to compute with.
        for k in range(width):
            for i in range(MOST_SIMD_LANES):
                work[offset + k * ROW + count - count % MOST_SIMD_LANES + i] = 0.0
    if (
        box_step == width == 4 and coordinate_step == 1
    ):  # With a constant stride, LLVM vectorises the copy.
        for i in range(count):
            for k in range(4):
                work[offset + k * ROW + i] = coordinates[4 * i + k]
    else:
        for k in range(width):
            for i in range(count):
                work[offset + k * ROW + i] = coordinates[box_step * i + coordinate_step * k]
    # The next block then arrives while this one is scored. Without this, a million pairs take
    # over a quarter longer.
    for k in range(0, box_step * count, max(box_step, 64 // size)):
        prefetch(coordinates, box_step * BLOCK + k)
    return count


@subroutine
def scatter(work: Any, count: int, width: int, out: Any) -> None:
    """Copies `width` results for each of `count` pairs from the workspace to `out`, by pair."""
    if width == 4:
        for i in range(count):
            for k in range(4):
                out[4 * i + k] = work[RESULTS + k * ROW + i]
    else:
        for k in range(width):
            for i in range(count):
                out[width * i + k] = work[RESULTS + k * ROW + i]


def _score_pairs(
    measure: int,
    backward: int,
    outputs: Any,
    nwd_scale: float,
    good_from: float,
    excellent_from: float,
    pred: Any,
    target: Any,
    values: Any,
    grades: Any,
    gradients: Any,
    first: int,
    stop: int,
) -> None:
    """Computes the scores, losses, grades and gradients of the pairs from `first` up to `stop`.

    Args:
        measure: The stage that measures and grades the pairs.
        backward: The stage that takes a gradient from the measurements to pred's coordinates.
        outputs: [K, 4], with (stage, row, base, sign) for each output. The kernel writes
            base + sign × the stage's score to that row of `values`. If the sign is 0, the stage
            differentiates a loss instead, and the kernel fills that row of `gradients`.
        pred, target: N boxes each, or one box that is paired with all of the others.
        values: [scores + losses, N], which is filled.
        grades: [N], which is filled.
        gradients: [losses, N, coordinates], which is filled.
    """
    work = allocate()
    work[NWD_SCALE], work[GOOD_FROM], work[EXCELLENT_FROM] = nwd_scale, good_from, excellent_from
    work[LARGEST] = _largest(values)
    for start in range(first, stop, BLOCK):
        count = min(BLOCK, stop - start)
        if start == first or pred.shape[0] > 1:
            gather(pred, start, stop, work, PRED)
        if start == first or target.shape[0] > 1:
            gather(target, start, stop, work, TARGET)
        run(measure, work, count, 0)
        out = pointer(grades, start)
        for i in range(count):
            out[i] = np.int32(work[GRADES + i])
        previous = 0
        for k in range(outputs.shape[0]):
            stage, row, base, sign = outputs[k, 0], outputs[k, 1], outputs[k, 2], outputs[k, 3]
            if stage != previous:
                run(stage, work, count, 0)
            previous = stage
            if sign:
                into = pointer(values, row, start)
                for i in range(count):
                    into[i] = base + sign * work[RESULTS + i]
            else:
                run(backward, work, count, 0)
                scatter(work, count, pred.shape[1], pointer(gradients, row, start))


def _run_stage(
    stage: int,
    nwd_scale: float,
    pred: Any,
    target: Any,
    weights: Any,
    out: Any,
    first: int,
    stop: int,
) -> None:
    """Runs one stage on the pairs from `first` up to `stop`, and writes its results to `out`.

    `out` is [N, results for each pair]. `weights` is [N], with the upstream gradient of each pair,
    or is empty if the stage needs none.
    """
    work = allocate()
    work[NWD_SCALE], work[LARGEST] = nwd_scale, _largest(out)
    for start in range(first, stop, BLOCK):
        count = gather(pred, start, stop, work, PRED)
        gather(target, start, stop, work, TARGET)
        if weights.shape[0]:
            for i in range(count + -count % MOST_SIMD_LANES):
                work[WEIGHTS + i] = weights[min(start + i, stop - 1)]
        run(stage, work, count, 0)
        scatter(work, count, out.shape[1], pointer(out, start))


def _score_matrix(score_row: int, nwd_scale: float, pred: Any, target: Any, matrix: Any) -> None:
    """Fills `matrix` [N, M] with the score of each of N predictions against each of M targets."""
    work = allocate()
    work[NWD_SCALE] = nwd_scale
    for top in range(0, pred.shape[0], BLOCK):
        rows = gather(pred, top, pred.shape[0], work, PRED)
        run(score_row, work, rows, PREPARE_PREDS)
        for left in range(0, target.shape[0], BLOCK):
            columns = gather(target, left, target.shape[0], work, TARGET)
            run(score_row, work, columns, PREPARE_TARGETS)
            for row in range(rows):
                run(score_row, work, columns, row)
                out = pointer(matrix, top + row, left)
                for i in range(columns):
                    out[i] = work[RESULTS + i]


@subroutine
def _is_worse(score: float, column: int, other_score: float, other_column: int) -> bool:
    """Tests whether an entry ranks below another: by a lower score, or at a tie a later column."""
    return score < other_score or (score == other_score and column > other_column)


@subroutine
def _keep_if_better(scores: Any, columns: Any, size: int, score: float, column: int) -> None:
    """Replaces the worst entry of a top-k heap by (score, column), if that ranks higher.

    The heap is the first `size` items of `scores` and `columns`, with its worst entry first.
    """
    if not _is_worse(scores[0], columns[0], score, column):
        return
    slot, child = 0, 1
    while child < size:
        other = min(child + 1, size - 1)
        if _is_worse(scores[other], columns[other], scores[child], columns[child]):
            child = other
        if not _is_worse(scores[child], columns[child], score, column):
            break
        scores[slot], columns[slot] = scores[child], columns[child]
        slot, child = child, 2 * child + 1
    scores[slot], columns[slot] = score, column


def _search(
    score_row: int,
    nwd_scale: float,
    lowest: float,
    top_k: int,
    pred: Any,
    target: Any,
    target_columns: Any,
    groups: Any,
    entries: Any,
    scores: Any,
) -> int:
    """Finds the cells of the pred × target matrix that score at least `lowest`.

    Args:
        top_k: If it is not 0, only each row's best are kept, in a heap that starts at the
            index row × top_k of the outputs. Otherwise, cells are appended while there is room.
        target_columns: [M], the column to report for each target.
        groups: [G, 4], the rectangles of the matrix to search, as (top, bottom, left, right).
        entries: [2, capacity], which is filled with the cells' rows and columns.
        scores: [capacity], which is filled with the cells' scores.

    Returns:
        The number of cells found, even beyond the capacity. With `top_k`, it is 0.
    """
    work = allocate()
    work[NWD_SCALE] = nwd_scale
    found_rows, found_columns, found = pointer(entries, 0), pointer(entries, 1), 0
    found_scores, prepared, rows = pointer(scores, 0), (0, 0), 0
    for group in range(groups.shape[0]):
        bounds = pointer(groups, group)
        for top in range(bounds[0], bounds[1], BLOCK):
            if prepared != (top, bounds[1]):
                prepared, rows = (top, bounds[1]), gather(pred, top, bounds[1], work, PRED)
                run(score_row, work, rows, PREPARE_PREDS)
            for left in range(bounds[2], bounds[3], BLOCK):
                columns = gather(target, left, bounds[3], work, TARGET)
                run(score_row, work, columns, PREPARE_TARGETS)
                for row in range(top, top + rows):
                    run(score_row, work, columns, row - top)
                    heap, kept = pointer(scores, row * top_k), pointer(entries, 1, row * top_k)
                    least = max(lowest, heap[0]) if top_k else lowest
                    any_hit = False
                    for i in range(columns):
                        any_hit |= work[RESULTS + i] >= least
                    if not any_hit:
                        continue
                    for i in range(columns):
                        score = work[RESULTS + i]
                        if not score >= least:
                            continue
                        if top_k:
                            _keep_if_better(heap, kept, top_k, score, target_columns[left + i])
                            continue
                        if found < scores.shape[0]:
                            found_rows[found], found_columns[found] = row, target_columns[left + i]
                            found_scores[found] = score
                        found += 1
    return found


def _boxes_type(dtype: np.dtype[Any]) -> Any:
    """Returns numba's type for a read-only 2-D array of boxes, with any strides."""
    return Array(numba.from_dtype(dtype), 2, "A", readonly=True)


def _output_type(dtype: np.dtype[Any], axes: int = 2) -> Any:
    """Returns numba's type for a writable array, which may be a slice of a wider one.

    The kernels rely on each of its rows being contiguous.
    """
    return Array(numba.from_dtype(dtype), axes, "A")


@cache
def score_pairs(pred: np.dtype[Any], target: np.dtype[Any], result: np.dtype[Any]) -> Any:
    """Returns the kernel that scores and grades pairs, compiled for these types of array."""
    settings = (intp, intp, intp[:, ::1], float64, float64, float64)
    arrays = (
        _boxes_type(pred),
        _boxes_type(target),
        _output_type(result),
        uint8[::1],
        _output_type(result, 3),
    )
    return compile_kernel(_score_pairs, f"pairs_{pred}_{target}", *settings, *arrays, intp, intp)


@cache
def run_stage(dtype: np.dtype[Any]) -> Any:
    """Returns the kernel that runs a single stage on pairs, compiled for arrays of `dtype`."""
    weights = Array(numba.from_dtype(dtype), 1, "A", readonly=True)
    arrays = (_boxes_type(dtype), _boxes_type(dtype), weights, _output_type(dtype))
    return compile_kernel(_run_stage, f"run_stage_{dtype}", intp, float64, *arrays, intp, intp)


@cache
def score_matrix(dtype: np.dtype[Any]) -> Any:
    """Returns the kernel that fills a dense matrix of scores, compiled for arrays of `dtype`."""
    arrays = (_boxes_type(dtype), _boxes_type(dtype), _output_type(dtype))
    return compile_kernel(_score_matrix, f"matrix_{dtype}", intp, float64, *arrays)


@cache
def search() -> Any:
    """Returns the compiled kernel that finds a matrix's cells above a threshold, or its top k.

    It takes only float64 boxes, since converting N + M boxes costs little beside the search.
    """
    boxes = _boxes_type(np.dtype(np.float64))
    arrays = (boxes, boxes, intp[::1], intp[:, ::1], int32[:, ::1], float64[::1])
    return compile_kernel(_search, "search", intp, float64, float64, intp, *arrays)
