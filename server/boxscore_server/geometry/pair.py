"""The measurements of a pair of boxes that every metric's formula is written in."""

from typing import NamedTuple

from boxscore_server.geometry.primitives import maximum, ratio
from boxscore_server.geometry.symbols import Real


class Pair(NamedTuple):
    """The measurements of one predicted box and its target, in the boxes' own units.

    Offsets run along the target's own axes, which matters only if the target is rotated. A 2D box
    counts as a slab of depth 1, so that one formula serves areas and volumes. For 3D boxes, the
    widths and heights here are those of their footprints.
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
    """The width of the smallest upright box that encloses both."""
    ch: Real
    """The height of the smallest upright box that encloses both."""
    intersection: Real
    """The area or the volume that the two boxes share."""
    iou: Real
    """The intersection over the union, from 0 to 1."""
    nwd_scale: Real
    """The length by which the NWD metric divides its distance."""
    depth: Real = 1.0
    """The prediction's size along z."""
    target_depth: Real = 1.0
    """The target's size along z."""
    dz: Real = 0.0
    """The z of the prediction's centre minus the z of the target's centre."""
    cd: Real = 0.0
    """The size along z of the smallest upright box that encloses both. It is 0 for 2D boxes."""

    @property
    def volume(self) -> Real:
        """The prediction's volume, which for a 2D box is its area."""
        return self.w * self.h * self.depth

    @property
    def target_volume(self) -> Real:
        """The target's volume, which for a 2D box is its area."""
        return self.W * self.H * self.target_depth

    @property
    def union(self) -> Real:
        """The area or the volume that the two boxes cover together."""
        return self.volume + self.target_volume - self.intersection


FIELD_COUNTS = {2: Pair._fields.index("depth"), 3: len(Pair._fields)}
"""How many leading fields of a `Pair` a kernel passes on, for boxes of 2 and of 3 dimensions.

The others keep their defaults. Those simplify away in a trace, so 2D boxes pay nothing for them.
"""


def with_intersection(pair: Pair, intersection: Real) -> Pair:
    """Returns the measurements with this intersection, and with the IoU that follows from it."""
    pair = pair._replace(intersection=intersection)
    return pair._replace(iou=ratio(intersection, pair.union))


def enclosing_length(a: Real, b: Real, offset: Real) -> Real:
    """Computes the length that encloses intervals of lengths a and b, centred `offset` apart."""
    return maximum(maximum(a, b), abs(offset) + 0.5 * (a + b))


def into_frame(x: Real, y: Real, cos: Real, sin: Real) -> tuple[Real, Real]:
    """Expresses the vector (x, y) along axes that are rotated counter-clockwise on screen.

    `cos` and `sin` are those of the axes' angle.
    """
    return x * cos - y * sin, x * sin + y * cos
