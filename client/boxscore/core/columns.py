"""The kinds of column that tables are made of, and their values as Python objects."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from types import NoneType
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.types import Array, Floats, Indices, Mask

Coordinates = tuple[float | None, ...]
Name = TypeVar("Name", bound=Hashable)


class Categorical(NamedTuple):
    """A column that stores each value once, and for each row an index into those values."""

    values: Sequence[Any] | Array
    """The values that the rows choose from, such as class names. Bytes are ASCII of one length."""
    codes: Indices
    """Each row's index into `values`, or ABSENT for a row with no value."""

    def take(self, rows: Indices | Mask) -> "Categorical":
        """Returns the column of the chosen rows, with the same `values`."""
        return Categorical(self.values, self.codes[rows])

    def count_present(self) -> int:
        """Counts the rows that have a value."""
        return int(np.count_nonzero(self.codes != ABSENT))


class Tuples(NamedTuple):
    """A column in which each row holds several numbers, such as a box, or nothing."""

    table: Floats
    """The numbers, as N rows of equal length."""
    is_present: Mask
    """Whether each row has a value."""


Column: TypeAlias = Categorical | Tuples | Floats
"""Any column of a result. In an array of floats, NaN marks a row with no value."""


def encode_names(values: Sequence[Name], known: Iterable[Name] = ()) -> tuple[list[Name], Indices]:
    """Returns the distinct values in order of appearance, and each value's index among them.

    The `known` values come first, whether or not they occur.
    """
    numbers = count()
    index = defaultdict(numbers.__next__, zip(dict.fromkeys(known), numbers, strict=False))
    codes = np.fromiter(map(index.__getitem__, values), np.int32, len(values))
    return list(index), codes


def encode_values(values: Sequence[Any]) -> Categorical:
    """Makes a categorical column. None is no value, and True, 1 and 1.0 stay three values."""
    if len({bool, int, float}.intersection(map(type, values))) < 2:
        distinct, codes = encode_names(values, [None])
        return Categorical(distinct[1:], codes - 1)
    typed, codes = encode_names(
        list(zip(map(type, values), values, strict=True)), [(NoneType, None)]
    )
    return Categorical([value for _, value in typed[1:]], codes - 1)


def concat_categoricals(parts: list[Categorical | None], lengths: list[int]) -> Categorical:
    """Joins categorical columns, storing a shared value once. None stands for empty rows."""
    filled = [
        part or Categorical([], np.full(length, ABSENT, np.int32))
        for part, length in zip(parts, lengths, strict=True)
    ]
    values, new_codes = encode_values([value for part in filled for value in part.values])
    by_part = np.split(new_codes, np.cumsum([len(part.values) for part in filled])[:-1])
    codes = map(take_present, by_part, (part.codes for part in filled), [ABSENT] * len(filled))
    return Categorical(values, np.concatenate(list(codes)))


def as_list(column: Column) -> list[Any]:
    """Returns a column's values as Python objects, with None for a row that has no value."""
    if isinstance(column, Tuples):
        return as_tuples(*column)
    if not isinstance(column, Categorical):
        return without_nan(column)
    values, codes = column
    if isinstance(values, np.ndarray):
        present = take_present(values, codes, 0)
        present = present.astype(str) if values.dtype.kind == "S" else present
        return list(np.where(codes == ABSENT, np.array(None), present).tolist())
    return [None if code == ABSENT else values[code] for code in codes.tolist()]


def take_present(column: Array, rows: Indices, absent: object) -> Array:
    """Returns the column's value at each of `rows`, and `absent` where the row is ABSENT."""
    if not len(column):
        return np.full((len(rows), *column.shape[1:]), absent, column.dtype)
    values = column.take(rows, axis=0)
    values[rows == ABSENT] = absent
    return values


def take_optional(column: Categorical | None, rows: Indices) -> Categorical:
    """Returns a column's values at `rows`. An ABSENT row, or no column, gives no value."""
    if column is None:
        return Categorical([], np.full(len(rows), ABSENT, np.int8))
    return Categorical(column.values, take_present(column.codes, rows, ABSENT))


def without_nan(values: Floats) -> list[float | None]:
    """Returns the numbers as a list, with None in place of NaN."""
    return list(_nan_as_none(values).tolist())


def as_tuples(table: Floats, is_present: Mask) -> list[Coordinates | None]:
    """Returns a tuple for each row of a 2D array, or None where `is_present` is false."""
    # This goes column by column, since a list for each row would keep the garbage collector busy.
    present = zip(*_nan_as_none(table[is_present].T).tolist(), strict=True)
    return [next(present) if flag else None for flag in is_present.tolist()]


def _nan_as_none(values: Floats) -> Array:
    return np.where(np.isnan(values), np.array(None), values)
