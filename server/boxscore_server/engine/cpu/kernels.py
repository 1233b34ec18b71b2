"""The outer loops. They move blocks between the caller's arrays and the stages."""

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
    MOST_LANES,
    NWD_SCALE,
    PRED,
    READ_PREDS,
    READ_TARGETS,
    RESULTS,
    ROW,
    TARGET,
    WEIGHTS,
    allocate,
    pointer,
    prefetch,
    run,
)


@subroutine
def _gather(boxes: Any, start: int, stop: int, work: Any, offset: int) -> int:
    """Copies the next block of boxes in, and gives their count. A single box is repeated."""
    count, width, many = min(BLOCK, stop - start), boxes.shape[1], boxes.shape[0] > 1
    coordinates, size = pointer(boxes, start * many), boxes.itemsize
    step, gap = boxes.strides[0] // size * many, boxes.strides[1] // size
    if count % MOST_LANES:  # What the stack held may be denormal, and then slow to compute with.
        for k in range(width):
            for i in range(MOST_LANES):
                work[offset + k * ROW + count - count % MOST_LANES + i] = 0.0
    if step == width == 4 and gap == 1:  # With a constant stride, LLVM vectorises the copy.
        for i in range(count):
            for k in range(4):
                work[offset + k * ROW + i] = coordinates[4 * i + k]
    else:
        for k in range(width):
            for i in range(count):
                work[offset + k * ROW + i] = coordinates[step * i + gap * k]
    # The next block then arrives while this one is scored. Without this, a million pairs take
    # over a quarter longer.
    for k in range(0, step * count, max(step, 64 // size)):
        prefetch(coordinates, step * BLOCK + k)
    return count


@subroutine
def _scatter(work: Any, count: int, width: int, out: Any) -> None:
    """Copies rows of results out, as a row for each pair."""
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
    """Fills `values`, `grades` and `gradients` from `first` to `stop`.

    A row of `outputs` is (stage, row, base, sign). It writes base + sign × score to that row of
    `values`. If the sign is 0, the stage gives a loss's gradient with respect to the pair instead,
    and `backward` turns that into the gradient of the coordinates, for that row of `gradients`.
    """
    work = allocate()
    work[NWD_SCALE], work[GOOD_FROM], work[EXCELLENT_FROM] = nwd_scale, good_from, excellent_from
    work[LARGEST] = np.finfo(values.dtype).max
    for start in range(first, stop, BLOCK):
        count = min(BLOCK, stop - start)
        if start == first or pred.shape[0] > 1:
            _gather(pred, start, stop, work, PRED)
        if start == first or target.shape[0] > 1:
            _gather(target, start, stop, work, TARGET)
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
                _scatter(work, count, pred.shape[1], pointer(gradients, row, start))


def _apply(
    stage: int,
    nwd_scale: float,
    pred: Any,
    target: Any,
    weights: Any,
    out: Any,
    first: int,
    stop: int,
) -> None:
    """Runs one stage on the pairs from `first` to `stop`. `weights` may be empty."""
    work = allocate()
    work[NWD_SCALE], work[LARGEST] = nwd_scale, np.finfo(out.dtype).max
    for start in range(first, stop, BLOCK):
        count = _gather(pred, start, stop, work, PRED)
        _gather(target, start, stop, work, TARGET)
        if weights.shape[0]:
            for i in range(count + -count % MOST_LANES):
                work[WEIGHTS + i] = weights[min(start + i, stop - 1)]
        run(stage, work, count, 0)
        _scatter(work, count, out.shape[1], pointer(out, start))


def _score_matrix(score_row: int, nwd_scale: float, pred: Any, target: Any, matrix: Any) -> None:
    work = allocate()
    work[NWD_SCALE] = nwd_scale
    for top in range(0, pred.shape[0], BLOCK):
        rows = _gather(pred, top, pred.shape[0], work, PRED)
        run(score_row, work, rows, READ_PREDS)
        for left in range(0, target.shape[0], BLOCK):
            columns = _gather(target, left, target.shape[0], work, TARGET)
            run(score_row, work, columns, READ_TARGETS)
            for row in range(rows):
                run(score_row, work, columns, row)
                out = pointer(matrix, top + row, left)
                for i in range(columns):
                    out[i] = work[RESULTS + i]


@subroutine
def _is_worse(score: float, column: int, other_score: float, other_column: int) -> bool:
    return score < other_score or (score == other_score and column > other_column)


@subroutine
def _offer(scores: Any, columns: Any, size: int, score: float, column: int) -> None:
    """Keeps the best entries in a heap, with the worst of them on top."""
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
    numbers: Any,
    groups: Any,
    entries: Any,
    scores: Any,
) -> int:
    """Finds the pairs that score at least `lowest`, within groups of (top, bottom, left, right).

    `numbers` has the column to report for each target. With `top_k`, row r keeps a heap at
    r × top_k in `scores` and the columns of `entries`. Without, entries are appended while there
    is room, and all are counted.
    """
    work = allocate()
    work[NWD_SCALE] = nwd_scale
    found_rows, found_columns, found = pointer(entries, 0), pointer(entries, 1), 0
    found_scores, read, rows = pointer(scores, 0), (0, 0), 0
    for group in range(groups.shape[0]):
        bounds = pointer(groups, group)
        for top in range(bounds[0], bounds[1], BLOCK):
            if read != (top, bounds[1]):
                read, rows = (top, bounds[1]), _gather(pred, top, bounds[1], work, PRED)
                run(score_row, work, rows, READ_PREDS)
            for left in range(bounds[2], bounds[3], BLOCK):
                columns = _gather(target, left, bounds[3], work, TARGET)
                run(score_row, work, columns, READ_TARGETS)
                for row in range(top, top + rows):
                    run(score_row, work, columns, row - top)
                    heap, kept = pointer(scores, row * top_k), pointer(entries, 1, row * top_k)
                    least = max(lowest, heap[0]) if top_k else lowest
                    any_hit = False
                    for i in range(columns):
                        any_hit |= work[RESULTS + i] >= least
                    for i in range(columns * any_hit):
                        score = work[RESULTS + i]
                        if not score >= least:
                            continue
                        if top_k:
                            _offer(heap, kept, top_k, score, numbers[left + i])
                            continue
                        if found < scores.shape[0]:
                            found_rows[found], found_columns[found] = row, numbers[left + i]
                            found_scores[found] = score
                        found += 1
    return found


def _boxes(dtype: np.dtype[Any]) -> Any:
    return Array(numba.from_dtype(dtype), 2, "A", readonly=True)


def _rows(dtype: np.dtype[Any], axes: int = 2) -> Any:
    """Rows that are each contiguous, but may be cut from a wider array."""
    return Array(numba.from_dtype(dtype), axes, "A")


@cache
def score_pairs(pred: np.dtype[Any], target: np.dtype[Any], result: np.dtype[Any]) -> Any:
    settings = (intp, intp, intp[:, ::1], float64, float64, float64)
    arrays = (_boxes(pred), _boxes(target), _rows(result), uint8[::1], _rows(result, 3))
    return compile_kernel(_score_pairs, f"pairs_{pred}_{target}", *settings, *arrays, intp, intp)


@cache
def apply(dtype: np.dtype[Any]) -> Any:
    weights = Array(numba.from_dtype(dtype), 1, "A", readonly=True)
    arrays = (_boxes(dtype), _boxes(dtype), weights, _rows(dtype))
    return compile_kernel(_apply, f"apply_{dtype}", intp, float64, *arrays, intp, intp)


@cache
def score_matrix(dtype: np.dtype[Any]) -> Any:
    arrays = (_boxes(dtype), _boxes(dtype), _rows(dtype))
    return compile_kernel(_score_matrix, f"matrix_{dtype}", intp, float64, *arrays)


@cache
def search() -> Any:
    """Takes float64 boxes only: widening N + M boxes costs little beside the search."""
    boxes = _boxes(np.dtype(np.float64))
    arrays = (boxes, boxes, intp[::1], intp[:, ::1], int32[:, ::1], float64[::1])
    return compile_kernel(_search, "search", intp, float64, float64, intp, *arrays)
