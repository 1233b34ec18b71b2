"""A spatial index, with which a search skips the pairs of boxes that cannot meet its threshold.

Each box has a search interval on four axes: x, y, and two of size. Two boxes can meet the threshold
only if their intervals overlap on all four. The index sorts boxes into leaves, which are small
groups of neighbours, and lists the pairs of leaves whose intervals overlap.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.types import float64, intp

from boxscore.core.options import MatrixOptions
from boxscore.core.search_bounds import search_intervals
from boxscore.core.types import Floats, Indices
from boxscore_server.engine.cpu.compiler import compile_kernel

LEAF_SIZE = 16
"""The number of boxes in a leaf."""
_SAMPLE_SIZE = 1024
"""The most boxes that are looked at to estimate their usual size and the region they cover."""
_CELL_BITS = 28
"""The bits, for each axis, of the grid on which the boxes' centres are sorted."""
_INTERLEAVE_STEPS = (
    (16, 0x0000FFFF0000FFFF),
    (8, 0x00FF00FF00FF00FF),
    (4, 0x0F0F0F0F0F0F0F0F),
    (2, 0x3333333333333333),
    (1, 0x5555555555555555),
)
"""The shifts and masks that move bit i of an integer to bit 2i, as a Z-order key needs."""


class Leaves(NamedTuple):
    """One set of boxes, sorted so that each run of LEAF_SIZE boxes is a leaf of neighbours."""

    order: Indices
    """[N]: the index that each sorted box had in the input."""
    boxes: Floats
    """[N, 4 or 5]: the sorted boxes."""
    bounds: Floats
    """[leaves, 8]: the 4 low ends, then the 4 negated high ends, of a leaf's search intervals.

    With the high ends negated, one minimum merges the bounds of two leaves.
    """


def sort_into_leaves(boxes: Floats, options: MatrixOptions) -> Leaves:
    """Sorts boxes by size and position into leaves, and bounds each leaf's search intervals."""
    ends = search_intervals(boxes, options)
    order = np.argsort(_sort_keys(ends[0, :2], ends[1, :2]))
    ends[1] *= -1
    rows = ends.reshape(8, -1).take(order, axis=1)
    bounds = np.fmin.reduceat(rows, np.arange(0, len(order), LEAF_SIZE), axis=1)
    return Leaves(order, boxes.take(order, axis=0), np.ascontiguousarray(bounds.T))


@np.errstate(all="ignore")
def _sort_keys(low: Floats, high: Floats) -> Indices:
    """Computes a key for each box that sorts by class of size, and then along a Z-order curve.

    `low` and `high` are [2, N], the ends of the search intervals in x and y. Size comes first so
    that one huge box does not stretch a leaf of small ones.
    """
    centres, extents = (low + high) / 2, high - low
    sampled = slice(None, None, 1 + low.shape[1] // _SAMPLE_SIZE)
    sampled_extents = np.nan_to_num(np.sort(extents[:, sampled]), nan=1, posinf=1)
    unit = sampled_extents[:, [sampled_extents.shape[1] * 3 // 4]]
    size_classes = np.frexp(np.fmin(extents / unit, 4.0**7))[1].clip(0, 15) >> 1
    # Outliers are clamped to the grid's edge, so that they do not make its cells coarse.
    sampled_centres = np.sort(np.nan_to_num(centres[:, sampled] / unit, posinf=0, neginf=0))
    first, last = (
        sampled_centres[:, [sampled_centres.shape[1] // 256]],
        sampled_centres[:, [-1 - sampled_centres.shape[1] // 256]],
    )
    span = 3 * (last - first).max()
    fractions = (centres / unit - first) / span + 1 / 3
    cells = (np.fmax(np.fmin(fractions, 1), 0) * ((1 << _CELL_BITS) - 1)).astype(np.int64)
    for shift, mask in _INTERLEAVE_STEPS:
        cells |= cells << shift
        cells &= mask
    size = (size_classes[0] << 3 | size_classes[1]).astype(np.int64)
    return np.asarray(size << 2 * _CELL_BITS | cells[0] << 1 | cells[1])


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
