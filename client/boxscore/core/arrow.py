"""Reads boxes from an Arrow column of lists, without making a Python object for each."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from boxscore.core.types import Array


def is_list(kind: Any) -> bool:
    """Says whether an Arrow data type is a list: plain, large or of a fixed size."""
    import pyarrow as pa

    tests = pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list
    return any(test(kind) for test in tests)


def list_column(values: Any) -> Any:
    """Returns a pyarrow, polars or pandas column of lists as a `pyarrow.ChunkedArray`.

    It returns None for any other value, and if pyarrow is not installed.
    """
    is_column = hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__")
    if not is_column or hasattr(values, "columns") or not find_spec("pyarrow"):
        return None
    import pyarrow as pa

    # A pandas column of objects may hold anything, and has a Python object for each row already.
    if getattr(getattr(values, "dtype", None), "name", None) == "object":
        return None
    column = pa.chunked_array([values] if isinstance(values, pa.Array) else values)
    return column if is_list(column.type) else None


def list_rows(column: Any, width: int) -> Array:
    """Converts an Arrow column of N lists to an N×width array, with NaN for nulls.

    It raises a `ValueError` that names the first list of another length.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    if column.null_count == len(column):  # A column of nulls may have any type.
        return np.full((len(column), width), np.nan)
    lengths = pc.list_value_length(column)
    if (row := pc.index(pc.not_equal(lengths, width), True).as_py()) >= 0:
        raise ValueError(f"row {row} has {lengths[row]} numbers, not {width}")
    values = pc.list_flatten(column)
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        values = values.cast(pa.float64())
    rows = np.asarray(values).reshape(-1, width)
    if len(rows) == len(column):
        return rows
    whole = np.full((len(column), width), np.nan, np.result_type(rows, np.float32))
    whole[np.asarray(column.is_valid())] = rows
    return whole
