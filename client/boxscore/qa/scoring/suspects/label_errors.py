"""What a model's output suggests is wrong in a set.

A disagreement is suspect as far as the model is usually right in cases like it, and the set itself
shows how often that is. So all kinds are on one scale, and the confidences need no calibration.
"""

import numpy as np

from boxscore.core.columns import take_present
from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import MATCH_IOU, MISPLACED_IOU, TIGHT_IOU, TOLERANCE, compare_options
from boxscore.core.results import ABSENT, SparseScores
from boxscore.core.runs import best_rows
from boxscore.core.types import Floats, Indices, Mask, Progress
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.model.columns import are_percentages
from boxscore.qa.scoring.suspects.odds import among_the_others, chances, log_odds, logits
from boxscore.qa.scoring.suspects.suspects import Suspects

ERROR_ODDS = 1 / 19
"""That a box has a mistake, before the model is heard."""
USUALLY = 0.9
"""The first guess at how often the model sees a box, and is right where it gives no confidence."""
UNLIKELY = -1
"""A prediction with lower log odds of being real explains no box that it happens to touch."""
FEWEST_MATCHES = 10
"""Fewer do not show how closely the model usually fits."""


def find_label_errors(
    alignment: Alignment,
    is_sound: Mask,
    min_suspicion: float,
    match: Matcher,
    progress: Progress | None,
) -> list[Suspects]:
    """Each box and each prediction is in at most one."""
    boxes, guesses = alignment.candidate, alignment.reference
    ours, theirs = (
        one.labelled._replace(label=np.zeros_like(one.label)) for one in (boxes, guesses)
    )
    options = compare_options(alignment.box_format, MISPLACED_IOU)
    edges = match.overlaps(options, ours, theirs, alignment.images.name, progress)
    guess, box, iou = edges
    agree, meet = guesses.label[guess] == boxes.label[box], iou >= MATCH_IOU - TOLERANCE
    is_judged, sureness = is_sound & ~boxes.crowd, _sureness(guesses)

    # A box's witness is the surest prediction that matches it. The others that do are repeats.
    hits = np.flatnonzero(agree & meet & is_judged[box])
    witness = take_present(hits, best_rows(box[hits], sureness[guess[hits]], len(boxes)), ABSENT)
    is_seen, matches = witness != ABSENT, edges.take(witness[witness != ABSENT])
    is_spare = LAYOUTS[alignment.box_format].is_valid(guesses.coordinates) & ~guesses.crowd
    is_spare[guess[agree & meet]] = False
    real = _odds_of_a_box(guesses, sureness, matches.rows, is_spare)
    seen = _odds_of_a_witness(boxes, is_seen, is_judged, guesses)

    # A spare prediction disputes a box on which the model has no surer word.
    support = np.full(len(boxes), -np.inf)
    support[matches.columns] = sureness[matches.rows]
    disputes = is_spare[guess] & is_judged[box] & (agree | meet) & (sureness[guess] > support[box])
    disputes &= real[guess] > UNLIKELY
    pairs = _one_each(edges.take(disputes), real, len(boxes))
    is_moved = guesses.label[pairs.rows] == boxes.label[pairs.columns]
    moved, relabelled = pairs.take(is_moved), pairs.take(~is_moved)
    # A confusion that comes often is the model's own.
    confusion = (
        guesses.label[relabelled.rows].astype(np.int64) << 32 | boxes.label[relabelled.columns]
    )
    _, confusion, times = np.unique(confusion, False, True, True)

    is_spare[pairs.rows] = is_spare[guess[(iou >= TIGHT_IOU) & is_judged[box]]] = False
    is_judged[pairs.columns] = False
    missing, extra = np.flatnonzero(is_spare), np.flatnonzero(is_judged & ~is_seen)
    off = _odds_of_a_shift(matches.scores, real[matches.rows], _log_sizes(boxes)[matches.columns])
    is_loose = (matches.scores < TIGHT_IOU - TOLERANCE) & is_judged[matches.columns]
    found = [
        Suspects("missing", _suspicion(real[missing]), others=missing),
        Suspects("extra", _suspicion(seen[extra]), extra),
        _of_pairs("wrong_label", real[relabelled.rows] - np.log(times[confusion]), relabelled),
        _of_pairs("misplaced", real[moved.rows], moved),
        _of_pairs("misplaced", off[is_loose], matches.take(is_loose)),
    ]
    return [one.at_least(min_suspicion - TOLERANCE) for one in found]


def _suspicion(evidence: Floats) -> Floats:
    """From the log odds that the model is right."""
    return chances(evidence + np.log(ERROR_ODDS))


def _of_pairs(kind: str, evidence: Floats, pairs: SparseScores) -> Suspects:
    return Suspects(kind, _suspicion(evidence), pairs.columns, pairs.rows, pairs.scores)


def _sureness(guesses: Side) -> Floats:
    """The confidences as log odds, whether they run to 1 or to 100."""
    confidence = guesses.confidence
    if are_percentages(confidence):
        confidence = confidence / 100
    elif 20 * (confidence > 1.001).sum() > len(confidence):
        confidence = confidence / np.nanmax(confidence)  # Scores on a scale of their own.
    return logits(np.nan_to_num(confidence, nan=USUALLY).clip(0.001, 0.999))


@np.errstate(invalid="ignore", divide="ignore")
def _log_sizes(side: Side) -> Floats:
    """NaN for an invalid box."""
    sizes: Floats = np.add(*np.log(side.geometry.sides())) / 2
    return sizes


def _odds_of_a_box(guesses: Side, sureness: Floats, witnesses: Indices, is_spare: Mask) -> Floats:
    """The log odds that a prediction like each has a box."""
    has_box = np.bincount(witnesses, minlength=len(guesses)) > 0
    cases = np.flatnonzero(has_box | is_spare)
    holds, label = has_box[cases], guesses.label[cases]
    _, flock = np.unique(guesses.image[cases].astype(np.int64) << 32 | label, return_inverse=True)
    rates = (among_the_others(holds, group) for group in (label, flock))
    odds = np.zeros(len(guesses))
    odds[cases] = log_odds(
        holds, sureness[cases], sureness[cases], _log_sizes(guesses)[cases], *rates
    )
    return odds


def _odds_of_a_witness(boxes: Side, is_seen: Mask, is_judged: Mask, guesses: Side) -> Floats:
    """The log odds that the model sees a box like each."""
    cases = np.flatnonzero(is_judged)
    holds, is_blank = is_seen[cases], ~np.isin(boxes.image[cases], guesses.image)
    features = _log_sizes(boxes)[cases], among_the_others(holds, boxes.label[cases]), 2.0 * is_blank
    odds = np.zeros(len(boxes))
    odds[cases] = log_odds(holds, logits(np.array(USUALLY)), *features)
    return odds


def _odds_of_a_shift(ious: Floats, *features: Floats) -> Floats:
    """The log odds of each match's IoU from a slip, which gives any, against the model's own fit.

    The log of what a match lacks of 1 is taken to follow Student's t with four degrees.
    """
    if len(ious) < FEWEST_MATCHES:
        return np.full(len(ious), -np.inf)
    lack, table = 1.02 - ious, np.column_stack([np.ones(len(ious)), *features])
    excess = np.log(lack) - table @ np.linalg.lstsq(table, np.log(lack), rcond=None)[0]
    scale = np.sqrt(np.pi / 2) * np.abs(excess).mean() + 0.01
    density = 3 / 8 * (1 + (excess.clip(0) / scale) ** 2 / 4) ** -2.5 / scale / lack
    return np.asarray(-np.log(density))


def _one_each(edges: SparseScores, odds: Floats, boxes: int) -> SparseScores:
    """Each prediction's nearest box, and of those each box's likeliest prediction."""
    best = best_rows(edges.rows, edges.scores, len(odds))
    edges = edges.take(best[best >= 0])
    best = best_rows(edges.columns, odds[edges.rows], boxes)
    return edges.take(best[best >= 0])
