"""The mistakes of a comparison. They stay in columns until someone asks for one."""

import operator
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from boxscore.core.findings import (
    Coordinates,
    FindingKeys,
    FindingTable,
    as_tuples,
    take_present,
    without_nan,
)
from boxscore.core.results import ABSENT
from boxscore.core.types import Indices
from boxscore.core.vocabulary import KINDS, require_one_of
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.renaming import composed

ROWS_AT_A_TIME = 1 << 12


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
    """The candidate's."""
    iou: float | None
    giou: float | None
    diou: float | None
    ciou: float | None
    grade: str | None
    move: Coordinates | None
    """The pixels to add to the candidate's left, top, right and bottom to make it the reference."""
    cause: str | None = None
    """What makes an `invalid` box so."""


class Findings(Sequence[Finding]):
    """Findings by image, then kind, then each side's label, coordinates and id."""

    def __init__(
        self, alignment: Alignment, table: FindingTable, rows: Indices | None = None
    ) -> None:
        """`rows` chooses some of the table's findings, and is in order already."""
        self._alignment = alignment
        self._table = table
        self._chosen = rows

    def __len__(self) -> int:
        return len(self._table.matching.findings if self._chosen is None else self._chosen)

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
        kinds = self._table.matching.findings[
            slice(None) if self._chosen is None else self._chosen, 0
        ]
        counts = np.bincount(kinds, minlength=len(KINDS) + 1).tolist()
        return {kind: counts[number] for kind, number in KINDS.items()}

    def where(
        self, *, kind: str | None = None, label: str | None = None, image: str | None = None
    ) -> "Findings":
        """Those of one kind, with one label on either side, on one image, or all of these."""
        keys = self.keys
        keep = np.ones(len(self), bool)
        if kind is not None:
            require_one_of(KINDS, kind, "kind")
            keep &= keys.kind == KINDS[kind]
        if label is not None:
            label = composed(label)
            _require_known(label, self._alignment.declared_classes, "class")
            labels = [at for at, name in enumerate(self._alignment.classes) if name == label]
            keep &= np.isin(keys.reference_label, labels) | np.isin(keys.candidate_label, labels)
        if image is not None:
            images = self._alignment.images
            _require_known(image, images, "scored image")
            keep &= keys.image == images.index(image)
        return self.take(keep)

    @cached_property
    def keys(self) -> FindingKeys:
        """The findings as numbers, in the same order."""
        return self._table.keys(self._rows)

    def take(self, places: slice | Indices | NDArray[np.bool_]) -> "Findings":
        """Those that a slice, a mask or an array of positions chooses."""
        return Findings(self._alignment, self._table, self._rows[places])

    @cached_property
    def _rows(self) -> Indices:
        return self._table.order() if self._chosen is None else self._chosen

    def _build(self, rows: Indices) -> Iterator[Finding]:
        alignment, keys = self._alignment, self._table.keys(rows)
        _, _, references, candidates = self._table.matching.findings[rows].T
        ours, theirs = self._table.boxes(rows)
        values = self._table.values(rows, alignment.in_pixels[keys.image])
        fields: list[Iterable[Any]] = [
            [alignment.images[image] for image in keys.image.tolist()],
            values.kind,
            _names(alignment.classes, keys.reference_label),
            _names(alignment.classes, keys.candidate_label),
            _ids(alignment.reference, references),
            _ids(alignment.candidate, candidates),
            as_tuples(ours, references != ABSENT),
            as_tuples(theirs, candidates != ABSENT),
            without_nan(take_present(alignment.candidate.confidence, candidates, np.nan)),
            *values[1:],
        ]
        return map(Finding._make, zip(*fields, strict=True))


def _require_known(name: str, known: Collection[str], role: str) -> None:
    """A typing slip would otherwise look like a class or an image without mistakes."""
    if name not in known:
        close = get_close_matches(str(name), list(islice(known, 10_000)), 1)
        guess = f"; did you mean {close[0]!r}?" if close else ""
        raise InvalidRequestError(f"no {role} is called {name!r}{guess}")


def _names(names: Sequence[str], places: Indices) -> list[str | None]:
    return [None if place == ABSENT else names[place] for place in places.tolist()]


def _ids(side: Side, rows: Indices) -> list[int | str | None]:
    return list(np.where(rows == ABSENT, np.array(None), take_present(side.ids, rows, 0)).tolist())
