"""The measurements of a pair of boxes that every metric is written in."""

from typing import NamedTuple

from boxscore_server.geometry.primitives import ratio
from boxscore_server.geometry.symbols import Real


class Pair(NamedTuple):
    """A prediction of w×h and a target of W×H, seen in the target's frame."""

    w: Real
    h: Real
    W: Real
    H: Real
    dw: Real  # w − W, exact even where the sides are too long for that subtraction
    dh: Real
    dx: Real  # the prediction's centre, less the target's
    dy: Real
    cos: Real  # of the prediction's angle, less the target's
    sin: Real
    cw: Real  # the smallest enclosing box; 0 for rotated boxes
    ch: Real
    intersection: Real
    iou: Real
    nwd_scale: Real


def union(w: Real, h: Real, W: Real, H: Real, intersection: Real) -> Real:
    return w * h + W * H - intersection


def over_union(w: Real, h: Real, W: Real, H: Real, intersection: Real) -> Real:
    return ratio(intersection, union(w, h, W, H, intersection))


def into_frame(x: Real, y: Real, cos: Real, sin: Real) -> tuple[Real, Real]:
    """A vector, as seen along axes that are turned counter-clockwise on screen."""
    return x * cos - y * sin, x * sin + y * cos
