"""The base of all tables: one `take` and one `concat` that carry every column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from itertools import chain
from typing import Any, Self

import numpy as np

from boxscore.core.columns import Categorical, concat_categoricals
from boxscore.core.types import Array, Indices, Mask

NOT_A_COLUMN = {"is_column": False}
"""The metadata of a field that describes the whole table."""


def optional(missing: object = None) -> Any:
    """Declares a column that may be None. `concat` gives `missing` to the rows that lack it."""
    return field(default=None, metadata={"missing": missing})


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Table:
    """Columns of equal length. A subclass declares them as its fields.

    A column is an array, a list, a `Categorical`, another table, or a dict of named columns.
    """

    def __post_init__(self) -> None:
        lengths = dict(self._lengths())
        if len(set(lengths.values())) > 1:
            raise ValueError(f"the columns of a {type(self).__name__} differ in length: {lengths}")

    def __len__(self) -> int:
        return next(self._lengths())[1]

    def columns(self) -> dict[str, Any]:
        """Returns every column by its field's name, including those that are None."""
        return {name: getattr(self, name) for name in self._missing_values()}

    def take(self, rows: Indices | Mask) -> Self:
        """Returns the table of the rows that an array of indices or a mask chooses."""
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(self, **_take(self.columns(), indices))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """Returns the rows of all parts in order. Fields that are not columns are the first's."""
        lengths = list(map(len, parts))
        columns = {
            name: _concat([getattr(part, name) for part in parts], lengths, missing)
            for name, missing in cls._missing_values().items()
        }
        return replace(parts[0], **columns)

    @classmethod
    @cache
    def _missing_values(cls) -> dict[str, object]:
        """Maps each column's name to the value that stands in where a part lacks the column."""
        columns = (one for one in fields(cls) if one.metadata.get("is_column", True))
        return {one.name: one.metadata.get("missing") for one in columns}

    def _lengths(self) -> Iterator[tuple[str, int]]:
        """Yields the name and the number of rows of each column that is present."""
        for name in self._missing_values():
            column = getattr(self, name)
            if isinstance(column, dict):
                yield from ((f"{name}.{key}", len(one.codes)) for key, one in column.items())
            elif column is not None:
                yield name, len(column.codes if isinstance(column, Categorical) else column)


def _take(column: Any, rows: Array) -> Any:
    """Returns the chosen rows of a column of any kind."""
    if isinstance(column, np.ndarray):
        return column.take(rows, axis=0)
    if isinstance(column, list):
        return list(map(column.__getitem__, rows.tolist()))
    if isinstance(column, dict):
        return {name: _take(one, rows) for name, one in column.items()}
    return None if column is None else column.take(rows)


def _concat(parts: list[Any], lengths: list[int], missing: object) -> Any:
    """Joins the parts of one column. A part that is None stands for `lengths` missing values."""
    match next((part for part in parts if part is not None), None):
        case None:
            return None
        case np.ndarray() as example:
            shapes = ((length, *example.shape[1:]) for length in lengths)
            return _concat_arrays(
                [
                    np.full(shape, missing, example.dtype) if part is None else part
                    for part, shape in zip(parts, shapes, strict=True)
                ]
            )
        case Categorical():
            return concat_categoricals(parts, lengths)
        case dict():
            names = dict.fromkeys(chain.from_iterable(parts))
            return {key: _concat([one.get(key) for one in parts], lengths, None) for key in names}
        case Table() as example:
            return example.concat(parts)
    return list(chain.from_iterable(parts))


def _concat_arrays(parts: list[Array]) -> Array:
    """Joins arrays. Where some hold integer ids and others text, all ids become text."""
    parts = [part for part in parts if len(part)] or parts[:1]
    if any(part.dtype == object for part in parts):
        parts = [one if one.dtype == object else one.astype(str).astype(object) for one in parts]
    return np.concatenate(parts)
