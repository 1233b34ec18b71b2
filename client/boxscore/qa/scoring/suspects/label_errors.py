"""Finds the likely label errors of a set, from where a model's predictions disagree with it.

A disagreement is suspect as far as the model is usually right in similar cases, and the set itself
shows how often that is. So all kinds are on one scale, and the confidences need no calibration.
"""

import numpy as np

from boxscore.core.columns import take_present
from boxscore.core.criteria import compare_options
from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import MATCH_IOU, MISPLACED_IOU, TIGHT_IOU, TOLERANCE
from boxscore.core.results import ABSENT, SparseScores
from boxscore.core.runs import best_rows
from boxscore.core.types import Floats, Indices, Mask, Progress
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.model.columns import are_percentages
from boxscore.qa.scoring.suspects.odds import fit_log_odds, group_log_odds, logits, sigmoid
from boxscore.qa.scoring.suspects.suspects import Suspects

ERROR_ODDS = 1 / 19
"""The prior odds that a box has a mistake, before the predictions are considered."""
PRIOR_ACCURACY = 0.9
"""The prior probability that the model detects a box. It also stands in for a missing
confidence."""
LEAST_LOG_ODDS = -1
"""The log odds of being a real object that a prediction must exceed to dispute a box."""
FEWEST_MATCHES = 10
"""How many matches it takes to learn how closely the model's boxes usually fit."""


def find_label_errors(
    alignment: Alignment,
    is_usable: Mask,
    min_suspicion: float,
    match: Matcher,
    progress: Progress | None,
) -> list[Suspects]:
    """Finds the missing, extra, wrongly labelled and misplaced boxes that a model points to.

    The set is the alignment's candidate, and the predictions are its reference. Only the boxes that
    `is_usable` marks are judged. Each box and each prediction is in at most one finding.
    """
    boxes, predictions = alignment.candidate, alignment.reference
    unlabelled_boxes, unlabelled_predictions = (
        one.labelled._replace(label=np.zeros_like(one.label)) for one in (boxes, predictions)
    )
    options = compare_options(alignment.box_format, MISPLACED_IOU)
    overlaps = match.overlaps(
        options, unlabelled_boxes, unlabelled_predictions, alignment.images.name, progress
    )
    prediction, box, iou = overlaps
    is_same_class, is_close = (
        predictions.label[prediction] == boxes.label[box],
        iou >= MATCH_IOU - TOLERANCE,
    )
    is_judged, logit = is_usable & ~boxes.crowd, _confidence_logits(predictions)

    # A box's best match is the most confident prediction on it. Any others there are repeats.
    hits = np.flatnonzero(is_same_class & is_close & is_judged[box])
    best_match = take_present(
        hits, best_rows(box[hits], logit[prediction[hits]], len(boxes)), ABSENT
    )
    is_detected, matches = best_match != ABSENT, overlaps.take(best_match[best_match != ABSENT])
    is_unmatched = (
        LAYOUTS[alignment.box_format].is_valid(predictions.coordinates) & ~predictions.crowd
    )
    is_unmatched[prediction[is_same_class & is_close]] = False
    annotation_odds = _odds_of_annotation(predictions, logit, matches.rows, is_unmatched)
    detection_odds = _odds_of_detection(boxes, is_detected, is_judged, predictions)

    # An unmatched prediction disputes a box unless a more confident prediction matches that box.
    support = np.full(len(boxes), -np.inf)
    support[matches.columns] = logit[matches.rows]
    disputes = (
        is_unmatched[prediction]
        & is_judged[box]
        & (is_same_class | is_close)
        & (logit[prediction] > support[box])
    )
    disputes &= annotation_odds[prediction] > LEAST_LOG_ODDS
    pairs = _one_to_one(overlaps.take(disputes), annotation_odds, len(boxes))
    is_moved = predictions.label[pairs.rows] == boxes.label[pairs.columns]
    moved, relabelled = pairs.take(is_moved), pairs.take(~is_moved)
    # Two classes that are often confused point to a weakness of the model, and not of the set.
    confusion = (
        predictions.label[relabelled.rows].astype(np.int64) << 32 | boxes.label[relabelled.columns]
    )
    _, confusion, times = np.unique(confusion, False, True, True)

    is_unmatched[pairs.rows] = is_unmatched[prediction[(iou >= TIGHT_IOU) & is_judged[box]]] = False
    is_judged[pairs.columns] = False
    missing, extra = np.flatnonzero(is_unmatched), np.flatnonzero(is_judged & ~is_detected)
    misplacement_odds = _odds_of_misplacement(
        matches.scores, annotation_odds[matches.rows], _log_sizes(boxes)[matches.columns]
    )
    is_loose = (matches.scores < TIGHT_IOU - TOLERANCE) & is_judged[matches.columns]
    found = [
        Suspects("missing", _suspicion(annotation_odds[missing]), evidence=missing),
        Suspects("extra", _suspicion(detection_odds[extra]), extra),
        _pair_suspects(
            "wrong_label", annotation_odds[relabelled.rows] - np.log(times[confusion]), relabelled
        ),
        _pair_suspects("misplaced", annotation_odds[moved.rows], moved),
        _pair_suspects("misplaced", misplacement_odds[is_loose], matches.take(is_loose)),
    ]
    return [one.at_least(min_suspicion - TOLERANCE) for one in found]


def _suspicion(log_odds: Floats) -> Floats:
    """Converts the log odds that the model is right into the probability that the set is wrong."""
    return sigmoid(log_odds + np.log(ERROR_ODDS))


def _pair_suspects(kind: str, log_odds: Floats, pairs: SparseScores) -> Suspects:
    """Makes suspects of one kind from pairs of a prediction (row) and the box (column) it disputes.

    `log_odds` says for each pair how likely the model is right.
    """
    return Suspects(kind, _suspicion(log_odds), pairs.columns, pairs.rows, pairs.scores)


def _confidence_logits(predictions: Side) -> Floats:
    """Returns the confidences as log odds, whether they run to 1, to 100 or further."""
    confidence = predictions.confidence
    if are_percentages(confidence):
        confidence = confidence / 100
    elif 20 * (confidence > 1.001).sum() > len(confidence):
        confidence = confidence / np.nanmax(confidence)  # Scores on a scale of their own.
    return logits(np.nan_to_num(confidence, nan=PRIOR_ACCURACY).clip(0.001, 0.999))


@np.errstate(invalid="ignore", divide="ignore")
def _log_sizes(side: Side) -> Floats:
    """Returns the log of the square root of each box's area.

    It is meaningless for an invalid box.
    """
    sizes: Floats = np.add(*np.log(side.geometry.sides())) / 2
    return sizes


def _odds_of_annotation(
    predictions: Side, logit: Floats, matched: Indices, is_unmatched: Mask
) -> Floats:
    """Estimates for each prediction the log odds that the set has a box for one like it.

    It learns from the rows in `matched` and those that `is_unmatched` marks, by confidence
    (`logit`), size, class and image. Other rows get 0.
    """
    has_box = np.bincount(matched, minlength=len(predictions)) > 0
    cases = np.flatnonzero(has_box | is_unmatched)
    outcome, label = has_box[cases], predictions.label[cases]
    _, image_and_class = np.unique(
        predictions.image[cases].astype(np.int64) << 32 | label, return_inverse=True
    )
    rates = (group_log_odds(outcome, group) for group in (label, image_and_class))
    odds = np.zeros(len(predictions))
    odds[cases] = fit_log_odds(
        outcome, logit[cases], logit[cases], _log_sizes(predictions)[cases], *rates
    )
    return odds


def _odds_of_detection(
    boxes: Side, is_detected: Mask, is_judged: Mask, predictions: Side
) -> Floats:
    """Estimates for each box the log odds that the model detects one like it.

    It learns from the boxes that `is_judged` marks, by size, class, and whether the image has any
    prediction. Other boxes get 0.
    """
    cases = np.flatnonzero(is_judged)
    outcome, is_blank = is_detected[cases], ~np.isin(boxes.image[cases], predictions.image)
    features = _log_sizes(boxes)[cases], group_log_odds(outcome, boxes.label[cases]), 2.0 * is_blank
    odds = np.zeros(len(boxes))
    odds[cases] = fit_log_odds(outcome, logits(np.array(PRIOR_ACCURACY)), *features)
    return odds


def _odds_of_misplacement(ious: Floats, *features: Floats) -> Floats:
    """Returns for each match the log odds that its IoU comes from a misplaced box, not model noise.

    A misplaced box is taken to give any IoU equally often. For the model's noise, log(1 − IoU) is
    taken to follow Student's t with four degrees of freedom, around a linear fit to the `features`.
    """
    if len(ious) < FEWEST_MATCHES:
        return np.full(len(ious), -np.inf)
    lack, table = 1.02 - ious, np.column_stack([np.ones(len(ious)), *features])
    excess = np.log(lack) - table @ np.linalg.lstsq(table, np.log(lack), rcond=None)[0]
    scale = np.sqrt(np.pi / 2) * np.abs(excess).mean() + 0.01
    density = 3 / 8 * (1 + (excess.clip(0) / scale) ** 2 / 4) ** -2.5 / scale / lack
    return np.asarray(-np.log(density))


def _one_to_one(overlaps: SparseScores, odds: Floats, box_count: int) -> SparseScores:
    """Reduces pairs of a prediction (row) and a box (column), so that each is in at most one.

    Each prediction keeps the box that it overlaps most, and then each box keeps the prediction with
    the highest `odds`.
    """
    best = best_rows(overlaps.rows, overlaps.scores, len(odds))
    overlaps = overlaps.take(best[best >= 0])
    best = best_rows(overlaps.columns, odds[overlaps.rows], box_count)
    return overlaps.take(best[best >= 0])
