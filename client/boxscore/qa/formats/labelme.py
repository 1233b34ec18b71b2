"""Reads the JSON of LabelMe and X-AnyLabeling, which have a file for each image."""

import math
import posixpath
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

import msgspec
import numpy as np

from boxscore.core.columns import encode_names, encode_values
from boxscore.errors import AnnotationError
from boxscore.parsing.json_documents import decode, is_array, without_bom
from boxscore.qa.formats.source import Source
from boxscore.qa.model.attribute_tables import columns_of_records
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED, Classes
from boxscore.qa.model.columns import size_column, unless_empty
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry, count_non_rectangles
from boxscore.qa.model.images import ImageTable

_BOXES = ("rectangle", "rotation", "oriented_rectangle")
"""The types of shape that are read as boxes."""


class _Shape(msgspec.Struct, gc=False):
    """One shape of a LabelMe file, with its points in pixels."""

    points: list[tuple[float, float]]
    label: str | int | None = None
    shape_type: str | None = None
    score: float | None = None
    flags: Any = None
    attributes: Any = None
    difficult: Any = None
    description: Any = None
    group_id: Any = None


class _File(msgspec.Struct, gc=False, rename="camel"):
    """A LabelMe file, which describes one image."""

    shapes: list[_Shape] | None = None
    flags: Any = None
    image_path: str | None = None
    image_width: float | None = None
    image_height: float | None = None


class _UsualShape(_Shape, forbid_unknown_fields=True):
    """A shape that holds nothing but what is read, or what follows from its points."""

    direction: Any = None
    mask: None = None
    kie_linking: tuple[()] = ()


class _UsualFile(_File):
    """A file in which no key of a shape needs to be counted as unread."""

    shapes: list[_UsualShape] | None = None  # type: ignore[assignment]


class _ShapeKeys(msgspec.Struct):
    """A file's shapes with all their keys."""

    shapes: list[dict[str, Any]] | None = None


def read(source: Source) -> Dataset:
    """Reads a folder of JSON files, or one of them. Shapes other than rectangles are skipped."""
    names: list[str] = []
    paths, sizes, labels, image_flags = [], [], [], []
    # These are flat, since a list for each box would keep the garbage collector busy.
    corners: list[float] = []
    numbers: list[float] = []
    records: dict[bytes, int] = {b"{}": 0}
    skipped, unread = Counter[str](), Counter[str]()
    for batch in source.batches(source.files(".json")):
        for name, data in batch.items():
            place, data = f"{source.root}/{name}", without_bom(data)
            file = _File() if is_array(data) else _decode_file(data, place, unread)
            if file.shapes is None:
                skipped['JSON file without "shapes"'] += 1
                continue
            for number, shape in enumerate(file.shapes, 1):
                if (kind := (shape.shape_type or "polygon").strip().lower()) not in _BOXES:
                    skipped[kind] += 1
                    continue
                corners += _four_corners(shape.points, place, number)
                labels.append(str("" if shape.label is None else shape.label).strip() or UNLABELLED)
                score = math.nan if shape.score is None else shape.score
                numbers += len(names), number, score, _record_of(shape, records)
            image, path = _image_name_and_path(name, file.image_path or "")
            names.append(image)
            paths.append(path)
            sizes.append((file.image_width or 0, file.image_height or 0))
            image_flags.append(dict(_items(file.flags)))
    if not names:
        raise AnnotationError(f'{source}: no JSON file has LabelMe\'s "shapes"')
    image_of, ids, confidence, record = np.array(numbers, float).reshape(-1, 4).T
    classes, label = encode_names(labels)
    points = np.array(corners, float).reshape(-1, 4, 2)
    geometry = Geometry.around_quadrilaterals(points)
    unread["quadrilateral"] = count_non_rectangles(points, geometry)
    attributes = [msgspec.json.decode(one) for one in records]
    return Dataset(
        source=str(source),
        file_format="labelme",
        images=ImageTable(
            name=names,
            size=size_column(sizes),
            file_name=unless_empty(encode_values(paths)),
            attributes=columns_of_records(image_flags, np.arange(len(names)), unread),
        ),
        boxes=BoxTable(
            image=image_of.astype(np.int32),
            label=label,
            geometry=geometry,
            ids=ids.astype(np.int64),
            confidence=confidence.copy(),
            crowd=np.zeros(len(label), bool),
            attributes=columns_of_records(attributes, record.astype(np.int32), unread),
        ),
        classes=Classes(names=classes),
        lists_images=False,
        skipped=dict(skipped),
        unread=dict(+unread),
    )


def _decode_file(data: bytes, place: str, unread: Counter[str]) -> _File:
    """Decodes one file, and counts the values of its shapes that boxscore does not know."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return msgspec.json.decode(data, type=_UsualFile)
    file, known = decode(data, _File, place), (*_Shape.__struct_fields__, "direction", "mask")
    for shape in decode(data, _ShapeKeys, place).shapes or ():
        unread.update(key for key, value in shape.items() if value and key not in known)
    return file


def _record_of(shape: _Shape, records: dict[bytes, int]) -> int:
    """Returns the index of a shape's attributes among `records`, adding them as JSON if new."""
    is_plain = shape.difficult is None and shape.group_id is None and not shape.description
    if is_plain and not shape.flags and not shape.attributes:
        return 0
    own = {"difficult": shape.difficult, "group_id": shape.group_id}
    own |= {"description": shape.description or None}
    own |= dict([*_items(shape.flags), *_items(shape.attributes)])
    return records.setdefault(msgspec.json.encode(own), len(records))


def _items(flags: object) -> Iterator[tuple[str, object]]:
    """Yields the keys and values of a JSON object, and nothing for any other value."""
    if isinstance(flags, dict):
        yield from flags.items()


def _four_corners(points: list[tuple[float, float]], place: str, number: int) -> list[float]:
    """Returns a rectangle's eight coordinates. Two points are opposite corners, in any order."""
    if len(points) == 2:
        (x1, y1), (x2, y2) = points
        return [x1, y1, x2, y1, x2, y2, x1, y2]
    if len(points) != 4:
        raise AnnotationError(
            f"{place}, shape {number}: a rectangle has 2 points or 4, not {len(points)}"
        )
    return [value for point in points for value in point]


def _image_name_and_path(file: str, image_path: str) -> tuple[str, str | None]:
    """Returns an image's name, and its file's path if `image_path` leads to another folder.

    LabelMe pairs the two files by their stem, so that stem counts if `image_path` is stale.
    """
    stem, image = file.rpartition(".")[0] or file, PureWindowsPath(image_path)
    if image.stem != stem.rpartition("/")[2]:
        return stem, None
    if image.name == image_path or image.anchor:
        return stem + image.suffix, None
    path = posixpath.normpath(posixpath.join(posixpath.dirname(file), image.as_posix()))
    return stem + image.suffix, image.name if path.startswith("../") else path
