"""Links the boxes that a spec calls a match, although they overlap too little to be one object."""

import numpy as np

from boxscore.core.criteria import Criteria
from boxscore.core.results import SparseScores
from boxscore.core.types import Indices
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.pairs import ImagePairs
from boxscore.qa.scoring.consensus.linkage import LOWEST_LINK

MATCHED_LINK = 2 * LOWEST_LINK
"""The least that such a match counts as, in place of its IoU. It lets a box join two others of
which it matches only one."""


def with_matches_linked(
    overlaps: SparseScores,
    boxes: Side,
    pool: Alignment,
    image_order: Indices,
    criteria: Criteria,
    match: Matcher,
) -> SparseScores:
    """Strengthens the links of boxes that match by `edge_tolerance`, or by an unusually low IoU.

    Args:
        overlaps: The IoU of each overlapping pair of `boxes`, with the lower index first.
            These keep their places in the result, and pairs that do not overlap follow them.
        boxes: All boxes of some consecutive images of the pool, image by image.
        pool: Everyone's work.
        image_order: The rows of the pool's images, in an order that ignores annotators' names.
        criteria: What counts as a match.
        match: The engine.
    """
    lenient = _lenient(criteria)
    if lenient is None or not len(boxes):
        return overlaps
    number, start = pool.images.number, int(boxes.position.min())
    first, last = number[boxes.image[[0, -1]]]
    pairs = ImagePairs.among(pool, image_order[slice(*number.searchsorted([first, last + 1]))])
    found = [_matches(pairs.take(some), pool, lenient, match) for some in pairs.batches(pool)]
    *ends, ious = SparseScores.concatenate(found)
    index = np.argsort(boxes.position)
    one, other = np.sort(index[np.array(ends) - start], axis=0)
    is_alike = boxes.crowd[one] == boxes.crowd[other]
    links = SparseScores(one, other, MATCHED_LINK + (1 - MATCHED_LINK) * ious).take(is_alike)

    known, keys = (one.rows.astype(np.int64) << 32 | one.columns for one in (overlaps, links))
    _, old, same = np.intersect1d(known, keys, assume_unique=True, return_indices=True)
    scores, is_new = overlaps.scores.copy(), np.ones(len(keys), bool)
    scores[old], is_new[same] = links.scores[same], False
    return SparseScores.concatenate(
        [overlaps._replace(scores=scores), links.take(is_new).in_order()]
    )


def _lenient(criteria: Criteria) -> Criteria | None:
    """Returns the criteria by which boxes match that overlap too little to link, or None."""

    def if_low(iou: float) -> float:
        """Returns the IoU if boxes would not link at it, and otherwise one that adds no match."""
        return iou if iou < LOWEST_LINK else 1.0

    per_class = {
        name: {**own, "iou": if_low(own.get("iou", criteria.iou))}
        for name, own in criteria.per_class.items()
    }
    lenient = Criteria(if_low(criteria.iou), criteria.edge_tolerance, per_class=per_class)
    lowest = min([lenient.iou, *(own["iou"] for own in per_class.values())])
    return lenient if lowest < 1 or criteria.uses("edge_tolerance") else None


def _matches(
    pairs: ImagePairs, pool: Alignment, criteria: Criteria, match: Matcher
) -> SparseScores:
    """Returns the boxes that match within each pair, as rows of the pool, with their IoUs.

    Boxes of two classes are among them if they lie within a tolerance that both classes have.
    """
    both = pairs.comparison(pool, criteria)
    matching, sides = both.matched(match, criteria), (both.reference, both.candidate)
    mislabelled = np.flatnonzero(matching.findings[:, 0] == FINDING_KINDS["wrong_label"])
    ends = zip(sides, matching.findings[mislabelled, 2:].T, strict=True)
    labels = [side.label[rows] for side, rows in ends]
    of_class = criteria.numbered(both.classes).for_labels
    is_close = np.equal(*(of_class("edge_tolerance", one) for one in labels))
    # A low IoU must not join a rider to the horse.
    is_close &= np.minimum(*(of_class("iou", one) for one in labels)) == 1
    mislabelled = mislabelled[is_close]
    references, candidates = np.vstack([matching.matches, matching.findings[mislabelled, 2:]]).T
    ious = np.append(matching.match_ious, matching.finding_scores[mislabelled, 0])
    return SparseScores(sides[0].position[references], sides[1].position[candidates], ious)
