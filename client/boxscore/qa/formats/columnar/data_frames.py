"""A data frame, whose columns the caller names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from boxscore.core.arrow import list_rows
from boxscore.core.layouts import width_of
from boxscore.core.vocabulary import BOX_FORMATS, require_one_of
from boxscore.errors import AnnotationError
from boxscore.parsing.arrow_table import ArrowTable, refusing
from boxscore.qa.formats.arrays import without_tensors
from boxscore.qa.formats.columnar.boxes import box_columns
from boxscore.qa.formats.csv.reader import from_table
from boxscore.qa.model.dataset import Dataset


def read_frame(
    frame: Any, columns: Mapping[str, str], box: list[str], format: str, source: str
) -> Dataset:
    """`columns` has the frame's title for each of a CSV table's own."""
    require_one_of(BOX_FORMATS, format, "format")
    if len(box) not in (1, width_of(format)):
        raise AnnotationError(f"box names {len(box)} columns; give one, or {width_of(format)}")
    wanted = list(dict.fromkeys([*columns.values(), *box]))
    with refusing(f"{source} is no table that Arrow can take"):
        # pandas' own stream would also convert the columns that play no part.
        is_loose = hasattr(frame, "iloc") or isinstance(frame, Mapping)
        table = frame if is_loose else pa.table(frame)
        titles = list(table if is_loose else table.column_names)
        if missing := [title for title in wanted if title not in titles]:
            raise AnnotationError(
                f"{source} has no column {missing[0]!r}, only {', '.join(map(str, titles))}"
            )
        found = {title: _as_arrow(table[title]) if is_loose else table[title] for title in wanted}
    flat = {role: found[title] for role, title in columns.items()}
    with refusing(f"{source}, {', '.join(map(str, box))}"):
        if len(box) == 1:
            boxes = list_rows(found[box[0]], width_of(format))
        else:
            boxes = np.column_stack([found[one].cast(pa.float64(), safe=False) for one in box])
    table = pa.table(flat | box_columns(boxes, format))
    rows = ArrowTable(source, table, np.arange(len(table)), lambda row: f"{source}, row {row}")
    return from_table(rows, "arrays")


def _as_arrow(column: Any) -> Any:
    """Converts one column of a pandas frame or a dict, which may hold tensors, to Arrow."""
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    column = without_tensors(column)
    if isinstance(column, np.ndarray) and column.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(column.ravel(), column.shape[1])
    return pa.array(column)
