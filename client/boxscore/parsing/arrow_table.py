"""Reads an Arrow table as a CSV one is read. Only distinct values become Python objects."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.errors import AnnotationError
from boxscore.parsing.numbers import parse_numbers
from boxscore.parsing.table import column_key


@dataclass(frozen=True)
class ArrowTable:
    """An Arrow table that implements `Columns`, whose keys are `column_key` of each title."""

    source: str
    """What messages call the table, such as its path."""
    table: Any
    """The pyarrow table. No column holds lists or structs."""
    lines: Indices
    """The line or row number that each row has in its file."""
    locate: Callable[[int], str]
    """Describes where one of `lines` is for an error, as in "a.parquet, row 3"."""
    _names: dict[str, tuple[list[str], Indices]] = field(default_factory=dict)
    """The cached results of `names`, by the column's key."""

    @cached_property
    def keys(self) -> Sequence[str]:
        """The key of each column, from left to right."""
        return list(map(column_key, self.table.column_names))

    def __len__(self) -> int:
        return len(self.lines)

    def title(self, key: str) -> str:
        """Returns a column's title as the table spells it."""
        return str(self.table.column_names[self.keys.index(key)])

    def place(self, row: int, key: str) -> str:
        """Describes where a cell is for an error, as in "a.parquet, row 3, column x"."""
        return f"{self.locate(int(self.lines[row]))}, column {self.title(key)}"

    def without_totals(self, name_key: str | None = None) -> Self:
        """Returns the table unchanged, since only spreadsheets end in a row of totals."""
        return self

    def may_hold_text(self, key: str) -> bool:
        """Tells whether a column has a type other than a numeric one."""
        return not _is_number(self._column(key).type)

    def names(self, key: str) -> tuple[list[str], Indices]:
        """Returns a column's values as text, mostly distinct, and each row's index among them."""
        if key not in self._names:
            texts, rows = self._encode_texts(key)
            self._names[key] = list(map(str.strip, texts)), rows
        return self._names[key]

    def _encode_texts(self, key: str) -> tuple[list[str], Indices]:
        """Returns `names` with their spaces. Null and NaN become "", and 1.0 becomes "1"."""
        column = self._column(key)
        if pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), None, column)
            with suppress(pa.ArrowInvalid):  # pandas makes floats of integers beside a null.
                column = column.cast(pa.int64())
        coded = pc.dictionary_encode(column, "encode").combine_chunks()
        try:
            texts = coded.dictionary.cast(pa.large_string()).fill_null("").to_pylist()
        except (pa.ArrowException, UnicodeDecodeError) as error:
            raise AnnotationError(f"{self.source}, column {self.title(key)}: {error}") from None
        return texts, np.asarray(coded.indices)

    def values(self, key: str) -> tuple[list[object], Indices]:
        """Returns a column's distinct numbers, flags or texts, and each row's index among them."""
        column = self._column(key)
        if not (_is_number(column.type) or pa.types.is_boolean(column.type)):
            texts, rows = self._encode_texts(key)
            return list(texts), rows
        if not (pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)):
            column = column.cast(pa.float64(), safe=False)
            column = pc.if_else(pc.is_nan(column), None, column)
        coded = pc.dictionary_encode(column, "encode").combine_chunks()
        return coded.dictionary.to_pylist(), np.asarray(coded.indices)

    def first_text(self, key: str) -> str:
        """Returns the text of a column's cell in the first row."""
        return replace(self, table=self.table.slice(0, 1))._encode_texts(key)[0][0].strip()

    def integers(self, key: str, rows: Mask) -> Array | None:
        """Returns a column's chosen rows as int64, or None unless all are integers that fit."""
        column = self._column(key).filter(rows)
        if not pa.types.is_integer(column.type) or column.null_count:
            return None
        values = np.asarray(column)
        return values.astype(np.int64) if int(values.max(initial=0)) < 1 << 63 else None

    def filled(self, key: str) -> Mask:
        """Tells for each row whether its cell in a column is neither null nor empty text."""
        if not self.may_hold_text(key):
            return ~np.asarray(self._column(key).is_null())
        names, rows = self.names(key)
        return np.array(list(map(bool, names)), bool)[rows]

    def numbers(self, *keys: str, blank: str = "") -> Floats:
        """Reads columns as a rows × keys array. An empty cell is read as the text `blank`.

        By default, it is NaN in a numeric column and an error in a column of text.
        """
        columns = np.empty((len(keys), len(self)))
        for numbers, key in zip(columns, keys, strict=True):
            if not self.may_hold_text(key):
                column = self._column(key).cast(pa.float64(), safe=False)
                numbers[:] = np.asarray(column.fill_null(float(blank or "nan")))
            else:
                numbers[:] = self._parse_numbers(key, blank)
        return columns.T

    def _parse_numbers(self, key: str, blank: str) -> Floats:
        """Parses a column of text into a number for each row, reading an empty cell as `blank`."""
        names, rows = self.names(key)
        texts = [name or blank for name in names]
        return parse_numbers(texts, lambda at: self.place(int((rows == at).argmax()), key))[rows]

    def _column(self, key: str) -> Any:
        """Returns the Arrow column with a key, with dictionaries and string views as strings."""
        if self.keys.count(key) > 1:
            raise AnnotationError(f"{self.source}: two columns are called {key}")
        column = self.table.column(self.keys.index(key))
        kind = column.type
        if pa.types.is_dictionary(kind):
            column = pa.chunked_array(
                [_dictionary_as_strings(one) for one in column.chunks], pa.large_string()
            )
        elif pa.types.is_string_view(kind) or pa.types.is_null(kind):
            column = column.cast(pa.large_string())
        return column


def _dictionary_as_strings(coded: Any) -> Any:
    """Expands a dictionary-encoded Arrow array into an array of strings."""
    return coded.dictionary.cast(pa.large_string()).take(coded.indices)


def _is_number(kind: Any) -> bool:
    """Tells whether an Arrow type is an integer, a float or a decimal."""
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


@contextmanager
def annotation_errors(prefix: str) -> Iterator[None]:
    """Re-raises Arrow's errors in the block as an AnnotationError that starts with `prefix`."""
    try:
        yield
    except AnnotationError:
        raise
    except (pa.ArrowException, OSError, TypeError, ValueError, OverflowError) as error:
        raise AnnotationError(f"{prefix}: {error!s:.200}") from None
