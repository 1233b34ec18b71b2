"""Reads a data frame whose columns the caller names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from boxscore.core.arrow import list_rows
from boxscore.core.layouts import width_of
from boxscore.core.vocabulary import require_2d
from boxscore.errors import AnnotationError
from boxscore.parsing.arrow_table import ArrowTable, annotation_errors
from boxscore.qa.formats.arrays import without_tensors
from boxscore.qa.formats.columnar.boxes import box_columns
from boxscore.qa.formats.csv.reader import from_table
from boxscore.qa.model.dataset import Dataset


def read_data_frame(
    data_frame: Any, columns: Mapping[str, str], box_titles: list[str], box_format: str, source: str
) -> Dataset:
    """Reads a data frame that has a row for each box.

    Args:
        data_frame: A pandas data frame, a dict of columns, or any table that Arrow can convert.
        columns: The title of the data frame's column for each role, such as "image".
        box_titles: The title of one column of lists, or of a column for each coordinate.
        box_format: What the coordinates mean, such as "xyxy".
        source: What messages call the data frame.
    """
    require_2d(box_format, "format")
    if len(box_titles) not in (1, width_of(box_format)):
        raise AnnotationError(
            f"box names {len(box_titles)} columns; give one, or {width_of(box_format)}"
        )
    wanted = list(dict.fromkeys([*columns.values(), *box_titles]))
    with annotation_errors(f"{source} is not a table that Arrow can convert"):
        # pandas' own stream would also convert the columns that play no part.
        is_pandas_or_dict = hasattr(data_frame, "iloc") or isinstance(data_frame, Mapping)
        table = data_frame if is_pandas_or_dict else pa.table(data_frame)
        titles = list(table if is_pandas_or_dict else table.column_names)
        if missing := [title for title in wanted if title not in titles]:
            raise AnnotationError(
                f"{source} has no column {missing[0]!r}, only {', '.join(map(str, titles))}"
            )
        found = {
            title: _as_arrow(table[title]) if is_pandas_or_dict else table[title]
            for title in wanted
        }
    flat = {role: found[title] for role, title in columns.items()}
    with annotation_errors(f"{source}, {', '.join(map(str, box_titles))}"):
        if len(box_titles) == 1:
            boxes = list_rows(found[box_titles[0]], width_of(box_format))
        else:
            boxes = np.column_stack(
                [found[one].cast(pa.float64(), safe=False) for one in box_titles]
            )
    table = pa.table(flat | box_columns(boxes, box_format))
    rows = ArrowTable(source, table, np.arange(len(table)), lambda row: f"{source}, row {row}")
    return from_table(rows, "arrays")


def _as_arrow(column: Any) -> Any:
    """Converts one column of a pandas data frame or a dict, which may hold tensors, to Arrow."""
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    column = without_tensors(column)
    if isinstance(column, np.ndarray) and column.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(column.ravel(), column.shape[1])
    return pa.array(column)
