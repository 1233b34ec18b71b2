"""COCO's annotation objects as columns. Nearly all the time of reading COCO is spent here."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from boxscore.core.types import Floats
from boxscore.errors import AnnotationError
from boxscore.qa.columns import id_column


class _Attributes(msgspec.Struct, gc=False, frozen=True):
    rotation: float | None = 0.0
    """CVAT's clockwise degrees about the centre."""


class CocoAnnotation(msgspec.Struct, gc=False):
    """An annotation as loosely as tools write it."""

    image_id: int | str
    category_id: int | str
    bbox: tuple[float | None, ...] | None = None
    id: int | str | None = None
    iscrowd: bool | float | None = None
    score: float | None = None
    attributes: _Attributes | list[Any] | None = None


class _Box(msgspec.Struct, gc=False, array_like=True, forbid_unknown_fields=True):
    x: float
    y: float
    width: float
    height: float


class _Numeric(msgspec.Struct, gc=False):
    """The usual annotation, all of whose fields are numbers."""

    image_id: float
    category_id: float
    bbox: _Box
    id: float = math.nan
    iscrowd: float = 0.0
    score: float = math.nan
    attributes: _Attributes = _Attributes()


class CocoColumns(NamedTuple):
    image_id: NDArray[Any]
    category_id: NDArray[Any]
    id: NDArray[Any]
    has_box: NDArray[np.bool_]
    xywh: Floats
    rotation: Floats
    score: Floats
    crowd: NDArray[np.bool_]


_NUMERIC = msgspec.json.Decoder(list[_Numeric])
_LOOSE = msgspec.json.Decoder(list[CocoAnnotation], strict=False)
_NO_BOX = (math.nan,) * 4

# MessagePack writes each float as a marker and eight bytes, so packed _Numerics are records of
# one size that NumPy reads in place. Visiting them in Python instead makes a whole comparison
# take 55% longer.
_RECORD = msgspec.msgpack.encode(_Numeric(0.0, 0.0, _Box(0.0, 0.0, 0.0, 0.0), id=0.0, score=0.0))
_FLOAT_STARTS = np.flatnonzero(np.frombuffer(_RECORD, np.uint8) == 0xCB) + 1


class Collector:
    """Takes a file's annotations in order. One without an id gets its index as id."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._batches: list[CocoColumns] = []
        self._count = 0

    def add_json(self, array: bytes) -> None:
        """Raises ValueError, and adds nothing, unless this is a whole array of annotations."""
        try:
            columns = self._from_numeric(_NUMERIC.decode(array))
        except msgspec.ValidationError:
            columns = None
        self._append(columns or self._from_loose(_LOOSE.decode(array)))

    def add(self, annotations: Sequence[CocoAnnotation]) -> None:
        self._append(self._from_loose(annotations))

    def finish(self) -> CocoColumns:
        return CocoColumns(*map(_concatenate, zip(*self._batches, strict=True)))

    def _append(self, columns: CocoColumns) -> None:
        self._batches.append(columns)
        self._count += len(columns.id)

    def _from_numeric(self, annotations: list[_Numeric]) -> CocoColumns | None:
        count, size = len(annotations), len(_RECORD)
        packed = msgspec.msgpack.encode(annotations)
        header = 1 if count < 1 << 4 else 3 if count < 1 << 16 else 5
        if len(packed) != header + count * size:
            return None
        floats_by_offset = np.ndarray((size - 7, count), ">f8", packed, header, (1, size))
        fields = floats_by_offset[_FLOAT_STARTS].astype(np.float64)
        id, crowd, score, rotation = fields[6:]
        np.copyto(id, np.arange(self._count, self._count + count), where=np.isnan(id))
        ids = fields[[0, 1, 6]]
        if np.abs(ids).max(initial=0) >= 2**53 or (ids != np.rint(ids)).any():
            return None
        image_id, category_id, id = ids.astype(np.int64)
        has_box = np.ones(count, bool)
        return CocoColumns(
            image_id, category_id, id, has_box, fields[2:6].T, rotation, score, crowd > 0
        )

    def _from_loose(self, annotations: Sequence[CocoAnnotation]) -> CocoColumns:
        boxes = [one.bbox or _NO_BOX for one in annotations]
        for index, box in enumerate(boxes, self._count):
            if len(box) != 4:
                raise AnnotationError(
                    f"{self._source}, annotations[{index}]: bbox has {len(box)} numbers, "
                    "not x, y, width and height"
                )
        numbered = enumerate(annotations, self._count)
        return CocoColumns(
            image_id=id_column([one.image_id for one in annotations]),
            category_id=id_column([one.category_id for one in annotations]),
            id=id_column([index if one.id is None else one.id for index, one in numbered]),
            has_box=np.array([box is not _NO_BOX for box in boxes], bool),
            xywh=np.array(boxes, np.float64).reshape(-1, 4),
            rotation=np.array([getattr(a.attributes, "rotation", 0) or 0.0 for a in annotations]),
            score=np.array([one.score for one in annotations], np.float64),
            crowd=np.array([(one.iscrowd or 0) > 0 for one in annotations], bool),
        )


def _concatenate(parts: tuple[NDArray[Any], ...]) -> NDArray[Any]:
    column = np.concatenate(parts)
    return id_column(column.tolist()) if column.dtype == object else column
