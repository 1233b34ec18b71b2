"""Turns a caller's lists, arrays, tensors and table columns into NumPy arrays of boxes."""

import struct
from contextlib import suppress
from itertools import starmap

import numpy as np

from boxscore.core.arrow import list_column, list_rows
from boxscore.core.layouts import width_of
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.types import Array, Boxes, Dtype, Floats
from boxscore.errors import InvalidRequestError

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


def result_type(pred: Array, target: Array) -> Dtype:
    """Returns the dtype of the scores: float32 if both sides are float32, and otherwise float64."""
    return _FLOAT32 if pred.dtype.char == target.dtype.char == "f" else _FLOAT64


def as_sides(pred: Boxes, target: Boxes, box_format: str) -> tuple[Floats, Floats]:
    """Converts both sides to contiguous arrays of boxes, of float32 if both are, else float64."""
    pred, target = as_boxes(pred, "pred", box_format), as_boxes(target, "target", box_format)
    dtype = result_type(pred, target)
    return np.ascontiguousarray(pred, dtype), np.ascontiguousarray(target, dtype)


def as_pairs(pred: Boxes, target: Boxes, box_format: str) -> tuple[Array, Array]:
    """Converts both sides to arrays of boxes that the kernel for pairs can read.

    Unlike `as_sides`, it leaves a long array with its own dtype and strides, because copying it
    would take longer than scoring it.
    """
    pred, target = as_boxes(pred, "pred", box_format), as_boxes(target, "target", box_format)
    dtype = result_type(pred, target)
    return _kernel_readable(pred, dtype), _kernel_readable(target, dtype)


def _kernel_readable(boxes: Array, dtype: Dtype) -> Array:
    """Returns a long array unchanged if the kernel can read it, else contiguous and of `dtype`."""
    own_type = boxes.dtype
    if (
        len(boxes) > SMALL_PAIRS
        and own_type.char not in "eg"
        and own_type.isnative
        and boxes.flags.aligned
    ):
        return boxes
    return np.ascontiguousarray(boxes, dtype)


def as_boxes(boxes: Boxes, side: str, box_format: str) -> Array:
    """Converts one box or many to an array of integers or floats, with a row for each box.

    Any other input raises an `InvalidRequestError` that calls it by `side`, such as "pred".
    """
    width = width_of(box_format)
    array = boxes
    if type(boxes) is not np.ndarray or boxes.dtype.kind not in "fiu":
        array = _as_numbers(boxes, side, box_format)
    if array.shape[1:] == (width,):
        return array  # type: ignore[no-any-return]
    if array.shape in ((width,), (0,)):
        return array.reshape(-1, width)  # type: ignore[no-any-return]
    raise InvalidRequestError(
        f"{side} has the shape {array.shape}; {box_format} boxes have the shape (N, {width})"
    )


def require_width(boxes: Boxes, side: str, box_format: str) -> None:
    """Raises `InvalidRequestError` for the first box that has the wrong number of coordinates."""
    width = width_of(box_format)
    for index, box in enumerate(boxes):
        if hasattr(box, "__len__") and len(box) != width:
            raise InvalidRequestError(
                f"{side}[{index}] has {len(box)} numbers; a {box_format} box has {width}"
            )


def _plain_lists(boxes: Boxes, width: int) -> Floats | None:
    """Converts a list of lists of Python numbers to N×width float64.

    Other input gives None. This is a fast path: scoring lists takes twice as long through
    `np.asarray`.
    """
    with suppress(TypeError, LookupError, struct.error):
        if type(boxes) is list and type(boxes[0][0]) in (int, float):
            rows = starmap(struct.Struct(f"{width}d").pack, boxes)
            table = np.empty(len(boxes), f"V{8 * width}")
            # The table is filled in slices, so that other threads get the GIL in between.
            for start in range(0, len(table), SMALL_PAIRS):
                part = table[start : start + SMALL_PAIRS]
                part[:] = np.fromiter(rows, table.dtype, len(part))
            return table.view(float).reshape(-1, width)
    return None


def _as_numbers(boxes: Boxes, side: str, box_format: str) -> Array:
    """Converts a tensor, masked array, list or column to a numeric array of unchecked shape.

    Masked values and nulls become NaN. Input that is not numbers raises `InvalidRequestError`.
    """
    if hasattr(boxes, "detach"):
        boxes = boxes.detach().cpu()
        # NumPy has no bfloat16.
        boxes = boxes if boxes.element_size() >= 4 else boxes.double()
    elif hasattr(boxes, "filled"):
        boxes = boxes.astype(np.result_type(boxes, np.float16)).filled(np.nan)
    elif (plain := _plain_lists(boxes, width_of(box_format))) is not None:
        return plain
    try:
        array = as_array(boxes, width_of(box_format))
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        if isinstance(boxes, list | tuple):
            require_width(boxes, side, box_format)
        raise InvalidRequestError(f"{side} is not an array of numbers: {error!s:.200}") from None
    if array.dtype.kind not in "fiu":
        raise InvalidRequestError(f"{side} holds {array.dtype.name} values; boxes are numbers")
    return array


def is_null(value: object) -> bool:
    """Says whether the value is None, NaN, or pandas' NA or NaT."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # NA is neither true nor false.
        return True


def as_array(boxes: Boxes, width: int) -> Array:
    """Converts boxes as `np.asarray` does, but a null coordinate becomes NaN.

    A null in place of a whole box becomes a row of `width` NaNs.
    """
    if (column := list_column(boxes)) is not None:
        return list_rows(column, width)
    try:
        array = np.asarray(boxes)
    except ValueError:  # The rows differ in length, as they do if one is null.
        array = np.fromiter(boxes, object)
    if array.dtype.kind != "O":
        return array
    if array.ndim == 1 and any(hasattr(box, "__len__") for box in array):
        array = np.array(
            [box if np.ndim(box) or not is_null(box) else [None] * width for box in array]
        )
    return nulls_as_nan(array) if array.dtype.kind == "O" else array


def nulls_as_nan(values: Array) -> Floats:
    """Converts an array of Python objects to float64, with NaN for None and pandas' nulls."""
    try:
        return values.astype(np.float64)
    except TypeError:
        return np.where(np.vectorize(is_null)(values), np.nan, values).astype(np.float64)
