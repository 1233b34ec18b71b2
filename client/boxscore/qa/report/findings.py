"""Lists the mistakes that a comparison or a check found."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from boxscore.core.columns import (
    Categorical,
    Column,
    Coordinates,
    Tuples,
    as_list,
    take_optional,
    take_present,
)
from boxscore.core.findings import FindingKeys, FindingTable, count_kinds
from boxscore.core.parallel import warming_up
from boxscore.core.results import ABSENT
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import ALL_FINDING_KINDS, require_one_of
from boxscore.core.wording import composed, require_known
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.report.finding_ids import Hashes, hash_findings, id_bytes, id_texts
from boxscore.qa.report.meanings import MEANINGS
from boxscore.qa.report.repair_fields import repair_columns
from boxscore.qa.report.rows import TableRows
from boxscore.qa.report.saved_findings import SavedFindings


class Finding(NamedTuple):
    """One mistake. A value that has no meaning for it is None."""

    image: str
    """The name of the image that the mistake is on."""
    kind: str
    """What is wrong, such as "missing", "extra", "wrong_label" or "loose"."""
    reference_label: str | None
    """The class of the reference's box. In a check, that box is the evidence, such as a
    prediction."""
    candidate_label: str | None
    """The class of the candidate's box, which is the one that is judged."""
    reference_id: int | str | None
    """The id of the reference's box in its file, or else its line or number."""
    candidate_id: int | str | None
    """The id of the candidate's box in its file, or else its line or number."""
    reference_box: Coordinates | None
    """The reference's coordinates, in the report's `format`. One that was NaN is None."""
    candidate_box: Coordinates | None
    """The candidate's coordinates, in the report's `format`. One that was NaN is None."""
    confidence: float | None
    """The confidence of the candidate's box, or in a check that of the model's prediction."""
    iou: float | None
    """The IoU of the two boxes. The next three fields hold their other scores."""
    giou: float | None
    diou: float | None
    ciou: float | None
    grade: str | None
    """How well a loose or misplaced box fits, such as "poor" or "good"."""
    move: Coordinates | None
    """The pixels to add to the candidate's left, top, right and bottom to make it the reference."""
    cause: str | None = None
    """What is wrong with an invalid box, such as "a negative width"."""
    annotator: str | None = None
    """The name of the person who annotated the image in the candidate."""
    candidate_image: str | None = None
    """The candidate's own name for the image."""
    task: int | str | None = None
    """The candidate's task id in Label Studio, or its frame in CVAT."""
    suspicion: float | None = None
    """How likely a check's finding is a real mistake, from 0 to 1."""
    attribute: str | None = None
    """The name of the attribute that differs, in a "wrong_attribute"."""
    reference_value: str | None = None
    """The reference's value of that attribute, as text."""
    candidate_value: str | None = None
    """The candidate's value of that attribute, as text."""
    sequence: str | None = None
    """The name of the video that the image is a frame of."""
    frame: int | None = None
    """The frame's number in its video, as the reference counts."""
    reference_track: int | str | None = None
    """The track id of the reference's box."""
    candidate_track: int | str | None = None
    """The track id of the candidate's box."""
    image_width: float | None = None
    """The image's width in pixels, where it is known. The next field holds its height."""
    image_height: float | None = None
    reference_attributes: str | None = None
    """The attributes of a reference's box that has no match, as the text of a JSON object."""
    image_id: int | str | None = None
    """The reference's COCO id for an image that the candidate lacks."""
    class_number: str | None = None
    """The number that the candidate's file has, or would have, for the class that a box needs."""
    continued_track: int | str | None = None
    """The candidate's track that a missing box belongs to, or that held a switch's object."""
    candidate_reading: str | None = None
    """How the candidate was read, which a missing box cannot show: "usual", or what differed.

    It ends with the candidate's own name for the reference's class, if the user renamed that.
    """
    id: str | None = None
    """The finding's own id, which is the same in every run on the same two boxes."""
    decision: str | None = None
    """What a reviewer decided in the earlier findings: "accept" if it is real, or "reject"."""
    comment: str | None = None
    """What a reviewer wrote on it in the earlier findings."""
    status: str | None = None
    """Whether it is "new", or still "open" since the earlier findings."""

    def as_dict(self) -> dict[str, Any]:
        """Returns the fields, ready for JSON: boxes become lists, and an infinity becomes None."""
        return {name: _finite(value) for name, value in self._asdict().items()}


def _finite(value: object) -> object:
    """Returns a field's value for JSON, with a list for a tuple and None for an infinity."""
    if isinstance(value, tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and math.isinf(value) else value


class Findings(TableRows[Finding]):
    """The list of a report's findings.

    It is sorted by suspicion in a check, and then by image, kind, and each side's class,
    coordinates and id.
    """

    _make = Finding._make

    def __init__(
        self,
        alignment: Alignment,
        table: FindingTable,
        meanings: Mapping[str, str] = MEANINGS,
        suspicion: Floats | None = None,
        history: Mapping[str, Categorical] | None = None,
    ) -> None:
        """Wraps a table of findings.

        `suspicion` has a value for each, and is given only by a check. `history` has each one's
        decision, comment and status, if there were earlier findings.
        """
        super().__init__(len(table.findings))
        self.alignment, self._table, self._suspicion = alignment, table, suspicion
        self._history = history or {}
        self.meanings = meanings
        """An explanation of each kind of finding that this list can hold, by the kind's name."""

    def __repr__(self) -> str:
        kinds = "".join(f", {count:,} {kind}" for kind, count in self.counts.items() if count)
        return f"<{len(self):,} findings{kinds}>"

    @property
    def counts(self) -> dict[str, int]:
        """The number of findings of each kind."""
        kinds = self._table.findings[:, 0]
        return count_kinds(kinds if len(kinds) == len(self) else kinds[self._rows], self.meanings)

    def where(
        self,
        *,
        kind: str | None = None,
        label: str | None = None,
        image: str | None = None,
        annotator: str | None = None,
        status: str | None = None,
    ) -> Self:
        """Returns the findings that pass every given filter.

        `label` may be on either side. Raises if a filter names a kind, class, image or annotator
        that does not exist.
        """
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
            number = alignment.images.number
            keep &= number[keys.image] == number[alignment.images.name.index(image)]
        if annotator is not None:
            names, done_by = alignment.images.annotator
            require_known(annotator, names, "annotator")
            keep &= done_by[keys.image] == list(names).index(annotator)
        if status is not None:
            require_one_of(("new", "open"), status, "status")
            keep &= (
                np.array(as_list(take_optional(self._history.get("status"), self._rows))) == status
            )
        return self.take(keep)

    @property
    def table(self) -> FindingTable:
        """The arrays behind the whole list, in no order."""
        return self._table

    def columns(self) -> dict[str, Column]:
        """Returns the whole list as a column for each field, by the field's name."""
        self._table.keys()  # Both threads need them.
        with warming_up(lambda: self._hashes):
            self._rows, self._repair_columns  # noqa: B018
        return super().columns()

    def keys(self) -> FindingKeys:
        """Returns each finding's image, kind and classes as integer arrays, in the list's order."""
        return self._table.keys(self._rows)

    def as_saved(self) -> SavedFindings:
        """Returns the whole table of findings, unsorted, as its file would be read back."""
        columns: dict[str, Any] = self._columns(np.arange(len(self._table.findings)))
        reference, candidate = (
            Geometry(coordinates=columns[name].table, box_format=self.alignment.box_format)
            for name in ("reference_box", "candidate_box")
        )
        columns["id"] = columns["id"]._replace(values=id_texts(self._hashes).tolist())
        return SavedFindings("the findings", str, columns, columns, reference, candidate)

    @cached_property
    def _hashes(self) -> Hashes:
        """The number behind the id of each row of the table of findings."""
        alignment, table = self.alignment, self._table
        rows, keys = np.arange(len(table.findings)), table.keys()
        texts = [
            Categorical(alignment.images.name, keys.image),
            Categorical([None, *ALL_FINDING_KINDS], keys.kind),
            Categorical(alignment.classes, keys.reference_label),
            Categorical(alignment.classes, keys.candidate_label),
            alignment.images.annotator.take(keys.image),
            take_optional(table.details.get("attribute"), rows),
        ]
        sides = table.reference, table.candidate
        boxes = [Geometry(coordinates=one.boxes, box_format=alignment.box_format) for one in sides]
        return hash_findings(texts, boxes, list(table.findings.T[2:]))

    @cached_property
    def _repair_columns(self) -> list[Categorical]:
        """The fields that are there for `apply`, for each row of the table of findings."""
        return repair_columns(self.alignment, self._table)

    def _order(self) -> Indices:
        """Returns the rows of the table of findings, in the order of the list."""
        rows, suspicion = self._table.order(), self._suspicion
        return rows if suspicion is None else rows[np.argsort(-suspicion[rows], kind="stable")]

    def _columns(self, rows: Indices) -> dict[str, Column]:
        """Returns a column for each field of `Finding`, for these rows of the table of findings."""
        alignment, keys, suspicion = self.alignment, self._table.keys(rows), self._suspicion
        # NumPy would convert these for each column that it takes by them.
        image, references, candidates = (
            one.astype(np.intp)
            for one in (keys.image, *self._table.findings.take(rows, axis=0).T[2:])
        )
        images = alignment.images
        reference_boxes, candidate_boxes = self._table.boxes(rows)
        kind, *values, attribute, reference_value, candidate_value = self._table.columns(
            rows, reference_boxes, candidate_boxes, images.in_pixels[image]
        )
        model, predictions = (
            (alignment.candidate, candidates)
            if suspicion is None
            else (alignment.reference, references)
        )
        columns: list[Column] = [
            Categorical(images.name, image),
            kind,
            Categorical(alignment.classes, keys.reference_label),
            Categorical(alignment.classes, keys.candidate_label),
            Categorical(alignment.reference.ids, references),
            Categorical(alignment.candidate.ids, candidates),
            Tuples(reference_boxes, references != ABSENT),
            Tuples(candidate_boxes, candidates != ABSENT),
            take_present(model.confidence, predictions, np.nan),
            *values,
            _take(images.annotator, image),
            _take(images.candidate_name, image),
            _take(alignment.task_ids, image),
            np.full(len(rows), np.nan) if suspicion is None else suspicion[rows],
            attribute,
            reference_value,
            candidate_value,
            take_optional(images.sequence, image),
            take_optional(images.frame, image),
            take_optional(alignment.reference.track, references),
            take_optional(alignment.candidate.track, candidates),
            *(side.take(image) for side in images.size.T),
            *(_take(column, rows) for column in self._repair_columns),
            Categorical(id_bytes(self._hashes[rows]), np.arange(len(rows))),
            *(take_optional(self._history.get(name), rows) for name in Finding._fields[-3:]),
        ]
        return dict(zip(Finding._fields, columns, strict=True))


def _take(column: Categorical, rows: Indices) -> Categorical:
    """Returns a column's values at `rows`, at little cost if it has none, as is often so."""
    if len(column.values):
        return column.take(rows)
    return column._replace(codes=np.full(len(rows), ABSENT, np.int8))
