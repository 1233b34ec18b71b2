"""Boxes in a request, packed or unpacked."""

from copy import copy
from typing import TypeAlias

import numpy as np
from google.protobuf.message import Message

from boxscore.core.arrays import as_boxes, require_width
from boxscore.core.layouts import width_of
from boxscore.core.types import Dtype, Floats, Keywords
from boxscore.core.vocabulary import DTYPES, require_one_of
from boxscore.errors import InvalidRequestError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire.framing import Data, read_rows, unpack

_WithSides: TypeAlias = pb.ScoreRequest | pb.ScoreMatrixRequest


def packed_dtype(number: int) -> Dtype | None:
    """The type of a request's packed numbers, or None if the request is unpacked."""
    if not number:
        return None
    require_one_of(DTYPES, DTYPES.name(number), "dtype")
    return np.dtype(DTYPES.name(number))


def read_sides(
    request: _WithSides, leading: list[Data], dtype: Dtype | None, format: str
) -> tuple[Floats, Floats]:
    """The boxes of a request, from its leading fields and the parsed rest."""
    pred, target = request.packed_pred or leading[0], request.packed_target or leading[1]
    if dtype is None and not pred and not target:
        return _unpacked(request, "pred", format), _unpacked(request, "target", format)
    sides = read_packed(pred, dtype, "pred", format), read_packed(target, dtype, "target", format)
    if request.pred or request.target:
        raise InvalidRequestError("dtype is set, so send packed boxes, and no pred or target")
    return sides


def read_packed(data: Data, dtype: Dtype | None, side: str, format: str) -> Floats:
    if dtype is None:
        raise InvalidRequestError("set dtype to say what the packed fields hold")
    return unpack(data, dtype, (width_of(format),), f"packed {side}")


def _unpacked(request: _WithSides, side: str, format: str) -> Floats:
    # Serialized again by itself, a side is rows of one length, which NumPy reads in one go. A call
    # of 65,536 pairs takes four times as long if each box is visited in Python.
    boxes = getattr(request, side)
    if boxes and len(boxes[0].coordinates) == width_of(format):
        alone: Message = copy(request)
        for field, _ in alone.ListFields():
            if field.name != side:
                alone.ClearField(field.name)
        number = request.DESCRIPTOR.fields_by_name[side].number
        if (table := read_rows(number, alone.SerializeToString(), width_of(format))) is not None:
            return table
    require_width((box.coordinates for box in boxes), side, format)
    return as_boxes([box.coordinates[:] for box in boxes], side, format)


def given(message: Message, *names: str) -> Keywords:
    """Those of the optional fields that are set."""
    return {name: getattr(message, name) for name in names if message.HasField(name)}
