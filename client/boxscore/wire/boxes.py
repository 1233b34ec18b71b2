"""Reads the boxes of a request, whether they are packed as raw arrays or unpacked as messages."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from google.protobuf.message import Message

from boxscore.core import limits
from boxscore.core.arrays import as_boxes, require_width
from boxscore.core.layouts import width_of
from boxscore.core.options import MatrixOptions, ScoreOptions
from boxscore.core.types import Dtype, Floats, Keywords
from boxscore.core.vocabulary import DTYPES, require_one_of
from boxscore.errors import InvalidRequestError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.framing import Data

Options = TypeVar("Options", ScoreOptions, MatrixOptions)
WithSides = TypeVar("WithSides", pb.ScoreRequest, pb.ScoreMatrixRequest)
"""A request message that has the fields `pred` and `target`."""

PACKED_SIDES = 2
"""The number of packed fields in such a request: 1 holds the predictions, and 2 the targets."""
_PRED, _TARGET = pb.ScoreRequest.PRED_FIELD_NUMBER, pb.ScoreRequest.TARGET_FIELD_NUMBER
_SIDES = "pred", "target"
_NO_DTYPE = "set dtype to say what the packed fields hold"
_MAX_CACHED_BYTES = 128
"""The length up to which the part of a request after its boxes is parsed through a cache."""


@dataclass(frozen=True, eq=False, slots=True)
class Form(Generic[Options]):
    """What a request says apart from its boxes: its options, and how its boxes are laid out.

    Readers cache their forms, so requests that differ only in their boxes share one object.
    """

    options: Options
    row_type: Dtype
    """The NumPy type of one box: an array of numbers, or one of `framing.ROW_TYPES`."""
    is_packed: bool
    """Whether the request came as raw arrays, and so is answered with raw arrays."""

    def boxes(self, data: Data, side: str) -> Floats:
        """Returns one side's bytes as floats, a row for each box. An error calls them `side`."""
        if self.row_type.names:
            return np.frombuffer(data, self.row_type)["box"].copy()
        return read_packed(data, self.row_type, side)


class _Tail(NamedTuple, Generic[Options]):
    """The parsed part of a request that follows its leading boxes."""

    form: Form[Options]
    """The form of the request, if any boxes before this part are packed."""
    form_after_rows: Form[Options] | None
    """The form if unpacked boxes came before. It is None if this part has a dtype or any box."""
    packed: dict[int, Data]
    """Any packed boxes that came here and not at the start, by field number."""
    unpacked: tuple[bytes, bytes] | None
    """The float64 coordinates of any unpacked predictions and targets that came here."""


class PredTargetReader(Generic[WithSides, Options]):
    """A decoder of the requests that hold `pred` and `target`.

    Most requests differ only in the boxes that they start with, so what follows those is parsed
    once and cached.
    """

    def __init__(
        self, message_type: type[WithSides], read_options: Callable[[WithSides], Options]
    ) -> None:
        """Takes the request's protobuf class, and the function that validates its options."""
        self._message_type: type[WithSides] = message_type
        self._read_options: Callable[[WithSides], Options] = read_options
        self._parse_cached: Callable[[bytes], _Tail[Options]] = lru_cache(256)(self._parse)

    def read(self, data: Data) -> tuple[Form[Options], Data, Data]:
        """Returns a request's form, and the bytes of its predictions and of its targets."""
        if data and data[0] >> 3 == _PRED and (plain := self._read_plain_rows(data)):
            return plain
        (pred, target), tail = framing.split_leading(data, PACKED_SIDES)
        is_short = len(tail) <= _MAX_CACHED_BYTES
        parsed = self._parse_cached(bytes(tail)) if is_short else self._parse(tail)
        form, later, unpacked = parsed.form, parsed.packed, parsed.unpacked
        if later:
            pred, target = later.get(1, pred), later.get(2, target)
        if form.is_packed:
            if unpacked:
                raise InvalidRequestError(
                    "dtype is set, so send packed boxes, and no pred or target"
                )
            return form, pred, target
        if pred or target:
            raise InvalidRequestError(_NO_DTYPE)
        pred, target = unpacked or (b"", b"")
        return form, pred, target

    def _read_plain_rows(self, data: Data) -> tuple[Form[Options], Data, Data] | None:
        """Finds unpacked boxes at once if they are laid out as protobuf's libraries write them.

        It returns what `read` does, or None for any other layout. A call of 65,536 pairs takes four
        times as long if each box is visited in Python.
        """
        middle = framing.end_of_rows(data, _PRED)
        end = framing.end_of_rows(data, _TARGET, middle)
        if not 0 < middle < end or len(data) > min(end + _MAX_CACHED_BYTES, limits.UNPACKED_BYTES):
            return None
        try:
            form = self._parse_cached(bytes(data[end:])).form_after_rows
        except InvalidRequestError:  # Its message would number the boxes from the tail's start.
            return None
        # The second byte of a box is the length of the rest of it, and so tells its width.
        if form and data[1] == data[middle + 1] == form.row_type.itemsize - 2:
            return form, data[:middle], data[middle:end]
        return None

    def _parse(self, data: Data) -> _Tail[Options]:
        """Parses a request, or its tail, with the protobuf library, and validates its options."""
        packed, request = framing.parse_around(self._message_type, data, PACKED_SIDES)
        options = self._read_options(request)
        unpacked = None
        if request.pred or request.target:
            pred, target = (read_unpacked(request, side, options.format) for side in _SIDES)
            unpacked = pred.tobytes(), target.tobytes()
        if (box_type := packed_box_type(request.dtype, options.format)) is not None:
            return _Tail(Form(options, box_type, is_packed=True), None, packed, unpacked)
        row_type = framing.ROW_TYPES[width_of(options.format)]
        after_rows = None if packed or unpacked else Form(options, row_type, is_packed=False)
        return _Tail(Form(options, row_type["box"], is_packed=False), after_rows, packed, unpacked)


def packed_box_type(number: int, box_format: str) -> Dtype | None:
    """Returns the NumPy type of one packed box for a `Dtype` enum number, or None if that is 0."""
    if not number:
        return None
    require_one_of(DTYPES, DTYPES.name(number), "dtype")
    return np.dtype((DTYPES.name(number), width_of(box_format)))


def read_packed(data: Data, box_type: Dtype | None, name: str) -> Floats:
    """Returns a packed field as floats, with a row for each box.

    Only integers are copied, to float64. `name` is what an error calls the field.
    """
    if box_type is None:
        raise InvalidRequestError(_NO_DTYPE)
    boxes = framing.unpack(data, box_type, name)
    return boxes if boxes.dtype.kind == "f" else boxes.astype(np.float64)


def read_unpacked(request: Message, side: str, box_format: str) -> Floats:
    """Returns the `Box` messages of the field `side`, such as "pred", as rows of floats."""
    boxes = getattr(request, side)
    require_width((box.coordinates for box in boxes), side, box_format)
    return as_boxes([box.coordinates[:] for box in boxes], side, box_format)


def set_fields(message: Message, *names: str) -> Keywords:
    """Returns the values, by name, of those of the named optional fields that the message sets."""
    return {name: getattr(message, name) for name in names if message.HasField(name)}
