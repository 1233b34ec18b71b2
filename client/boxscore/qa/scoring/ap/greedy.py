"""COCO's greedy matching: each detection, most confident first, takes the best free object.

It must run for every setting, which is one IoU threshold with one range of sizes. Each setting is
one bit of a 64-bit mask, so one pass serves them all. Each range has 16 bits, with one for each
threshold.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxscore.core.options import TOLERANCE
from boxscore.core.results import SparseScores
from boxscore.core.runs import is_first
from boxscore.core.sizes import SIZES
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import Side

Settings: TypeAlias = NDArray[np.uint64]
"""An array of bit masks, each with one bit for every IoU threshold in every size range."""

RANGES = ((0, 1e10), *SIZES.values())
"""The lowest and highest area in square pixels of all, small, medium and large objects."""
_EVERY_RANGE = np.uint64(0x0001_0001_0001_0001)
"""The factor that copies a 16-bit mask of thresholds into all four size ranges."""


def settings_of_size(areas: Floats) -> Settings:
    """Returns for each area, in square pixels, the mask of the settings whose range holds it."""
    masks = np.empty((len(areas), len(RANGES)), np.uint16)
    for mask, (low, high) in zip(masks.T, RANGES, strict=True):
        np.multiply(~((areas < low) | (areas > high)), np.uint16(0xFFFF), out=mask)
    return masks.view(np.uint64).ravel()


def settings_met(
    overlaps: SparseScores, thresholds: Floats, reference: Side, detections: Side
) -> Settings:
    """Returns for each overlapping pair the mask of the settings whose IoU threshold it reaches.

    The rows of `overlaps` are detections, and its columns are reference boxes.
    """
    levels = np.unique(thresholds)
    passed = levels.searchsorted(overlaps.scores + TOLERANCE, "right")
    if not reference.geometry.is_rotated:
        ties = np.flatnonzero(
            (overlaps.scores - TOLERANCE < levels[passed - 1]) & (levels[passed - 1] < 1)
        )
        rows, columns = overlaps.rows[ties], overlaps.columns[ties]
        scores = _as_pycocotools_rounds(
            detections.coordinates[rows], reference.coordinates[columns], reference.crowd[columns]
        )
        passed[ties] = levels.searchsorted(scores, "right")
    met = np.append(-1, levels)[:, None] >= thresholds
    return np.asarray((met @ (1 << np.arange(len(thresholds)))).astype(np.uint64) * _EVERY_RANGE)[
        passed
    ]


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


def match_greedily(
    overlaps: SparseScores, met: Settings, counts: Settings, reference: Side, priority: Indices
) -> tuple[Settings, Settings]:
    """Matches detections to reference boxes in all settings at once.

    `overlaps` has the possible pairs, and `met` the settings that each pair's IoU reaches. `counts`
    has the settings in which each reference box is not ignored. Detections choose in order of
    `priority`, lowest first.

    Returns two masks for each detection: the settings in which it matched a box that counts, and
    those in which it matched any box.
    """
    rows, columns, scores = overlaps
    hit, matched = np.zeros((2, len(priority)), np.uint64)
    has_choice = np.bincount(rows)[rows] > 1
    is_alone = ~has_choice & (np.bincount(columns)[columns] == 1)
    matched[rows] = met * is_alone
    hit[rows] = matched[rows] & counts[columns]

    # A detection with a choice tries the objects that count before the ignored ones. Among those it
    # tries the highest IoU first, and on a tie the one that is last in the file.
    only, some = np.flatnonzero(~has_choice & ~is_alone), np.flatnonzero(has_choice)
    some = some[np.lexsort([-reference.position[columns[some]], -scores[some]])]
    preferred = counts[columns[some]]
    tries = np.concatenate([met[only], met[some] & preferred, met[some] & ~preferred])
    pair = np.concatenate([only, some, some])
    order = stable_order(priority[rows[pair]])
    rows, columns, tries = rows[pair[order]], columns[pair[order]], tries[order]

    taken, earliest = np.zeros(len(reference), np.uint64), np.zeros(len(reference), int)
    while len(left := np.flatnonzero(tries != 0)):
        rows, columns, tries = rows[left], columns[left], tries[left]
        # A try is settled once no earlier one has its detection or its object.
        places = np.arange(len(left))
        earliest[columns[::-1]] = places[::-1]
        due = np.flatnonzero(
            is_first(rows) & ((earliest[columns] == places) | reference.crowd[columns])
        )
        row, column, won = rows[due], columns[due], tries[due]
        matched[row] |= won
        hit[row] |= won & counts[column]
        taken[column] |= won * ~reference.crowd[column]
        tries &= ~(matched[rows] | taken[columns])
    return hit, matched
