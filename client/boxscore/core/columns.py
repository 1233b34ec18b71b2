"""The columns of a list of rows, and their values in Python."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.types import Array, Floats, Indices, Mask

Coordinates = tuple[float | None, ...]


class Coded(NamedTuple):
    """Names, or an array of ids, and each row's place among them. ABSENT is a null."""

    values: Sequence[str | None] | Array
    places: Indices

    def take(self, rows: Indices) -> "Coded":
        return Coded(self.values, self.places[rows])


class Tuples(NamedTuple):
    table: Floats
    is_present: Mask


Column: TypeAlias = Coded | Tuples | Floats
"""NaN is a null."""


def as_list(column: Column) -> list[Any]:
    if isinstance(column, Tuples):
        return as_tuples(*column)
    if not isinstance(column, Coded):
        return without_nan(column)
    values, places = column
    if isinstance(values, np.ndarray):
        return list(
            np.where(places == ABSENT, np.array(None), take_present(values, places, 0)).tolist()
        )
    return [None if place == ABSENT else values[place] for place in places.tolist()]


def take_present(column: Array, rows: Indices, absent: object) -> Array:
    """The column's value at each row, and `absent` where the row is ABSENT."""
    if not len(column):
        return np.full((len(rows), *column.shape[1:]), absent, column.dtype)
    values = column.take(rows, axis=0)
    values[rows == ABSENT] = absent
    return values


def without_nan(values: Floats) -> list[float | None]:
    return list(_nan_as_none(values).tolist())


def as_tuples(table: Floats, is_present: Mask) -> list[Coordinates | None]:
    # By columns, as a list for each row would keep the garbage collector busy.
    present = zip(*_nan_as_none(table[is_present].T).tolist(), strict=True)
    return [next(present) if flag else None for flag in is_present.tolist()]


def _nan_as_none(values: Floats) -> Array:
    return np.where(np.isnan(values), np.array(None), values)
