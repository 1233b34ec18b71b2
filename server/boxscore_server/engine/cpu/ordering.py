"""Puts boxes in an order in which neighbours of like size follow one another.

Searches and NMS cut this order into the leaves of an index. A poor order would make them slow, but
never wrong. It is made from all the boxes and not from a sample, which a pattern could mislead.

A box is sorted by its keys: the middle of its search interval on each axis, the logarithm of each
interval's length, and its group. A run is a stretch of the order that is still to be sorted.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numba.types import Array, float64, int32

from boxscore_server.engine.cpu.compiler import compile_kernel, subroutine
from boxscore_server.engine.cpu.workspace import pointer

LEAF_SIZE = 16
"""The number of boxes in a leaf of an index."""
AXES = 4
"""The number of axes on which a box has a search interval."""
NO_GROUPS = np.empty(0, np.int32)
"""What the kernels take as the boxes' groups if all boxes are of one group."""
GROUPS_TYPE = Array(int32, 1, "C", readonly=True)
"""numba's type for the boxes' groups."""

_SIZE, _GROUP, _KEYS = AXES, 2 * AXES, 2 * AXES + 1
"""The row of the first key of size, the row of the group, and the number of keys."""
_MOST_OCTAVES = 4.5
"""The range of sizes, in powers of 2, from which a run is split by size before it is by place."""
_MOST_BITS = 16
"""The most bits in the number of a grid's cell, so that the cells' counts stay in the cache."""
_TINY, _HUGE = 1e-100, 1e100
"""The lengths that stand in for 0 and for infinity, so that all keys are finite."""


@subroutine
def sortable_bits(value: float) -> int:
    """Maps a float to an integer, such that the integers sort as the floats do."""
    bits = np.float64(value).view(np.int64)
    return bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)  # type: ignore[return-value]


@subroutine
def _from_sortable_bits(bits: int) -> float:
    """Returns the float that `sortable_bits` maps to this integer."""
    return np.int64(bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)).view(np.float64)


@subroutine
def _spread_bits(number: int) -> int:
    """Moves bit i of an 8-bit number to bit 2i, as a Z-order curve needs."""
    number = (number | number << 4) & 0x0F0F
    number = (number | number << 2) & 0x3333
    return (number | number << 1) & 0x5555


@subroutine
def _write_keys(intervals: Any, groups: Any, keys: Any, order: Any) -> int:
    """Fills `keys`, lists in `order` the boxes whose intervals are not NaN, and counts those."""
    total, count = intervals.shape[2], 0
    for axis in range(AXES):
        lows, highs = pointer(intervals, 0, axis), pointer(intervals, 1, axis)
        middles, sizes = pointer(keys, axis), pointer(keys, _SIZE + axis)
        for box in range(total):
            low, high = max(lows[box], -_HUGE), min(highs[box], _HUGE)
            middles[box] = (low + high) / 2
            # A float's bits are a good enough logarithm: the exponent comes first.
            sizes[box] = sortable_bits(high - low + _TINY) / 2.0**52 - 1023
    for box in range(total):
        keys[_GROUP, box] = groups[box] if groups.shape[0] else 0
    for box in range(total):
        pointer(order, count)[0] = box
        count += not math.isnan(intervals[0, 0, box])
    return count


@subroutine
def _measure_run(keys: Any, run: Any, count: int, lows: Any, spans: Any) -> None:
    """Writes each key's lowest value among the `count` boxes of a run, and its range's length."""
    for key in range(_KEYS):
        # LLVM uses SIMD for the minimum of integers, but not for that of floats.
        values = pointer(keys, key)
        low = high = sortable_bits(values[run[0]])
        for at in range(count):
            bits = sortable_bits(values[at if count == keys.shape[1] else run[at]])
            low, high = min(low, bits), max(high, bits)
        lows[key] = _from_sortable_bits(low)
        spans[key] = _from_sortable_bits(high) - lows[key]


@subroutine
def _choose_grid(lows: Any, spans: Any, count: int) -> tuple[int, int, int, int]:
    """Chooses the grid that splits a run of `count` boxes, from the ranges of their keys.

    Groups are split first, and then sizes, so that one huge box does not stretch a leaf of small
    ones. After that, the grid lies along the two axes on which the boxes are furthest apart.

    Returns:
        The keys of the grid's two sides, and then the bits of a cell's number along each side.
    """
    bits = min(int(math.log2(count)) - 1, _MOST_BITS)
    if spans[_GROUP] > 0:
        return _GROUP, _GROUP, bits, 0
    first, second, first_spread, second_spread = 0, 0, -math.inf, -math.inf
    for axis in range(AXES):
        size = _SIZE + axis
        if spans[size] > _MOST_OCTAVES:
            return size, size, min(bits, 1 + int(math.log2(spans[size] / _MOST_OCTAVES))), 0
        # This is the logarithm of how many usual intervals fit in the run's range.
        spread = math.log2(spans[axis]) - lows[size] - spans[size] / 2
        if spread > first_spread:
            first, second, first_spread, second_spread = axis, first, spread, first_spread
        elif spread > second_spread:
            second, second_spread = axis, spread
    has_two_sides = first_spread - second_spread < bits
    second_bits = int(bits + 1 - (first_spread - second_spread)) // 2 if has_two_sides else 0
    second_bits = min(second_bits, bits // 2)
    return first, second, bits - second_bits, second_bits


@subroutine
def _sort_into_cells(
    keys: Any, run: Any, count: int, lows: Any, spans: Any, grid: Any, scratch: Any
) -> Any:
    """Sorts a run in place along a Z-order curve through a grid. Returns where each cell ends."""
    first, second, first_bits, second_bits = grid
    cells, unsorted, ends = pointer(scratch, 0), pointer(scratch, 1), pointer(scratch, 2)
    firsts, first_low = pointer(keys, first), lows[first]
    seconds, second_low = pointer(keys, second), lows[second]
    first_scale = ((1 << first_bits) - 0.01) / spans[first]
    second_scale = ((1 << second_bits) - 0.01) / max(spans[second], _TINY)
    for at in range(count):
        unsorted[at] = run[at]
    for at in range(count):
        box = at if count == keys.shape[1] else run[at]
        along = int((firsts[box] - first_low) * first_scale)
        across = int((seconds[box] - second_low) * second_scale)
        square, within = along >> second_bits, along & (1 << second_bits) - 1
        cells[at] = square << 2 * second_bits | _spread_bits(within) << 1 | _spread_bits(across)
    for cell in range((1 << first_bits + second_bits) + 1):
        ends[cell] = 0
    for at in range(count):
        ends[cells[at] + 1] += 1
    for cell in range(1 << first_bits + second_bits):
        ends[cell + 1] += ends[cell]
    for at in range(count):
        run[ends[cells[at]]] = unsorted[at]
        ends[cells[at]] += 1
    return ends


def _spatial_order(intervals: Any, groups: Any) -> Any:
    """Sorts boxes by group, by size, and along a Z-order curve.

    Each run is counted into a grid over its own range, and each crowded cell becomes a run in
    turn. So a far cluster or a stray box costs one more pass, and no precision.

    Args:
        intervals: [2, AXES, N], the low and the high ends of the search intervals. A box has NaN
            in all of them or in none.
        groups: [N], or NO_GROUPS.

    Returns:
        The indices of the boxes in order, without those whose intervals are NaN.
    """
    total = intervals.shape[2]
    keys, order = np.empty((_KEYS, total)), np.empty(total, np.intp)
    lows, spans, scratch = np.empty(_KEYS), np.empty(_KEYS), np.empty((3, total), np.intp)
    listed = _write_keys(intervals, groups, keys, order)
    runs, waiting = np.empty((total // LEAF_SIZE + 1, 2), np.intp), int(listed > LEAF_SIZE)
    runs[0, 0], runs[0, 1] = 0, listed
    while waiting:
        waiting -= 1
        start, count = runs[waiting, 0], runs[waiting, 1]
        run = pointer(order, start)
        _measure_run(keys, run, count, lows, spans)
        grid = _choose_grid(lows, spans, count)
        if spans[grid[0]] > _TINY:
            ends, previous = _sort_into_cells(keys, run, count, lows, spans, grid, scratch), 0
            for cell in range(1 << grid[2] + grid[3]):
                if ends[cell] - previous > 2 * LEAF_SIZE:
                    runs[waiting, 0], runs[waiting, 1] = start + previous, ends[cell] - previous
                    waiting += 1
                previous = ends[cell]
    return order[:listed]


@cache
def spatial_order() -> Any:
    """Returns `_spatial_order`, the loop that sorts boxes into neighbourhoods, compiled."""
    return compile_kernel(_spatial_order, "spatial_order", float64[:, :, ::1], GROUPS_TYPE)
