"""Measures upright boxes, which are those whose sides run along the x and y axes.

A sum such as x + w loses a small box that lies far from the origin. So a position keeps the
rounding error of its sum, and every length is a difference of two such positions.
"""

from functools import partial
from typing import NamedTuple

from boxscore_server.geometry.crossing import Collapsed
from boxscore_server.geometry.pair import Pair, enclosing_length, with_intersection
from boxscore_server.geometry.primitives import (
    detach,
    minimum,
    positive_part,
    snap_short_side,
    where,
)
from boxscore_server.geometry.symbols import Real, Truth


class Position(NamedTuple):
    """A coordinate held with extra precision, as the exact sum `rounded + error`."""

    rounded: Real
    """The nearest float64 to the coordinate."""
    error: Real
    """The small remainder that `rounded` could not hold."""


class Span(NamedTuple):
    """The interval that a box covers along one axis."""

    low: Position
    """The left or top edge."""
    high: Position
    """The right or bottom edge."""
    centre: Position
    """The midpoint, kept apart because the edges cannot give long boxes' offset precisely."""
    size: Real
    """The width or height, `high` minus `low`. It is negative if the edges have crossed."""


class Box(NamedTuple):
    """An upright box, as the intervals that it covers along x and along y."""

    x: Span
    y: Span


def at(coordinate: Real) -> Position:
    """Wraps a coordinate as a position that has no rounding error."""
    return Position(coordinate, 0.0)


def exact_sum(a: Real, b: Real) -> Position:
    """Computes a + b together with its rounding error, by Knuth's two-sum."""
    rounded = a + b
    b_kept = rounded - a
    return Position(rounded, detach((a - (rounded - b_kept)) + (b - b_kept)))


def distance(start: Position, end: Position) -> Real:
    """Computes `end` minus `start`, with both rounding errors taken into account."""
    return (end.rounded - start.rounded) - detach(start.error - end.error)


def span(low: Position, high: Position, centre: Position) -> Span:
    """Builds an interval from its edges and its centre, and computes its size."""
    return Span(low, high, centre, distance(low, high))


def between(low: Real, high: Real) -> Span:
    """Builds an interval from its two edges, as xyxy gives them."""
    high = snap_short_side(low, high)
    return span(at(low), at(high), exact_sum(0.5 * low, 0.5 * high))


def between_inclusive(first: Real, last: Real) -> Span:
    """Builds an interval from its first and last pixel, as xyxy_inclusive gives them."""
    # The centre is half a pixel short in both boxes of a pair, which leaves their offset right.
    return span(at(first), exact_sum(last, 1.0), exact_sum(0.5 * first, 0.5 * last))


def starting_at(low: Real, size: Real) -> Span:
    """Builds an interval from its low edge and its size, as xywh gives them."""
    size = snap_short_side(0.0, size)
    return span(at(low), exact_sum(low, size), exact_sum(low, 0.5 * size))


def centred_on(centre: Real, size: Real) -> Span:
    """Builds an interval from its centre and its size, as cxcywh gives them."""
    size = snap_short_side(0.0, size)
    return span(exact_sum(centre, -0.5 * size), exact_sum(centre, 0.5 * size), at(centre))


def is_ordered(box: Box) -> Truth:
    """Tests that neither the width nor the height is negative."""
    return (box.x.size >= 0.0) & (box.y.size >= 0.0)


def collapse_span(interval: Span, anchor: float) -> Span:
    """Shrinks an interval of negative size to a point, and leaves any other as it is.

    `anchor` places that point: 0 is the `low` edge, and 0.5 is midway between the edges.
    """
    low, high, centre, size = interval
    negative_size = where(size < 0.0, size, 0.0)
    low = low._replace(rounded=low.rounded + anchor * negative_size)
    high = Position(*map(partial(where, size < 0.0), low, high))
    centre = centre._replace(rounded=centre.rounded + (anchor - 0.5) * negative_size)
    return Span(low, high, centre, positive_part(size))


def collapse(box: Box, anchor: float) -> Collapsed:
    """Sets a negative width or height to 0, at the point that `anchor` picks in `collapse_span`."""
    collapsed = Box(collapse_span(box.x, anchor), collapse_span(box.y, anchor))
    return Collapsed(collapsed, (box.x.size, box.y.size))


def measure_axis(a: Span, b: Span) -> tuple[Real, Real, Real, Real]:
    """Compares two boxes' intervals along one axis.

    Returns the length of their overlap, the length that encloses both, a's centre minus b's, and
    a's size minus b's.
    """
    between_facing_edges = minimum(distance(b.low, a.high), distance(a.low, b.high))
    overlap = positive_part(minimum(minimum(a.size, b.size), between_facing_edges))
    offset = distance(b.centre, a.centre)
    enclosure = enclosing_length(a.size, b.size, offset)
    return overlap, enclosure, offset, distance(b.high, a.high) - distance(b.low, a.low)


def measure(pred: Box, target: Box, nwd_scale: Real) -> Pair:
    """Measures the sizes, offset, enclosing box, intersection and IoU of two upright boxes."""
    w, h, W, H = pred.x.size, pred.y.size, target.x.size, target.y.size
    overlap_x, cw, dx, dw = measure_axis(pred.x, target.x)
    overlap_y, ch, dy, dh = measure_axis(pred.y, target.y)
    overlap = overlap_x * overlap_y
    # No move can make a prediction overlap a target that has no area.
    intersection = where(W * H == 0.0, detach(overlap), overlap)
    apart = Pair(w, h, W, H, dw, dh, dx, dy, 1.0, 0.0, cw, ch, 0.0, 0.0, nwd_scale)
    return with_intersection(apart, intersection)
