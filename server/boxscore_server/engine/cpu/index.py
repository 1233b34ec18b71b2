"""A spatial index: it sorts boxes into leaves of neighbours, and pairs the leaves that may meet."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.types import float64, intp

from boxscore.core.options import MatrixOptions
from boxscore.core.search_bounds import search_intervals
from boxscore.core.types import Floats, Indices
from boxscore_server.engine.cpu.compiler import compile_kernel

LEAF = 16
_SAMPLE = 1024
_CELL_BITS = 28
_SPREAD_BITS = (
    (16, 0x0000FFFF0000FFFF),
    (8, 0x00FF00FF00FF00FF),
    (4, 0x0F0F0F0F0F0F0F0F),
    (2, 0x3333333333333333),
    (1, 0x5555555555555555),
)


class Leaves(NamedTuple):
    order: Indices
    """The number of each sorted box in the input."""
    boxes: Floats
    hulls: Floats
    """For each leaf, the lowest ends of its boxes' reach, and then the highest ends negated."""


def sort_into_leaves(boxes: Floats, options: MatrixOptions) -> Leaves:
    ends = search_intervals(boxes, options)
    order = np.argsort(_keys(ends[0, :2], ends[1, :2]))
    ends[1] *= -1
    rows = ends.reshape(8, -1).take(order, axis=1)
    hulls = np.fmin.reduceat(rows, np.arange(0, len(order), LEAF), axis=1)
    return Leaves(order, boxes.take(order, axis=0), np.ascontiguousarray(hulls.T))


@np.errstate(all="ignore")
def _keys(low: Floats, high: Floats) -> Indices:
    """A class of size, so that no huge box spoils a leaf, and then the place on a Z-order curve."""
    centres, extents = (low + high) / 2, high - low
    every = slice(None, None, 1 + low.shape[1] // _SAMPLE)
    usual = np.nan_to_num(np.sort(extents[:, every]), nan=1, posinf=1)
    unit = usual[:, [usual.shape[1] * 3 // 4]]
    classes = np.frexp(np.fmin(extents / unit, 4.0**7))[1].clip(0, 15) >> 1
    # Strays are pulled in to the edge, so that the grid stays fine.
    seen = np.sort(np.nan_to_num(centres[:, every] / unit, posinf=0, neginf=0))
    first, last = seen[:, [seen.shape[1] // 256]], seen[:, [-1 - seen.shape[1] // 256]]
    span = 3 * (last - first).max()
    shares = (centres / unit - first) / span + 1 / 3
    cells = (np.fmax(np.fmin(shares, 1), 0) * ((1 << _CELL_BITS) - 1)).astype(np.int64)
    for shift, mask in _SPREAD_BITS:
        cells |= cells << shift
        cells &= mask
    size = (classes[0] << 3 | classes[1]).astype(np.int64)
    return np.asarray(size << 2 * _CELL_BITS | cells[0] << 1 | cells[1])


def pair_leaves(pred: Leaves, target: Leaves, most_cells: int) -> Indices | None:
    """Groups of (top, bottom, left, right) of the sorted boxes, or None if they pass the limit."""
    # A binary tree in an array: node n has the children 2n and 2n + 1, and the leaves come last.
    width = 1 << (len(target.hulls) - 1).bit_length()
    tree = np.full((2 * width, 8), np.nan)
    tree[width : width + len(target.hulls)] = target.hulls
    while width := width // 2:
        children = tree[2 * width : 4 * width]
        np.fmin(children[0::2], children[1::2], out=tree[width : 2 * width])
    room = 16 * len(pred.hulls)
    while True:
        runs = np.empty((room, 4), np.intp)
        count = join()(pred.hulls, tree, most_cells // LEAF**2, runs)
        if count < 0:
            return None
        if count <= room:
            ends = [len(pred.order)] * 2 + [len(target.order)] * 2
            return np.asarray(np.minimum(runs[:count] * LEAF, ends))
        room = count


def _join(hulls: Any, tree: Any, most_pairs: int, runs: Any) -> int:
    """Lists each hull's runs of leaves while there is room. Gives their count, or −1."""
    width, count = tree.shape[0] // 2, 0
    for row in range(hulls.shape[0]):
        node, previous = 1, -2
        while node:
            meets = True
            for axis in range(8):
                meets &= hulls[row, axis] <= -tree[node, axis ^ 4]
            if meets and node < width:
                node *= 2
                continue
            if meets:
                leaf, most_pairs = node - width, most_pairs - 1
                if leaf != previous + 1:
                    count += 1
                    if count <= runs.shape[0]:
                        runs[count - 1, 0], runs[count - 1, 1] = row, row + 1
                        runs[count - 1, 2] = leaf
                if count <= runs.shape[0]:
                    runs[count - 1, 3] = leaf + 1
                previous = leaf
            while node & 1:  # On to the next subtree.
                node >>= 1
            node += node > 0
        if most_pairs < 0:
            return -1
    return count


@cache
def join() -> Any:
    return compile_kernel(_join, "join", float64[:, ::1], float64[:, ::1], intp, intp[:, ::1])
