"""Finds the same box on both sides by its coordinates, for boxes that have no IoU."""

import numpy as np

from boxscore.core.jobs import LabelledBoxes
from boxscore.core.limits import COORDINATE
from boxscore.core.results import ABSENT
from boxscore.core.types import Indices

TOLERANCE = 1e-3
"""Of a box's largest coordinate. It covers the rounding of a round trip through fractions."""
# Sorted by a sum with unrelated weights, boxes that differ only by rounding become neighbours.
_WEIGHTS = np.sqrt([2, 3, 5, 7, 11])


def find_twins(reference: LabelledBoxes, candidate: LabelledBoxes) -> Indices:
    """For each candidate, a reference of its image, label and coordinates, or ABSENT.

    Each reference serves one candidate, so further copies of a box find none.
    """
    count, twins = len(reference.boxes), np.full(len(candidate.boxes), ABSENT)
    if not count or not len(twins):
        return twins
    boxes, image, label, _ = LabelledBoxes.concatenate([reference, candidate])
    is_wild = ~(np.abs(boxes) <= COORDINATE)
    boxes[is_wild] = 0
    keys = np.array([np.packbits(is_wild, axis=1)[:, 0], label, image])
    order = np.lexsort([boxes @ _WEIGHTS[: boxes.shape[1]], *keys])
    boxes, keys = boxes[order], keys[:, order]
    gaps = np.abs(np.diff(boxes, axis=0)).max(axis=1)
    differs = np.diff(keys).any(axis=0) | (gaps > TOLERANCE * np.abs(boxes[1:]).max(axis=1))
    group = np.append(0, differs.cumsum())

    # Within a group, the first candidate takes the first reference, and so on.
    ours, theirs = group[order < count], group[order >= count]
    wanted = ours.searchsorted(theirs) + np.arange(len(theirs)) - theirs.searchsorted(theirs)
    found = wanted < ours.searchsorted(theirs, "right")
    twins[order[order >= count][found] - count] = order[order < count][wanted[found]]
    return twins
