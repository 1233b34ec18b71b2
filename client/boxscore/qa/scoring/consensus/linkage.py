"""Average linkage, in which no group gets two boxes of one annotator."""

import numpy as np

from boxscore.core.results import SparseScores
from boxscore.core.runs import best_rows
from boxscore.core.types import Indices

LOWEST_LINK = 0.3
"""The mean IoU from which two groups of boxes are one object."""
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def link(edges: SparseScores, seat: Indices) -> Indices:
    """The first box of each box's group. `seat` numbers the annotators of an image from 0.

    Each round joins every two groups that are each other's best choice. That ends as joining the
    best two, one pair at a time, would.
    """
    count = len(seat)
    leader, size = np.arange(count), np.ones(count)
    seats = np.zeros((int(seat.max(initial=0)) // 64 + 1, count), np.int64)
    seats[seat // 64, leader] = 1 << seat % 64
    first, second, total = edges
    while len(first):
        mean = total / (size[first] * size[second])
        is_free = ~np.any([word[first] & word[second] for word in seats], axis=0)
        close = np.flatnonzero(is_free & (mean >= LOWEST_LINK))
        ends = np.column_stack([first[close], second[close]]).ravel()
        # Without a nudge, equal boxes would all choose the same one, and join one in a round.
        nudged = mean[close] + 1e-12 * (close * _GOLDEN_RATIO % 1)
        best = best_rows(ends, nudged.repeat(2), count) >> 1
        mutual = close[
            (best[ends[::2]] == np.arange(len(close))) & (best[ends[::2]] == best[ends[1::2]])
        ]
        kept, gone = first[mutual], second[mutual]
        size[kept] += size[gone]
        seats[:, kept] |= seats[:, gone]
        successor = np.arange(count)
        successor[gone] = kept
        leader = successor[leader]

        # A group with no close neighbour never gets one, since a mean of low links is low.
        is_free[mutual] = False
        left = np.flatnonzero(is_free & (best[first] >= 0) & (best[second] >= 0))
        first, second = successor[first[left]], successor[second[left]]
        keys = np.minimum(first, second) << 32 | np.maximum(first, second)
        keys, merged = np.unique(keys, return_inverse=True)
        first, second = keys >> 32, keys & 0xFFFFFFFF
        total = np.asarray(np.bincount(merged, total[left]), float)
    return leader
