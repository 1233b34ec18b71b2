"""Boxes in a request, packed or readable."""

from typing import Any

import numpy as np

from boxscore.core.arrays import as_boxes, require_width
from boxscore.core.results import Floats
from boxscore.core.vocabulary import DTYPES, require_one_of, width_of
from boxscore.errors import InvalidRequestError
from boxscore.wire.framing import Data, unpack, unrepeat


def packed_dtype(number: int) -> np.dtype[Any] | None:
    """The type of a request's packed numbers, or None if the request is readable."""
    if not number:
        return None
    require_one_of(DTYPES, DTYPES.name(number), "dtype")
    return np.dtype(DTYPES.name(number))


def read_sides(
    request: Any, leading: list[Data], dtype: np.dtype[Any] | None, format: str
) -> tuple[Floats, Floats]:
    """The boxes of a ScoreRequest or ScoreMatrixRequest, given its peeled fields and the rest."""
    pred, target = request.packed_pred or leading[0], request.packed_target or leading[1]
    if dtype is None and not pred and not target:
        return _readable(request, "pred", format), _readable(request, "target", format)
    sides = read_packed(pred, dtype, "pred", format), read_packed(target, dtype, "target", format)
    if request.pred or request.target:
        raise InvalidRequestError("dtype is set, so send packed boxes, and no pred or target")
    return sides


def read_packed(data: Data, dtype: np.dtype[Any] | None, side: str, format: str) -> Floats:
    if dtype is None:
        raise InvalidRequestError("set dtype to say what the packed fields hold")
    return unpack(data, dtype, (width_of(format),), f"packed {side}")


def _readable(request: Any, side: str, format: str) -> Floats:
    """Serialized again by itself, a side is rows of one length, which NumPy reads in one go."""
    boxes = getattr(request, side)
    if boxes and len(boxes[0].coordinates) == width_of(format):
        alone = type(request)()
        alone.CopyFrom(request)
        for field, _ in alone.ListFields():
            if field.name != side:
                alone.ClearField(field.name)
        number = request.DESCRIPTOR.fields_by_name[side].number
        if (table := unrepeat(number, alone.SerializeToString(), width_of(format))) is not None:
            return table
    require_width((box.coordinates for box in boxes), side, format)
    return as_boxes([box.coordinates[:] for box in boxes], side, format)


def given(message: Any, *names: str) -> dict[str, Any]:
    """Those of the optional fields that are set."""
    return {name: getattr(message, name) for name in names if message.HasField(name)}
