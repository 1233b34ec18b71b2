"""Makes a set of one image's detections, a list of them, or a mapping of them by image name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.layouts import width_of
from boxscore.core.runs import rank_in_run
from boxscore.core.types import Array, Indices
from boxscore.core.vocabulary import require_2d
from boxscore.errors import AnnotationError
from boxscore.qa.formats.in_memory.columns import Fields, ImageColumns
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED, Classes
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable


class SupervisionDetections(Protocol):
    """The fields of `supervision.Detections` by which it is recognized."""

    xyxy: Any
    class_id: Any
    confidence: Any
    tracker_id: Any
    data: Any


ImageDetections: TypeAlias = SupervisionDetections | Fields
"""The boxes of one image: a `supervision.Detections`, or one of torchmetrics' dictionaries."""
Detections: TypeAlias = ImageDetections | Sequence[ImageDetections] | Mapping[Any, ImageDetections]
"""The boxes of one image, a list with those of each image, or a mapping of those by image name."""

_CORNERS = "xyxyxyxy"
"""The key under which supervision keeps the N×4×2 corners of oriented boxes."""
_NO_TRACK = -1
"""The id that trackers give a box which is on no track."""


def is_one_image(given: object) -> TypeGuard[ImageDetections]:
    """Tells whether something holds the boxes of one image, and not those of several."""
    if isinstance(given, Mapping):
        return "boxes" in given and not is_one_image(given["boxes"])
    return _is_supervision(given)


def are_detections(given: object) -> bool:
    """Tells whether something is meant as `Detections`, which its first image decides."""
    if is_one_image(given):
        return True
    if not isinstance(given, Mapping | list | tuple):
        return False
    return is_one_image(next(iter(given.values() if isinstance(given, Mapping) else given), None))


def dataset_from_detections(given: Detections, box_format: str) -> Dataset:
    """Builds the set. Images without names are called "0", "1" and so on.

    `box_format` is that of the dictionaries' boxes, since supervision's are always `xyxy`.
    """
    require_2d(box_format, "box_format")
    names, items = _named_images(given)
    if any(map(_is_supervision, items)):
        if box_format != "xyxy" and not all(map(_is_supervision, items)):
            raise AnnotationError(f"supervision's xyxy boxes are mixed with {box_format} boxes")
        box_format = "xyxy"
    fields = [_fields_of(one) if _is_supervision(one) else one for one in items]
    columns = ImageColumns(fields, lambda at: f"the image {names[at]!r}")
    image = np.arange(len(names), dtype=np.int32).repeat(columns.counts)
    classes, label = _classes(columns, len(image))
    track = _tracks(columns.whole_numbers("tracker_id", _NO_TRACK))
    frames = Categorical(list(range(len(names))), np.arange(len(names), dtype=np.int32))
    attributes = {}
    if columns.has("difficult"):
        is_difficult = columns.numbers("difficult", 0) != 0
        attributes["difficult"] = Categorical([False, True], is_difficult.astype(np.int32))
    has_masks = [one.get("masks") is not None for one in fields]
    masks = int(columns.counts[np.array(has_masks, bool)].sum())
    return Dataset(
        source="arrays",
        file_format="arrays",
        images=ImageTable.without_sizes(names, frame=frames if track else None),
        boxes=BoxTable(
            image=image,
            label=label,
            geometry=_geometry(columns, box_format),
            ids=rank_in_run(image),
            confidence=columns.numbers("scores", np.nan),
            crowd=columns.numbers("iscrowd", 0) != 0,
            area=columns.areas() if columns.has("area") else None,
            track=track,
            attributes=attributes,
        ),
        classes=classes,
        unread={"segmentation": masks} if masks else {},
    )


def _is_supervision(given: object) -> bool:
    """Tells whether something has the fields of a `supervision.Detections`."""
    return all(hasattr(given, name) for name in SupervisionDetections.__annotations__)


def _named_images(given: Any) -> tuple[list[str], list[Any]]:
    """Returns the name and the detections of each image."""
    if is_one_image(given):
        return ["0"], [given]
    if isinstance(given, list | tuple):
        return list(map(str, range(len(given)))), list(given)
    if not isinstance(given, Mapping):
        raise AnnotationError(
            f"a {type(given).__name__} is not a supervision.Detections, a dictionary with 'boxes', "
            "or a list or a mapping of those"
        )
    names = list(map(str, given))
    if len(set(names)) < len(names):
        raise AnnotationError("two keys of the mapping name the same image, as 1 and '1' do")
    return names, list(given.values())


def _fields_of(detections: SupervisionDetections) -> Fields:
    """Returns supervision's fields under torchmetrics' keys, where those have one."""
    return {
        **{
            key: detections.data.get(key)
            for key in ("class_name", _CORNERS, "iscrowd", "difficult")
        },
        "boxes": detections.xyxy,
        "labels": detections.class_id,
        "scores": detections.confidence,
        "tracker_id": detections.tracker_id,
        "masks": getattr(detections, "mask", None),
    }


def _geometry(columns: ImageColumns, box_format: str) -> Geometry:
    """Returns the boxes, with the oriented ones in place of their upright bounds."""
    boxes = Geometry.of(columns.numbers("boxes", shape=(width_of(box_format),)), box_format)
    if not columns.has(_CORNERS):
        return boxes
    corners = columns.numbers(_CORNERS, np.nan, (4, 2))
    is_oriented = ~np.isnan(corners).all(axis=(1, 2))
    oriented = Geometry.around_quadrilaterals(corners[is_oriented]).with_angles()
    coordinates = boxes.with_angles().coordinates
    coordinates[is_oriented] = oriented.coordinates
    return Geometry.of(coordinates, "cxcywhr")


def _classes(columns: ImageColumns, count: int) -> tuple[Classes, Indices]:
    """Returns the classes, by name if the boxes have names, and each box's index in them."""
    if not columns.has("class_name") and not columns.has("labels"):
        classes = Classes(names=[UNLABELLED] if count else [], has_labels=not count)
        return classes, np.zeros(count, np.int32)
    key = "class_name" if columns.has("class_name") else "labels"
    values = columns.values(key)
    is_numbered = key == "labels" and values.dtype.kind not in "UO"
    values = columns.whole_numbers(key) if is_numbered else values.astype(str)
    distinct, first, label = np.unique(values, return_index=True, return_inverse=True)
    classes = Classes(names=list(map(str, distinct)), id_kind="number", has_names=not is_numbered)
    if is_numbered or (key == "class_name" and columns.has("labels")):
        numbers = columns.whole_numbers("labels", -1)
        ids = numbers[first]
        # The numbers are kept only if each stands for one name, and each name has one number.
        if (ids[label] == numbers).all() and len(np.unique(ids)) == len(ids) and ids.min() >= 0:
            classes = replace(classes, ids=ids.tolist())
    return classes, label.astype(np.int32)


def _tracks(ids: Array) -> Categorical | None:
    """Makes the column of track ids, or returns None if no box is on a track."""
    distinct = np.unique(ids[ids != _NO_TRACK])
    codes = np.where(ids == _NO_TRACK, -1, distinct.searchsorted(ids)).astype(np.int32)
    return Categorical(distinct.tolist(), codes) if len(distinct) else None
