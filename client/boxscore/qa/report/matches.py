"""The pairs of boxes that a comparison matched."""

from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, Column, Coordinates, Tuples
from boxscore.core.results import Matching
from boxscore.core.types import Indices
from boxscore.qa.alignment import Alignment
from boxscore.qa.report.rows import TableRows


class Match(NamedTuple):
    """Its fields mean what a finding's do."""

    image: str
    label: str
    reference_id: int | str
    candidate_id: int | str
    reference_box: Coordinates
    candidate_box: Coordinates
    confidence: float | None
    iou: float
    annotator: str | None


class Matches(TableRows[Match]):
    """By image, and then by the reference's id."""

    _make = Match._make

    def __init__(self, alignment: Alignment, matching: Matching) -> None:
        super().__init__(len(matching.matches))
        self._alignment, self._matching = alignment, matching

    def _order(self) -> Indices:
        return np.argsort(self._matching.matches[:, 0])

    def _columns(self, rows: Indices) -> dict[str, Column]:
        alignment, (references, candidates) = self._alignment, self._matching.matches[rows].T
        ours, theirs, every = alignment.reference, alignment.candidate, np.ones(len(rows), bool)
        image = ours.image[references]
        return {
            "image": Categorical(alignment.images.name, image),
            "label": Categorical(alignment.classes, ours.label[references]),
            "reference_id": Categorical(ours.ids, references),
            "candidate_id": Categorical(theirs.ids, candidates),
            "reference_box": Tuples(ours.coordinates.take(references, axis=0), every),
            "candidate_box": Tuples(theirs.coordinates.take(candidates, axis=0), every),
            "confidence": theirs.confidence[candidates],
            "iou": self._matching.match_ious[rows],
            "annotator": alignment.images.annotator.take(image),
        }
