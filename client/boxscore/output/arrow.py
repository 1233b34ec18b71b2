"""Converts result columns to an Arrow table, and saves such a table as Parquet."""

from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Any

import numpy as np

from boxscore.core.columns import Categorical, Column, Tuples
from boxscore.core.results import ABSENT
from boxscore.core.types import Array, Mask, StrPath
from boxscore.errors import require_extra
from boxscore.output.files import write_bytes


def as_arrow(columns: Mapping[str, Column]) -> Any:
    """Returns the columns as a pyarrow table, or raises if pyarrow is not installed."""
    require_extra("A table", "tables", "pyarrow")
    import pyarrow as pa

    return pa.table({name: _as_array(column) for name, column in columns.items()})


def save_parquet(table: Any, path: StrPath) -> None:
    """Writes a pyarrow table as a Parquet file, completely or not at all."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(table, buffer := pa.BufferOutputStream())
    write_bytes(path, memoryview(buffer.getvalue()))


def _as_array(column: Column) -> Any:
    """Converts a column to an Arrow array, with null for NaN and for rows with no value."""
    import pyarrow as pa

    if isinstance(column, Tuples):
        table, is_present = column
        ends = np.append(0, is_present.cumsum() * table.shape[1])
        numbers = _as_array(table.compress(is_present, axis=0).ravel())
        return pa.LargeListArray.from_arrays(ends, numbers, mask=pa.array(~is_present))
    if not isinstance(column, Categorical):
        return _nullable(column, ~np.isnan(column))
    values, codes = column
    distinct = _distinct_values(values)
    is_present = codes != ABSENT
    if not is_present.any():
        return pa.nulls(len(codes), distinct.type)
    return distinct.take(_nullable(codes, is_present))


def _distinct_values(values: Sequence[Any] | Array) -> Any:
    """Converts the values of a categorical column to an Arrow array of numbers or of text."""
    import pyarrow as pa

    if isinstance(values, np.ndarray) and values.dtype.kind == "S":
        starts = np.arange(len(values) + 1) * values.itemsize
        return pa.LargeStringArray.from_buffers(len(values), *map(pa.py_buffer, (starts, values)))
    if isinstance(values, np.ndarray) and values.dtype != object:
        return pa.array(values)
    if (kinds := set(map(type, values))) == {int}:
        return pa.array(values)
    if not kinds <= {str, NoneType}:  # Track ids may be numbers and text alike.
        values = list(map(str, values))
    try:
        return pa.array(values, pa.large_string())
    except UnicodeEncodeError:  # A file's name need not be UTF-8.
        escaped = [one and one.encode(errors="backslashreplace") for one in values]
        return pa.array(escaped, pa.large_string())


def _nullable(values: Array, is_present: Mask) -> Any:
    """Wraps numbers as an Arrow array that is null where `is_present` is false.

    This is several times as fast as `pa.array` with a mask.
    """
    import pyarrow as pa

    parts = np.packbits(is_present, bitorder="little"), np.ascontiguousarray(values)
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(values.dtype), len(values), list(map(pa.py_buffer, parts))
    )
