"""Works on the rows that share a key, such as the boxes of one image, for all keys at once.

A run is a stretch of consecutive rows with the same key.
"""

import numpy as np

from boxscore.core.types import Array, Indices, Mask


def is_first(keys: Array) -> Mask:
    """Tells for each row whether it starts a run of equal keys."""
    first = np.ones(len(keys), bool)
    first[1:] = keys[1:] != keys[:-1]
    return first


def rank_in_run(keys: Array) -> Indices:
    """Returns for each row how many rows of its run come before it: [7, 7, 9] gives [0, 1, 0]."""
    rows = np.arange(len(keys))
    return np.asarray(rows - np.maximum.accumulate(rows * is_first(keys)))


def joined_ranges(starts: Indices, counts: Indices) -> Indices:
    """Returns `counts[i]` consecutive integers from each `starts[i]`, all in one array."""
    return np.asarray(
        np.arange(counts.sum()) + np.repeat(starts + counts - counts.cumsum(), counts)
    )


def padded_rows(counts: Indices) -> tuple[Indices, Indices]:
    """Lays out groups of so many items as rows, with one extra row for each empty group.

    Returns each row's group, and its index among all items or −1 if the group is empty.
    """
    group = np.arange(len(counts)).repeat(np.maximum(counts, 1))
    has_item = counts[group] > 0
    return group, np.where(has_item, has_item.cumsum() - 1, -1)


def rows_with(keys: Indices, wanted: Indices) -> tuple[Indices, Indices]:
    """Returns the rows of sorted `keys` that hold a wanted key, and the index of that key."""
    starts, stops = (keys.searchsorted(wanted, end) for end in ("left", "right"))
    counts = stops - starts
    return joined_ranges(starts, counts), np.arange(len(wanted), dtype=np.int32).repeat(counts)


def best_rows(keys: Indices, scores: Array, count: int) -> Indices:
    """Returns for each key below `count` its first row with the highest score, or else −1."""
    highest, best = np.full(count, -np.inf), np.full(count, -1)
    np.maximum.at(highest, keys, scores)
    rows = np.flatnonzero(scores == highest[keys])[::-1]
    best[keys[rows]] = rows
    return best
