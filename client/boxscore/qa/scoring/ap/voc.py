"""Computes average precision by Pascal VOC's rules, which DOTA follows for rotated boxes.

Unlike in COCO, a detection goes to the object that it overlaps most, even if a more confident
detection has taken that object. It is then a false positive, though another object may be free.
"""

import numpy as np

from boxscore.core.attributes import attribute_key, meaning_codes
from boxscore.core.greedy import Choices, References
from boxscore.core.options import TOLERANCE
from boxscore.core.runs import best_rows
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.ap.curves import Hits, has_bit, hits_for_recalls, known_mean
from boxscore.qa.scoring.ap.ranking import Ranking
from boxscore.qa.scoring.ap.results import Outcomes
from boxscore.qa.scoring.ap.scores import OWN_IOU_BIT, Images, Scores, SortedOutcomes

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
    images: Images, matcher: Matcher, iou: float, *, is_strict: bool
) -> tuple[Outcomes, Ranking]:
    """Matches detections at `iou`, 0.5 and 0.75. With `is_strict`, a match must lie above each."""
    reference, thresholds = images.reference, {"ap": iou, "ap50": 0.5, "ap75": 0.75}
    # VOC knows no crowds, so it scores them by IoU like any other box.
    pairs = images.overlaps(matcher, min(thresholds.values()), np.zeros(len(reference), bool))

    # Of two objects with the same IoU, the first in the file is the best.
    pairs = pairs.take(stable_order(reference.position[pairs.columns]))
    best = best_rows(pairs.rows, pairs.scores, len(images.detections))
    rows, columns, scores = pairs.take(best[best >= 0])
    met = np.zeros(len(scores), np.uint16)
    for name, threshold in thresholds.items():
        meets = scores > threshold + TOLERANCE if is_strict else scores >= threshold - TOLERANCE
        met |= meets * np.uint16(1 << _BITS[name])

    # Any number of detections may match a difficult object, and they are ignored.
    difficult, ranking = is_difficult(reference), images.ranking()
    objects = References(reference.image, ~np.uint64(0) * ~difficult, difficult, reference.position)
    hit, matched, rank = matcher.match_greedily(
        ranking.turns(images.detections), objects, Choices(rows, columns, scores, met)
    )
    return Outcomes(hit, hit | ~matched, rank), ranking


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
