"""Flattens an Arrow table with lists and structs into one with a plain row for each box."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boxscore.core.arrow import is_list, list_rows
from boxscore.core.layouts import width_of
from boxscore.core.runs import padded_rows
from boxscore.core.types import Indices
from boxscore.errors import AnnotationError
from boxscore.parsing.arrow_table import ArrowTable, annotation_errors
from boxscore.parsing.table import column_key
from boxscore.qa.formats.columnar.boxes import box_columns
from boxscore.qa.formats.csv import header as roles
from boxscore.qa.formats.csv.boxes import require_box_format
from boxscore.qa.formats.csv.header import Header
from boxscore.qa.formats.csv.reader import BOX_COLUMNS, from_table
from boxscore.qa.formats.source import Source
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset

OBJECTS = ("objects", "annotations")
"""The titles of the column in which a row for an image holds that image's objects."""
CLASS_ROLES = (roles.LABEL, roles.CLASS_ID, *roles.LIKE_LABEL)
"""The title patterns of all columns that may hold the class, with the clearest first."""

Locate = Callable[[int], str]
"""Describes where a line or row number is for an error, as in "a.jsonl, line 3"."""


def read_nested(
    source: Source, table: Any, lines: Indices, locate: Locate, file_format: str
) -> Dataset:
    """Reads an Arrow table that has a row for each box or for each image, with any nesting.

    `lines` holds each row's number in its file, and `locate` describes such a number for errors.
    """
    unread: Counter[str] = Counter()
    with annotation_errors(str(source)):
        columns, lines, has_objects = _one_row_per_box(table, lines, locate, unread)
    for title, column in list(columns.items()):
        if pa.types.is_struct(column.type):
            del columns[title]
            for field in column.type:  # An image file is a struct of bytes and a path.
                name = title if field.name == "path" else f"{title}.{field.name}"
                columns[name] = pc.struct_field(column, field.name)
    lists = [title for title, one in columns.items() if is_list(one.type) and _is_box_title(title)]
    flat = {
        title: one
        for title, one in columns.items()
        if not (pa.types.is_nested(one.type) or _is_bytes(one.type))
        and (one.null_count < len(one) or not title.startswith("image") or not len(one))
    }
    unread.update({title: _count_present(columns[title]) for title in columns.keys() - flat.keys()})
    # An image's own x, y, width and height are not those of its objects.
    if (lists and has_objects) or _header(flat).take_box() is None:
        if not lists:
            raise AnnotationError(f"{source}: it has no {BOX_COLUMNS}, and no list called bbox")
        box_format = require_box_format(source.box_format, str(source), lists[0])
        width = width_of(box_format)
        for row in np.flatnonzero(_lengths(columns[lists[0]], width) != width)[:1]:
            raise AnnotationError(f"{locate(lines[row])}: a box needs {width} numbers")
        with annotation_errors(f"{source}, column {lists[0]}"):
            del unread[lists[0]]
            flat |= box_columns(list_rows(columns[lists[0]], width), box_format)
    rows = ArrowTable(str(source), pa.table(flat), lines, locate)
    dataset = from_table(rows, file_format, source.annotator_field)
    return replace(dataset, unread=add_counts([dataset.unread, dict(sorted(unread.items()))]))


def _one_row_per_box(
    table: Any, lines: Indices, locate: Locate, unread: Counter[str]
) -> tuple[dict[str, Any], Indices, bool]:
    """Expands a table with a row for each image, as Hugging Face has, to a row for each box.

    Returns the columns by title, each new row's line, and whether the table had to be expanded. An
    image with no objects keeps one row with no box. Dropped values are counted in `unread`.
    """
    columns = dict(zip(table.column_names, table.columns, strict=True))
    nested = [one for one in OBJECTS if one in columns and pa.types.is_nested(columns[one].type)]
    objects = columns.pop(nested[0]) if nested else None
    if objects is None:
        if not any(_is_box_title(title) and _holds_lists(one) for title, one in columns.items()):
            return columns, lines, False
        per_box, counts = _flatten_box_lists(columns, lines, locate)
        fields = {}
    elif is_list(objects.type):
        fields = per_box = _fields(pc.list_flatten(objects))
        counts = _lengths(objects, 0)
    else:
        per_box, counts = _flatten_box_lists(fields := _fields(objects), lines, locate)

    parent, item = padded_rows(counts)
    child = pa.array(item, mask=item < 0)
    per_image = {title: one.take(parent) for title, one in _image_columns(columns, per_box).items()}
    left_out = (columns | fields).items()
    kept = per_image.keys() | per_box.keys()
    unread.update({title: _count_present(one) for title, one in left_out if title not in kept})
    per_box = {title: one.take(child) for title, one in per_box.items()}
    if not counts.any():  # With no box to show it, a column has no type.
        per_box = dict.fromkeys(
            ("xmin", "ymin", "xmax", "ymax"), pa.nulls(len(parent), pa.float64())
        )
    return per_image | per_box, lines[parent], True


def _flatten_box_lists(
    columns: dict[str, Any], lines: Indices, locate: Locate
) -> tuple[dict[str, Any], Indices]:
    """Flattens the list columns that hold an item for each box.

    Returns them by title, and the number of boxes in each original row. Raises AnnotationError if a
    list of plain values has another length.
    """
    lists = {title: one for title, one in columns.items() if is_list(one.type)}
    _, corners = _header(lists).take_box() or ("", [])
    boxes = (
        one for title, one in lists.items() if _is_box_title(title) or column_key(title) in corners
    )
    counts, flat = next((_lengths(one, 0) for one in boxes), 0 * lines), {}
    for title, column in lists.items():
        if not len(uneven := np.flatnonzero(_lengths(column, 0) != counts)):
            flat[title] = pc.list_flatten(column)
        elif not pa.types.is_nested(column.type.value_type):
            raise AnnotationError(f"{locate(lines[uneven[0]])}: {title} needs a value for each box")
    return flat, counts


def _image_columns(columns: dict[str, Any], per_box: dict[str, Any]) -> dict[str, Any]:
    """Returns the columns that describe whole images, and so are repeated for each box.

    Lists are left out. So is an image's class, id or confidence, if `per_box` has the same role.
    """
    image_header, box_header, hidden = _header(columns), _header(per_box), []
    if box_header.matching(*CLASS_ROLES):
        hidden += image_header.matching(roles.LABEL, roles.CLASS_ID)
    for role in (roles.ID, [roles.CONFIDENCE]):
        hidden += image_header.matching(*role) if box_header.matching(*role) else []
    return {
        title: one
        for title, one in columns.items()
        if not is_list(one.type) and column_key(title) not in hidden
    }


def _fields(structs: Any) -> dict[str, Any]:
    """Returns the fields of an Arrow struct column as columns by name, or {} for another type."""
    fields = structs.type if pa.types.is_struct(structs.type) else ()
    return {one.name: pc.struct_field(structs, one.name) for one in fields}


def _header(columns: dict[str, Any]) -> Header:
    """Returns a Header for finding the roles of these columns."""
    return Header(list(map(column_key, columns)))


def _is_box_title(title: str) -> bool:
    """Tells whether a title, such as "bbox", is that of a column of whole boxes."""
    return bool(re.fullmatch(roles.BOX_LIST, column_key(title)))


def _holds_lists(column: Any) -> bool:
    """Tells whether each cell of an Arrow column is a list of lists."""
    return is_list(column.type) and is_list(column.type.value_type)


def _is_bytes(kind: Any) -> bool:
    """Tells whether an Arrow type holds binary data."""
    return bool(pa.types.is_binary(kind) or pa.types.is_large_binary(kind))


def _count_present(column: Any) -> int:
    """Counts the rows of an Arrow column that hold a value. An empty list is none."""
    if is_list(column.type):
        return int(np.count_nonzero(_lengths(column, 0)))
    return int(len(column) - column.null_count)


def _lengths(column: Any, null_length: int) -> Indices:
    """Returns the length of each list in an Arrow column, and `null_length` for a null."""
    return np.asarray(pc.list_value_length(column).fill_null(null_length))
