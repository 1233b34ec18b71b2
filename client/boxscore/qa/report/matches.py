"""Lists the pairs of boxes that a comparison matched."""

from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, Column, Coordinates, Tuples
from boxscore.core.results import Matching
from boxscore.core.types import Indices
from boxscore.qa.alignment import Alignment
from boxscore.qa.report.rows import TableRows


class Match(NamedTuple):
    """A reference box and the candidate box that matches it. The fields are as in `Finding`."""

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
    """The list of a comparison's matches, sorted by image and then by the reference's id."""

    _make = Match._make

    def __init__(self, alignment: Alignment, matching: Matching) -> None:
        super().__init__(len(matching.matches))
        self._alignment, self._matching = alignment, matching

    def _order(self) -> Indices:
        """Returns the rows of the matching's matches, in the order of the list."""
        return np.argsort(self._matching.matches[:, 0])

    def _columns(self, rows: Indices) -> dict[str, Column]:
        """Returns a column for each field of `Match`, for these rows of the matching's matches."""
        alignment, (references, candidates) = self._alignment, self._matching.matches[rows].T
        reference, candidate, every = (
            alignment.reference,
            alignment.candidate,
            np.ones(len(rows), bool),
        )
        image = reference.image[references]
        return {
            "image": Categorical(alignment.images.name, image),
            "label": Categorical(alignment.classes, reference.label[references]),
            "reference_id": Categorical(reference.ids, references),
            "candidate_id": Categorical(candidate.ids, candidates),
            "reference_box": Tuples(reference.coordinates.take(references, axis=0), every),
            "candidate_box": Tuples(candidate.coordinates.take(candidates, axis=0), every),
            "confidence": candidate.confidence[candidates],
            "iou": self._matching.match_ious[rows],
            "annotator": alignment.images.annotator.take(image),
        }
