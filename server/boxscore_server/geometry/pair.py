"""The measurements of a pair of boxes that every metric's formula is written in."""

from typing import NamedTuple

from boxscore_server.geometry.primitives import ratio
from boxscore_server.geometry.symbols import Real


class Pair(NamedTuple):
    """The measurements of one predicted box and its target, in the boxes' own units.

    Offsets run along the target's own axes, which matters only if the target is rotated.
    """

    w: Real
    """The prediction's width."""
    h: Real
    """The prediction's height."""
    W: Real
    """The target's width."""
    H: Real
    """The target's height."""
    dw: Real
    """The difference w − W. It stays exact where the sides are too long for that subtraction."""
    dh: Real
    """The difference h − H."""
    dx: Real
    """The x of the prediction's centre minus the x of the target's centre."""
    dy: Real
    """The y of the prediction's centre minus the y of the target's centre."""
    cos: Real
    """The cosine of the prediction's angle minus the target's. It is 1 for upright boxes."""
    sin: Real
    """The sine of the prediction's angle minus the target's. It is 0 for upright boxes."""
    cw: Real
    """The width of the smallest box that encloses both. It is 0 for rotated boxes."""
    ch: Real
    """The height of the smallest box that encloses both. It is 0 for rotated boxes."""
    intersection: Real
    """The area that the two boxes share."""
    iou: Real
    """The intersection over the union, from 0 to 1."""
    nwd_scale: Real
    """The length by which the NWD metric divides its distance."""


def union(w: Real, h: Real, W: Real, H: Real, intersection: Real) -> Real:
    """Computes the area that a w×h box and a W×H box cover together, given their shared area."""
    return w * h + W * H - intersection


def intersection_over_union(w: Real, h: Real, W: Real, H: Real, intersection: Real) -> Real:
    """Computes the IoU of a w×h box and a W×H box from their shared area. 0/0 counts as 0."""
    return ratio(intersection, union(w, h, W, H, intersection))


def into_frame(x: Real, y: Real, cos: Real, sin: Real) -> tuple[Real, Real]:
    """Expresses the vector (x, y) along axes that are rotated counter-clockwise on screen.

    `cos` and `sin` are those of the axes' angle.
    """
    return x * cos - y * sin, x * sin + y * cos
