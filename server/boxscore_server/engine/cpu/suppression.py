"""The kernels of non-maximum suppression (NMS).

The ranking lists the boxes from the highest confidence down. Each box of it that is still in the
`interval_tree` is kept. It looks up the boxes whose intervals meet its own, has the usual stages
score them, and removes those that score too high. So a box is only ever scored against kept boxes,
and a pile is gone after its first box.
"""

from functools import cache
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.types import Array, boolean, float64, int64, intp, uint16

from boxscore.core.limits import MAX_COORDINATE
from boxscore_server.engine.cpu.compiler import compile_kernel, subroutine
from boxscore_server.engine.cpu.interval_tree import (
    build_tree,
    children_that_meet,
    holds,
    leaves_for,
    prefetch_leaf,
    remove,
)
from boxscore_server.engine.cpu.ordering import LEAF_SIZE, sortable_bits
from boxscore_server.engine.cpu.workspace import (
    BLOCK,
    MOST_SIMD_LANES,
    NWD_SCALE,
    PAIRS,
    PRED,
    RESULTS,
    ROW,
    TARGET,
    allocate,
    pointer,
    prefetch,
    run,
)

STEPS_PER_CALL = 1 << 20
"""The steps after which `suppress` returns, so that its caller can stop the job.

A step scores one pair of boxes, or looks at one node of the tree.
"""
SCRATCH_SHAPE = 2, LEAF_SIZE**2
"""The shape of the integers in which `suppress` lists the nodes to visit and the boxes to score."""

_BOXES_IN_CACHE = 1 << 14
"""The most boxes whose tree stays in the CPU's cache, so that prefetching would only cost time."""
_LOOK_AHEAD = 3
"""How many places of the ranking lie between two steps of prefetching."""
_BOXES_TYPE = Array(float64, 2, "C", readonly=True)
_SCORES_TYPE = Array(float64, 1, "C", readonly=True)


@subroutine
def _index_mask(count: int) -> int:
    """Returns the mask of the low bits that can hold any index into `count` items."""
    mask = 0
    while mask < count:
        mask = 2 * mask + 1
    return mask


def _write_rank_keys(scores: Any, keys: Any) -> bool:
    """Fills `keys` with integers that sort as the scores do, highest first, and hold their indices.

    NumPy sorts such keys four times as fast as it finds the order of the scores. The index takes
    the place of a score's last bits. The result says whether no score is NaN.
    """
    mask, are_numbers = _index_mask(scores.shape[0]), True
    for box in range(scores.shape[0]):
        keys[box] = sortable_bits(0.0 - scores[box]) & ~mask | box
        are_numbers &= scores[box] == scores[box]
    return are_numbers


def _read_rank_keys(scores: Any, keys: Any) -> bool:
    """Replaces each sorted key by its index, and says whether the scores then never rise.

    They may rise where they differ only in the bits that the keys left out.
    """
    mask, previous, never_rise = _index_mask(scores.shape[0]), np.inf, True
    for rank in range(keys.shape[0]):
        keys[rank] &= mask
        score = pointer(scores, keys[rank])[0]
        never_rise, previous = never_rise & (score <= previous), score
    return never_rise


def _write_plain_intervals(
    boxes: Any, has_sizes: bool, is_centred: bool, end_pixel: float, share: float, intervals: Any
) -> bool:
    """Fills `intervals`, as [2, 4, N], for upright boxes whose IoU must be at least `share`.

    This is a fast path for the usual call: with `search_intervals` and the full validation, NMS
    of 1,000 boxes takes half as long again. The result says whether the intervals can be used,
    which is when every box is clearly valid and has an area.
    """
    are_plain, numbers = True, pointer(boxes, 0)
    for axis in range(2):
        lows, highs = pointer(intervals, 0, axis), pointer(intervals, 1, axis)
        least, most = pointer(intervals, 0, 2 + axis), pointer(intervals, 1, 2 + axis)
        for box in range(boxes.shape[0]):
            first, second = numbers[4 * box + axis], numbers[4 * box + 2 + axis]
            side = second if has_sizes else second - first + end_pixel
            centre = first if is_centred else first + side / 2
            rounding = (abs(centre) + side + end_pixel) * 2e-15 + 2e-29
            radius = side * (1 - share) / 2 + 2 * rounding
            lows[box], highs[box] = centre - radius, centre + radius
            least[box], most[box] = share * (side - rounding), side + rounding
            are_plain &= (side > rounding) & (abs(first) + abs(second) <= MAX_COORDINATE)
    return are_plain


@subroutine
def _load_pairs(boxes: Any, kept: int, order: Any, slots: Any, count: int, work: Any) -> None:
    """Copies the boxes in `count` slots into the workspace, each with box `kept` as its target."""
    for i in range(count):
        coordinates = pointer(boxes, order[slots[i]])
        for k in range(boxes.shape[1]):
            work[PRED + k * ROW + i] = coordinates[k]
    for k in range(boxes.shape[1]):
        coordinate = pointer(boxes, kept)[k]
        for first in range(0, count, MOST_SIMD_LANES):
            for i in range(MOST_SIMD_LANES):
                work[TARGET + k * ROW + first + i] = coordinate


@subroutine
def _prefetch_coming(
    coming: Any, slots: Any, tree: Any, remaining: Any, box_in_slot: Any, boxes: Any
) -> None:
    """Starts to load what the `coming` boxes of the ranking will need, in three dependent steps.

    The ranking jumps all over the tree, so a large job would otherwise mostly wait for memory.
    """
    prefetch(slots, coming[3 * _LOOK_AHEAD])
    slot = slots[coming[2 * _LOOK_AHEAD]]
    if holds(remaining, slot):
        prefetch_leaf(tree, box_in_slot, slot // LEAF_SIZE)
    slot = slots[coming[_LOOK_AHEAD]]
    if holds(remaining, slot):
        for neighbour in range(slot - slot % LEAF_SIZE, slot - slot % LEAF_SIZE + LEAF_SIZE):
            if holds(remaining, neighbour):
                prefetch(pointer(boxes, box_in_slot[neighbour]), 0)


def _suppress(
    measure: int,
    score: int,
    nwd_scale: float,
    threshold: float,
    boxes: Any,
    order: Any,
    tree: Any,
    remaining_bits: Any,
    slots: Any,
    scratch: Any,
    ranking: Any,
    rank: int,
    kept: int,
) -> tuple[int, int, int]:
    """Goes down the ranking from `rank`, until its end or until STEPS_PER_CALL have been taken.

    Args:
        measure, score: The stages that measure a block of pairs, and that score the measurements.
        order, tree, remaining_bits, slots: The tree, as `build_tree` takes and gives it.
        scratch: Integers of SCRATCH_SHAPE.
        ranking: [N], the boxes' indices, best first. The kept ones are moved to its front.
        kept: How many boxes have been kept so far.

    Returns:
        The next `rank` and `kept`, and the number of steps taken.
    """
    work = allocate()
    for at in range(PAIRS):  # What the stack held may be denormal, and then slow to compute with.
        work[at] = 0.0
    work[NWD_SCALE] = nwd_scale
    first_leaf, steps = tree.shape[0] - leaves_for(order.shape[0]), 0
    box_in_slot, remaining = pointer(order, -LEAF_SIZE * first_leaf), pointer(remaining_bits, 0)
    to_visit, to_score = pointer(scratch, 0), pointer(scratch, 1)
    slot_of, is_large = pointer(slots, 0), order.shape[0] > _BOXES_IN_CACHE
    while rank < ranking.shape[0] and steps < STEPS_PER_CALL:
        coming = pointer(ranking, rank)
        if is_large and rank + 3 * _LOOK_AHEAD < ranking.shape[0]:
            _prefetch_coming(coming, slot_of, tree, remaining, box_in_slot, boxes)
        box, slot, rank = coming[0], slot_of[coming[0]], rank + 1
        if slot >= 0 and not holds(remaining, slot):
            continue
        ranking[kept], kept = box, kept + 1
        remove(remaining, slot)
        to_visit[0], waiting, count = 0, int(slot >= 0), 0
        while waiting:
            waiting, steps = waiting - 1, steps + 1
            node = to_visit[waiting]
            children = children_that_meet(tree, remaining, node, slot)
            while children:
                child_slot = LEAF_SIZE * node + trailing_zeros(children)
                children &= children - 1
                if node < first_leaf:
                    to_visit[waiting], waiting = child_slot + 1, waiting + 1
                    if is_large and child_slot + 1 >= first_leaf:
                        prefetch_leaf(tree, box_in_slot, child_slot + 1)
                else:
                    to_score[count], count = child_slot, count + 1
            if count > BLOCK - LEAF_SIZE or (count and not waiting):
                _load_pairs(boxes, box, box_in_slot, to_score, count, work)
                run(measure, work, count, 0)
                run(score, work, count, 0)
                for i in range(count):
                    if work[RESULTS + i] > threshold:
                        remove(remaining, to_score[i])
                steps, count = steps + count, 0
    return rank, kept, steps


def compile_all() -> None:
    """Compiles or loads the kernels that only NMS needs, ahead of its first use."""
    build_tree()
    write_rank_keys()
    read_rank_keys()
    write_plain_intervals()
    suppress()


@cache
def write_rank_keys() -> Any:
    """Returns `_write_rank_keys`, the loop that turns scores into integers to sort, compiled."""
    return compile_kernel(_write_rank_keys, "write_rank_keys", _SCORES_TYPE, int64[::1])


@cache
def read_rank_keys() -> Any:
    """Returns `_read_rank_keys`, the loop that turns sorted keys into indices, compiled."""
    return compile_kernel(_read_rank_keys, "read_rank_keys", _SCORES_TYPE, int64[::1])


@cache
def write_plain_intervals() -> Any:
    """Returns `_write_plain_intervals`, the fast path to upright boxes' intervals, compiled."""
    arguments = _BOXES_TYPE, boolean, boolean, float64, float64, float64[:, :, ::1]
    return compile_kernel(_write_plain_intervals, "write_plain_intervals", *arguments)


@cache
def suppress() -> Any:
    """Returns `_suppress`, the loop that keeps and removes boxes, compiled."""
    settings = intp, intp, float64, float64
    tree = intp[::1], float64[:, :, ::1], uint16[::1], intp[::1], intp[:, ::1]
    ranking = int64[::1], intp, intp
    return compile_kernel(_suppress, "suppress", *settings, _BOXES_TYPE, *tree, *ranking)
