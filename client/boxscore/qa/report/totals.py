"""Counts of matched and unmatched boxes, as a `Report` keeps them for an image or a threshold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.results import Matching
from boxscore.core.tally import Tally
from boxscore.core.types import Floats


class ImageTally(NamedTuple):
    """One image's name, its number of findings, and its counts of matched and unmatched boxes."""

    image: str
    findings: int
    tally: Tally

    def as_dict(self) -> dict[str, Any]:
        """Returns the name, the counts and the rates as one flat dict, ready for JSON."""
        return {"image": self.image, "findings": self.findings} | self.tally.as_dict()


class Totals(NamedTuple):
    """The counts of a comparison, with the IoU of every match.

    The IoUs are kept so that the mean IoU of combined reports does not depend on how the images
    were divided.
    """

    tally: Tally
    ious: Floats

    @staticmethod
    def of(matching: Matching) -> "Totals":
        """Counts a matching's matched and unmatched boxes, and keeps the IoUs of its matches."""
        return Totals(Tally.of(matching), matching.match_ious)

    @staticmethod
    def sum(parts: "Sequence[Totals]") -> "Totals":
        """Adds up the totals of comparisons on separate images."""
        ious = np.concatenate([part.ious for part in parts])
        ious.sort()
        tally = sum((part.tally for part in parts), Tally())
        return Totals(replace(tally, total_iou=float(ious.sum())), ious)
