"""The outer loops. They move blocks between the caller's arrays and the stages."""

import math
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.types import Array, float64, int32, intp, uint8

from boxscore_server.engine.cpu.compiler import compile_kernel
from boxscore_server.engine.cpu.stages import IOU
from boxscore_server.engine.cpu.workspace import (
    BLOCK,
    GRADIENTS,
    NWD_SCALE,
    PRED_BOXES,
    PRED_COORDINATES,
    ROW,
    SCORES,
    TARGET_BOXES,
    TARGET_COORDINATES,
    allocate,
    pointer,
    prefetch,
    run,
)
from boxscore_server.geometry.metrics import grade, meets
from boxscore_server.geometry.primitives import formula, maximum, minimum, where


@formula
def _gather(boxes: Any, start: int, count: int, work: Any, offset: int) -> None:
    """Copies a block of boxes to the workspace, a row for each coordinate. One box is repeated."""
    width, many = boxes.shape[1], boxes.shape[0] > 1
    coordinates = pointer(boxes, start * many)
    if many and width == 4:  # With a constant stride, LLVM vectorises the copy.
        for i in range(count):
            for k in range(4):
                work[offset + k * ROW + i] = coordinates[4 * i + k]
        # The next block then arrives while this one is scored. Without this, a million pairs take
        # over a quarter longer.
        for k in range(0, 4 * count, 8):
            prefetch(coordinates, 4 * BLOCK + k)
        return
    for i in range(count):
        box = i * width * many
        for k in range(5):
            work[offset + k * ROW + i] = coordinates[box + min(k, width - 1)]


@formula
def _read(stage: int, boxes: Any, start: int, stop: int, work: Any, offset: int) -> int:
    """Reads the next block of boxes, and gives their count."""
    count = min(BLOCK, stop - start)
    _gather(boxes, start, count, work, TARGET_COORDINATES)
    run(stage, work, count, offset)
    return count


@formula
def _scatter_gradients(work: Any, count: int, width: int, largest: float, out: Any) -> None:
    for k in range(width):
        for i in range(count):
            gradient = work[GRADIENTS + k * ROW + i]
            gradient = where(
                math.isnan(gradient), 0.0, maximum(minimum(gradient, largest), -largest)
            )
            work[GRADIENTS + k * ROW + i] = where(math.isnan(work[IOU + i]), math.nan, gradient)
    for i in range(count):
        for k in range(width):
            out[i * width + k] = work[GRADIENTS + k * ROW + i]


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
    work[NWD_SCALE] = nwd_scale
    for start in range(first, stop, BLOCK):
        count = min(BLOCK, stop - start)
        for boxes, offset in ((pred, PRED_COORDINATES), (target, TARGET_COORDINATES)):
            if start == first or boxes.shape[0] > 1:
                _gather(boxes, start, count, work, offset)
        run(measure, work, count, 0)
        out = pointer(grades, start)
        for i in range(count):
            out[i] = grade(work[IOU + i], good_from, excellent_from)
        previous = 0
        for k in range(outputs.shape[0]):
            stage, row, base, sign = outputs[k, 0], outputs[k, 1], outputs[k, 2], outputs[k, 3]
            if stage != previous:
                run(stage, work, count, 0)
            previous = stage
            if sign:
                into = pointer(values, row, start)
                for i in range(count):
                    value = base + sign * work[SCORES + i]
                    into[i] = where(math.isnan(work[IOU + i]), math.nan, value)
            else:
                run(backward, work, count, 0)
                into, largest = pointer(gradients, row, start), np.finfo(values.dtype).max
                _scatter_gradients(work, count, pred.shape[1], largest, into)


def _score_matrix(
    read: int, score_row: int, nwd_scale: float, pred: Any, target: Any, matrix: Any
) -> None:
    work = allocate()
    work[NWD_SCALE] = nwd_scale
    for top in range(0, pred.shape[0], BLOCK):
        rows = _read(read, pred, top, pred.shape[0], work, PRED_BOXES)
        for left in range(0, target.shape[0], BLOCK):
            columns = _read(read, target, left, target.shape[0], work, TARGET_BOXES)
            for row in range(rows):
                run(score_row, work, columns, row)
                out = pointer(matrix, top + row, left)
                for i in range(columns):
                    out[i] = work[SCORES + i]


@formula
def _replace_worst(scores: Any, columns: Any, size: int, score: float, column: int) -> None:
    """Keeps a heap with the worst entry on top: the lowest score, then the last column."""
    slot, child = 0, 1
    while child < size:
        other = min(child + 1, size - 1)
        if scores[other] < scores[child] or (
            scores[other] == scores[child] and columns[other] > columns[child]
        ):
            child = other
        if scores[child] >= score:
            break
        scores[slot], columns[slot] = scores[child], columns[child]
        slot, child = child, 2 * child + 1
    scores[slot], columns[slot] = score, column


def _search(
    read: int,
    score_row: int,
    nwd_scale: float,
    threshold: float,
    top_k: int,
    pred: Any,
    target: Any,
    groups: Any,
    entries: Any,
    scores: Any,
) -> int:
    """Finds the pairs that meet the threshold, within groups of (top, bottom, left, right).

    With `top_k`, row r keeps a heap at r × top_k in `scores` and the columns of `entries`.
    Without, entries are appended while there is room, and all are counted.
    """
    work = allocate()
    work[NWD_SCALE] = nwd_scale
    found_rows, found_columns, found = pointer(entries, 0), pointer(entries, 1), 0
    found_scores = pointer(scores, 0)
    for group in range(groups.shape[0]):
        bounds = pointer(groups, group)
        for top in range(bounds[0], bounds[1], BLOCK):
            rows = _read(read, pred, top, bounds[1], work, PRED_BOXES)
            for left in range(bounds[2], bounds[3], BLOCK):
                columns = _read(read, target, left, bounds[3], work, TARGET_BOXES)
                for row in range(top, top + rows):
                    run(score_row, work, columns, row - top)
                    heap = pointer(scores, row * top_k)
                    worst = heap[0] if top_k else -math.inf
                    any_hit = False
                    for i in range(columns):
                        any_hit |= meets(work[SCORES + i], threshold) & (work[SCORES + i] > worst)
                    for i in range(columns * any_hit):
                        score = work[SCORES + i]
                        if not meets(score, threshold):
                            continue
                        if not top_k:
                            if found < scores.shape[0]:
                                found_rows[found], found_columns[found] = row, left + i
                                found_scores[found] = score
                            found += 1
                        elif score > heap[0]:
                            kept = pointer(entries, 1, row * top_k)
                            _replace_worst(heap, kept, top_k, score, left + i)
    return found


def _boxes(dtype: np.dtype[Any]) -> Any:
    return Array(numba.from_dtype(dtype), 2, "C", readonly=True)


def _rows(dtype: np.dtype[Any], axes: int = 2) -> Any:
    """Rows that are each contiguous, but may be cut from a wider array."""
    return Array(numba.from_dtype(dtype), axes, "A")


@cache
def score_pairs(dtype: np.dtype[Any]) -> Any:
    settings = (intp, intp, intp[:, ::1], float64, float64, float64)
    arrays = (_boxes(dtype), _boxes(dtype), _rows(dtype), uint8[::1], _rows(dtype, 3))
    return compile_kernel(_score_pairs, f"pairs_{dtype}", *settings, *arrays, intp, intp)


@cache
def score_matrix(dtype: np.dtype[Any]) -> Any:
    arrays = (_boxes(dtype), _boxes(dtype), _rows(dtype))
    return compile_kernel(_score_matrix, f"matrix_{dtype}", intp, intp, float64, *arrays)


@cache
def search() -> Any:
    """Takes float64 boxes only: widening N + M boxes costs nothing beside N × M scores."""
    boxes = _boxes(np.dtype(np.float64))
    arrays = (boxes, boxes, intp[:, ::1], int32[:, ::1], float64[::1])
    return compile_kernel(_search, "search", intp, intp, float64, float64, intp, *arrays)
