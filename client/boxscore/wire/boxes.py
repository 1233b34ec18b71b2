"""Reads the boxes of a request, whether they are packed as raw arrays or unpacked as messages."""

from collections.abc import Callable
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
_MAX_CACHED_BYTES = 128
"""The length up to which the part of a request after its boxes is parsed through a cache."""


class _Tail(NamedTuple, Generic[Options]):
    """The parsed part of a request that follows its leading packed boxes."""

    options: Options
    box_type: Dtype | None
    """The NumPy type of one packed box, or None if the request sets no dtype."""
    packed: dict[int, Data]
    """Any packed boxes that came here and not at the start, by field number."""
    unpacked: tuple[Floats, Floats] | None
    """The unpacked predictions and targets, or None if the request has a dtype and none of them."""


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

    def read(self, data: Data) -> tuple[Options, Floats, Floats, bool]:
        """Returns a request's options, predictions and targets, and whether they were packed."""
        sides, tail = framing.split_leading(data, PACKED_SIDES)
        if len(tail) == len(data) and (plain := self._read_plain_rows(data)):
            return plain
        options, box_type, later_fields, unpacked = self._read_tail(tail)
        for number, field in later_fields.items():
            sides[number - 1] = field
        pred, target = sides
        if unpacked and box_type is None and not pred and not target:
            return options, unpacked[0], unpacked[1], False
        pred_boxes = read_packed(pred, box_type, "pred")
        target_boxes = read_packed(target, box_type, "target")
        if unpacked:
            raise InvalidRequestError("dtype is set, so send packed boxes, and no pred or target")
        return options, pred_boxes, target_boxes, True

    def _read_plain_rows(self, data: Data) -> tuple[Options, Floats, Floats, bool] | None:
        """Reads unpacked boxes at once if they are laid out as protobuf's libraries write them.

        It returns what `read` does, or None for any other layout. A call of 65,536 pairs takes four
        times as long if each box is visited in Python.
        """
        pred, tail = framing.split_rows(data, _PRED)
        target, tail = framing.split_rows(tail, _TARGET)
        if len(tail) > _MAX_CACHED_BYTES or len(data) > limits.UNPACKED_BYTES:
            return None
        try:
            options, _, packed, more_boxes = self._read_tail(tail)
        except InvalidRequestError:  # Its message would number the boxes from the tail's start.
            return None
        if packed or not more_boxes or len(more_boxes[0]) or len(more_boxes[1]):
            return None
        fits = pred.shape[1] == target.shape[1] == width_of(options.format)
        return (options, pred, target, False) if fits else None

    def _read_tail(self, tail: Data) -> _Tail[Options]:
        """Parses what follows a request's leading boxes, through the cache if it is short."""
        return (
            self._parse_cached(bytes(tail)) if len(tail) <= _MAX_CACHED_BYTES else self._parse(tail)
        )

    def _parse(self, data: Data) -> _Tail[Options]:
        """Parses a request, or its tail, with the protobuf library, and validates its options."""
        packed, request = framing.parse_around(self._message_type, data, PACKED_SIDES)
        options = self._read_options(request)
        box_type = packed_box_type(request.dtype, options.format)
        if box_type is not None and not request.pred and not request.target:
            return _Tail(options, box_type, packed, None)
        pred, target = (read_unpacked(request, side, options.format) for side in ("pred", "target"))
        return _Tail(options, box_type, packed, (pred, target))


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
        raise InvalidRequestError("set dtype to say what the packed fields hold")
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
