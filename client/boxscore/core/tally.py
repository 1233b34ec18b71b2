"""Counts of matches and mistakes, and the rates that follow from them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boxscore.core.results import Matching
from boxscore.core.types import Array, Indices

RATES = ("precision", "recall", "f1", "mean_iou")
"""The names of the totals that run from 0 to 1."""
COUNTS = ("tp", "fp", "fn")
"""The names of the totals that count boxes."""
TOTALS = (*COUNTS, *RATES)
"""The names of all the counts and rates that a `Tally` gives."""


@dataclass(frozen=True)
class Tally:
    """The counts of a comparison, and the rates that follow. A rate with no denominator is None."""

    tp: int = 0
    """The number of matches, or true positives."""
    fp: int = 0
    """The number of candidates without a match, or false positives."""
    fn: int = 0
    """The number of references without a match, or false negatives."""
    total_iou: float = 0.0
    """The sum of the matches' IoUs."""

    @staticmethod
    def of(matching: Matching) -> "Tally":
        """Counts the matches and the unmatched boxes of a whole matching."""
        fn, fp = map(len, matching.unmatched())
        # The IoUs are sorted, so that not even the sum's rounding depends on the boxes' order.
        return Tally(len(matching.matches), fp, fn, float(np.sort(matching.match_ious).sum()))

    def __add__(self, other: "Tally") -> "Tally":
        """Returns the tally of two comparisons taken together."""
        counts = self.tp + other.tp, self.fp + other.fp, self.fn + other.fn
        return Tally(*counts, self.total_iou + other.total_iou)

    @property
    def is_empty(self) -> bool:
        """Whether no box was scored on either side."""
        return not (self.tp or self.fp or self.fn)

    @property
    def precision(self) -> float | None:
        """The share of the scored candidates that have a match: tp / (tp + fp)."""
        return _rate(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float | None:
        """The share of the scored references that have a match: tp / (tp + fn)."""
        return _rate(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float | None:
        """The harmonic mean of precision and recall: 2 tp / (2 tp + fp + fn)."""
        return _rate(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def mean_iou(self) -> float | None:
        """The mean IoU of the matches."""
        return _rate(self.total_iou, self.tp)

    def as_dict(self) -> dict[str, float | None]:
        """Returns the three counts and the four rates by name."""
        return {name: getattr(self, name) for name in TOTALS}


class Tallies(NamedTuple):
    """The fields of a `Tally` as arrays, with one element for each class, image or other group."""

    tp: Indices
    """The number of matches in each group."""
    fp: Indices
    """The number of candidates without a match in each group."""
    fn: Indices
    """The number of references without a match in each group."""
    total_iou: Array
    """The sum of the matches' IoUs in each group."""

    @staticmethod
    def of(matching: Matching, references: Indices, candidates: Indices, count: int) -> "Tallies":
        """Counts a matching's results in each of `count` groups.

        `references` and `candidates` hold the group number of each box. A match counts in the group
        of its reference.
        """
        matching = by_rising_iou(matching)
        missed, false = matching.unmatched()
        matched = references.take(matching.matches[:, 0])
        tp, fp, fn = (
            np.bincount(keys, minlength=count)
            for keys in (matched, candidates[false], references[missed])
        )
        return Tallies(tp, fp, fn, np.bincount(matched, matching.match_ious, count))

    def at(self, place: int) -> Tally:
        """Returns the tally of the group with this number."""
        return Tally(*(column[place].item() for column in self))

    def each(self) -> list[Tally]:
        """Returns a tally for every group, in order."""
        return list(map(Tally, *(column.tolist() for column in self)))

    def summed(self, groups: Indices, count: int) -> "Tallies":
        """Adds the groups up into `count` larger ones.

        `groups[i]` is the larger group of group i.
        """
        return Tallies(*(np.bincount(groups, one, count).astype(one.dtype) for one in self))


def by_rising_iou(matching: Matching) -> Matching:
    """Returns the matching with its matches sorted by IoU. That is quick if they already are.

    Sums of rising IoUs do not depend on the order of the boxes, even in their rounding.
    """
    ious = matching.match_ious
    if (ious[1:] >= ious[:-1]).all():
        return matching
    order = np.argsort(ious)
    return matching._replace(matches=matching.matches.take(order, 0), match_ious=ious.take(order))


def _rate(part: float, whole: int) -> float | None:
    """Returns part / whole, or None if `whole` is 0."""
    return part / whole if whole else None
