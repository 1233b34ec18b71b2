"""How far apart two boxes can be, and still meet a search's threshold.

Each box gets an interval on four axes: x, y, and two of size. If two boxes' intervals are apart on
any axis, their score is under the threshold. The intervals err on the wide side.
"""

import math

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import MatrixOptions
from boxscore.core.types import Floats
from boxscore.core.vocabulary import ROTATED

_SLACK = 1e-6
"""More than any score's rounding error."""
_ZERO_WHEN_APART = ("iou", "ioa", "ios")
_AT_MOST_DIOU = ("diou", "ciou", "eiou")
_AT_MOST_IOU = ("iou", "giou", "siou", *_AT_MOST_DIOU)


def is_bounded(options: MatrixOptions) -> bool:
    """Whether the threshold rules out boxes that are far apart."""
    if options.metric in ("giou", *_AT_MOST_DIOU):
        return options.lowest > 2 * _SLACK - 1
    return options.lowest > (2 * _SLACK if options.metric in ("nwd", "probiou") else 1e-12)


def is_indexable(options: MatrixOptions) -> bool:
    """That, or the search is for each row's best, and all boxes that are apart tie at 0."""
    return is_bounded(options) or (bool(options.top_k) and options.metric in _ZERO_WHEN_APART)


@np.errstate(invalid="ignore", over="ignore")
def search_intervals(boxes: Floats, options: MatrixOptions) -> Floats:
    """The low and the high ends of the intervals, as 2×4×N. NaN meets nothing."""
    layout, lowest = LAYOUTS[options.format], min(options.lowest, 1) - _SLACK
    columns = np.array(boxes.T, np.float64, order="C")
    sides = columns[2:4] if layout.has_sizes else columns[2:] - columns[:2] + layout.is_inclusive
    sides = extents = np.abs(sides)
    centres = columns[:2] if layout.is_centred else columns[:2] + sides / 2
    if options.format == ROTATED:
        radians = np.radians(columns[4] % 360)
        extents = sides * np.abs(np.cos(radians)) + sides[::-1] * np.abs(np.sin(radians))
    rounding = (np.abs(centres) + extents + layout.is_inclusive) * 1e-15 + 1e-29
    radii = _radii(extents + rounding, sides, options, lowest) + rounding

    ends = np.zeros((2, 4, len(boxes)))
    np.subtract(centres, radii, out=ends[0, :2])
    np.add(centres, radii, out=ends[1, :2])
    if options.metric in _AT_MOST_IOU and lowest > 0:
        # The smaller of two such boxes has at least that share of the other's sides, or area.
        sizes = sides.prod(axis=0) if options.format == ROTATED else sides
        error = 0 if options.format == ROTATED else rounding
        ends[0, 2:], ends[1, 2:] = lowest * (sizes - error), sizes + error
    return ends


def _radii(extents: Floats, sides: Floats, options: MatrixOptions, lowest: float) -> Floats:
    """Along each axis, two centres are at most the sum of their radii apart."""
    metric = options.metric
    if metric == "nwd":
        return np.full_like(extents, -options.nwd_scale * math.log(lowest) / 2)
    if metric == "probiou":
        # The Bhattacharyya coefficient is at most exp(−3 offset² / (sum of the extents)²).
        return extents * math.sqrt(-math.log(1 - (1 - lowest) ** 2) / 3)
    if metric in _AT_MOST_IOU and lowest > 0 and options.format != ROTATED:
        return extents * ((1 - lowest) / 2)  # The overlap is at least that share of either side.
    if metric == "giou":
        # The union fills at least 1 + lowest of the enclosure, unless that has no area.
        return np.where(sides[::-1] > 1e-15, extents * (1 / (1 + lowest) - 0.5), np.inf)
    if metric in _AT_MOST_DIOU:
        # The centres are at most this share of the enclosure's diagonal apart.
        share = math.sqrt(-lowest)
        return np.asarray(extents / 2 + np.hypot(*extents) * (share / (1 - share)))
    return extents / 2
