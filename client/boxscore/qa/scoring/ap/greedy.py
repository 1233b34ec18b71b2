"""COCO's matching: each detection in turn, surest first, takes the best object that is left.

It must run for every threshold and range of sizes. Each such setting is one bit of a 64-bit mask,
so one pass serves them all: a lane of 16 bits for each range, and in it a bit for each threshold.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from boxscore.core.options import TOLERANCE
from boxscore.core.results import SparseScores
from boxscore.core.runs import is_first
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import Side
from boxscore.qa.scoring.ap.sizes import SIZES

Settings: TypeAlias = NDArray[np.uint64]

RANGES = ((0, 1e10), *SIZES.values())
_EVERY_LANE = np.uint64(0x0001_0001_0001_0001)


def settings_of_size(areas: Floats) -> Settings:
    """Those whose range holds each area."""
    lanes = np.empty((len(areas), len(RANGES)), np.uint16)
    for lane, (low, high) in zip(lanes.T, RANGES, strict=True):
        np.multiply(~((areas < low) | (areas > high)), np.uint16(0xFFFF), out=lane)
    return lanes.view(np.uint64).ravel()


def settings_met(edges: SparseScores, thresholds: Floats, truth: Side, found: Side) -> Settings:
    """Those whose threshold each edge meets."""
    levels = np.unique(thresholds)
    passed = levels.searchsorted(edges.scores + TOLERANCE, "right")
    if not truth.geometry.is_rotated:
        ties = np.flatnonzero(
            (edges.scores - TOLERANCE < levels[passed - 1]) & (levels[passed - 1] < 1)
        )
        rows, columns = edges.rows[ties], edges.columns[ties]
        scores = _as_pycocotools_rounds(
            found.coordinates[rows], truth.coordinates[columns], truth.crowd[columns]
        )
        passed[ties] = levels.searchsorted(scores, "right")
    met = np.append(-1, levels)[:, None] >= thresholds
    return np.asarray((met @ (1 << np.arange(len(thresholds)))).astype(np.uint64) * _EVERY_LANE)[
        passed
    ]


def _as_pycocotools_rounds(found: Floats, truth: Floats, is_crowd: Mask) -> Floats:
    """Where an IoU equals a threshold, the rounding of these very steps decides its match there."""
    shared = np.minimum(found[:, 2:], truth[:, 2:]) - np.maximum(found[:, :2], truth[:, :2])
    # Rounding gives back the width and height that the file held.
    own, other = ((one[:, 2:] - one[:, :2]).round(10).prod(axis=1) for one in (found, truth))
    return np.asarray(
        shared.prod(axis=1) / np.where(is_crowd, own, own + other - shared.prod(axis=1))
    )


def match_greedily(
    edges: SparseScores, met: Settings, counts: Settings, truth: Side, turn: Indices
) -> tuple[Settings, Settings]:
    """For each detection, where it finds an object that `counts`, and where it finds any.

    `turn` orders the detections.
    """
    rows, columns, scores = edges
    hit, matched = np.zeros((2, len(turn)), np.uint64)
    has_choice = np.bincount(rows)[rows] > 1
    is_alone = ~has_choice & (np.bincount(columns)[columns] == 1)
    matched[rows] = met * is_alone
    hit[rows] = matched[rows] & counts[columns]

    # With a choice, it tries the objects that count and then the others: the best, and last, first.
    only, some = np.flatnonzero(~has_choice & ~is_alone), np.flatnonzero(has_choice)
    some = some[np.lexsort([-truth.position[columns[some]], -scores[some]])]
    preferred = counts[columns[some]]
    tries = np.concatenate([met[only], met[some] & preferred, met[some] & ~preferred])
    edge = np.concatenate([only, some, some])
    order = stable_order(turn[rows[edge]])
    rows, columns, tries = rows[edge[order]], columns[edge[order]], tries[order]

    taken, earliest = np.zeros(len(truth), np.uint64), np.zeros(len(truth), int)
    while len(left := np.flatnonzero(tries != 0)):
        rows, columns, tries = rows[left], columns[left], tries[left]
        # A try is settled once no earlier one has its detection or its object.
        places = np.arange(len(left))
        earliest[columns[::-1]] = places[::-1]
        due = np.flatnonzero(
            is_first(rows) & ((earliest[columns] == places) | truth.crowd[columns])
        )
        row, column, won = rows[due], columns[due], tries[due]
        matched[row] |= won
        hit[row] |= won & counts[column]
        taken[column] |= won * ~truth.crowd[column]
        tries &= ~(matched[rows] | taken[columns])
    return hit, matched
