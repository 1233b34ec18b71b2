"""An Arrow table behind the interface of a CSV one. Only distinct names become Python objects."""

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
    source: str
    table: Any
    """Its columns are flat."""
    lines: Indices
    locate: Callable[[int], str]
    """Where one of `lines` is."""
    _names: dict[str, tuple[list[str], Indices]] = field(default_factory=dict)

    @cached_property
    def keys(self) -> Sequence[str]:
        return list(map(column_key, self.table.column_names))

    def __len__(self) -> int:
        return len(self.lines)

    def title(self, key: str) -> str:
        return str(self.table.column_names[self.keys.index(key)])

    def place(self, row: int, key: str) -> str:
        return f"{self.locate(int(self.lines[row]))}, column {self.title(key)}"

    def without_totals(self, name_key: str | None = None) -> Self:
        return self

    def may_hold_text(self, key: str) -> bool:
        return not _is_number(self._column(key).type)

    def names(self, key: str) -> tuple[list[str], Indices]:
        if key not in self._names:
            self._names[key] = self._encoded(key)
        return self._names[key]

    def _encoded(self, key: str) -> tuple[list[str], Indices]:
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
        return list(map(str.strip, texts)), np.asarray(coded.indices)

    def values(self, key: str) -> tuple[list[object], Indices]:
        column = self._column(key)
        if not (_is_number(column.type) or pa.types.is_boolean(column.type)):
            texts, rows = self.names(key)
            return list(texts), rows
        if not (pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)):
            column = column.cast(pa.float64(), safe=False)
            column = pc.if_else(pc.is_nan(column), None, column)
        coded = pc.dictionary_encode(column, "encode").combine_chunks()
        return coded.dictionary.to_pylist(), np.asarray(coded.indices)

    def first_text(self, key: str) -> str:
        return replace(self, table=self.table.slice(0, 1))._encoded(key)[0][0]

    def integers(self, key: str, rows: Mask) -> Array | None:
        column = self._column(key).filter(rows)
        if not pa.types.is_integer(column.type) or column.null_count:
            return None
        values = np.asarray(column)
        return values.astype(np.int64) if int(values.max(initial=0)) < 1 << 63 else None

    def filled(self, key: str) -> Mask:
        if not self.may_hold_text(key):
            return ~np.asarray(self._column(key).is_null())
        names, rows = self.names(key)
        return np.array(list(map(bool, names)), bool)[rows]

    def numbers(self, *keys: str, blank: str = "") -> Floats:
        columns = np.empty((len(keys), len(self)))
        for numbers, key in zip(columns, keys, strict=True):
            if not self.may_hold_text(key):
                column = self._column(key).cast(pa.float64(), safe=False)
                numbers[:] = np.asarray(column.fill_null(float(blank or "nan")))
            else:
                numbers[:] = self._parsed(key, blank)
        return columns.T

    def _parsed(self, key: str, blank: str) -> Floats:
        names, rows = self.names(key)
        texts = [name or blank for name in names]
        return parse_numbers(texts, lambda at: self.place(int((rows == at).argmax()), key))[rows]

    def _column(self, key: str) -> Any:
        if self.keys.count(key) > 1:
            raise AnnotationError(f"{self.source}: two columns are called {key}")
        column = self.table.column(self.keys.index(key))
        kind = column.type
        if pa.types.is_dictionary(kind):
            column = pa.chunked_array([_plain(one) for one in column.chunks], pa.large_string())
        elif pa.types.is_string_view(kind) or pa.types.is_null(kind):
            column = column.cast(pa.large_string())
        return column


def _plain(coded: Any) -> Any:
    return coded.dictionary.cast(pa.large_string()).take(coded.indices)


def _is_number(kind: Any) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


@contextmanager
def refusing(lead: str) -> Iterator[None]:
    try:
        yield
    except AnnotationError:
        raise
    except (pa.ArrowException, OSError, TypeError, ValueError, OverflowError) as error:
        raise AnnotationError(f"{lead}: {error!s:.200}") from None
