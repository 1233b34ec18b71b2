"""Finds the likely label errors of a set, from where a model's predictions disagree with it.

A disagreement is suspect as far as the model seldom disagrees in that way in similar cases, and the
set itself shows how seldom. So all kinds are on one scale, and the confidences need no calibration.
"""

import numpy as np

from boxscore.core.criteria import compare_options
from boxscore.core.options import MISPLACED_IOU, TOLERANCE
from boxscore.core.results import SparseScores
from boxscore.core.types import Floats, Indices, Mask, Progress
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.model.columns import are_percentages
from boxscore.qa.scoring.suspects.disagreements import Disagreements, find_disagreements
from boxscore.qa.scoring.suspects.odds import fit_log_odds, group_log_odds, logits, sigmoid
from boxscore.qa.scoring.suspects.suspects import Suspects

ERROR_ODDS = 1 / 19
"""The prior odds that a box has a mistake, before the predictions are considered."""
PRIOR_ACCURACY = 0.9
"""The prior probability that the model detects a box. It also stands in for a missing
confidence."""
TOUCHED_BY_CHANCE = 0.1
"""The assumed probability that a box on no object overlaps a prediction of its class."""
NESTED_SHARE = 0.9
"""How much of a box must lie in another for it to count as inside."""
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
    is_judged, logit = is_usable & ~boxes.crowd, _confidence_logits(predictions)
    found = find_disagreements(alignment, overlaps, is_judged, logit)
    box_sizes, prediction_sizes = _log_sizes(boxes), _log_sizes(predictions)
    matches, moved, relabelled = found.matches, found.moved, found.relabelled

    # A model that often boxes a part of an object, or a group, may still place its boxes well. So
    # these are two kinds of disagreement, and each gets half the prior odds of a misplaced box.
    is_nested = _are_nested(moved.scores, prediction_sizes[moved.rows] - box_sizes[moved.columns])
    resized, shifted = moved.take(is_nested), moved.take(~is_nested)
    missing_odds, resized_odds, shifted_odds, relabelled_odds = _odds_of_matching(
        predictions, logit, prediction_sizes, found, resized.rows, shifted.rows, relabelled.rows
    )
    # Two classes that are often confused point to a weakness of the model, and not of the set.
    confusion = _pair_codes(predictions.label[relabelled.rows], boxes.label[relabelled.columns])
    relabelled_odds -= np.log(np.bincount(confusion)[confusion])
    extra_odds = _odds_of_no_object(boxes, box_sizes, is_judged, predictions, found)
    loose_odds = _odds_of_misplacement(
        matches.scores, logit[matches.rows], box_sizes[matches.columns]
    )
    suspects = [
        Suspects("missing", _suspicion(missing_odds), evidence=found.missing),
        Suspects("extra", _suspicion(extra_odds), found.extra),
        _pair_suspects("wrong_label", relabelled_odds, relabelled),
        _pair_suspects("misplaced", resized_odds - np.log(2), resized),
        _pair_suspects("misplaced", shifted_odds - np.log(2), shifted),
        _pair_suspects("misplaced", loose_odds[found.loose], matches.take(found.loose)),
    ]
    return [one.at_least(min_suspicion - TOLERANCE) for one in suspects]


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


def _pair_codes(first: Indices, second: Indices) -> Indices:
    """Numbers the distinct pairs of two columns from 0, and returns each row's number."""
    return np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1]


def _are_nested(ious: Floats, log_size_ratios: Floats) -> Mask:
    """Tells from their IoU and sizes, for pairs of boxes, whether one lies inside the other."""
    larger_area = np.exp(2 * np.abs(log_size_ratios))  # The smaller box has an area of 1.
    return np.asarray(ious * (1 + larger_area) / (1 + ious) >= NESTED_SHARE)


def _odds_of_matching(
    predictions: Side, logit: Floats, sizes: Floats, found: Disagreements, *disputes: Indices
) -> list[Floats]:
    """Returns log odds for the missing predictions, and then for the rows of each kind of dispute.

    They are the odds that a similar prediction matches a box, against its disagreeing in this very
    way. Each kind is learned apart, or a model that fits loosely would be doubted where it finds a
    missing box too. The features are confidence (`logit`), size, crowding, class and image.
    """
    kinds = found.missing, *disputes
    # There is one subset of the predictions for each kind, and a last one for all kinds together.
    subsets = np.zeros((len(kinds) + 1, len(predictions)), bool)
    for number, rows in enumerate(kinds):
        subsets[number, rows] = subsets[-1, rows] = True
    is_matched = np.bincount(found.matches.rows, minlength=len(predictions)) > 0
    subsets |= is_matched
    cases = np.flatnonzero(subsets[-1])
    outcome, image, label = is_matched[cases], predictions.image[cases], predictions.label[cases]
    rates = (group_log_odds(outcome, group) for group in (label, _pair_codes(image, label)))
    # An IoU spans less than the other features do, so the fit would shrink its slope more.
    features = logit[cases], sizes[cases], 4 * found.crowding[cases], *rates
    odds = fit_log_odds(outcome, subsets.take(cases, axis=1), image, logit[cases], *features)
    missing, *disputed = (cases.searchsorted(rows) for rows in kinds)
    # Disputes are too few to show that an unsure prediction is worth little. So each counts only as
    # far as such a prediction matches a box at all, by the last regression.
    return [odds[0, missing]] + [
        odds[number, at] - np.logaddexp(0, -odds[-1, at]) for number, at in enumerate(disputed, 1)
    ]


def _odds_of_no_object(
    boxes: Side, sizes: Floats, is_judged: Mask, predictions: Side, found: Disagreements
) -> Floats:
    """Returns for each extra box the log odds that it is on no object, and not on a missed one.

    It learns how often the model sees nothing at all of a box, from those that `is_judged` marks,
    by size, class, and whether the image has any prediction.
    """
    if not len(found.extra):
        return np.zeros(0)
    is_seen = found.is_touched.copy()
    is_seen[found.relabelled.columns] = True
    cases = np.flatnonzero(is_judged)
    outcome, image, size = is_seen[cases], boxes.image[cases], sizes[cases]
    # The second feature lets the fit bend: small objects are hard to see, but large ones level off.
    features = size, np.abs(size - size.mean()), group_log_odds(outcome, boxes.label[cases])
    is_blank, all_cases = ~np.isin(image, predictions.image), np.ones((1, len(cases)), bool)
    prior = logits(np.array(PRIOR_ACCURACY))
    fitted = fit_log_odds(outcome, all_cases, image, prior, *features, 2.0 * is_blank)
    seen_odds = fitted[0, cases.searchsorted(found.extra)]
    # A box on nothing is never seen, and a real one is missed once in 1 + odds times. Halving that
    # gives even odds where the model sees half of such boxes, as for the other kinds.
    odds = np.logaddexp(0, seen_odds) - np.log(2)
    return np.asarray(odds + np.log(TOUCHED_BY_CHANCE) * is_seen[found.extra])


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
