"""Finds the same box on both sides by its coordinates, for invalid boxes, which have no IoU."""

import numpy as np

from boxscore.core.jobs import LabelledBoxes
from boxscore.core.limits import MAX_COORDINATE
from boxscore.core.results import ABSENT
from boxscore.core.types import Indices

RELATIVE_DIFFERENCE = 1e-3
"""How far two equal boxes' coordinates may differ, as a share of the largest of them.

It covers the rounding of a round trip through fractions of the image.
"""
_WEIGHTS = np.sqrt([2, 3, 5, 7, 11])
"""Unrelated weights for the coordinates. Sorted by their weighted sum, equal boxes are adjacent."""


def find_identical(reference: LabelledBoxes, candidate: LabelledBoxes) -> Indices:
    """Returns for each candidate the index of a reference that is the same box, or ABSENT.

    The same box has the same image and class, and nearly the same coordinates. Each reference
    serves one candidate, so further copies of a box find none.
    """
    count, identical = len(reference.boxes), np.full(len(candidate.boxes), ABSENT)
    if not count or not len(identical):
        return identical
    boxes, image, label, _ = LabelledBoxes.concatenate([reference, candidate])
    is_out_of_range = ~(np.abs(boxes) <= MAX_COORDINATE)
    boxes[is_out_of_range] = 0
    keys = np.array([np.packbits(is_out_of_range, axis=1)[:, 0], label, image])
    order = np.lexsort([boxes @ _WEIGHTS[: boxes.shape[1]], *keys])
    boxes, keys = boxes[order], keys[:, order]
    gaps = np.abs(np.diff(boxes, axis=0)).max(axis=1)
    differs = np.diff(keys).any(axis=0) | (
        gaps > RELATIVE_DIFFERENCE * np.abs(boxes[1:]).max(axis=1)
    )
    group = np.append(0, differs.cumsum())

    # Within a group, the first candidate takes the first reference, and so on.
    reference_groups, candidate_groups = group[order < count], group[order >= count]
    rank = np.arange(len(candidate_groups)) - candidate_groups.searchsorted(candidate_groups)
    wanted = reference_groups.searchsorted(candidate_groups) + rank
    found = wanted < reference_groups.searchsorted(candidate_groups, "right")
    identical[order[order >= count][found] - count] = order[order < count][wanted[found]]
    return identical
