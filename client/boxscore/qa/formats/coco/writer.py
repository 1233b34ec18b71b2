"""Writes a COCO data set, or a results list if the images have only ids."""

from itertools import chain, count, repeat
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import Categorical, as_list, without_nan
from boxscore.core.sorting import distinct
from boxscore.core.types import Array
from boxscore.output.json_lists import write_list
from boxscore.qa.formats.writing import (
    Writer,
    Written,
    attribute_keys,
    in_batches,
    known_sizes,
    render_attributes,
    tidy,
)
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import ClassId
from boxscore.qa.model.columns import encode_numbers, id_column, unless_empty
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.images import ImageTable


class _Annotation(msgspec.Struct, gc=False, omit_defaults=True):
    """One entry of COCO's `annotations` as it is written. Defaults are left out."""

    id: int
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, ...]
    area: float
    iscrowd: int
    score: float | None = None
    attributes: dict[str, Any] | None = None
    ignore: int = 0


@np.errstate(invalid="ignore", over="ignore")
def write(dataset: Dataset, path: Path) -> Written:
    """Writes the file. Rotations and track ids go among the attributes, as CVAT puts them."""
    boxes, classes, ids = dataset.boxes, dataset.classes, dataset.boxes.ids
    xywh = tidy(np.column_stack([boxes.geometry.edges()[:, :2], *boxes.geometry.sides()]))
    areas = tidy(xywh[:, 2] * xywh[:, 3])
    if boxes.area is not None:
        areas = np.where(np.isnan(boxes.area), areas, boxes.area)
    # pycocotools needs ids that are distinct numbers above 0.
    if ids.dtype == object or ids.min(initial=1) < 1 or len(distinct(ids)) < len(ids):
        ids = np.arange(1, len(ids) + 1)
    is_numbered = classes.ids is not None and classes.id_kind != "order"
    class_ids = list(classes.ids or () if is_numbered else range(1, len(classes.names) + 1))
    image_ids = _image_ids(dataset.images)
    own, attributes = _attributes(boxes)
    rows = chain.from_iterable(
        map(
            _Annotation,
            ids[some].tolist(),
            image_ids[boxes.image[some]].tolist(),
            map(class_ids.__getitem__, boxes.label[some].tolist()),
            zip(*xywh[some].T.tolist(), strict=True),
            areas[some].tolist(),
            (1 * boxes.crowd[some]).tolist(),
            without_nan(boxes.confidence[some]),
            map(attributes.values.__getitem__, attributes.codes[some].tolist()),
            repeat(0) if boxes.is_optional is None else (1 * boxes.is_optional[some]).tolist(),
        )
        for some in in_batches(np.arange(len(boxes)))
    )
    kept = ["confidence", "crowd", "ignore", "area", "tracks", *attribute_keys(own)]
    if not dataset.has_image_names:
        write_list(rows, path)
        return Written(kept)
    head = {
        "info": {},
        **_images(dataset, image_ids),
        "categories": _categories(dataset, class_ids),
    }
    write_list(rows, path, msgspec.json.encode(head)[:-1] + b',"annotations":', b"}")
    kept += ["sequences", "frames", "splits", "supercategory"]
    return Written(kept + attribute_keys(dataset.images.attributes, "images."))


def _attributes(boxes: BoxTable) -> tuple[Attributes, Categorical]:
    """Returns the attributes that can be written, and each box's `attributes` object or None."""
    angles = boxes.geometry.angles()
    rotation = (
        unless_empty(encode_numbers(np.where(angles != 0, -angles, np.nan)))
        if angles.any()
        else None
    )
    special = {"rotation": rotation, "track_id": boxes.track}
    added = {name: column for name, column in special.items() if column}
    # A reader would take a number under one of these names for the angle or the track.
    own = {
        name: column
        for name, column in boxes.attributes.items()
        if name not in added
        and (
            name not in ("rotation", "track_id")
            or all(isinstance(one, str) for one in column.values)
        )
    }
    return own, render_attributes(own | added, len(boxes), lambda values: values or None)


def _image_ids(images: ImageTable) -> Array:
    """Returns each image's id. One that has none gets a number after all the others."""
    given = [-1] * len(images) if images.coco_id is None else images.coco_id.tolist()
    unused = count(max([0, *(id for id in given if isinstance(id, int))]) + 1)
    return id_column([next(unused) if id in (-1, "-1") else id for id in given])


def _images(dataset: Dataset, ids: Array) -> dict[str, list[dict[str, Any]]]:
    """Returns the document's `images`, and `videos` if they are frames, as CocoVID has them."""
    images = dataset.images
    entries = [
        {"id": id, "file_name": name, **size}
        for id, name, size in zip(ids.tolist(), images.name, known_sizes(dataset), strict=True)
    ]
    videos = images.sequence.values if images.sequence else []
    video_ids = images.sequence and Categorical(range(1, len(videos) + 1), images.sequence.codes)
    described = None
    if images.attributes:
        described = render_attributes(images.attributes, len(images), lambda values: values or None)
    extras = {"video_id": video_ids, "frame_id": images.frame, "split": images.split}
    for key, column in (extras | {"attributes": described}).items():
        for entry, value in zip(entries, as_list(column) if column else (), strict=False):
            if value is not None:
                entry[key] = value
    listed = [{"id": id, "name": name} for id, name in enumerate(videos, 1)]
    return {"videos": listed, "images": entries} if listed else {"images": entries}


def _categories(dataset: Dataset, ids: list[ClassId]) -> list[dict[str, Any]]:
    """Returns the document's `categories`, in the order of their ids."""
    names, parents = dict(zip(ids, dataset.classes.names, strict=True)), dataset.classes.parents
    return [
        {"id": id, "name": name} | ({"supercategory": parents[name]} if name in parents else {})
        for id, name in sorted(names.items(), key=lambda item: (isinstance(item[0], str), item[0]))
    ]


WRITER = Writer("COCO", "JSON", write, needs_image_names=False)
