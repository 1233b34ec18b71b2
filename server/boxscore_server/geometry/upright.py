"""Axis-aligned boxes.

A sum such as x + w loses a small box that lies far from the origin. So a position keeps the
rounding error of its sum, and every length is a difference of two such positions.
"""

from functools import partial
from typing import NamedTuple

from boxscore_server.geometry.pair import Pair, over_union
from boxscore_server.geometry.primitives import (
    collapsed,
    constant,
    maximum,
    minimum,
    positive_part,
    where,
)
from boxscore_server.geometry.symbols import Real, Truth


class Position(NamedTuple):
    """Exactly `rounded + error`."""

    rounded: Real
    error: Real


class Span(NamedTuple):
    """A box along one axis."""

    low: Position
    high: Position
    centre: Position
    """Not the mean of the edges, whose offsets cancel if two long boxes are nearly concentric."""
    size: Real


class Box(NamedTuple):
    x: Span
    y: Span


def at(position: Real) -> Position:
    return Position(position, 0.0)


def plus(a: Real, b: Real) -> Position:
    """a + b with its rounding error, by Knuth's two-sum."""
    rounded = a + b
    b_kept = rounded - a
    return Position(rounded, constant((a - (rounded - b_kept)) + (b - b_kept)))


def distance(start: Position, end: Position) -> Real:
    return (end.rounded - start.rounded) - constant(start.error - end.error)


def span(low: Position, high: Position, centre: Position) -> Span:
    return Span(low, high, centre, distance(low, high))


def between(low: Real, high: Real) -> Span:
    high = collapsed(low, high)
    return span(at(low), at(high), plus(0.5 * low, 0.5 * high))


def between_inclusive(first: Real, last: Real) -> Span:
    # The centre is half a pixel short in both boxes of a pair, which leaves their offset right.
    return span(at(first), plus(last, 1.0), plus(0.5 * first, 0.5 * last))


def starting_at(low: Real, size: Real) -> Span:
    size = collapsed(0.0, size)
    return span(at(low), plus(low, size), plus(low, 0.5 * size))


def centred_on(centre: Real, size: Real) -> Span:
    size = collapsed(0.0, size)
    return span(plus(centre, -0.5 * size), plus(centre, 0.5 * size), at(centre))


def is_ordered(box: Box) -> Truth:
    return (box.x.size >= 0.0) & (box.y.size >= 0.0)


def ordered(box: Box) -> Box:
    """With the edges that have crossed swapped."""

    def along(low: Position, high: Position, centre: Position, size: Real) -> Span:
        def either(usual: Position, crossed: Position) -> Position:
            return Position(*map(partial(where, size < 0.0), crossed, usual))

        return Span(either(low, high), either(high, low), centre, where(size < 0.0, -size, size))

    return Box(along(*box.x), along(*box.y))


def _along(a: Span, b: Span) -> tuple[Real, Real, Real, Real]:
    """The overlap, the enclosing length, the centres' offset and the sizes' difference."""
    reach = minimum(distance(b.low, a.high), distance(a.low, b.high))
    overlap = positive_part(minimum(minimum(a.size, b.size), reach))
    offset = distance(b.centre, a.centre)
    enclosure = maximum(maximum(a.size, b.size), abs(offset) + 0.5 * (a.size + b.size))
    return overlap, enclosure, offset, distance(b.high, a.high) - distance(b.low, a.low)


def measure(pred: Box, target: Box, nwd_scale: Real) -> Pair:
    w, h, W, H = pred.x.size, pred.y.size, target.x.size, target.y.size
    overlap_x, cw, dx, dw = _along(pred.x, target.x)
    overlap_y, ch, dy, dh = _along(pred.y, target.y)
    overlap = overlap_x * overlap_y
    # No move can make a prediction overlap a target that has no area.
    intersection = where(W * H == 0.0, constant(overlap), overlap)
    iou = over_union(w, h, W, H, intersection)
    return Pair(w, h, W, H, dw, dh, dx, dy, 1.0, 0.0, cw, ch, intersection, iou, nwd_scale)
