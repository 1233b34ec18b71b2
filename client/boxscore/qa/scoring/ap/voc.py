"""Computes average precision by Pascal VOC's rules, which DOTA follows for rotated boxes.

Unlike in COCO, a detection goes to the object that it overlaps most, even if a more confident
detection has taken that object. It is then a false positive, though another object may be free.
"""

import numpy as np

from boxscore.core.attributes import attribute_key, meaning_codes
from boxscore.core.criteria import compare_options
from boxscore.core.options import TOLERANCE
from boxscore.core.runs import best_rows
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import Side
from boxscore.qa.scoring.ap.curves import Hits, has_bit, hits_for_recalls, known_mean
from boxscore.qa.scoring.ap.ranking import Ranking
from boxscore.qa.scoring.ap.results import Outcomes
from boxscore.qa.scoring.ap.scores import OWN_IOU_BIT, FindOverlaps, Scores, SortedOutcomes

_ELEVEN_RECALLS = np.arange(11) * 0.1
"""The recalls at which VOC 2007 reads off the precision. As in DOTA's devkit, they are multiples of
the float 0.1, so the fourth is a little over 0.3."""
_BITS = {"ap": OWN_IOU_BIT, "ap50": 0, "ap75": 1}
"""The bit of an outcome that each number is computed from."""


def is_difficult(reference: Side) -> Mask:
    """Tells for each box whether it need not be found: it is difficult, a crowd, or ignored."""
    marked = reference.crowd.copy()
    if reference.is_optional is not None:
        marked |= reference.is_optional
    for name, column in reference.attributes.items():
        if attribute_key(name) == "difficult":
            marked |= meaning_codes([column])[0] > 0
    return marked


def match(
    reference: Side,
    detections: Side,
    ranking: Ranking,
    find_overlaps: FindOverlaps,
    iou: float,
    cap: int,
    *,
    is_strict: bool,
) -> Outcomes:
    """Matches detections at `iou`, 0.5 and 0.75. With `is_strict`, a match must lie above each."""
    thresholds = {"ap": iou, "ap50": 0.5, "ap75": 0.75}
    options = compare_options(detections.geometry.box_format, min(thresholds.values()))
    # VOC knows no crowds, so it scores them by IoU like any other box.
    objects = reference.labelled._replace(crowd=np.zeros(len(reference), bool))
    edges = find_overlaps(options, objects, detections.labelled)

    # Of two objects with the same IoU, the first in the file is the best.
    edges = edges.take(stable_order(reference.position[edges.columns]))
    best = best_rows(edges.rows, edges.scores, len(detections))[ranking.order]
    rows, columns, scores = edges.take(best[best >= 0])
    on_difficult = is_difficult(reference)[columns]

    hit, ignored = np.zeros((2, len(detections)), np.uint64)
    for name, threshold in thresholds.items():
        bit = np.uint64(1 << _BITS[name])
        meets = scores > threshold + TOLERANCE if is_strict else scores >= threshold - TOLERANCE
        claims = np.flatnonzero(meets & ~on_difficult)
        _, first_claims = np.unique(columns[claims], return_index=True)
        hit[rows[claims[first_claims]]] |= bit
        ignored[rows[meets & on_difficult]] |= bit
    return Outcomes(hit, ~ignored, ranking.ranks_in_image(detections, cap))


def count_objects(reference: Side, classes: int) -> Indices:
    """Counts each class's objects to find."""
    return np.bincount(reference.label[~is_difficult(reference)], minlength=classes)


def score(outcomes: SortedOutcomes, objects: Indices, at_eleven_recalls: bool) -> Scores:
    """Reduces outcomes to AP: the mean precision at 11 recalls, or the area under the curve."""
    total = np.where(objects > 0, objects, np.nan)
    hits = {
        name: Hits.of(has_bit(outcomes.hit, bit), has_bit(outcomes.counts, bit), outcomes.bounds)
        for name, bit in _BITS.items()
    }

    def by_class(own: Hits) -> Floats:
        """Returns the AP of each class, or NaN if it has no object."""
        if at_eleven_recalls:
            precisions = own.precisions(hits_for_recalls(objects, _ELEVEN_RECALLS))
            return np.asarray(precisions.mean(axis=1) + 0 * total)
        return own.precision_sums() / total

    ap = {name: by_class(own) for name, own in hits.items()}
    means = {name: known_mean(one) for name, one in ap.items()}
    return Scores(means, ap["ap"], hits["ap"].found / total)
