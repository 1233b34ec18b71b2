"""What the protocols of average precision take and give, so that one summary serves them all."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from boxscore.core.criteria import CompareOptions
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.results import SparseScores
from boxscore.core.types import Array, Floats, Indices
from boxscore.qa.scoring.ap.ranking import Ranking
from boxscore.qa.scoring.ap.results import Outcomes

FindOverlaps: TypeAlias = Callable[[CompareOptions, LabelledBoxes, LabelledBoxes], SparseScores]
"""A function that lists the overlapping pairs of a reference and its detections."""

OWN_IOU_BIT = 10
"""The bit of an outcome that stands for the comparison's own IoU, with objects of all sizes."""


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
        order = ranking.order
        return cls(
            outcomes.hit[order], outcomes.counts[order], outcomes.rank[order], ranking.bounds
        )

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
