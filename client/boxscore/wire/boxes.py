"""Boxes in a request, packed or unpacked."""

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

PACKED_SIDES = 2
"""The fields 1 and 2 of a request hold its packed boxes."""
_PRED, _TARGET = pb.ScoreRequest.PRED_FIELD_NUMBER, pb.ScoreRequest.TARGET_FIELD_NUMBER
_LONGEST_OPTIONS = 128


class _Rest(NamedTuple, Generic[Options]):
    """What follows the boxes that lead a request."""

    options: Options
    box_type: Dtype | None
    packed: dict[int, Data]
    unpacked: tuple[Floats, Floats] | None


class SidesReader(Generic[WithSides, Options]):
    """Reads requests that hold `pred` and `target`.

    Most differ only in the boxes that they start with, so what follows is parsed once.
    """

    def __init__(self, kind: type[WithSides], read_options: Callable[[WithSides], Options]) -> None:
        self._kind: type[WithSides] = kind
        self._read_options: Callable[[WithSides], Options] = read_options
        self._parse_once: Callable[[bytes], _Rest[Options]] = lru_cache(256)(self._parse)

    def read(self, data: Data) -> tuple[Options, Floats, Floats, bool]:
        """The options, the two sides, and whether they were packed."""
        sides, tail = framing.split_leading(data, PACKED_SIDES)
        if len(tail) == len(data) and (plain := self._read_plain_rows(data)):
            return plain
        options, box_type, later_fields, unpacked = self._read_rest(tail)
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
        """Unpacked boxes as protobuf's libraries write them, or None if there is more to it.

        A call of 65,536 pairs takes four times as long if each box is visited in Python.
        """
        pred, tail = framing.split_rows(data, _PRED)
        target, tail = framing.split_rows(tail, _TARGET)
        if len(tail) > _LONGEST_OPTIONS or len(data) > limits.UNPACKED_BYTES:
            return None
        try:
            options, _, later, more = self._read_rest(tail)
        except InvalidRequestError:  # It would count the boxes from the tail's start.
            return None
        if later or not more or len(more[0]) or len(more[1]):
            return None
        fits = pred.shape[1] == target.shape[1] == width_of(options.format)
        return (options, pred, target, False) if fits else None

    def _read_rest(self, tail: Data) -> _Rest[Options]:
        return self._parse_once(bytes(tail)) if len(tail) <= _LONGEST_OPTIONS else self._parse(tail)

    def _parse(self, data: Data) -> _Rest[Options]:
        packed, request = framing.parse_around(self._kind, data, PACKED_SIDES)
        options = self._read_options(request)
        box_type = packed_box_type(request.dtype, options.format)
        if box_type is not None and not request.pred and not request.target:
            return _Rest(options, box_type, packed, None)
        pred, target = (_unpacked(request, side, options.format) for side in ("pred", "target"))
        return _Rest(options, box_type, packed, (pred, target))


def packed_box_type(number: int, box_format: str) -> Dtype | None:
    if not number:
        return None
    require_one_of(DTYPES, DTYPES.name(number), "dtype")
    return np.dtype((DTYPES.name(number), width_of(box_format)))


def read_packed(data: Data, box_type: Dtype | None, name: str) -> Floats:
    if box_type is None:
        raise InvalidRequestError("set dtype to say what the packed fields hold")
    boxes = framing.unpack(data, box_type, name)
    return boxes if boxes.dtype.kind == "f" else boxes.astype(np.float64)


def _unpacked(request: Message, side: str, format: str) -> Floats:
    boxes = getattr(request, side)
    require_width((box.coordinates for box in boxes), side, format)
    return as_boxes([box.coordinates[:] for box in boxes], side, format)


def given(message: Message, *names: str) -> Keywords:
    """Those of the optional fields that are set."""
    return {name: getattr(message, name) for name in names if message.HasField(name)}
