"""Decodes a COCO file into its parts, taking the annotations a slice at a time to save memory."""

import re
from codecs import BOM_UTF8
from collections import deque
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from boxscore.core.json_slices import LeadingSlices
from boxscore.errors import AnnotationError
from boxscore.parsing.json_documents import decode, is_array, without_bom
from boxscore.qa.formats.coco.annotations import CocoAnnotation, Collector
from boxscore.qa.formats.coco.objects import ExtraKey, ObjectDecoder
from boxscore.qa.formats.source import Source

SLICE_BYTES = 1 << 18
"""About how many bytes of the list of annotations are decoded at a time."""

_ARRAY_START = re.compile(rb"\s*\[")
"""Matches the start of a results list."""
_ANNOTATIONS_KEY = re.compile(rb'"annotations"\s*:\s*\[')
"""Matches the start of the list of annotations."""
_TOP_LEVEL = msgspec.json.Decoder(dict[str, Raw])
"""Splits a JSON object into its keys and their undecoded values."""


class Image(msgspec.Struct, gc=False):
    """The standard keys of an entry in COCO's `images`."""

    id: int | str
    file_name: str | int | None = None
    width: float | None = None
    height: float | None = None


class Category(msgspec.Struct):
    """The standard keys of an entry in COCO's `categories`."""

    id: int | str
    name: str | int | None = None
    supercategory: Any = None


class Document(NamedTuple):
    """A decoded COCO file. A results list has only annotations."""

    annotations: Collector
    images: list[Image]
    image_extras: dict[str, ExtraKey]
    """The other keys of the images."""
    categories: list[Category]
    category_extras: dict[str, ExtraKey]
    """The other keys of the categories."""
    rest: dict[str, Raw]
    """The file's other top-level keys, such as `licenses`."""


class _Schema(msgspec.Struct):
    """The three lists of a COCO file, with their expected types."""

    annotations: list[CocoAnnotation] | None = None
    images: list[Image] | None = None
    categories: list[Category] | None = None


def decode_document(source: Source) -> Document:
    """Decodes a COCO data set or results list, or raises with the place of the fault."""
    try:
        return _decode_in_slices(source.view(), str(source))
    except (ValueError, RecursionError):
        pass
    # This slower way also takes the NaN that models write, and finds the place of a real fault.
    data, place = without_bom(source.data), str(source)
    is_results = is_array(data)
    place += " (read as COCO results)" if is_results else ""
    parts = (
        {"annotations": decode(data, Raw, place)}
        if is_results
        else decode(data, dict[str, Raw], place)
    )
    if not parts.keys() & {"annotations", "images"}:
        raise AnnotationError(f'{source}: not COCO, as it has no "images" and no "annotations"')
    try:
        return _decode_parts(parts, Collector(str(source)))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        schema: Any = list[CocoAnnotation] if is_results else _Schema
        decode(data, schema, place)
        raise AnnotationError(f"{place}: {error}") from None


def _decode_in_slices(view: memoryview, place: str) -> Document:
    """Decodes a well-formed file, or raises ValueError. `place` names the file in errors."""
    if bytes(view[: len(BOM_UTF8)]) == BOM_UTF8:
        view = view[len(BOM_UTF8) :]
    collector, parts = Collector(place, len(view)), {}
    if bracket := _ARRAY_START.match(view):
        start = bracket.end()
    elif key := _ANNOTATIONS_KEY.search(view):
        start = key.end()
        # This raises unless the key is the document's own, and not one within another object.
        parts = _TOP_LEVEL.decode(b"".join((view[:start], b"]}")))
    else:
        raise ValueError("no list of annotations")
    leading = LeadingSlices(view, start, SLICE_BYTES, collector.add_json)
    deque(leading, maxlen=0)
    if not parts:
        return _decode_parts(
            {"annotations": Raw(b"".join((b"[", view[leading.rest :])))}, collector
        )
    rest = _TOP_LEVEL.decode(b"".join((b'{"annotations":[', view[leading.rest :])))
    return _decode_parts(parts | rest, collector)


def _decode_parts(parts: dict[str, Raw], collector: Collector) -> Document:
    """Decodes the lists under a file's top-level keys."""

    def take(key: str) -> Raw:
        """Removes a top-level key and returns its JSON text, or "[]" if it is missing or null."""
        text = parts.pop(key, Raw(b"null"))
        return Raw(b"[]") if text == Raw(b"null") else text

    collector.add_json(take("annotations"))
    images = ObjectDecoder(Image).decode(take("images"))
    return Document(collector, *images, *ObjectDecoder(Category).decode(take("categories")), parts)
