"""The options of each kind of job, their defaults, and the functions that validate them.

The SDK, the gRPC front and the JSON front all validate through these functions.
"""

import math
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from numbers import Integral, Real
from typing import NamedTuple

from boxscore.core import limits
from boxscore.core.vocabulary import (
    BOX_FORMATS,
    FAMILIES,
    LOSSES,
    METRICS,
    ON_INVALID,
    require_one_of,
    require_supported,
)
from boxscore.core.wording import composed
from boxscore.errors import InvalidRequestError

NWD_SCALE = 12.8
"""The default length, in pixels, that normalizes the Wasserstein distance in NWD."""
GOOD_FROM = 0.5
"""The default for the lowest IoU that is graded "good"."""
EXCELLENT_FROM = 0.9
"""The default for the lowest IoU that is graded "excellent"."""
MATCH_IOU = 0.5
"""The default for the lowest IoU at which a candidate can match a reference."""
MIN_MATCH_IOU = 1e-6
"""The lowest IoU threshold that a caller may choose for a comparison."""
SAME_BOX_IOU = 0.9
"""The IoU from which two boxes count as the same box."""
TIGHT_IOU = 0.75
"""The IoU from which a match is not reported as "loose"."""
MISPLACED_IOU = 0.1
"""The IoU from which two unmatched boxes of one class are reported as one "misplaced" box."""
MIN_SUSPICION = 0.05
"""The default for the lowest suspicion, from 0 to 1, at which `check` reports a label error."""
PIXEL_TOLERANCE = 1e-6
"""The tolerance of lengths in pixels: one that misses a limit by this much still meets it."""
TOLERANCE = 1e-9
"""The tolerance of thresholds: a score this far under one still meets it, despite rounding."""


class ScoreOptions(NamedTuple):
    """The validated options of a job that scores pairs. Make them with `score_options`."""

    format: str
    """The box format, such as "xyxy"."""
    metrics: tuple[str, ...]
    """The names of the scores to give, without repeats."""
    losses: tuple[str, ...]
    """The names of the losses to give, without repeats."""
    gradients: bool
    """Whether to give each loss's gradient with respect to the prediction."""
    on_invalid: str
    """What an invalid box does: "raise" fails the job, and "nan" gives NaN for its pair."""
    nwd_scale: float
    """The length that normalizes NWD, in the unit of the coordinates."""
    good_from: float
    """The lowest IoU that is graded "good"."""
    excellent_from: float
    """The lowest IoU that is graded "excellent"."""


class MatrixOptions(NamedTuple):
    """The validated options of a job that scores all against all. See `matrix_options`."""

    format: str
    """The box format, such as "xyxy"."""
    metric: str
    """The name of the score in each cell, such as "iou"."""
    on_invalid: str
    """What an invalid box does: "raise" fails the job, and "nan" gives NaN for its cells."""
    nwd_scale: float
    """The length that normalizes NWD, in the unit of the coordinates."""
    threshold: float | None
    """The lowest score to keep, or None to keep any."""
    top_k: int | None
    """How many of the best scores to keep in each row, or None to keep all."""

    @property
    def is_sparse(self) -> bool:
        """Whether the result is a list of entries, and not a dense matrix."""
        return self.threshold is not None or self.top_k is not None

    @property
    def lowest(self) -> float:
        """The lowest score that is kept: the threshold less TOLERANCE, or −inf if there is none."""
        return -math.inf if self.threshold is None else self.threshold - TOLERANCE


def score_options(
    box_format: str,
    metrics: Iterable[str] | None = None,
    losses: Iterable[str] = (),
    gradients: bool = False,
    on_invalid: str = "raise",
    nwd_scale: float = NWD_SCALE,
    good_from: float = GOOD_FROM,
    excellent_from: float = EXCELLENT_FROM,
) -> ScoreOptions:
    """Validates the options for scoring pairs, and raises `InvalidRequestError` for a bad one.

    `metrics=None` means the default metrics of the box format. A single name may stand in place of
    a list.
    """
    try:
        return _checked_score_options(
            box_format,
            None if metrics is None else _as_tuple(metrics),
            _as_tuple(losses or ()),
            gradients,
            on_invalid,
            nwd_scale,
            good_from,
            excellent_from,
        )
    except TypeError as error:
        raise InvalidRequestError(f"an option has the wrong type: {error}") from None


def matrix_options(
    box_format: str,
    metric: str = "iou",
    on_invalid: str = "raise",
    nwd_scale: float = NWD_SCALE,
    threshold: float | None = None,
    top_k: int | None = None,
) -> MatrixOptions:
    """Validates the options for a dense or sparse matrix.

    A bad one raises `InvalidRequestError`.
    """
    _check_shared(box_format, on_invalid, nwd_scale)
    _check_names([metric], METRICS, "metric", box_format)
    if threshold is not None:
        threshold = number_between(-sys.float_info.max, sys.float_info.max, threshold, "threshold")
    if top_k is not None:
        if not isinstance(top_k, Integral):
            raise InvalidRequestError(f"top_k is {top_k!r:.40}; use a whole number")
        limits.require_within(limits.TOP_K, int(top_k), "as top_k", "use a threshold for more")
        top_k = int(number_between(1, limits.TOP_K, top_k, "top_k"))
    return MatrixOptions(box_format, metric, on_invalid, float(nwd_scale), threshold, top_k)


def number_between(low: float, high: float, value: object, role: str) -> float:
    """Returns `value` as a float if it is a number from `low` to `high`, inclusive.

    Otherwise it raises an `InvalidRequestError` that calls the value by `role`, such as "timeout".
    """
    if not isinstance(value, Real) or value < low or not value <= high:
        raise InvalidRequestError(f"{role} is {value!r:.40}; use a number from {low:g} to {high:g}")
    return float(value)


def as_names(names: object, role: str) -> list[str]:
    """Returns one name or several as a list of text. The error calls the value by `role`."""
    if isinstance(names, str | int):
        names = [names]
    if not isinstance(names, Iterable) or isinstance(names, Mapping):
        raise InvalidRequestError(f"{role} is {names!r:.40}; use a list of names")
    return list(map(composed, names))


def _as_tuple(names: Iterable[str]) -> tuple[str, ...]:
    """Returns the names as a tuple. A lone string is one name, and not a list of letters."""
    return (names,) if isinstance(names, str) else tuple(names)


@lru_cache(maxsize=256)
def _checked_score_options(
    box_format: str,
    metrics: tuple[str, ...] | None,
    losses: tuple[str, ...],
    gradients: bool,
    on_invalid: str,
    nwd_scale: float,
    good_from: float,
    excellent_from: float,
) -> ScoreOptions:
    """Does the validation for `score_options`, cached so that a repeated call costs little."""
    _check_shared(box_format, on_invalid, nwd_scale)
    if metrics is None:
        metrics = FAMILIES[box_format].default_metrics
    if gradients and not losses:
        raise InvalidRequestError('gradients are of losses; name one, as in losses=["ciou"]')
    excellent_from = number_between(0, 1, excellent_from, "excellent_from")
    return ScoreOptions(
        box_format,
        _check_names(metrics, METRICS, "metric", box_format),
        _check_names(losses, LOSSES, "loss", box_format),
        bool(gradients),
        on_invalid,
        float(nwd_scale),
        number_between(0, excellent_from, good_from, "good_from (at most excellent_from)"),
        excellent_from,
    )


def _check_shared(box_format: str, on_invalid: str, nwd_scale: float) -> None:
    """Raises `InvalidRequestError` if one of the options that pairs and matrices share is bad."""
    require_one_of(BOX_FORMATS, box_format, "format")
    require_one_of(ON_INVALID, on_invalid, "on_invalid")
    number_between(1 / limits.MAX_COORDINATE, limits.MAX_COORDINATE, nwd_scale, "nwd_scale")


def _check_names(
    names: Collection[str], known: Collection[str], role: str, box_format: str
) -> tuple[str, ...]:
    """Returns the names of metrics or losses without repeats, in their order.

    It raises `InvalidRequestError` for a name that is not in `known`, or that is not defined for
    the box format. `role` is "metric" or "loss", for the message.
    """
    if len(names) > 8 * len(known):
        raise InvalidRequestError(f"{len(names):,} names for {role}; list each once")
    for name in names:
        require_one_of(known, name, role)
        require_supported(known, name, box_format)
    return tuple(dict.fromkeys(names))
