"""Long lists that stay in columns until someone asks for a row."""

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


class LazyRows(ABC, Generic[Row]):
    """It acts as a `Sequence`, but is none: Polars would go through one row by row, and fail."""

    index, count = Sequence.index, Sequence.count

    def __init__(self, count: int) -> None:
        self._count = count

    @abstractmethod
    def _order(self) -> Indices:
        """The rows of the columns, in the order of the list."""

    @abstractmethod
    def _build(self, rows: Indices) -> Iterator[Row]: ...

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

    def take(self, places: slice | Indices | Mask) -> Self:
        """Those that a slice, a mask or an array of positions chooses."""
        chosen = copy(self)
        chosen._rows = self._rows[places]
        chosen._count = len(chosen._rows)
        return chosen

    def _slices(self, progress: Progress | None = None) -> Iterator[Indices]:
        for start in range(0, len(self), ROWS_AT_A_TIME):
            yield self._rows[start : start + ROWS_AT_A_TIME]
            if progress:
                progress(min(start + ROWS_AT_A_TIME, len(self)), len(self))

    @property
    def _noun(self) -> str:
        return type(self).__name__.lower()

    @cached_property
    def _rows(self) -> Indices:
        return self._order()


class TableRows(LazyRows[Row]):
    """Rows that can also become a table, without a Python object for each."""

    _make: Callable[[Iterable[Any]], Row]

    @abstractmethod
    def _columns(self, rows: Indices) -> dict[str, Column]:
        """One for each field of a row."""

    def columns(self) -> dict[str, Column]:
        """One for each field of a row, in the order of the list."""
        return self._columns(self._rows)

    def batches(self, progress: Progress | None = None) -> Iterator[dict[str, Column]]:
        """The columns, some rows at a time."""
        return map(self._columns, self._slices(progress))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a column for each field."""
        return as_arrow(self.columns())

    def to_pandas(self) -> Any:
        """A frame of Arrow types, in which a null leaves integers whole."""
        import pandas as pd

        return self.to_arrow().to_pandas(types_mapper=pd.ArrowDtype)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _build(self, rows: Indices) -> Iterator[Row]:
        return map(self._make, zip(*map(as_list, self._columns(rows).values()), strict=True))


def names_at(names: Sequence[str], places: Indices) -> list[str | None]:
    return as_list(Categorical(names, places))
