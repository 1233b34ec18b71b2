"""Measures 3D boxes, which stand upright and turn only about the z axis.

Such a box is a rotated rectangle, its footprint, swept along an interval of z. So the volume that
two boxes share is the area that their footprints share, times the length that their intervals do.
"""

from typing import NamedTuple

from boxscore_server.geometry import rotated, upright
from boxscore_server.geometry.crossing import Collapsed
from boxscore_server.geometry.pair import Pair, with_intersection
from boxscore_server.geometry.rotated import RotatedBox
from boxscore_server.geometry.symbols import Real, Truth
from boxscore_server.geometry.upright import Span


class Cuboid(NamedTuple):
    """A 3D box, as its footprint in the plane of x and y, and the interval that it covers in z."""

    footprint: RotatedBox
    """The box as seen along z. Its `w` is the box's length, and its `h` is the box's width."""
    z: Span


def cuboid(
    cx: Real, cy: Real, cz: Real, length: Real, width: Real, height: Real, heading: Real
) -> Cuboid:
    """Builds a box from cxcyczlwhr coordinates, whose heading is in degrees from x toward y."""
    # A rotated 2D box turns counter-clockwise on a screen where y points down: from x away from y.
    footprint = rotated.rotated_box(cx, cy, length, width, -heading)
    return Cuboid(footprint, upright.centred_on(cz, height))


def is_ordered(box: Cuboid) -> Truth:
    """Tests that none of the length, the width and the height is negative."""
    return rotated.is_ordered(box.footprint) & (box.z.size >= 0.0)


def collapse(box: Cuboid) -> Collapsed:
    """Sets a negative length, width or height to 0, and keeps the box's centre and heading."""
    footprint, signed_sides = rotated.collapse(box.footprint)
    z = upright.collapse_span(box.z, anchor=0.5)
    return Collapsed(Cuboid(footprint, z), (*signed_sides, box.z.size))


def measure(pred: Cuboid, target: Cuboid, nwd_scale: Real) -> Pair:
    """Measures the sizes, offset, enclosing box, intersection and IoU of two 3D boxes."""
    footprints = rotated.measure(pred.footprint, target.footprint, nwd_scale)
    overlap_z, cd, dz, _ = upright.measure_axis(pred.z, target.z)
    pair = footprints._replace(depth=pred.z.size, target_depth=target.z.size, dz=dz, cd=cd)
    return with_intersection(pair, footprints.intersection * overlap_z)
