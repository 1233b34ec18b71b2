"""Reads a table that has a row for each box."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import Categorical
from boxscore.core.limits import MAX_ATTRIBUTES
from boxscore.core.sorting import distinct
from boxscore.core.types import Array, Indices, Mask
from boxscore.errors import AnnotationError
from boxscore.parsing.table import ATTRIBUTE_PREFIX, Columns, Table, column_key, read_table
from boxscore.qa.formats.csv import header as roles
from boxscore.qa.formats.csv.boxes import BoxColumns, read_box_lists, read_boxes
from boxscore.qa.formats.csv.header import Header, is_box_header, retinanet_header
from boxscore.qa.formats.csv.images import alternatives_for_ids, read_images, take_image_key
from boxscore.qa.formats.csv.labels import read_confidence, read_labels
from boxscore.qa.formats.csv.notation import attribute_values, whole_number_names
from boxscore.qa.formats.source import Source
from boxscore.qa.model.attributes import flag_or_text, track_id_of_text
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.columns import flag_column, map_values, unless_empty, used_names
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Ambiguities, Dataset, annotators_of

BOX_COLUMNS = "box columns, such as xmin, ymin, xmax, ymax or x, y, width, height"
"""What an error says that a table lacks if it has no coordinates."""


class TableLayout(NamedTuple):
    """What the rows and columns of a table were taken for. A column is given by its key."""

    image: Indices
    """The index of each row's image. A closing row of totals is left out."""
    has_box: Mask
    """Whether each row holds a box."""
    box: BoxColumns
    image_keys: list[str]
    """The columns that name and describe an image, starting with its name."""
    label_keys: list[str]
    """The column of the class, and then those that say the same in another way."""
    confidence_keys: list[str]
    crowd: str | None
    track: str | None
    id: str | None
    annotator: str | None


def read(source: Source) -> Dataset:
    """Reads a CSV file, with any common delimiter."""
    return from_table(parse(source), "csv", source.annotator_field, source.box_format)


def parse(source: Source) -> Table:
    """Splits a CSV file of boxes into its cells."""
    return read_table(
        source.data,
        str(source),
        is_header=is_box_header,
        expected=BOX_COLUMNS,
        implied_header=retinanet_header,
    )


def from_table(
    whole: Columns,
    file_format: str,
    annotator_field: str | None = None,
    box_format: str | None = None,
) -> Dataset:
    """Makes a set of a flat table, whose titles say what each column is for.

    Args:
        whole: The table, perhaps with a closing row of totals.
        file_format: What the set calls its format.
        annotator_field: The title of the column of annotators, if it is an unusual one.
        box_format: What the numbers mean if the boxes are one column of lists.
    """
    return interpret(whole, file_format, annotator_field, box_format)[0]


def interpret(
    whole: Columns, file_format: str, annotator_field: str | None, box_format: str | None
) -> tuple[Dataset, TableLayout]:
    """Returns the set that `from_table` describes, and what each row and column was taken for."""
    if {"x3", "y3"} <= set(whole.keys):
        raise AnnotationError(
            f"{whole.source}: its columns x3 and y3 make these polygons; give boxes as xmin, ymin, "
            "xmax, ymax, or rotated ones as cx, cy, w, h, angle"
        )
    header = Header(whole.keys)
    layout = header.take_box()
    list_key = None if layout else header.take(roles.BOX_LIST)
    named = [re.escape(column_key(annotator_field))] if annotator_field else []
    annotator_key = header.take(*named, roles.ANNOTATOR)
    before_images = list(header.unused)
    image_key = take_image_key(whole, header)
    table = whole.without_totals(image_key)
    images, image = read_images(table, header, image_key)
    image_keys = [image_key, *header.taken_from(before_images)]
    geometry, box_columns, has_box, sizes, alternatives, notes = (
        read_boxes(table, header, *layout, image)
        if layout
        else read_box_lists(table, header, box_format, list_key or "", image)
    )
    before_confidence = list(header.unused)
    confidence, confidence_problem = read_confidence(table, header)
    confidence_keys = header.taken_from(before_confidence)
    crowd = _flags(table, crowd_key := header.take(roles.CROWD))
    track_key, id_key = header.take(roles.TRACK), header.take(*roles.ID)
    ids = _ids(table, id_key, has_box)
    if images.frame is not None and len(distinct(ids)) < len(ids):
        track_key = track_key or id_key  # An id that comes back from frame to frame is a track's.
    people = used_names(*table.names(annotator_key)) if annotator_key and len(table) else None

    # Other tools use these titles for pixels.
    is_open_images = {"imageid", "labelname", "xmin"} <= set(table.keys)
    before_labels, titled = list(header.unused), header.matching(roles.LABEL, roles.CLASS_ID)
    labels = read_labels(table, header, has_box)
    label_keys = [labels.key, *titled, *header.taken_from(before_labels)] if labels.key else titled
    if "" in labels.texts and any(labels.texts):
        notes.append(f"Boxes with an empty class were given the class {UNLABELLED!r}.")
    unread: Counter[str] = Counter()
    attributes = _attributes(table, header, box_columns.keys, has_box, unread)
    titles = ", ".join(title for title in map(table.title, header.unused) if title in attributes)
    if titles and not is_open_images:
        notes.append(f"These columns were read as attributes: {titles}.")
    is_labelled = table.filled(labels.key) if labels.key and not has_box.all() else has_box
    skipped = {
        "row with a class but no box": int((is_labelled & ~has_box).sum()),
        "row of totals": len(whole) - len(table),
    }
    dataset = Dataset(
        source=whole.source,
        file_format=file_format,
        images=replace(images, size=sizes),
        boxes=BoxTable(
            image=image[has_box],
            label=labels.label,
            geometry=geometry,
            ids=ids,
            confidence=confidence[has_box],
            crowd=crowd[has_box],
            track=_tracks(table, track_key, has_box),
            annotator=people.codes[has_box] if people else None,
            attributes=attributes,
        ),
        classes=labels.classes,
        normalized=is_open_images and bool((geometry.coordinates > 2).sum() <= 2 * len(geometry)),
        lists_images=False,
        annotators=annotators_of(list(people.values), people.codes, image) if people else [],
        ambiguities=Ambiguities(
            alternatives=alternatives + alternatives_for_ids(image_key, images),
            is_untyped=file_format != "arrays",
            class_attributes=labels.other_titles,
            confidence_problem=confidence_problem,
        ),
        skipped=add_counts([skipped]),
        unread=add_counts([unread]),
        notes=notes,
    )
    groups = list(dict.fromkeys(image_keys)), list(dict.fromkeys(label_keys)), confidence_keys
    single = crowd_key, track_key, id_key, annotator_key
    return dataset, TableLayout(image, has_box, box_columns, *groups, *single)


def _attributes(
    table: Columns, header: Header, box_keys: Sequence[str], has_box: Mask, unread: Counter[str]
) -> Attributes:
    """Reads the columns that are titled as attributes, and those that have no other role."""
    attributes: Attributes = {}
    for key in dict.fromkeys([*header.attribute_keys, *header.unused]):
        name = table.title(key).removeprefix(ATTRIBUTE_PREFIX)
        # An area follows from the box or from a mask, and differs on nearly every row.
        if key == "area" or table.keys.count(key) > 1 or len(attributes) == MAX_ATTRIBUTES:
            unread[name] += int(has_box.sum())
        elif column := unless_empty(
            map_values(attribute_values(table, key, box_keys), _value).take(has_box)
        ):
            attributes[name] = column
    return attributes


def _value(cell: object) -> object:
    """Reads one attribute's cell. An empty one is no value."""
    if not isinstance(cell, str):
        return cell
    return flag_or_text(cell) if cell else None


def _tracks(table: Columns, key: str | None, has_box: Mask) -> Categorical | None:
    """Reads the track of each box from the column `key`. An empty cell or −1 is no track."""
    if not key:
        return None
    texts = Categorical(*whole_number_names(table, key)).take(has_box)
    return unless_empty(map_values(texts, track_id_of_text))


def _flags(table: Columns, key: str | None) -> Mask:
    """Reads a column of flags. With no such column, all are false."""
    if not key:
        return np.zeros(len(table), bool)
    return flag_column(used_names(*table.names(key)), lambda row: table.place(row, key))


def _ids(table: Columns, key: str | None, has_box: Mask) -> Array:
    """Reads the id of each box from the column `key`, or else takes its line in the file."""
    if not key:
        return np.array(table.lines, np.int64)[has_box]
    if (integers := table.integers(key, has_box)) is not None:
        return integers
    names, rows = table.names(key)
    return np.array(names, object)[rows[has_box]]
