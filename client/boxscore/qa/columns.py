"""The columns of an annotation set: names as indexes, ids, and boxes as `xyxy` or `cxcywhr`."""

import struct
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boxscore.core.layouts import LAYOUTS, width_of
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import BOX_FORMATS, ROTATED, require_one_of
from boxscore.errors import AnnotationError

Name = TypeVar("Name", bound=Hashable)


def encode_names(values: Sequence[Name], known: Iterable[Name] = ()) -> tuple[list[Name], Indices]:
    """The distinct names, `known` ones first, and each value's index among them."""
    index = {name: place for place, name in enumerate(dict.fromkeys(chain(known, values)))}
    return list(index), np.fromiter(map(index.__getitem__, values), np.int32, len(values))


def id_column(values: Sequence[Any]) -> NDArray[Any]:
    """int64 if every id is an integer that fits, else strings."""
    try:
        # Unlike NumPy, struct refuses "007" and 1.5 instead of converting them.
        return np.frombuffer(struct.pack(f"{len(values)}q", *values), np.int64)
    except struct.error:
        return np.array(list(map(str, values)), object)


def find_ids(wanted: NDArray[Any], ids: NDArray[Any]) -> Indices:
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


def size_column(sizes: ArrayLike) -> Floats:
    """N×2 sizes. Tools write 0 or −1 for a size that they do not know, which becomes NaN."""
    column = np.array(sizes, np.float64).reshape(-1, 2)
    column[~((column > 0) & np.isfinite(column)).all(axis=1)] = np.nan
    return column


def to_stored_format(boxes: ArrayLike, format: str) -> Floats:
    """A new array of `xyxy`, or of `cxcywhr` if any box is rotated. Invalid boxes stay invalid."""
    require_one_of(BOX_FORMATS, format, "format")
    width = width_of(format)
    try:
        array = np.asarray(boxes, np.float64)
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
def with_angles(boxes: Floats) -> Floats:
    """Stored boxes as `cxcywhr`."""
    if boxes.shape[1] == 5:
        return boxes
    low, high = boxes[:, :2], boxes[:, 2:]
    return np.hstack([(low + high) / 2, high - low, np.zeros((len(boxes), 1))])


def turned_clockwise(xyxy: Floats, degrees: Floats) -> Floats:
    """Stored boxes for `xyxy` ones that are each turned clockwise about their centre."""
    if not degrees.any():
        return xyxy
    boxes = with_angles(xyxy)
    boxes[:, 4] -= degrees
    return boxes
