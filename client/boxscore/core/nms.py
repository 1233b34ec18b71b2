"""The job of non-maximum suppression (NMS), and the checks of its options and columns."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from boxscore.core import limits
from boxscore.core.arrays import as_boxes, nulls_as_nan, result_type
from boxscore.core.jobs import Job
from boxscore.core.options import NWD_SCALE, matrix_options, number_between
from boxscore.core.types import Array, Boxes, Floats, Indices
from boxscore.errors import InvalidRequestError

NMS_THRESHOLD = 0.5
"""The default for the score against a kept box above which a box is dropped."""

Column: TypeAlias = Any
"""A value for each box, as a caller holds them: a list, an array, or a tensor on any device."""

_ONE_GROUP = np.empty(0, np.int32)
_EXACT_INTEGERS = np.float64(2**53)
"""The size up to which float64 tells all whole numbers apart."""


class NmsOptions(NamedTuple):
    """The validated options of NMS. Make them with `nms_options`."""

    format: str
    """The box format, such as "xyxy"."""
    metric: str
    """The name of the measure of overlap, such as "iou"."""
    threshold: float
    """The value of that metric against a kept box above which a box is dropped."""
    nwd_scale: float
    """The length that normalizes NWD, in the unit of the coordinates."""


def nms_options(
    box_format: str,
    metric: str = "iou",
    threshold: float = NMS_THRESHOLD,
    nwd_scale: float = NWD_SCALE,
) -> NmsOptions:
    """Validates the options of NMS, and raises `InvalidRequestError` for a bad one."""
    try:
        return _checked_options(box_format, metric, threshold, nwd_scale)
    except TypeError as error:
        raise InvalidRequestError(f"an option has the wrong type: {error}") from None


@lru_cache(maxsize=256)
def _checked_options(
    box_format: str, metric: str, threshold: float, nwd_scale: float
) -> NmsOptions:
    """Does the validation for `nms_options`, cached so that a repeated call costs little."""
    shared = matrix_options(box_format, metric, nwd_scale=nwd_scale)
    threshold = number_between(-1, 1, threshold, "threshold")
    return NmsOptions(box_format, metric, threshold, shared.nwd_scale)


@dataclass(slots=True, eq=False)
class NmsJob(Job[Indices]):
    """A job that drops each box which overlaps a kept box of its group with a higher score.

    The result is the indices of the kept boxes, as int64, highest score first.
    """

    queue_group = "score"

    options: NmsOptions
    boxes: Floats
    """The coordinates of N boxes, in one contiguous array."""
    scores: Floats
    """The confidence of each box, contiguous and of the boxes' dtype."""
    groups: Indices
    """The number of each box's group, as int32. It is empty if all are of one group."""

    def __post_init__(self) -> None:
        """Sets `size` to the number of boxes, and raises if a column has another length."""
        self.size = len(self.boxes)
        _require_one_each(self.scores, "scores", self.size)
        if len(self.groups):
            _require_one_each(self.groups, "groups", self.size)

    @property
    def load(self) -> int:
        """The room that the job takes in a queue or a batch, which is its number of boxes."""
        return self.size

    @property
    def effort(self) -> int:
        """The job's rough CPU time, in upright pairs. Even an empty job may compile kernels."""
        return 32 * self.size + (1 << 16)

    def check_limits(self) -> None:
        """Raises `TooLargeError` if the boxes are too many for one request."""
        advice = "send each group by itself, or use Client.local(), which has no such limit"
        limits.require_within(limits.REQUEST_PAIRS, self.size, "boxes for NMS", advice)


def nms_job(boxes: Boxes, scores: Column, groups: Column, options: NmsOptions) -> NmsJob:
    """Converts a caller's lists, arrays or tensors to arrays, and returns their job.

    `groups` is None, or has a whole number or a name for each box.
    """
    boxes, scores = as_boxes(boxes, "boxes", options.format), _as_scores(scores)
    dtype = result_type(boxes, scores)
    numbers = _ONE_GROUP if groups is None else _as_groups(groups, len(boxes))
    return NmsJob(
        options, np.ascontiguousarray(boxes, dtype), np.ascontiguousarray(scores, dtype), numbers
    )


def _require_one_each(column: Array, name: str, boxes: int) -> None:
    """Raises `InvalidRequestError`, calling the column `name`, unless it has one value a box."""
    if len(column) != boxes:
        raise InvalidRequestError(
            f"there are {boxes:,} boxes and {len(column):,} {name}; give one for each box"
        )


def _as_column(values: Column, name: str) -> Array:
    """Converts a list, array or tensor to an array of one axis. Errors call it `name`."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        # NumPy has no bfloat16.
        is_narrow = values.is_floating_point() and values.element_size() < 4
        values = values.float() if is_narrow else values
    elif np.ma.is_masked(values):
        values = np.where(values.mask, np.array(None), values.data)
    try:
        column = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InvalidRequestError(f"{name} is not a list of values: {error!s:.200}") from None
    if column.ndim != 1:
        raise InvalidRequestError(f"{name} has the shape {column.shape}; it needs the shape (N,)")
    return column


def _as_scores(values: Column) -> Array:
    """Converts the boxes' confidences to an array of numbers. A null becomes NaN."""
    is_ready = type(values) is np.ndarray and values.ndim == 1
    scores: Array = values if is_ready else _as_column(values, "scores")
    if scores.dtype.kind in "fiu":
        return scores
    if scores.dtype.kind == "O":
        with suppress(TypeError, ValueError, OverflowError):
            return nulls_as_nan(scores)
    raise InvalidRequestError(f"scores holds {scores.dtype.name} values; scores are numbers")


def _as_groups(values: Column, boxes: int) -> Indices:
    """Numbers the groups of so many boxes as int32, such that equal values get equal numbers."""
    # NumPy would pad every name to the length of the longest, and take 1 and "1" for the same.
    is_list = isinstance(values, list | tuple)
    has_names = is_list and not {str, bytes}.isdisjoint(map(type, values))
    groups = np.fromiter(values, object) if has_names else _as_column(values, "groups")
    if is_list and groups.dtype.kind == "f" and (abs(groups) >= _EXACT_INTEGERS).any():
        groups = np.fromiter(values, object)  # As floats, neighbouring ids would be equal.
    _require_one_each(groups, "groups", boxes)
    if groups.dtype.kind in "biuf":
        with np.errstate(invalid="ignore"):
            if ((narrow := groups.astype(np.int32)) == groups).all():
                return narrow
    try:
        if (is_nan := groups != groups).any():
            raise InvalidRequestError(f"groups[{is_nan.argmax()}] is NaN")
        if groups.dtype.kind != "O":
            return np.unique(groups, return_inverse=True)[1].astype(np.int32)
        numbers = dict(zip(groups, range(boxes), strict=True))
    except TypeError as error:
        raise InvalidRequestError(f"groups must be numbers or names: {error}") from None
    return np.fromiter(map(numbers.get, groups), np.int32, boxes)
