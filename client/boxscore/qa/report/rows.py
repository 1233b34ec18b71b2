"""Long lists that stay in arrays until someone asks for a row as a Python object."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from typing import Any, Generic, Self, TypeVar, overload

from boxscore.core.columns import Categorical, Column, as_list
from boxscore.core.types import Indices, Mask, Progress
from boxscore.output.arrow import as_arrow

Row = TypeVar("Row")

ROWS_AT_A_TIME = 1 << 12
"""How many rows are turned into Python objects or text at once, which bounds the memory used."""


class LazyRows(ABC, Generic[Row]):
    """A read-only list whose items are built from arrays when they are asked for.

    It acts as a `Sequence` but is not registered as one, or Polars would go through it row by row,
    and fail.
    """

    index, count = Sequence.index, Sequence.count

    def __init__(self, count: int) -> None:
        self._count = count

    @abstractmethod
    def _order(self) -> Indices:
        """Returns the rows of the underlying arrays, in the order of the list."""

    @abstractmethod
    def _build(self, rows: Indices) -> Iterator[Row]:
        """Yields the list's item for each of these rows of the underlying arrays."""

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> Self: ...

    def __getitem__(self, index: int | slice) -> Row | Self:
        if isinstance(index, slice):
            return self.take(index)
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there are {len(self):,} {self._noun}, and none at {index}")
        return next(self._build(self._rows[[index]]))

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(map(self._build, self._slices()))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LazyRows | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        return f"<{len(self):,} {self._noun}>"

    @property
    def array_rows(self) -> Indices:
        """The row of the underlying arrays that each item is built from."""
        return self._rows

    def take(self, positions: slice | Indices | Mask) -> Self:
        """Returns a list of the items that a slice, a mask or an array of positions chooses."""
        chosen = copy(self)
        chosen._rows = self._rows[positions]
        chosen._count = len(chosen._rows)
        return chosen

    def _slices(self, progress: Progress | None = None) -> Iterator[Indices]:
        """Yields the rows of the underlying arrays in batches, in order, and reports progress."""
        for start in range(0, len(self), ROWS_AT_A_TIME):
            yield self._rows[start : start + ROWS_AT_A_TIME]
            if progress:
                progress(min(start + ROWS_AT_A_TIME, len(self)), len(self))

    @property
    def _noun(self) -> str:
        """The word for the items in messages, such as "findings"."""
        return type(self).__name__.lower()

    @cached_property
    def _rows(self) -> Indices:
        """The row of the underlying arrays for each item. They are sorted on first use."""
        return self._order()


class TableRows(LazyRows[Row]):
    """A lazy list that can also become a table, without a Python object for each row."""

    _make: Callable[[Iterable[Any]], Row]
    """The function that makes one item from the values of its fields."""

    @abstractmethod
    def _columns(self, rows: Indices) -> dict[str, Column]:
        """Returns a column for each field of an item, for these rows of the underlying arrays."""

    def columns(self) -> dict[str, Column]:
        """Returns the whole list as a column for each field, by the field's name."""
        return self._columns(self._rows)

    def batches(self, progress: Progress | None = None) -> Iterator[dict[str, Column]]:
        """Yields the list as columns by name, some thousands of rows at a time."""
        return map(self._columns, self._slices(progress))

    def to_arrow(self) -> Any:
        """Returns the list as a `pyarrow.Table`, with a column for each field."""
        return as_arrow(self.columns())

    def to_pandas(self) -> Any:
        """Returns the list as a pandas DataFrame of Arrow types, so that integers stay integers."""
        import pandas as pd

        return self.to_arrow().to_pandas(types_mapper=pd.ArrowDtype)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Exports the list through Arrow's stream interface, which Polars and DuckDB read."""
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _build(self, rows: Indices) -> Iterator[Row]:
        """Yields the list's item for each of these rows of the underlying arrays."""
        return map(self._make, zip(*map(as_list, self._columns(rows).values()), strict=True))


def names_at(names: Sequence[str], indices: Indices) -> list[str | None]:
    """Returns the name at each index, and None for a negative index."""
    return as_list(Categorical(names, indices))
