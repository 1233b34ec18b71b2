"""Clusters boxes by average linkage, so that no group gets two boxes of one annotator."""

import numpy as np

from boxscore.core.results import SparseScores
from boxscore.core.runs import best_rows
from boxscore.core.types import Indices

LOWEST_LINK = 0.3
"""The lowest mean IoU at which two groups of boxes are joined as one object."""
_GOLDEN_RATIO = (5**0.5 - 1) / 2
"""A factor whose multiples have evenly scattered fractions, which are used to break ties."""


def link(overlaps: SparseScores, annotator: Indices) -> Indices:
    """Clusters boxes into objects, and returns for each box the index of its group's first box.

    `overlaps` has the IoU of each overlapping pair once. `annotator` says who drew each box,
    counting from 0 within its image. Each round joins every two groups that are each other's best
    choice, which gives the same result as joining the best pair one at a time.
    """
    count = len(annotator)
    leader, size = np.arange(count), np.ones(count)
    members = np.zeros((int(annotator.max(initial=0)) // 64 + 1, count), np.int64)
    members[annotator // 64, leader] = 1 << annotator % 64
    first, second, total = overlaps
    while len(first):
        mean = total / (size[first] * size[second])
        is_free = ~np.any([word[first] & word[second] for word in members], axis=0)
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
        members[:, kept] |= members[:, gone]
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
