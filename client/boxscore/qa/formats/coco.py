"""COCO JSON: data sets, and the results lists that models write."""

import re
from collections import deque
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from boxscore.core.json_slices import LeadingSlices
from boxscore.core.types import Indices
from boxscore.errors import AnnotationError
from boxscore.parsing.files import Source
from boxscore.parsing.json_documents import decode, is_array, json_bytes
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import find_ids, id_column, size_column, to_stored_format, turned_clockwise
from boxscore.qa.formats.coco_annotations import CocoAnnotation, CocoColumns, Collector

SLICE_BYTES = 1 << 18

_ANNOTATIONS_KEY = re.compile(rb'"annotations"\s*:\s*\[')


class _Image(msgspec.Struct, gc=False):
    id: int | str
    file_name: str | int | None = None
    coco_url: str | None = None
    width: float | None = None
    height: float | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str | int


class _Document(msgspec.Struct):
    annotations: list[CocoAnnotation] | None = None
    images: list[_Image] | None = None
    categories: list[_Category] | None = None


class _Opening(msgspec.Struct):
    annotations: tuple[()]


def read(source: Source) -> AnnotationSet:
    document, columns = _decode(source)
    ids = columns.id
    image_ids, image = _look_up(columns.image_id, document.images, "image", source)
    class_ids, label = _look_up(columns.category_id, document.categories, "category", source)
    images, categories = document.images or [], document.categories or []
    names = [str(one.file_name or one.coco_url or one.id) for one in images]
    sizes = np.full((len(image_ids), 2), np.nan)
    if images:
        sizes[:, 0] = [one.width or 0.0 for one in images]
        sizes[:, 1] = [one.height or 0.0 for one in images]
    boxless = len(ids) - int(columns.has_box.sum())
    keep = columns.has_box if boxless else slice(None)
    return AnnotationSet(
        source=str(source),
        format="coco",
        images=names or list(map(str, image_ids.tolist())),
        sizes=size_column(sizes),
        image_ids=image_ids,
        has_image_names=any(one.file_name or one.coco_url for one in images),
        lists_images=bool(images),
        classes=[str(one.name).strip() for one in categories] or list(map(str, class_ids)),
        class_ids=class_ids.tolist(),
        has_class_names=bool(categories),
        image=image[keep],
        label=label[keep],
        boxes=turned_clockwise(to_stored_format(columns.xywh, "xywh"), columns.rotation)[keep],
        ids=ids[keep],
        confidence=columns.score[keep],
        crowd=columns.crowd[keep],
        skipped={"annotation without a bbox": boxless} if boxless else {},
    )


def _decode(source: Source) -> tuple[_Document, CocoColumns]:
    data = json_bytes(source)
    collector = Collector(str(source))

    def decode_document(text: bytes) -> _Document:
        if is_array(text):
            return _Document(decode(text, list[CocoAnnotation], f"{source} (read as COCO results)"))
        return decode(text, _Document, str(source))

    rest = data
    if start := _annotations_start(data):
        view = memoryview(data)
        leading = LeadingSlices(view, start, SLICE_BYTES, collector.add_json)
        with suppress(ValueError, RecursionError):  # Decoding the rest then places the fault.
            deque(leading, maxlen=0)
        rest = b"".join((view[:start], view[leading.rest :]))
    try:
        document = decode_document(rest)
    except AnnotationError:
        decode_document(data)  # Fails too, and counts places from the true start of the file.
        raise
    if document.annotations is None and document.images is None:
        raise AnnotationError(f'{source}: not COCO, as it has no "images" and no "annotations"')
    collector.add(document.annotations or [])
    return document, collector.finish()


def _annotations_start(data: bytes) -> int | None:
    if is_array(data):
        return data.index(b"[") + 1
    if key := _ANNOTATIONS_KEY.search(data):
        try:
            msgspec.json.decode(data[: key.end()] + b"]}", type=_Opening)
        except (ValueError, RecursionError):
            return None  # The key is not the document's own.
        return key.end()
    return None


def _look_up(
    used: NDArray[Any], entries: list[_Image] | list[_Category] | None, kind: str, source: Source
) -> tuple[NDArray[Any], Indices]:
    """The ids of the images or categories, and each annotation's index among them."""
    declared = id_column([entry.id for entry in entries]) if entries else np.unique(used)
    ordered = np.sort(declared)
    if len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        raise AnnotationError(f"{source}: the {kind} id {repeated[0]} is declared twice")
    index = find_ids(used, declared)
    if len(unknown := np.flatnonzero(index < 0)):
        raise AnnotationError(
            f"{source}, annotations[{unknown[0]}]: no {kind} has the id {used[unknown[0]]}"
        )
    return declared, index
