"""Writes CSV or Parquet, with a row for each box and a row with no box for each empty image."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from boxscore.core.attributes import as_text
from boxscore.core.cells import wrap_fragile_names
from boxscore.core.columns import Categorical, take_present
from boxscore.core.results import ABSENT
from boxscore.core.runs import padded_rows
from boxscore.core.types import Array, Floats, Indices
from boxscore.output.arrow import as_arrow, save_parquet
from boxscore.output.spreadsheet import write_spreadsheet
from boxscore.output.texts import number_texts
from boxscore.parsing.table import ATTRIBUTE_PREFIX
from boxscore.qa.formats.writing import Writer, Written, attribute_keys, in_batches, tidy
from boxscore.qa.model.dataset import Dataset

_TITLES = {"xyxy": ("xmin", "ymin", "xmax", "ymax"), "cxcywhr": ("cx", "cy", "w", "h", "angle")}
"""The titles of the coordinate columns, by box format."""
_KEPT = ("confidence", "crowd", "tracks", "annotators", "sequences", "frames", "splits")
"""What a table keeps besides boxes, classes and box attributes."""


def write_csv(dataset: Dataset, path: Path) -> Written:
    """Writes a CSV file, or one with tabs if the path ends in .tsv."""
    columns = _columns(dataset)
    for title, column in columns.items():
        if isinstance(column, Categorical) and isinstance(column.values, list):
            columns[title] = column._replace(values=wrap_fragile_names(column.values))
    batches = (
        [
            one.take(some) if isinstance(one, Categorical) else number_texts(one[some])
            for one in columns.values()
        ]
        for some in in_batches(np.arange(len(columns["confidence"])))
    )
    write_spreadsheet(path, list(columns), batches)
    return Written([*_KEPT, *attribute_keys(dataset.boxes.attributes)])


def write_parquet(dataset: Dataset, path: Path) -> Written:
    """Writes a Parquet file with the same columns as a CSV file has."""
    save_parquet(as_arrow(_columns(dataset)), path)
    return Written([*_KEPT, *attribute_keys(dataset.boxes.attributes)])


def _columns(dataset: Dataset) -> dict[str, Categorical | Floats]:
    """Returns the table's columns by title. Categorical values are a list of text, or an array."""
    boxes, images, classes = dataset.boxes, dataset.images, dataset.classes
    image, rows = padded_rows(np.bincount(boxes.image, minlength=len(images)))
    label = take_present(boxes.label, rows, ABSENT)
    coordinates = take_present(tidy(boxes.coordinates), rows, np.nan)
    columns: dict[str, Categorical | Floats] = {
        "image" if dataset.has_image_names else "image_id": Categorical(images.name, image)
    }
    if classes.has_labels:
        columns["label" if classes.has_names else "class_id"] = Categorical([*classes.names], label)
    if classes.has_names and classes.id_kind in ("position", "number") and classes.positions:
        columns["class_id"] = Categorical(np.array(classes.positions), label)
    columns |= dict(zip(_TITLES[boxes.geometry.box_format], coordinates.T, strict=True))
    columns |= {
        "id": Categorical(boxes.ids, rows),
        "confidence": take_present(boxes.confidence, rows, np.nan),
        "iscrowd": Categorical(boxes.crowd.astype(np.int64), rows),
        "image_width": images.size[image, 0],
        "image_height": images.size[image, 1],
    }
    of_images = {
        "annotator": images.annotator,
        "split": images.split,
        "image_sequence": images.sequence,
        "image_frame": images.frame,
    }
    of_boxes = {"track_id": boxes.track}
    of_boxes |= {ATTRIBUTE_PREFIX + name: one for name, one in boxes.attributes.items()}
    for further, chosen in ((of_images, image), (of_boxes, rows)):
        for title, column in further.items():
            if column and len(column.values):
                columns[title] = _of_one_type(
                    column.values, take_present(column.codes, chosen, ABSENT)
                )
    return columns


def _of_one_type(values: Sequence[Any] | Array, codes: Indices) -> Categorical:
    """Makes a column of numbers or of flags if all values are such, and otherwise one of text."""
    kinds = set(map(type, values))
    if kinds == {bool} or kinds <= {int, float}:
        array = np.array(values)
        if array.dtype != object:
            return Categorical(array, codes.astype(np.int32))
    return Categorical(list(map(as_text, values)), codes.astype(np.int32))


_TAKES_ANY_SET = {"needs_image_names": False, "needs_classes": False, "needs_class_names": False}
"""The settings of a Writer that needs neither image names nor classes."""
CSV_WRITER = Writer("CSV", "CSV", write_csv, **_TAKES_ANY_SET)
PARQUET_WRITER = Writer("Parquet", "Parquet", write_parquet, **_TAKES_ANY_SET)
