"""A spatial index, with which a search skips the pairs of boxes that cannot meet its threshold.

Each box has a search interval on four axes: x, y, and two of size. Two boxes can meet the threshold
only if their intervals overlap on all four. The index sorts boxes into leaves, which are small
groups of neighbours, and lists the pairs of leaves whose intervals overlap.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.types import float64, intp

from boxscore.core.options import EXCELLENT_FROM, GOOD_FROM, MatrixOptions
from boxscore.core.search_bounds import search_intervals
from boxscore.core.types import Array, Floats, Indices
from boxscore.core.vocabulary import GRADES, INVALID
from boxscore_server.engine.cpu import kernels, stages
from boxscore_server.engine.cpu.compiler import compile_kernel
from boxscore_server.engine.cpu.ordering import LEAF_SIZE, NO_GROUPS, spatial_order

_POOR = GRADES["poor"]
_NO_OUTPUTS = np.empty((0, 4), np.intp)


class Leaves(NamedTuple):
    """One set of boxes, sorted so that each run of LEAF_SIZE boxes is a leaf of neighbours."""

    order: Indices
    """[N]: the index that each sorted box had in the input, which may have held more boxes."""
    boxes: Floats
    """[N, 4 or 5]: the sorted boxes."""
    bounds: Floats
    """[leaves, 8]: the 4 low ends, then the 4 negated high ends, of a leaf's search intervals.

    With the high ends negated, one minimum merges the bounds of two leaves.
    """


def grades_against_themselves(boxes: Floats, box_format: str) -> Array:
    """Grades each float64 box against itself: invalid, poor if it has no area, or else better."""
    grades, dtype = np.empty(len(boxes), np.uint8), boxes.dtype
    settings = stages.measure(box_format), 0, _NO_OUTPUTS, 1.0, GOOD_FROM, EXCELLENT_FROM
    outputs = np.empty((0, 0)), grades, np.empty((0, 0, 0))
    kernels.score_pairs(dtype, dtype, dtype)(*settings, boxes, boxes, *outputs, 0, len(boxes))
    return grades


def leave_out_hopeless(
    intervals: Floats, grades: Array, metric: str, must_be_positive: bool
) -> None:
    """Sets to NaN the intervals of the boxes that can be in no pair that is sought.

    Those are the invalid boxes, and if a score must be above 0, the boxes that have no area.
    Padding such as [0, 0, 0, 0] would otherwise all be scored against itself. `grades` comes from
    `grades_against_themselves`.
    """
    is_hopeless = grades == INVALID
    if must_be_positive and metric != "nwd":
        is_hopeless |= grades == _POOR
    if is_hopeless.any():
        np.copyto(intervals, np.nan, where=is_hopeless)


def load_kernels() -> None:
    """Loads the kernels that `sort_into_leaves` calls, unless this process has them already."""
    kernels.score_pairs(*[np.dtype(np.float64)] * 3)
    spatial_order()


def sort_into_leaves(boxes: Floats, options: MatrixOptions, lowest: float) -> Leaves:
    """Sorts the boxes that could score `lowest` into leaves, and bounds each leaf's intervals."""
    ends, grades = (
        search_intervals(boxes, options),
        grades_against_themselves(boxes, options.format),
    )
    leave_out_hopeless(ends, grades, options.metric, must_be_positive=lowest > 0)
    order = spatial_order()(ends, NO_GROUPS)
    ends[1] *= -1
    rows = ends.reshape(8, -1).take(order, axis=1)
    bounds = np.fmin.reduceat(rows, np.arange(0, len(order), LEAF_SIZE), axis=1)
    return Leaves(order, boxes.take(order, axis=0), np.ascontiguousarray(bounds.T))


def pair_leaves(pred: Leaves, target: Leaves, most_cells: int) -> Indices | None:
    """Lists the rectangles of the sorted pred × target matrix in which a search can find a cell.

    Returns [G, 4] as (top, bottom, left, right), or None if they hold over `most_cells` cells.
    """
    # A binary tree in an array: node n has the children 2n and 2n + 1, and the leaves come last.
    width = 1 << (len(target.bounds) - 1).bit_length()
    tree = np.full((2 * width, 8), np.nan)
    tree[width : width + len(target.bounds)] = target.bounds
    while width := width // 2:
        children = tree[2 * width : 4 * width]
        np.fmin(children[0::2], children[1::2], out=tree[width : 2 * width])
    capacity = 16 * len(pred.bounds)
    while True:
        runs = np.empty((capacity, 4), np.intp)
        count = join()(pred.bounds, tree, most_cells // LEAF_SIZE**2, runs)
        if count < 0:
            return None
        if count <= capacity:
            ends = [len(pred.order)] * 2 + [len(target.order)] * 2
            return np.asarray(np.minimum(runs[:count] * LEAF_SIZE, ends))
        capacity = count


def _join(bounds: Any, tree: Any, most_leaf_pairs: int, runs: Any) -> int:
    """Finds, for each leaf of predictions, the runs of adjacent target leaves that overlap it.

    Args:
        bounds: [leaves, 8], the bounds of the predictions' leaves.
        tree: [nodes, 8], the bounds of a binary tree over the targets' leaves.
        runs: [capacity, 4], filled with (top, bottom, left, right), counted in leaves.

    Returns:
        The number of runs, even beyond the capacity, or −1 if too many pairs of leaves overlap.
    """
    width, count = tree.shape[0] // 2, 0
    for row in range(bounds.shape[0]):
        node, previous = 1, -2
        while node:
            meets = True
            for axis in range(8):
                meets &= bounds[row, axis] <= -tree[node, axis ^ 4]
            if meets and node < width:
                node *= 2
                continue
            if meets:
                leaf, most_leaf_pairs = node - width, most_leaf_pairs - 1
                if leaf != previous + 1:
                    count += 1
                    if count <= runs.shape[0]:
                        runs[count - 1, 0], runs[count - 1, 1] = row, row + 1
                        runs[count - 1, 2] = leaf
                if count <= runs.shape[0]:
                    runs[count - 1, 3] = leaf + 1
                previous = leaf
            while node & 1:  # Climb out of finished subtrees, and then step to the next one.
                node >>= 1
            if node:
                node += 1
        if most_leaf_pairs < 0:
            return -1
    return count


@cache
def join() -> Any:
    """Returns `_join`, the loop that pairs overlapping leaves, compiled."""
    return compile_kernel(_join, "join", float64[:, ::1], float64[:, ::1], intp, intp[:, ::1])
