"""Finds the totals that a comparison would have at other IoU thresholds.

Matching everything again for each threshold would take most of a summary's time. But most boxes
overlap just one box of their class, or none, so that their fate follows from a single IoU. Those
are called plain here. One search finds them, and the engine matches only the others again.
"""

from dataclasses import replace

import numpy as np

from boxscore.core.criteria import Criteria, compare_options
from boxscore.core.options import MATCH_IOU, SAME_BOX_IOU, TIGHT_IOU, TOLERANCE
from boxscore.core.results import ABSENT, Matching, SparseScores
from boxscore.core.runs import is_first
from boxscore.core.tally import Tally
from boxscore.core.types import Floats, Mask
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.errors import TooLargeError
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.matcher import Deferred, Matcher
from boxscore.qa.report.totals import Totals

THRESHOLDS = (MATCH_IOU, TIGHT_IOU, SAME_BOX_IOU)
"""The IoUs at which every summary gives the totals, from the lowest up."""
_REACH = 1 - SAME_BOX_IOU + 1e-6
"""How far below the lowest threshold the search goes, so that no repeated reference seems plain.

1 − IoU is a distance. So a candidate's IoU with the repeat is at most this much below its IoU with
the reference that it matches.
"""


def totals_by_threshold(
    alignment: Alignment, criteria: Criteria, matching: Deferred[Matching], match: Matcher
) -> dict[float, Totals]:
    """Returns the totals at each of THRESHOLDS. `matching` is the one that `criteria` gave."""
    others = [one for one in map(criteria.at_iou, THRESHOLDS) if one != criteria]
    references, candidates, ious = _plain_boxes(alignment, others[0], matching.value, match)
    rest = replace(
        alignment,
        reference=alignment.reference.take(~references),
        candidate=alignment.candidate.take(~candidates),
    )
    totals = {}
    for one in others:
        matched = ious.compress(ious >= one.iou - TOLERANCE)
        fp, fn = (int(np.count_nonzero(side)) - len(matched) for side in (candidates, references))
        plain = Totals(Tally(len(matched), fp, fn), matched)
        totals[one.iou] = Totals.sum([plain, Totals.of(rest.matched(match, one))])
    return {iou: totals.get(iou) or Totals.of(matching.value) for iou in THRESHOLDS}


def _plain_boxes(
    alignment: Alignment, lowest: Criteria, matching: Matching, match: Matcher
) -> tuple[Mask, Mask, Floats]:
    """Marks the references and candidates that are plain by `lowest`, and at any higher IoU.

    The third result has the IoU of each pair of plain boxes. A pair is a match if that meets the
    threshold. Any other plain reference is a false negative, and any other candidate a false
    positive.
    """
    sides = alignment.reference.labelled, alignment.candidate.labelled
    options = compare_options(alignment.box_format, lowest.iou - _REACH)
    try:
        pairs = match.overlaps(options, *sides, alignment.images.name)
    except TooLargeError:  # A pile of boxes may still be within the limit at the thresholds.
        return np.zeros(len(sides[0].boxes), bool), np.zeros(len(sides[1].boxes), bool), np.empty(0)
    references, candidates = _ordinary_boxes(alignment, lowest, matching)
    return references, candidates, _drop_contested(pairs, references, candidates)


def _ordinary_boxes(alignment: Alignment, criteria: Criteria, matching: Matching) -> list[Mask]:
    """Marks the references and the candidates that count as a mistake if they have no match."""
    reference, criteria = alignment.reference, criteria.numbered(alignment.classes)
    # Whether such a reference excuses a mistake depends on other boxes of its image, of any IoU.
    is_special = criteria.are_regions(reference.label)
    if reference.is_optional is not None:
        is_special |= reference.is_optional
    if reference.track is not None:  # A repeated box counts only if its track has no other there.
        places = np.sort(reference.image.astype(np.int64) << 32 | reference.track.codes + 1)
        repeats = places[~is_first(places) & (places & 0xFFFFFFFF > 0)]
        is_special[reference.image.searchsorted(repeats >> 32)] = True
    kinds, _, rows, _ = matching.findings.T
    is_special[rows[(kinds == FINDING_KINDS["invalid"]) & (rows != ABSENT)]] = True
    is_ordinary_image = np.ones(len(alignment.images), bool)
    is_ordinary_image[reference.image[is_special]] = False
    return [
        is_ordinary_image.take(side.image)
        & ~side.crowd
        & ~criteria.are_regions(side.label)
        & ~criteria.are_too_small(side.label, side.coordinates, alignment.box_format)
        for side in (reference, alignment.candidate)
    ]


def _drop_contested(pairs: SparseScores, references: Mask, candidates: Mask) -> Floats:
    """Unmarks each pair of which a box is unmarked or in another pair. Returns the others' IoUs."""
    rows, columns, ious = pairs
    references &= np.bincount(columns, minlength=len(references)) < 2
    candidates &= np.bincount(rows, minlength=len(candidates)) < 2
    is_plain = references.take(columns) & candidates.take(rows)
    contested = np.flatnonzero(~is_plain)
    references[columns[contested]] = candidates[rows[contested]] = False
    return ious.compress(is_plain)
