"""Turns the columns of a file of findings into rows, and finds names that a spreadsheet changed."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.wording import composed
from boxscore.errors import AnnotationError
from boxscore.qa.report.saved_columns import RENAMED_FROM
from boxscore.qa.report.saved_findings import SavedFindings

ADDING = ("missing", "gap")
"""The kinds of finding that add a box."""
REMOVING = ("extra", "duplicate", "invalid", "too_small")
"""The kinds of finding that remove their box."""
MOVING = ("misplaced", "loose", "jump")
"""The kinds of finding that give their box the place of the reference's."""


class Request(NamedTuple):
    """The texts of one finding, which `Finding` describes, after its row in the file."""

    row: int
    id: str | None
    kind: str
    decision: str | None
    image: str
    candidate_image: str | None
    image_id: str | None
    sequence: str | None
    frame: str | None
    annotator: str | None
    candidate_id: str | None
    candidate_label: str | None
    reference_label: str | None
    class_number: str | None
    attribute: str | None
    reference_value: str | None
    candidate_value: str | None
    reference_attributes: str | None
    reference_track: str | None
    continued_track: str | None
    candidate_reading: str | None

    @property
    def reading(self) -> str:
        """How the comparison read the set. It is empty if the finding does not say."""
        return (self.candidate_reading or "").partition(RENAMED_FROM)[0]

    @property
    def renamed_from(self) -> str:
        """The name that --rename-classes turned into `reference_label`, or else an empty text."""
        return (self.candidate_reading or "").partition(RENAMED_FROM)[2]


def requests_of(saved: SavedFindings) -> list[Request]:
    """Returns each finding once. A row that was pasted twice would otherwise add two boxes."""
    columns = (as_list(saved.texts[name]) for name in Request._fields[1:])
    distinct: dict[object, Request] = {}
    for one in map(Request, range(len(saved)), *columns):
        key = one.id or one.row, one.kind, one.image, one.candidate_id
        first = distinct.setdefault(key, one)
        if one.decision and first.decision not in (None, one.decision):
            raise error_for(saved, one, "it is in the file twice, once accepted and once rejected")
        if one.decision:
            distinct[key] = one
    return list(distinct.values())


def reading_of(requests: Sequence[Request]) -> str | None:
    """Returns how the comparison read the set, if a finding says. Those of 0.2.0 do not."""
    return next((one.reading for one in requests if one.reading), None)


def error_for(saved: SavedFindings, request: Request, cause: str) -> AnnotationError:
    """Makes the error for a finding that cannot be applied, which names it and its place."""
    name = f"{request.id or ''} ({request.kind} on {request.image})".lstrip()
    return AnnotationError(f"{saved.place(request.row)}: cannot apply the finding {name}: {cause}.")


def rounding_of(saved: SavedFindings, most: float) -> float:
    """Returns how far a spreadsheet may have rounded the file's coordinates, up to `most`."""
    numbers = np.append(saved.reference.coordinates, saved.candidate.coordinates)
    numbers = numbers[np.abs(numbers) < 1e9]
    digits = next((n for n in range(6) if (numbers.round(n) == numbers).all()), 6)
    return min(0.5 * 10.0**-digits, most) + 1e-7


def as_number(text: str | None) -> float | None:
    """Returns the finite number that a spreadsheet takes a text for, or None."""
    try:
        number = float((text or "").replace(",", "."))
    except ValueError:
        return None
    return number if number - number == 0 else None


class Names:
    """A list of names, which also finds one that a spreadsheet has made a number, as 7 of 007."""

    def __init__(self, names: Sequence[str]) -> None:
        self._indices: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            self._indices.setdefault(composed(name).strip(), []).append(index)

    def find(self, name: str | None) -> list[int]:
        """Returns the indices at which the list has this name."""
        if name is None:
            return []
        if found := self._indices.get(name) or self._indices.get(composed(name).strip()):
            return found
        spellings = self._by_number.get(as_number(name), ())
        return self._indices[spellings[0]] if len(spellings) == 1 else []

    @cached_property
    def _by_number(self) -> dict[float | None, list[str]]:
        """The names that look like numbers, by their value."""
        names: dict[float | None, list[str]] = {}
        for name in self._indices:
            if (number := as_number(name)) is not None:
                names.setdefault(number, []).append(name)
        return names
