"""Measures rotated boxes. Their intersection needs no polygon clipping and no branches.

One box of a pair serves as the frame: the other is expressed along its axes, with the origin at its
centre. The frame is then an upright rectangle, to which each edge of the other box is clamped.
"""

import math
from functools import partial
from typing import NamedTuple

from boxscore_server.geometry import primitives
from boxscore_server.geometry.crossing import Collapsed
from boxscore_server.geometry.pair import Pair, enclosing_length, into_frame, with_intersection
from boxscore_server.geometry.primitives import (
    maximum,
    minimum,
    nearest_integer,
    positive_part,
    ratio,
    snap_short_side,
    where,
)
from boxscore_server.geometry.symbols import Real, Truth


class RotatedBox(NamedTuple):
    """A w×h box that is centred on (cx, cy) and rotated about that centre."""

    cx: Real
    cy: Real
    w: Real
    h: Real
    degrees: Real
    """The angle, counter-clockwise on screen, from −180 to 180."""
    cos: Real
    """The cosine of the angle."""
    sin: Real
    """The sine of the angle."""


def _cos_sin_of(degrees: Real) -> tuple[Real, Real]:
    """Computes the cosine and the sine of an angle in degrees, exactly at every right angle."""
    # Multiples of 90° are taken off before the conversion to radians, which rounds.
    quarters = nearest_integer(degrees * (1.0 / 90.0))
    radians = (degrees - 90.0 * quarters) * (math.pi / 180.0)
    cos, sin = primitives.cos(radians), primitives.sin(radians)
    quarters = quarters - 4.0 * nearest_integer(0.25 * quarters)
    quarters_cos = 1.0 - abs(quarters)
    quarters_sin = quarters * (2.0 - abs(quarters))
    return cos * quarters_cos - sin * quarters_sin, sin * quarters_cos + cos * quarters_sin


def rotated_box(cx: Real, cy: Real, w: Real, h: Real, degrees: Real) -> RotatedBox:
    """Builds a box from cxcywhr coordinates, with its angle wrapped into ±180 degrees."""
    degrees = degrees - 360.0 * nearest_integer(degrees * (1.0 / 360.0))
    cos, sin = _cos_sin_of(degrees)
    return RotatedBox(cx, cy, snap_short_side(0.0, w), snap_short_side(0.0, h), degrees, cos, sin)


def is_ordered(box: RotatedBox) -> Truth:
    """Tests that neither the width nor the height is negative."""
    return (box.w >= 0.0) & (box.h >= 0.0)


def collapse(box: RotatedBox) -> Collapsed:
    """Sets a negative width or height to 0, and keeps the box's centre and angle."""
    return Collapsed(box._replace(w=positive_part(box.w), h=positive_part(box.h)), (box.w, box.h))


def _clamp(x: Real, bound: Real) -> Real:
    """Limits x to the range from −bound to bound."""
    return minimum(maximum(x, -bound), bound)


def _signed_ratio(part: Real, whole: Real) -> Real:
    """Computes part / whole for a `whole` of either sign, or 0 if `whole` is next to 0."""
    return ratio(where(whole < 0.0, -part, part), where(abs(whole) > 1e-140, abs(whole), 0.0))


def _edge_integral(x0: Real, y0: Real, x1: Real, y1: Real, right: Real, bottom: Real) -> Real:
    """Integrates x dy along the edge from (x0, y0) to (x1, y1), clamped to a rectangle.

    The rectangle spans ±right in x and ±bottom in y. By Green's theorem, the sum over a polygon's
    edges is the area of the polygon that lies in the rectangle.
    """
    y_in, y_out = _clamp(y0, bottom), _clamp(y1, bottom)
    x_in = x0 + (x1 - x0) * _signed_ratio(y_in - y0, y1 - y0)
    x_out = x1 + (x1 - x0) * _signed_ratio(y_out - y1, y1 - y0)
    first, last = _clamp(x_in, right), _clamp(x_out, right)
    beyond = (x_in - first) + (x_out - last)
    # Where it is 0 anyway, this term would swamp the gradient of a nearly upright edge.
    clipped = where(first != last, beyond * _signed_ratio(last - first, x_out - x_in), 0.0)
    mean = 0.5 * (first + last + clipped)
    return mean * (y_out - y_in)


def _area_in_frame(
    x: Real, y: Real, w: Real, h: Real, cos: Real, sin: Real, W: Real, H: Real
) -> Real:
    """Computes the area that a rotated w×h box shares with an upright W×H box.

    The rotated box is centred on (x, y), and `cos` and `sin` are those of its angle. The upright
    box is centred on the origin.
    """
    ux, uy, vx, vy = 0.5 * w * cos, -0.5 * w * sin, 0.5 * h * sin, 0.5 * h * cos
    x0, x1, x2, x3 = x - ux - vx, x + ux - vx, x + ux + vx, x - ux + vx
    y0, y1, y2, y3 = y - uy - vy, y + uy - vy, y + uy + vy, y - uy + vy
    edge = partial(_edge_integral, right=0.5 * W, bottom=0.5 * H)
    return (edge(x0, y0, x1, y1) + edge(x2, y2, x3, y3)) + (
        edge(x1, y1, x2, y2) + edge(x3, y3, x0, y0)
    )


def _overlaps_on_frame_axes(
    x: Real, y: Real, w: Real, h: Real, cos: Real, sin: Real, W: Real, H: Real
) -> Truth:
    """Tests that a rotated w×h box at (x, y) and an upright W×H box overlap along both x and y.

    The upright box is centred on the origin. This is half of the separating-axis test.
    """
    cos, sin = abs(cos), abs(sin)
    return (2.0 * abs(x) < W + w * cos + h * sin) & (2.0 * abs(y) < H + w * sin + h * cos)


def _upright_sides(box: RotatedBox) -> tuple[Real, Real]:
    """Computes the width and the height of the smallest upright box around a rotated one."""
    cos, sin = abs(box.cos), abs(box.sin)
    return box.w * cos + box.h * sin, box.w * sin + box.h * cos


def measure(pred: RotatedBox, target: RotatedBox, nwd_scale: Real) -> Pair:
    """Measures the sizes, offset, relative angle, enclosure and overlap of two rotated boxes."""
    w, h, W, H = pred.w, pred.h, target.w, target.h
    cos, sin = _cos_sin_of(pred.degrees - target.degrees)
    offsets = pred.cx - target.cx, pred.cy - target.cy
    cw, ch = map(enclosing_length, _upright_sides(pred), _upright_sides(target), offsets)
    dx, dy = into_frame(*offsets, target.cos, target.sin)
    du, dv = into_frame(dx, dy, cos, sin)

    # Rounding error grows with the frame, so the smaller box is the frame.
    swap = w * h < W * H
    area = _area_in_frame(
        where(swap, du, dx),
        where(swap, dv, dy),
        where(swap, W, w),
        where(swap, H, h),
        cos,
        where(swap, -sin, sin),
        where(swap, w, W),
        where(swap, h, H),
    )
    # If the boxes do not overlap, the edges' integrals cancel only to within rounding.
    meet = _overlaps_on_frame_axes(dx, dy, w, h, cos, sin, W, H) & _overlaps_on_frame_axes(
        du, dv, W, H, cos, sin, w, h
    )
    intersection = where(meet, minimum(positive_part(area), minimum(w * h, W * H)), 0.0)
    apart = Pair(w, h, W, H, w - W, h - H, dx, dy, cos, sin, cw, ch, 0.0, 0.0, nwd_scale)
    return with_intersection(apart, intersection)
