"""The columns of an annotation set: names as indexes, ids, and boxes as `xyxy` or `cxcywhr`."""

import struct
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from boxscore.core.arrays import as_array
from boxscore.core.groups import encode_names
from boxscore.core.layouts import LAYOUTS, width_of
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.core.vocabulary import BOX_FORMATS, ROTATED, require_one_of
from boxscore.errors import AnnotationError

UNLABELLED = "object"
"""The class of a box that has none."""

_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("", "0", "0.0", "-1", "false", "no", "n"), False
)


class NameColumn(NamedTuple):
    """Distinct names, and each row's index among them."""

    names: list[str]
    rows: Indices

    def take(self, chosen: Mask | Indices) -> "NameColumn":
        return NameColumn(self.names, self.rows[chosen])


def flag_column(texts: NameColumn, place: Callable[[int], str]) -> Mask:
    for number, text in enumerate(texts.names):
        if text.lower() not in _FLAGS:
            row = int((texts.rows == number).argmax())
            raise AnnotationError(f"{place(row)}: {text!r} is neither 0 nor 1")
    return np.array([_FLAGS[text.lower()] for text in texts.names], bool)[texts.rows]


def id_column(values: Sequence[Any]) -> Array:
    """int64 if every id is an integer that fits, else strings."""
    try:
        # Unlike NumPy, struct refuses "007" and 1.5 instead of converting them.
        return np.frombuffer(struct.pack(f"{len(values)}q", *values), np.int64)
    except struct.error:
        return np.array(list(map(str, values)), object)


def find_ids(wanted: Array, ids: Array) -> Indices:
    """The index of each wanted id among distinct `ids`, or −1. The ids 7 and "7" are one."""
    if not len(ids) or wanted.dtype == object or ids.dtype == object:
        index = {str(id): place for place, id in enumerate(ids.tolist())}
        return np.array([index.get(str(id), -1) for id in wanted.tolist()], np.int32)
    low, high = int(ids.min()), int(ids.max())
    found: Indices
    if high - low < 8 * (len(ids) + len(wanted)):
        table = np.zeros(high - low + 1, np.int32)
        table[ids - low] = np.arange(len(ids))
        found = table.take(wanted - low, mode="clip")
    else:
        order = np.argsort(ids).astype(np.int32)
        found = order.take(np.searchsorted(ids[order], wanted), mode="clip")
    found[ids.take(found) != wanted] = -1
    return found


@np.errstate(invalid="ignore", over="ignore")
def size_column(sizes: ArrayLike) -> Floats:
    """N×2 sizes. Tools write 0, 1 or −1 for a size that they do not know, which becomes NaN."""
    column = np.array(sizes, np.float64).reshape(-1, 2)
    width, height = column.T
    column[~(np.isfinite(width + height) & (width > 0) & (height > 0) & (width * height > 1))] = (
        np.nan
    )
    return column


def to_stored_format(boxes: ArrayLike, format: str) -> Floats:
    """A new array of `xyxy`, or of `cxcywhr` if any box is rotated. Invalid boxes stay invalid."""
    require_one_of(BOX_FORMATS, format, "format")
    width = width_of(format)
    try:
        array = np.asarray(as_array(boxes, width), np.float64)
    except (TypeError, ValueError) as error:
        raise AnnotationError(f"boxes are not an N×{width} array of numbers: {error}") from None
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise AnnotationError(f"{format} boxes have shape N×{width}, not {array.shape}")
    return array.copy() if array[:, 4:].any() else LAYOUTS[format].corners(array)


def stored_corners(boxes: Floats) -> Floats:
    """Stored boxes as `xyxy`. A rotated box is taken before it is turned."""
    return LAYOUTS["xyxy" if boxes.shape[1] == 4 else ROTATED].corners(boxes)


@np.errstate(invalid="ignore", over="ignore")
def sides_of(boxes: Floats) -> tuple[Floats, Floats]:
    """The widths and heights of stored boxes."""
    if boxes.shape[1] == 5:
        return boxes[:, 2], boxes[:, 3]
    return boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]


@np.errstate(invalid="ignore", over="ignore")
def areas_of(boxes: Floats) -> Floats:
    return np.asarray(np.multiply(*sides_of(boxes)))


@np.errstate(invalid="ignore", over="ignore")
def with_angles(boxes: Floats) -> Floats:
    """Stored boxes as `cxcywhr`."""
    if boxes.shape[1] == 5:
        return boxes
    low, high = boxes[:, :2], boxes[:, 2:]
    return np.hstack([(low + high) / 2, high - low, np.zeros((len(boxes), 1))])


@np.errstate(invalid="ignore", over="ignore")
def spans_of(boxes: Floats) -> list[tuple[Floats, Floats]]:
    """From where to where each stored box reaches in x, and in y."""
    if boxes.shape[1] == 4:
        return [(boxes[:, 0], boxes[:, 2]), (boxes[:, 1], boxes[:, 3])]
    x, y, width, height, degrees = boxes.T
    cos, sin = np.abs(np.cos(np.radians(degrees))), np.abs(np.sin(np.radians(degrees)))
    across, down = (width * cos + height * sin) / 2, (width * sin + height * cos) / 2
    return [(x - across, x + across), (y - down, y + down)]


def turned_clockwise(xyxy: Floats, degrees: Floats) -> Floats:
    """Stored boxes for `xyxy` ones that are each turned clockwise about their centre."""
    if not degrees.any():
        return xyxy
    boxes = with_angles(xyxy)
    boxes[:, 4] -= degrees
    return boxes


def name_column(texts: list[str], rows: Indices) -> NameColumn:
    """Of the texts in use. pandas writes integers with a gap as floats, so 1.0 is the name 1."""
    is_used = np.bincount(rows, minlength=len(texts)) > 0
    used = list(compress(texts, is_used.tolist()))
    if all(text.removesuffix(".0").isdecimal() for text in used if text):
        used = [text.removesuffix(".0") for text in used]
    names, merged = encode_names(used)
    return NameColumn(names, merged[is_used.cumsum() - 1][rows] if names else rows)


def mostly_overflow(fractions: Floats, otherwise: Floats) -> bool:
    """Whether `xyxy` fractions often leave the image, where another reading of them hardly does."""
    these, those = (
        int((np.abs(boxes - 0.5) > 0.52).any(axis=1).sum()) for boxes in (fractions, otherwise)
    )
    return these >= max(2, 0.3 * len(fractions), 10 * those)


def look_like_fractions(boxes: Floats) -> bool:
    """Whether nearly all coordinates are under 1.5, as those in pixels never are."""
    return boxes.shape[1] == 4 and bool((np.abs(boxes) <= 1.5).sum() > 0.9 * boxes.size)
