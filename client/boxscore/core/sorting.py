"""Sorts integers faster than NumPy's general functions do."""

import numpy as np

from boxscore.core.runs import is_first
from boxscore.core.types import Array, Indices


def stable_order(keys: Array) -> Indices:
    """Returns the indices that sort 32-bit keys, keeping equal keys in their order."""
    if (keys[1:] >= keys[:-1]).all():
        return np.arange(len(keys))
    # Sorting key and index packed into one number is several times as fast as a stable argsort.
    packed = keys.astype(np.int64) << 32 | np.arange(len(keys))
    packed.sort()
    return np.asarray(packed & 0xFFFFFFFF)


def distinct(values: Array) -> Array:
    """Returns the sorted distinct values, as `np.unique` does, but several times as fast."""
    ordered = np.sort(values)
    return ordered.compress(is_first(ordered))


def distinct_with_index(values: Array) -> tuple[Array, Indices]:
    """Returns the sorted distinct integers, and the index among them of each value, as int32."""
    if not len(values) or values.min() < 0 or values.max() > 2 * len(values):
        found = distinct(values)
        return found, found.searchsorted(values).astype(np.int32)
    is_used = np.zeros(int(values.max()) + 1, bool)  # For small numbers, this beats sorting.
    is_used[values] = True
    return np.flatnonzero(is_used), (is_used.cumsum(dtype=np.int32) - 1).take(values)
