"""From a table with lists and structs to one with a flat row for each box."""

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
from boxscore.parsing.arrow_table import ArrowTable, refusing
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
CLASS_ROLES = (roles.LABEL, roles.CLASS_ID, *roles.LIKE_LABEL)

Locate = Callable[[int], str]


def read_nested(source: Source, table: Any, lines: Indices, locate: Locate, format: str) -> Dataset:
    unread: Counter[str] = Counter()
    with refusing(str(source)):
        columns, lines, has_objects = _one_row_a_box(table, lines, locate, unread)
    for title, column in list(columns.items()):
        if pa.types.is_struct(column.type):
            del columns[title]
            for field in column.type:  # A picture is a struct of its bytes and its path.
                name = title if field.name == "path" else f"{title}.{field.name}"
                columns[name] = pc.struct_field(column, field.name)
    lists = [title for title, one in columns.items() if is_list(one.type) and _is_box(title)]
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
            raise AnnotationError(f"{locate(lines[row])}: a box has not {width} numbers")
        with refusing(f"{source}, column {lists[0]}"):
            del unread[lists[0]]
            flat |= box_columns(list_rows(columns[lists[0]], width), box_format)
    rows = ArrowTable(str(source), pa.table(flat), lines, locate)
    dataset = from_table(rows, format, source.annotator_field)
    return replace(dataset, unread=add_counts([dataset.unread, dict(sorted(unread.items()))]))


def _one_row_a_box(
    table: Any, lines: Indices, locate: Locate, unread: Counter[str]
) -> tuple[dict[str, Any], Indices, bool]:
    """Hugging Face has a row for each image. One with no objects keeps a row, with no box."""
    columns = dict(zip(table.column_names, table.columns, strict=True))
    nested = [one for one in OBJECTS if one in columns and pa.types.is_nested(columns[one].type)]
    objects = columns.pop(nested[0]) if nested else None
    if objects is None:
        if not any(_is_box(title) and _holds_lists(one) for title, one in columns.items()):
            return columns, lines, False
        inner, counts = _flattened(columns, lines, locate)
        fields = {}
    elif is_list(objects.type):
        fields = inner = _fields(pc.list_flatten(objects))
        counts = _lengths(objects, 0)
    else:
        inner, counts = _flattened(fields := _fields(objects), lines, locate)

    parent, item = padded_rows(counts)
    child = pa.array(item, mask=item < 0)
    outer = {title: one.take(parent) for title, one in _of_images(columns, inner).items()}
    left_out = (columns | fields).items()
    kept = outer.keys() | inner.keys()
    unread.update({title: _count_present(one) for title, one in left_out if title not in kept})
    inner = {title: one.take(child) for title, one in inner.items()}
    if not counts.any():  # With no box to show it, a column has no type.
        inner = dict.fromkeys(("xmin", "ymin", "xmax", "ymax"), pa.nulls(len(parent), pa.float64()))
    return outer | inner, lines[parent], True


def _flattened(
    columns: dict[str, Any], lines: Indices, locate: Locate
) -> tuple[dict[str, Any], Indices]:
    """The items of the lists that have one for each box, and each row's number of boxes."""
    lists = {title: one for title, one in columns.items() if is_list(one.type)}
    _, corners = _header(lists).take_box() or ("", [])
    boxes = (one for title, one in lists.items() if _is_box(title) or column_key(title) in corners)
    counts, flat = next((_lengths(one, 0) for one in boxes), 0 * lines), {}
    for title, column in lists.items():
        if not len(uneven := np.flatnonzero(_lengths(column, 0) != counts)):
            flat[title] = pc.list_flatten(column)
        elif not pa.types.is_nested(column.type.value_type):
            raise AnnotationError(
                f"{locate(lines[uneven[0]])}: {title} has not a value for each box"
            )
    return flat, counts


def _of_images(columns: dict[str, Any], inner: dict[str, Any]) -> dict[str, Any]:
    """Without the image's own class, id or score, where its objects have theirs."""
    ours, theirs, hidden = _header(columns), _header(inner), []
    if theirs.matching(*CLASS_ROLES):
        hidden += ours.matching(roles.LABEL, roles.CLASS_ID)
    for role in (roles.ID, [roles.CONFIDENCE]):
        hidden += ours.matching(*role) if theirs.matching(*role) else []
    return {
        title: one
        for title, one in columns.items()
        if not is_list(one.type) and column_key(title) not in hidden
    }


def _fields(structs: Any) -> dict[str, Any]:
    fields = structs.type if pa.types.is_struct(structs.type) else ()
    return {one.name: pc.struct_field(structs, one.name) for one in fields}


def _header(columns: dict[str, Any]) -> Header:
    return Header(list(map(column_key, columns)))


def _is_box(title: str) -> bool:
    return bool(re.fullmatch(roles.BOX_LIST, column_key(title)))


def _holds_lists(column: Any) -> bool:
    return is_list(column.type) and is_list(column.type.value_type)


def _is_bytes(kind: Any) -> bool:
    return bool(pa.types.is_binary(kind) or pa.types.is_large_binary(kind))


def _count_present(column: Any) -> int:
    """Counts the rows of an Arrow column that hold a value. An empty list is none."""
    if is_list(column.type):
        return int(np.count_nonzero(_lengths(column, 0)))
    return int(len(column) - column.null_count)


def _lengths(column: Any, of_null: int) -> Indices:
    return np.asarray(pc.list_value_length(column).fill_null(of_null))
