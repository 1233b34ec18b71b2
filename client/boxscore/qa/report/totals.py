"""Counts of matched and unmatched boxes, as a `Report` keeps them for an image or a threshold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.results import Matching
from boxscore.core.tally import Tally
from boxscore.core.types import Floats


class ImageTally(NamedTuple):
    image: str
    findings: int
    tally: Tally

    def as_dict(self) -> dict[str, Any]:
        return {"image": self.image, "findings": self.findings} | self.tally.as_dict()


class Totals(NamedTuple):
    """A tally with its IoUs, since a sum of sums would round differently than one sum."""

    tally: Tally
    ious: Floats

    @staticmethod
    def of(matching: Matching) -> "Totals":
        return Totals(Tally.of(matching), matching.match_ious)

    @staticmethod
    def sum(parts: "Sequence[Totals]") -> "Totals":
        ious = np.concatenate([part.ious for part in parts])
        ious.sort()
        tally = sum((part.tally for part in parts), Tally())
        return Totals(replace(tally, total_iou=float(ious.sum())), ious)
