"""Rotated boxes, intersected without polygon clipping and without branches."""

import math
from typing import NamedTuple

from boxscore_server.geometry import primitives
from boxscore_server.geometry.pair import Pair, into_frame, over_union
from boxscore_server.geometry.primitives import (
    collapsed,
    maximum,
    minimum,
    nearest_integer,
    positive_part,
    ratio,
    where,
)
from boxscore_server.geometry.symbols import Real, Truth


class RotatedBox(NamedTuple):
    cx: Real
    cy: Real
    w: Real
    h: Real
    degrees: Real
    cos: Real
    sin: Real


def _cos_sin_of(degrees: Real) -> tuple[Real, Real]:
    """Exact at every right angle, because whole quarter turns come off while still in degrees."""
    quarters = nearest_integer(degrees * (1.0 / 90.0))
    radians = (degrees - 90.0 * quarters) * (math.pi / 180.0)
    cos, sin = primitives.cos(radians), primitives.sin(radians)
    quarters = quarters - 4.0 * nearest_integer(0.25 * quarters)
    turn_cos = 1.0 - abs(quarters)
    turn_sin = quarters * (2.0 - abs(quarters))
    return cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin


def rotated_box(cx: Real, cy: Real, w: Real, h: Real, degrees: Real) -> RotatedBox:
    degrees = degrees - 360.0 * nearest_integer(degrees * (1.0 / 360.0))
    cos, sin = _cos_sin_of(degrees)
    return RotatedBox(cx, cy, collapsed(0.0, w), collapsed(0.0, h), degrees, cos, sin)


def is_ordered(box: RotatedBox) -> Truth:
    return (box.w >= 0.0) & (box.h >= 0.0)


def ordered(box: RotatedBox) -> RotatedBox:
    return box._replace(w=where(box.w < 0.0, -box.w, box.w), h=where(box.h < 0.0, -box.h, box.h))


def _clamp(x: Real, bound: Real) -> Real:
    return minimum(maximum(x, -bound), bound)


def _share(part: Real, whole: Real) -> Real:
    return ratio(where(whole < 0.0, -part, part), where(abs(whole) > 1e-140, abs(whole), 0.0))


def _sweep(x0: Real, y0: Real, x1: Real, y1: Real, right: Real, bottom: Real) -> Real:
    """The integral of clamp(x) dy along an edge, within the frame ±right by ±bottom.

    By Green's theorem, its sum around a polygon is the area that lies in the frame.
    """
    y_in, y_out = _clamp(y0, bottom), _clamp(y1, bottom)
    x_in = x0 + (x1 - x0) * _share(y_in - y0, y1 - y0)
    x_out = x1 + (x1 - x0) * _share(y_out - y1, y1 - y0)
    first, last = _clamp(x_in, right), _clamp(x_out, right)
    beyond = (x_in - first) + (x_out - last)
    # Where it is 0 anyway, this term would swamp the gradient of a nearly upright edge.
    clipped = where(first != last, beyond * _share(last - first, x_out - x_in), 0.0)
    mean = 0.5 * (first + last + clipped)
    return mean * (y_out - y_in)


def _area_in_frame(
    x: Real, y: Real, w: Real, h: Real, cos: Real, sin: Real, W: Real, H: Real
) -> Real:
    """The area of a w×h box centred on (x, y) that lies in an upright W×H frame at the origin."""
    ux, uy, vx, vy = 0.5 * w * cos, -0.5 * w * sin, 0.5 * h * sin, 0.5 * h * cos
    x0, x1, x2, x3 = x - ux - vx, x + ux - vx, x + ux + vx, x - ux + vx
    y0, y1, y2, y3 = y - uy - vy, y + uy - vy, y + uy + vy, y - uy + vy
    right, bottom = 0.5 * W, 0.5 * H
    return (_sweep(x0, y0, x1, y1, right, bottom) + _sweep(x2, y2, x3, y3, right, bottom)) + (
        _sweep(x1, y1, x2, y2, right, bottom) + _sweep(x3, y3, x0, y0, right, bottom)
    )


def _reaches(x: Real, y: Real, w: Real, h: Real, cos: Real, sin: Real, W: Real, H: Real) -> Truth:
    """Whether neither axis of the frame separates it from the box."""
    cos, sin = abs(cos), abs(sin)
    return (2.0 * abs(x) < W + w * cos + h * sin) & (2.0 * abs(y) < H + w * sin + h * cos)


def measure(pred: RotatedBox, target: RotatedBox, nwd_scale: Real) -> Pair:
    w, h, W, H = pred.w, pred.h, target.w, target.h
    cos, sin = _cos_sin_of(pred.degrees - target.degrees)
    dx, dy = into_frame(pred.cx - target.cx, pred.cy - target.cy, target.cos, target.sin)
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
    # For boxes apart, the edges' integrals cancel only to within rounding.
    meet = _reaches(dx, dy, w, h, cos, sin, W, H) & _reaches(du, dv, W, H, cos, sin, w, h)
    intersection = where(meet, minimum(positive_part(area), minimum(w * h, W * H)), 0.0)
    iou = over_union(w, h, W, H, intersection)
    return Pair(w, h, W, H, w - W, h - H, dx, dy, cos, sin, 0.0, 0.0, intersection, iou, nwd_scale)
