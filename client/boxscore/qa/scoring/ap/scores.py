"""What the protocols of average precision take and give, so that one summary serves them all."""

from collections.abc import Sequence
from typing import NamedTuple

from boxscore.core.criteria import compare_options
from boxscore.core.results import SparseScores
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.qa.alignment import Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.ap.ranking import Ranking
from boxscore.qa.scoring.ap.results import Outcomes

OWN_IOU_BIT = 10
"""The bit of an outcome that stands for the comparison's own IoU, with objects of all sizes."""


class Images(NamedTuple):
    """The boxes to score, and what is needed to order them and to name their images."""

    reference: Side
    detections: Side
    classes: int
    """The number of classes, including those with no box."""
    names: Sequence[str]
    """Each image's name, for errors."""
    image_rank: Indices
    """Each image's place in the order that breaks ties between equally confident detections."""

    def ranking(self) -> Ranking:
        """Sorts the detections."""
        return Ranking.of(self.detections, self.classes, self.image_rank)

    def overlaps(self, matcher: Matcher, iou: float, crowd: Mask) -> SparseScores:
        """Returns the detections (rows) and objects (columns) of one class that reach the IoU.

        The pairs are sorted by row. Objects that are marked in `crowd` are scored by IoA.
        """
        options = compare_options(self.detections.geometry.box_format, iou)
        objects = self.reference.labelled._replace(crowd=crowd)
        pairs = matcher.overlaps(options, objects, self.detections.labelled, self.names)
        # An image with very many boxes is searched in tiles, which come one after another.
        return pairs.in_order() if (pairs.rows[1:] < pairs.rows[:-1]).any() else pairs


class SortedOutcomes(NamedTuple):
    """The columns of `Outcomes`, in the order of a `Ranking`."""

    hit: Array
    counts: Array
    rank: Indices
    bounds: Indices
    """Where each class starts, followed by where the last one ends."""

    @classmethod
    def of(cls, outcomes: Outcomes, ranking: Ranking) -> "SortedOutcomes":
        """Sorts the outcomes of the detections."""
        hit, counts, rank, _ = outcomes
        order = ranking.order
        return cls(hit.take(order), counts.take(order), rank.take(order), ranking.bounds)

    def capped(self, cap: int) -> "SortedOutcomes":
        """Returns the outcomes with the detections beyond the cap of their image ignored."""
        is_within = self.rank < cap
        if is_within.all():
            return self
        return self._replace(hit=self.hit * is_within, counts=self.counts * is_within)


class Scores(NamedTuple):
    """The numbers that one protocol gives."""

    numbers: dict[str, float | None]
    """The protocol's overall numbers, such as `ap50`, by their field in the result."""
    ap: Floats
    """The AP of each class, or NaN if it has no object."""
    recall: Floats
    """The share of each class's objects that are found, at the IoUs of `ap`, or NaN."""
