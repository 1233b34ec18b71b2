"""A row for each box, and one with no box for each empty image."""

from pathlib import Path

import numpy as np

from boxscore.core.columns import Coded, take_present
from boxscore.core.groups import padded_rows
from boxscore.core.results import ABSENT
from boxscore.core.types import Floats
from boxscore.parsing.texts import number_texts
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.tables import as_arrow, save_parquet
from boxscore.qa.writing.shapes import in_batches, tidy
from boxscore.qa.writing.spreadsheet import write_spreadsheet

_TITLES = {4: ("xmin", "ymin", "xmax", "ymax"), 5: ("cx", "cy", "w", "h", "angle")}


def write_csv(annotations: AnnotationSet, path: Path) -> None:
    columns = _columns(annotations)
    batches = (
        [
            one.take(some) if isinstance(one, Coded) else number_texts(one[some])
            for one in columns.values()
        ]
        for some in in_batches(np.arange(len(columns["confidence"])))
    )
    write_spreadsheet(path, list(columns), batches)


def write_parquet(annotations: AnnotationSet, path: Path) -> None:
    save_parquet(as_arrow(_columns(annotations)), path)


def _columns(annotations: AnnotationSet) -> dict[str, Coded | Floats]:
    image, rows = padded_rows(np.bincount(annotations.image, minlength=len(annotations.images)))
    boxes = take_present(tidy(annotations.boxes), rows, np.nan)
    people, title = annotations.done_by, "label" if annotations.has_class_names else "class_id"
    labels = Coded(annotations.classes, take_present(annotations.label, rows, ABSENT))
    columns: dict[str, Coded | Floats] = {
        "image" if annotations.has_image_names else "image_id": Coded(annotations.images, image),
        **({title: labels} if annotations.has_labels else {}),
        **dict(zip(_TITLES[boxes.shape[1]], boxes.T, strict=True)),
        "id": Coded(annotations.ids, rows),
        "confidence": take_present(annotations.confidence, rows, np.nan),
        "iscrowd": Coded(annotations.crowd.astype(np.int64), rows),
        "image_width": annotations.sizes[image, 0],
        "image_height": annotations.sizes[image, 1],
    }
    return columns | ({"annotator": Coded(*people.take(image))} if people and people.names else {})
