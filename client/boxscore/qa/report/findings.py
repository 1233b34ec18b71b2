"""The mistakes of a comparison. They stay in columns until someone asks for one."""

import operator
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from boxscore.core.comparison import ABSENT, FINDING_METRICS, Matching, edge_moves
from boxscore.core.results import Indices
from boxscore.core.vocabulary import GRADES, KINDS, require_one_of
from boxscore.qa.alignment import Alignment, Side

Box: TypeAlias = tuple[float | None, ...]

ROWS_AT_A_TIME = 1 << 12
_KIND_NAMES = np.array([None, *KINDS], object)
_GRADE_NAMES = np.array([None, *GRADES], object)
_NEED_PIXELS = [FINDING_METRICS.index(name) for name in ("diou", "ciou")]


class Finding(NamedTuple):
    """One mistake. A value that has no meaning for it is None."""

    image: str
    kind: str
    reference_label: str | None
    candidate_label: str | None
    reference_id: int | str | None
    candidate_id: int | str | None
    reference_box: Box | None
    """In the report's `format`. A coordinate that was NaN is None."""
    candidate_box: Box | None
    confidence: float | None
    """The candidate's."""
    iou: float | None
    giou: float | None
    diou: float | None
    ciou: float | None
    grade: str | None
    move: Box | None
    """The pixels to add to the candidate's left, top, right and bottom to make it the reference."""


class Findings(Sequence[Finding]):
    """Findings by image, then kind, then each side's label, coordinates and id."""

    def __init__(
        self, alignment: Alignment, matching: Matching, rows: Indices | None = None
    ) -> None:
        """`rows` chooses some of the matching's findings, and is in order already."""
        self._alignment = alignment
        self._matching = matching
        self._chosen = rows

    def __len__(self) -> int:
        return len(self._matching.findings if self._chosen is None else self._chosen)

    @overload
    def __getitem__(self, index: int) -> Finding: ...

    @overload
    def __getitem__(self, index: slice) -> "Findings": ...

    def __getitem__(self, index: int | slice) -> "Finding | Findings":
        if isinstance(index, slice):
            return self.take(index)
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there are {len(self):,} findings, and none at {index}")
        return next(self._build(self._rows[[index]]))

    def __iter__(self) -> Iterator[Finding]:
        for start in range(0, len(self), ROWS_AT_A_TIME):
            yield from self._build(self._rows[start : start + ROWS_AT_A_TIME])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Findings | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        kinds = "".join(f", {count:,} {kind}" for kind, count in self.counts.items() if count)
        return f"<{len(self):,} findings{kinds}>"

    @property
    def counts(self) -> dict[str, int]:
        """How many there are of each kind."""
        kinds = self._matching.findings[slice(None) if self._chosen is None else self._chosen, 0]
        counts = np.bincount(kinds, minlength=len(_KIND_NAMES)).tolist()
        return {kind: counts[number] for kind, number in KINDS.items()}

    def where(
        self, *, kind: str | None = None, label: str | None = None, image: str | None = None
    ) -> "Findings":
        """Those of one kind, with one label on either side, on one image, or all of these."""
        columns = self.columns
        keep = np.ones(len(self), bool)
        if kind is not None:
            require_one_of(KINDS, kind, "kind")
            keep &= columns.kind == KINDS[kind]
        if label is not None:
            labels = [at for at, name in enumerate(self._alignment.classes) if name == label]
            keep &= np.isin(columns.reference_label, labels) | np.isin(
                columns.candidate_label, labels
            )
        if image is not None:
            images = self._alignment.images
            keep &= columns.image == (images.index(image) if image in images else ABSENT)
        return self.take(keep)

    @cached_property
    def columns(self) -> "FindingColumns":
        """The findings as numbers, in the same order."""
        return FindingColumns.of(self._alignment, self._matching.findings[self._rows])

    def take(self, places: slice | Indices | NDArray[np.bool_]) -> "Findings":
        """Those that a slice, a mask or an array of positions chooses."""
        return Findings(self._alignment, self._matching, self._rows[places])

    @cached_property
    def _rows(self) -> Indices:
        if self._chosen is not None:
            return self._chosen
        alignment, table = self._alignment, self._matching.findings
        columns = FindingColumns.of(alignment, table)
        labels = len(alignment.classes) + 1
        groups = columns.image.astype(np.int64) * len(_KIND_NAMES) + columns.kind
        groups = groups * labels + columns.reference_label - ABSENT
        rows = np.argsort(groups)
        # Sorting by every key is slow, so only the findings that share a group get that.
        is_tied = np.diff(groups[rows], prepend=-1) == 0
        is_tied[:-1] |= is_tied[1:].copy()
        tied = rows[is_tied]
        references, candidates = table[tied, 2:].T
        keys = [
            groups[tied],
            *_take(alignment.reference.boxes, references, 0).T,
            columns.candidate_label[tied],
            *_take(alignment.candidate.boxes, candidates, 0).T,
            references,
            candidates,
        ]
        rows[is_tied] = tied[np.lexsort(keys[::-1])]
        return rows

    def _build(self, rows: Indices) -> Iterator[Finding]:
        alignment, table = self._alignment, self._matching.findings[rows]
        columns = FindingColumns.of(alignment, table)
        _, grades, references, candidates = table.T
        sides = (alignment.reference, references), (alignment.candidate, candidates)
        ours, theirs = (_take(side.boxes, places, np.nan) for side, places in sides)
        scores = self._matching.finding_scores[rows]
        with np.errstate(invalid="ignore", over="ignore"):
            moves = edge_moves(ours, theirs, alignment.format)
        if alignment.normalized:
            scores[:, _NEED_PIXELS] = moves[:] = np.nan
        return map(
            Finding,
            [alignment.images[image] for image in columns.image.tolist()],
            _KIND_NAMES[columns.kind],
            _names(alignment.classes, columns.reference_label),
            _names(alignment.classes, columns.candidate_label),
            *(_ids(side, places) for side, places in sides),
            _tuples(ours, references != ABSENT),
            _tuples(theirs, candidates != ABSENT),
            _without_nan(_take(alignment.candidate.confidence, candidates, np.nan)),
            *_without_nan(scores.T),
            _GRADE_NAMES[grades],
            _tuples(moves, ~np.isnan(moves[:, 0])),
        )


class FindingColumns(NamedTuple):
    """Indexes into the alignment's images and classes. A missing box has the label ABSENT."""

    image: Indices
    kind: Indices
    reference_label: Indices
    candidate_label: Indices

    @staticmethod
    def of(alignment: Alignment, table: NDArray[np.int32]) -> "FindingColumns":
        kinds, _, references, candidates = table.T
        reference, candidate = alignment.reference, alignment.candidate
        return FindingColumns(
            np.maximum(
                _take(reference.image, references, ABSENT),
                _take(candidate.image, candidates, ABSENT),
            ),
            kinds,
            _take(reference.label, references, ABSENT),
            _take(candidate.label, candidates, ABSENT),
        )


def _take(column: NDArray[Any], rows: Indices, absent: Any) -> NDArray[Any]:
    if not len(column):
        return np.full((len(rows), *column.shape[1:]), absent, column.dtype)
    values = column.take(rows, axis=0)
    values[rows == ABSENT] = absent
    return values


def _names(names: Sequence[str], places: Indices) -> list[str | None]:
    return [None if place == ABSENT else names[place] for place in places.tolist()]


def _ids(side: Side, rows: Indices) -> Any:
    return np.where(rows == ABSENT, np.array(None), _take(side.ids, rows, 0)).tolist()


def _without_nan(values: NDArray[Any]) -> Any:
    return np.where(np.isnan(values), np.array(None), values).tolist()


def _tuples(values: NDArray[Any], is_present: NDArray[np.bool_]) -> list[Box | None]:
    present = map(tuple, _without_nan(values[is_present]))
    return [next(present) if flag else None for flag in is_present.tolist()]
