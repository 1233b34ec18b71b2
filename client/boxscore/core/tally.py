"""Counts of matches and mistakes, and the rates that follow from them."""

from dataclasses import dataclass

import numpy as np

from boxscore.core.results import Matching

TOTALS = ("tp", "fp", "fn", "precision", "recall", "f1", "mean_iou")


@dataclass(frozen=True)
class Tally:
    """A rate with nothing to count is None."""

    tp: int = 0
    fp: int = 0
    fn: int = 0
    total_iou: float = 0.0

    @staticmethod
    def of(matching: Matching) -> "Tally":
        fn, fp = map(len, matching.unmatched())
        # Sorted, so that not even the sum's rounding depends on the order of the boxes.
        return Tally(len(matching.matches), fp, fn, float(np.sort(matching.match_ious).sum()))

    def __add__(self, other: "Tally") -> "Tally":
        counts = self.tp + other.tp, self.fp + other.fp, self.fn + other.fn
        return Tally(*counts, self.total_iou + other.total_iou)

    @property
    def precision(self) -> float | None:
        return _rate(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float | None:
        return _rate(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float | None:
        return _rate(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def mean_iou(self) -> float | None:
        return _rate(self.total_iou, self.tp)

    def as_dict(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in TOTALS}


def _rate(part: float, whole: int) -> float | None:
    return part / whole if whole else None
