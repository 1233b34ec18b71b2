"""Bounds on how far apart two boxes can be and still meet the threshold of a sparse search.

Each box gets an interval on each of four axes: x, y, and two axes of size, or for a 3D box x, y, z
and its volume. If two boxes' intervals are disjoint on any axis, their score is under the
threshold, so a search can skip the pair. The intervals may be too wide, but are never too narrow.
"""

import math

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import MatrixOptions
from boxscore.core.types import Floats

_SLACK = 1e-6
"""A margin on the threshold that is larger than any score's rounding error."""
_ZERO_WHEN_APART = ("iou", "ioa", "ios")
"""The metrics that are exactly 0 for boxes that do not overlap."""
_AT_MOST_DIOU = ("diou", "ciou", "eiou")
"""The metrics whose score is never above DIoU."""
_AT_MOST_IOU = ("iou", "giou", "siou", *_AT_MOST_DIOU)
"""The metrics whose score is never above IoU."""


def is_bounded(options: MatrixOptions) -> bool:
    """Says whether the search's threshold is high enough to rule out boxes that are far apart."""
    if options.metric in ("giou", *_AT_MOST_DIOU):
        return options.lowest > 2 * _SLACK - 1
    return options.lowest > (2 * _SLACK if options.metric in ("nwd", "probiou") else 1e-12)


def is_indexable(options: MatrixOptions) -> bool:
    """Says whether a spatial index can speed up the search.

    It can if the threshold rules out boxes that are far apart. It also can for `top_k` with a
    metric that is 0 for all boxes that do not overlap.
    """
    return is_bounded(options) or (bool(options.top_k) and options.metric in _ZERO_WHEN_APART)


@np.errstate(invalid="ignore", over="ignore")
def search_intervals(boxes: Floats, options: MatrixOptions) -> Floats:
    """Returns the N boxes' intervals for this search, as 2×4×N: low and high end, axis, box.

    Two boxes can meet the threshold only if their intervals overlap on all four axes. An interval
    of NaN overlaps nothing.
    """
    layout, lowest = LAYOUTS[options.format], min(options.lowest, 1) - _SLACK
    end_pixel = 1 if layout.is_inclusive else 0
    columns = np.array(boxes.T, np.float64, order="C")
    starts, rest = (half.T for half in layout.halves(columns.T))
    sides = extents = np.abs(rest if layout.has_sizes else rest - starts + end_pixel)
    centres = starts if layout.is_centred else starts + sides / 2
    if layout.has_angle:
        radians, footprint, extents = np.radians(columns[-1] % 360), sides[:2], sides.copy()
        cos, sin = np.abs(np.cos(radians)), np.abs(np.sin(radians))
        extents[:2] = footprint * cos + footprint[::-1] * sin
    rounding = (np.abs(centres) + extents + end_pixel) * 1e-15 + 1e-29
    radii = _radii(extents + rounding, sides, options, lowest) + rounding

    ends, axes = np.zeros((2, 4, len(boxes))), len(centres)
    np.subtract(centres, radii, out=ends[0, :axes])
    np.add(centres, radii, out=ends[1, :axes])
    if options.metric in _AT_MOST_IOU and lowest > 0:
        # At such a score, the smaller box has at least the share `lowest` of the larger one's width
        # and height. If they can turn, that holds only of their areas or volumes.
        sizes = sides.prod(axis=0) if layout.has_angle else sides
        error = 0 if layout.has_angle else rounding
        ends[0, axes:], ends[1, axes:] = lowest * (sizes - error), sizes + error
    return ends


def _radii(extents: Floats, sides: Floats, options: MatrixOptions, lowest: float) -> Floats:
    """Returns a radius for each box along each of its axes, as 2×N or 3×N.

    Two boxes can score `lowest` only if their centres are at most the sum of their radii apart on
    each axis. `sides` holds the lengths of the boxes' sides, and `extents` those of their upright
    bounding boxes, both in the shape of the result.
    """
    metric = options.metric
    if metric == "nwd":
        return np.full_like(extents, -options.nwd_scale * math.log(lowest) / 2)
    if metric == "probiou":
        # The Bhattacharyya coefficient is at most exp(−3 offset² / (sum of the extents)²).
        return extents * math.sqrt(-math.log(1 - (1 - lowest) ** 2) / 3)
    if metric in _AT_MOST_IOU and lowest > 0 and not LAYOUTS[options.format].has_angle:
        # The overlap spans at least the share `lowest` of each box's width and height.
        return extents * ((1 - lowest) / 2)
    if metric == "giou":
        # The union fills at least 1 + lowest of the enclosure, unless that has no area.
        return np.where(sides[::-1] > 1e-15, extents * (1 / (1 + lowest) - 0.5), np.inf)
    if metric in _AT_MOST_DIOU and lowest <= 0:
        # The centres are at most this share of the enclosure's diagonal apart.
        share = math.sqrt(-lowest)
        return np.asarray(extents / 2 + np.hypot.reduce(extents) * (share / (1 - share)))
    return extents / 2
