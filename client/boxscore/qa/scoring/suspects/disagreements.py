"""Sorts out where a model's predictions agree with a set's boxes, and how they disagree."""

from typing import NamedTuple

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import MATCH_IOU, TIGHT_IOU, TOLERANCE
from boxscore.core.results import SparseScores
from boxscore.core.runs import best_rows
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import Alignment


class Disagreements(NamedTuple):
    """How predictions and boxes relate. In a pair, the row is a prediction and the column a box."""

    matches: SparseScores
    """Each detected box, with the most confident prediction of its class from IoU 0.5."""
    loose: Indices
    """The indices of the `matches` that fit badly enough to be findings."""
    moved: SparseScores
    """The pairs of one class that overlap too little to match."""
    relabelled: SparseScores
    """The pairs that would match if they were of one class."""
    missing: Indices
    """The predictions that have no box."""
    extra: Indices
    """The boxes that have no prediction."""
    is_touched: Mask
    """Whether any prediction of its class overlaps each box, even too little to match."""
    crowding: Floats
    """Each prediction's highest IoU with a box of its class that only another one matches, or 0."""


def find_disagreements(
    alignment: Alignment, overlaps: SparseScores, is_judged: Mask, confidence: Floats
) -> Disagreements:
    """Gives each box that `is_judged` marks, and each prediction, at most one disagreement.

    `overlaps` has the IoUs of predictions (rows) and boxes (columns) of any classes. `confidence`
    has a value for each prediction, on any scale.
    """
    boxes, predictions = alignment.candidate, alignment.reference
    prediction, box, iou = overlaps
    is_same_class = predictions.label[prediction] == boxes.label[box]
    is_close = iou >= MATCH_IOU - TOLERANCE
    is_hit = is_same_class & is_close

    # A box's match is the most confident prediction on it. Any others there are repeats.
    matches = _surest_of_each_box(overlaps.take(is_hit & is_judged[box]), confidence, len(boxes))
    support = np.full(len(boxes), -np.inf)
    support[matches.columns] = confidence[matches.rows]
    is_detected = support > -np.inf
    is_unmatched = LAYOUTS[alignment.box_format].is_valid(predictions.coordinates)
    is_unmatched &= ~predictions.crowd
    is_unmatched[prediction[is_hit]] = False

    # An unmatched prediction disputes a box unless a more confident prediction matches that box.
    # Nor is a box misplaced if its match fits it tightly: the other prediction is of a neighbour.
    is_tight = np.zeros(len(boxes), bool)
    is_tight[matches.columns] = matches.scores >= TIGHT_IOU - TOLERANCE
    disputes = overlaps.take(
        is_unmatched[prediction]
        & is_judged[box]
        & np.where(is_same_class, ~is_tight[box], is_close)
        & (confidence[prediction] > support[box])
    )
    disputes = disputes.take(_closest_of_each_prediction(disputes, len(predictions)))
    pairs = _surest_of_each_box(disputes, confidence, len(boxes))
    is_moved = predictions.label[pairs.rows] == boxes.label[pairs.columns]

    is_unmatched[pairs.rows] = is_unmatched[prediction[(iou >= TIGHT_IOU) & is_judged[box]]] = False
    is_undisputed = is_judged.copy()
    is_undisputed[pairs.columns] = False
    # In a group, one prediction can match two boxes loosely. Only the closer one is reported.
    loose = np.flatnonzero((is_undisputed & ~is_tight)[matches.columns])
    loose = loose[_closest_of_each_prediction(matches.take(loose), len(predictions))]

    crowding, beside = np.zeros(len(predictions)), is_same_class & ~is_close & is_detected[box]
    np.maximum.at(crowding, prediction[beside], iou[beside])
    return Disagreements(
        matches=matches,
        loose=loose,
        moved=pairs.take(is_moved),
        relabelled=pairs.take(~is_moved),
        missing=np.flatnonzero(is_unmatched),
        extra=np.flatnonzero(is_undisputed & ~is_detected),
        is_touched=np.bincount(box[is_same_class], minlength=len(boxes)) > 0,
        crowding=crowding,
    )


def _surest_of_each_box(pairs: SparseScores, confidence: Floats, box_count: int) -> SparseScores:
    """Keeps for each box (column) the pair with the most confident prediction (row).

    The IoU settles a tie, so that the order of the predictions does not.
    """
    best = best_rows(pairs.columns, confidence[pairs.rows] + 1e-9 * pairs.scores, box_count)
    return pairs.take(best[best >= 0])


def _closest_of_each_prediction(pairs: SparseScores, prediction_count: int) -> Indices:
    """Returns the indices of the pairs in which a prediction (row) has its highest IoU."""
    best = best_rows(pairs.rows, pairs.scores, prediction_count)
    return best[best >= 0]
