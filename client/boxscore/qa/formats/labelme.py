"""LabelMe's JSON, and X-AnyLabeling's: a file for each image."""

import math
from collections import Counter
from pathlib import PureWindowsPath

import msgspec
import numpy as np

from boxscore.core.groups import encode_names
from boxscore.errors import AnnotationError
from boxscore.parsing.json_documents import decode, is_array, without_bom
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import UNLABELLED, size_column
from boxscore.qa.formats.quadrilaterals import smallest_boxes
from boxscore.qa.formats.source import Source

_BOXES = ("rectangle", "rotation", "oriented_rectangle")


class _Shape(msgspec.Struct, gc=False):
    points: list[tuple[float, float]]
    label: str | int | None = None
    shape_type: str | None = None
    score: float | None = None


class _File(msgspec.Struct, gc=False, rename="camel"):
    shapes: list[_Shape] | None = None
    image_path: str | None = None
    image_width: float | None = None
    image_height: float | None = None


def read(source: Source) -> AnnotationSet:
    images: list[str] = []
    sizes, labels = [], []
    # These are flat, since a list for each box would keep the garbage collector busy.
    corners: list[float] = []
    numbers: list[float] = []
    skipped: Counter[str] = Counter()
    for batch in source.batches(source.files(".json")):
        for name, data in batch.items():
            place, data = f"{source.root}/{name}", without_bom(data)
            file = _File() if is_array(data) else decode(data, _File, place)
            if file.shapes is None:
                skipped['JSON file without "shapes"'] += 1
                continue
            for number, shape in enumerate(file.shapes, 1):
                if (kind := (shape.shape_type or "polygon").strip().lower()) not in _BOXES:
                    skipped[kind] += 1
                    continue
                corners += _four_corners(shape.points, place, number)
                labels.append(str("" if shape.label is None else shape.label).strip() or UNLABELLED)
                numbers += len(images), number, math.nan if shape.score is None else shape.score
            images.append(_image_name(name, file.image_path or ""))
            sizes.append((file.image_width or 0, file.image_height or 0))
    if not images:
        raise AnnotationError(f'{source}: no JSON file has LabelMe\'s "shapes"')
    image, ids, confidence = np.array(numbers, float).reshape(-1, 3).T
    classes, label = encode_names(labels)
    return AnnotationSet(
        source=str(source),
        format="labelme",
        images=images,
        sizes=size_column(sizes),
        lists_images=False,
        classes=classes,
        image=image.astype(np.int32),
        label=label,
        boxes=smallest_boxes(np.array(corners, float).reshape(-1, 4, 2)),
        ids=ids.astype(np.int64),
        confidence=confidence,
        crowd=np.zeros(len(label), bool),
        skipped=dict(skipped),
    )


def _four_corners(points: list[tuple[float, float]], place: str, number: int) -> list[float]:
    """Two points are opposite corners, in the order in which they were dragged."""
    if len(points) == 2:
        (x1, y1), (x2, y2) = points
        return [x1, y1, x2, y1, x2, y2, x1, y2]
    if len(points) != 4:
        raise AnnotationError(
            f"{place}, shape {number}: a rectangle has 2 points or 4, not {len(points)}"
        )
    return [value for point in points for value in point]


def _image_name(file: str, image_path: str) -> str:
    """LabelMe finds a picture's file by its stem, so that counts if `imagePath` is stale."""
    stem, picture = file.rpartition(".")[0] or file, PureWindowsPath(image_path)
    return stem + picture.suffix if picture.stem == stem.rpartition("/")[2] else stem
