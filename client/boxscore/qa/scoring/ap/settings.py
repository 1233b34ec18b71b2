"""Works out in which settings boxes count and pairs may match, for the engine's greedy matching.

A setting is one IoU threshold with one range of sizes, and one bit of a 64-bit mask. Each range
has 16 bits, with one for each threshold.
"""

import numpy as np
from numpy.typing import NDArray

from boxscore.core.options import TOLERANCE
from boxscore.core.results import SparseScores
from boxscore.core.sizes import SIZES
from boxscore.core.sorting import distinct
from boxscore.core.types import Floats, Mask, Settings
from boxscore.qa.alignment import Side

RANGES = ((0, 1e10), *SIZES.values())
"""The lowest and highest area in square pixels of all, small, medium and large objects."""


def settings_of_size(areas: Floats) -> Settings:
    """Returns for each area, in square pixels, the mask of the settings whose range holds it."""
    masks = np.empty((len(areas), len(RANGES)), np.uint16)
    for mask, (low, high) in zip(masks.T, RANGES, strict=True):
        np.multiply(~((areas < low) | (areas > high)), np.uint16(0xFFFF), out=mask)
    return masks.view(np.uint64).ravel()


def thresholds_met(
    overlaps: SparseScores, thresholds: Floats, reference: Side, detections: Side
) -> NDArray[np.uint16]:
    """Returns for each overlapping pair a mask with bit i set if it reaches `thresholds[i]`.

    The rows of `overlaps` are detections, and its columns are reference boxes.
    """
    levels, raised = distinct(thresholds), overlaps.scores + TOLERANCE
    passed = np.zeros(len(raised), np.int8)
    for level in levels:  # For so few levels, this is several times as fast as a binary search.
        passed += (raised >= level).view(np.int8)
    if not reference.geometry.is_rotated:
        highest_passed = np.append(-1, np.where(levels < 1, levels, -1)).take(passed)
        ties = np.flatnonzero(overlaps.scores - TOLERANCE < highest_passed)
        rows, columns = overlaps.rows[ties], overlaps.columns[ties]
        scores = _as_pycocotools_rounds(
            detections.coordinates[rows], reference.coordinates[columns], reference.crowd[columns]
        )
        passed[ties] = levels.searchsorted(scores, "right")
    met = np.append(-1, levels)[:, None] >= thresholds
    return np.asarray((met @ (1 << np.arange(len(thresholds)))).astype(np.uint16).take(passed))


def _as_pycocotools_rounds(detections: Floats, reference: Floats, is_crowd: Mask) -> Floats:
    """Computes the IoU of N pairs of `xyxy` boxes with the same steps as pycocotools.

    Where an IoU equals a threshold, the rounding of those steps decides the match. For a crowd, the
    divisor is the detection's area.
    """
    shared = np.minimum(detections[:, 2:], reference[:, 2:]) - np.maximum(
        detections[:, :2], reference[:, :2]
    )
    # Rounding gives back the width and height that the file held.
    own, other = (
        (one[:, 2:] - one[:, :2]).round(10).prod(axis=1) for one in (detections, reference)
    )
    return np.asarray(
        shared.prod(axis=1) / np.where(is_crowd, own, own + other - shared.prod(axis=1))
    )
