"""The mistakes that a comparison or a check found."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from boxscore.core.columns import (
    Categorical,
    Column,
    Coordinates,
    Tuples,
    take_present,
)
from boxscore.core.findings import FindingKeys, FindingTable, count_kinds
from boxscore.core.results import ABSENT
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import ALL_FINDING_KINDS, require_one_of
from boxscore.core.wording import composed, require_known
from boxscore.qa.alignment import Alignment
from boxscore.qa.report.meanings import MEANINGS
from boxscore.qa.report.rows import TableRows


class Finding(NamedTuple):
    """One mistake. A value that has no meaning for it is None."""

    image: str
    kind: str
    reference_label: str | None
    candidate_label: str | None
    reference_id: int | str | None
    candidate_id: int | str | None
    reference_box: Coordinates | None
    """In the report's `format`. A coordinate that was NaN is None."""
    candidate_box: Coordinates | None
    confidence: float | None
    """The candidate's, or in a check the model's."""
    iou: float | None
    giou: float | None
    diou: float | None
    ciou: float | None
    grade: str | None
    move: Coordinates | None
    """The pixels to add to the candidate's left, top, right and bottom to make it the reference."""
    cause: str | None = None
    """What makes an `invalid` box so."""
    annotator: str | None = None
    """Who did the image."""
    candidate_image: str | None = None
    """The candidate's own name for the image."""
    task: int | str | None = None
    """The candidate's task id in Label Studio, or its frame in CVAT."""
    suspicion: float | None = None
    """In a check, from 0 to 1: how likely this is a mistake."""

    def as_dict(self) -> dict[str, Any]:
        """Ready for JSON, which has no infinity."""
        return {name: _finite(value) for name, value in self._asdict().items()}


def _finite(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and math.isinf(value) else value


class Findings(TableRows[Finding]):
    """By suspicion if any, then image, then kind, then each side's label, coordinates and id."""

    _make = Finding._make

    def __init__(
        self,
        alignment: Alignment,
        table: FindingTable,
        meanings: Mapping[str, str] = MEANINGS,
        suspicion: Floats | None = None,
    ) -> None:
        super().__init__(len(table.findings))
        self.alignment, self._table, self._suspicion = alignment, table, suspicion
        self.meanings = meanings
        """Each kind that there can be, in words."""

    def __repr__(self) -> str:
        kinds = "".join(f", {count:,} {kind}" for kind, count in self.counts.items() if count)
        return f"<{len(self):,} findings{kinds}>"

    @property
    def counts(self) -> dict[str, int]:
        """How many there are of each kind."""
        kinds = self._table.findings[:, 0]
        return count_kinds(kinds if len(kinds) == len(self) else kinds[self._rows], self.meanings)

    def where(
        self,
        *,
        kind: str | None = None,
        label: str | None = None,
        image: str | None = None,
        annotator: str | None = None,
    ) -> Self:
        """Those of one kind, with one label on either side, on one image, of one annotator."""
        keys, alignment = self.keys(), self.alignment
        keep = np.ones(len(self), bool)
        if kind is not None:
            require_one_of(self.meanings, kind, "kind")
            keep &= keys.kind == ALL_FINDING_KINDS[kind]
        if label is not None:
            alignment.require_classes([composed(label)])
            keep &= keys.has_label(self._table.label_of(composed(label)))
        if image is not None:
            require_known(image, alignment.images.name, "scored image")
            picture = alignment.images.number
            keep &= picture[keys.image] == picture[alignment.images.name.index(image)]
        if annotator is not None:
            names, done_by = alignment.images.annotator
            require_known(annotator, names, "annotator")
            keep &= done_by[keys.image] == list(names).index(annotator)
        return self.take(keep)

    def keys(self) -> FindingKeys:
        """The findings as numbers, in the same order."""
        return self._table.keys(self._rows)

    def _order(self) -> Indices:
        rows, suspicion = self._table.order(), self._suspicion
        return rows if suspicion is None else rows[np.argsort(-suspicion[rows], kind="stable")]

    def _columns(self, rows: Indices) -> dict[str, Column]:
        alignment, keys, suspicion = self.alignment, self._table.keys(rows), self._suspicion
        _, _, references, candidates = self._table.findings.take(rows, axis=0).T
        ours, theirs = self._table.boxes(rows)
        kind, *values = self._table.columns(
            rows, ours, theirs, alignment.images.in_pixels[keys.image]
        )
        model, guesses = (
            (alignment.candidate, candidates)
            if suspicion is None
            else (alignment.reference, references)
        )
        columns: list[Column] = [
            Categorical(alignment.images.name, keys.image),
            kind,
            Categorical(alignment.classes, keys.reference_label),
            Categorical(alignment.classes, keys.candidate_label),
            Categorical(alignment.reference.ids, references),
            Categorical(alignment.candidate.ids, candidates),
            Tuples(ours, references != ABSENT),
            Tuples(theirs, candidates != ABSENT),
            take_present(model.confidence, guesses, np.nan),
            *values,
            alignment.images.annotator.take(keys.image),
            alignment.images.candidate_name.take(keys.image),
            alignment.task_ids.take(keys.image),
            np.full(len(rows), np.nan) if suspicion is None else suspicion[rows],
        ]
        return dict(zip(Finding._fields, columns, strict=True))
