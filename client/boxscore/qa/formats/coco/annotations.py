"""Turns COCO's annotation objects into columns. Nearly all the time of reading COCO goes here."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, Raw, UnsetType

from boxscore.core.columns import Categorical
from boxscore.core.types import Array, Indices
from boxscore.errors import AnnotationError
from boxscore.qa.formats.coco.columns import NO_NAMES, CocoColumns, GrowingColumns
from boxscore.qa.formats.coco.objects import ExtraKey, ObjectDecoder
from boxscore.qa.model.columns import id_column

KEPT_KEYS = ("attributes", "track_id", "instance_id", "ignore")
"""The extra keys of an annotation whose values are read. All others are only counted."""


class CocoAnnotation(msgspec.Struct, gc=False):
    """An annotation, with every type that tools are known to write."""

    image_id: int | str
    category_id: int | str
    bbox: tuple[float | None, ...] | None = None
    id: int | str | None = None
    iscrowd: bool | float | None = None
    score: float | None = None
    area: Any = None
    confidence: Any = None
    file_name: str | int | None = None
    """The name of the image, which Ultralytics writes into each result."""
    rbox: tuple[float, float, float, float, float] | None = None
    """Ultralytics' oriented box: a centre, two sides and clockwise radians."""


class _Box(msgspec.Struct, gc=False, array_like=True, forbid_unknown_fields=True):
    """A `bbox` of exactly four numbers, which is decoded from a JSON list."""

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
    area: float = math.nan
    # Any real value of these fails validation, and so sends the annotations the slower way.
    file_name: UnsetType | None = UNSET
    rbox: UnsetType | None = UNSET
    confidence: UnsetType | None = UNSET


_NO_BOX = (math.nan,) * 4
"""The coordinates that stand in for a missing `bbox`."""
_FLOAT_MARKER = 0xCB
"""The byte that MessagePack writes before each float64."""
_OPTIONAL_NUMBERS = ("id", "iscrowd", "score", "area")
"""The fields of `_Numeric` that hold a float, and that a file need not have."""


class Collector:
    """Takes a file's annotations in order. One without an id gets its index as its id."""

    def __init__(self, source: str, text_bytes: int = 0) -> None:
        """Takes the file's name, for errors, and its size if the annotations come in slices."""
        self._source = source
        self._decoder = ObjectDecoder(_Numeric, CocoAnnotation)
        self._table = GrowingColumns(text_bytes)
        self._unread: Counter[str] = Counter()
        # For each kept key: its distinct values as JSON, and batches of (first row, codes).
        self._distinct: dict[str, dict[bytes, int]] = defaultdict(
            lambda: defaultdict(itertools.count(1).__next__, {b"": 0})
        )
        self._codes: dict[str, list[tuple[int, Indices]]] = defaultdict(list)

    def add_json(self, array: bytes | Raw) -> None:
        """Adds a JSON list of annotations. Raises ValueError and adds nothing if it is not one."""
        rows, extras = self._decoder.decode(array)
        is_numeric = bool(rows) and not isinstance(rows[0], CocoAnnotation)
        columns = self._from_numeric(rows, extras) if is_numeric else None
        if columns is None:
            rows, extras = self._decoder.decode(array, skip=1) if is_numeric else (rows, extras)
            columns = self._from_loose(rows)
        for key, extra in extras.items():
            if key in KEPT_KEYS:
                codes = map(self._distinct[key].__getitem__, map(bytes, extra.values()))
                self._codes[key].append(
                    (self._table.count, np.fromiter(codes, np.int32, len(rows)))
                )
            else:
                self._unread[key] += extra.count_present()
        self._table.add(columns, len(array))

    def finish(self) -> CocoColumns:
        """Returns the columns of all annotations that were added, and lets go of them."""
        return self._table.finish()

    def unread(self) -> Counter[str]:
        """Counts, for each key that is not read, the annotations that have a value under it."""
        return self._unread + self._decoder.surplus

    def kept(self, key: str) -> Categorical | None:
        """Returns each annotation's value under one of KEPT_KEYS, which is None if it has none."""
        if key not in self._codes:
            return None
        codes = np.zeros(self._table.count, np.int32)
        for start, own in self._codes[key]:
            codes[start : start + len(own)] = own
        texts = b",".join([b"null", *itertools.islice(self._distinct[key], 1, None)])
        return Categorical(msgspec.json.decode(b"[%b]" % texts), codes)

    def _from_numeric(self, rows: list[Any], extras: dict[str, ExtraKey]) -> CocoColumns | None:
        """Makes columns of numeric annotations, or returns None if an id is not a plain integer.

        MessagePack writes each float as a marker and eight bytes, so NumPy can pick the numbers
        out of the packed rows. Visiting them in Python makes a whole comparison 55% slower.
        """
        count, (size, float_starts, optional_keys) = len(rows), _record_layout(rows[0].__class__)
        packed = msgspec.msgpack.encode(rows)
        header = 1 if count < 1 << 4 else 3 if count < 1 << 16 else 5
        # The JSON of extra keys is copied in as it is, after the floats of its row.
        added: Any = sum(extra.lengths for extra in extras.values())
        if len(packed) != header + count * size + (added.sum() if extras else 0):
            return None
        records: bytes | Array = packed
        if extras:
            starts = header + size * np.arange(count) + added.cumsum() - added
            records, header = (
                np.ndarray(len(packed) - size + 1, f"V{size}", packed, 0, 1)[starts],
                0,
            )
        by_offset = np.ndarray((size - 7, count), ">f8", records, header, (1, size))
        fields = by_offset[float_starts].astype(np.float64)
        given = dict(zip(optional_keys, fields[6:], strict=True))
        id = np.arange(self._table.count, self._table.count + count)
        if "id" in given:
            id = np.where(np.isnan(given["id"]), id, given["id"])
        ids = np.array([fields[0], fields[1], id])
        if np.abs(ids).max() >= 2**53 or (ids != np.rint(ids)).any():
            return None
        image_id, category_id, id = ids.astype(np.int64)
        absent, no = _repeated(math.nan, count), _repeated(False, count)
        return CocoColumns(
            image_id=image_id,
            category_id=category_id,
            id=id,
            has_box=_repeated(True, count),
            xywh=fields[2:6].T,
            rotation=_repeated(0.0, count),
            score=given.get("score", absent),
            area=given.get("area", absent),
            crowd=given["iscrowd"] > 0 if "iscrowd" in given else no,
            is_oriented=no,
            file_name=NO_NAMES,
        )

    def _from_loose(self, rows: Sequence[CocoAnnotation]) -> CocoColumns:
        """Makes columns of annotations of any kind, visiting each in Python."""
        boxes = [_unrotated(one.rbox) if one.rbox else one.bbox or _NO_BOX for one in rows]
        names = [one.file_name for one in rows]
        for index, box in enumerate(boxes, self._table.count):
            if len(box) != 4:
                raise AnnotationError(
                    f"{self._source}, annotations[{index}]: bbox has {len(box)} numbers, "
                    "not x, y, width and height"
                )
        numbered = enumerate(rows, self._table.count)
        return CocoColumns(
            image_id=id_column([one.image_id for one in rows]),
            category_id=id_column([one.category_id for one in rows]),
            id=id_column([index if one.id is None else one.id for index, one in numbered]),
            has_box=np.array([box is not _NO_BOX for box in boxes], bool),
            xywh=np.array(boxes, np.float64).reshape(-1, 4),
            rotation=np.degrees([one.rbox[4] if one.rbox else 0.0 for one in rows]),
            score=np.array(
                [as_number(one.confidence) if one.score is None else one.score for one in rows]
            ),
            area=np.array([as_number(one.area) for one in rows]),
            crowd=np.array([(one.iscrowd or 0) > 0 for one in rows], bool),
            is_oriented=np.array([one.rbox is not None for one in rows], bool),
            file_name=np.array(names, object) if any(names) else NO_NAMES,
        )


def as_number(value: object) -> float:
    """Returns a JSON number as a float, and NaN for any other value."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return math.nan
    return float(value) if abs(value) < 1e300 else math.nan


@lru_cache(maxsize=128)
def _record_layout(struct: Any) -> tuple[int, Indices, list[str]]:
    """Describes how an annotation with some of the fields of `_Numeric` is packed.

    Returns its size without its extras' JSON, the offsets of its floats, and the keys of those
    floats that follow the box.
    """
    keys = [key for key in struct.__struct_fields__ if key in _OPTIONAL_NUMBERS]
    record = msgspec.msgpack.encode(struct(0.0, 0.0, _Box(*[0.0] * 4), **dict.fromkeys(keys, 0.0)))
    markers = np.flatnonzero(np.frombuffer(record, np.uint8) == _FLOAT_MARKER)
    return len(record), markers[: 6 + len(keys)] + 1, keys


def _repeated(value: float, count: int) -> Array:
    """Returns a column that has one value in every row, and takes no memory."""
    one = np.array(value)
    return np.ndarray(count, one.dtype, one, 0, 0)


def _unrotated(rbox: tuple[float, ...]) -> tuple[float, ...]:
    """Returns Ultralytics' oriented box as `xywh`, as it lies before its rotation."""
    x, y, width, height, _ = rbox
    return x - width / 2, y - height / 2, width, height
