"""Describes what the coordinates of each box format mean."""

from typing import NamedTuple

import numpy as np

from boxscore.core.limits import MAX_COORDINATE
from boxscore.core.types import Array, Floats, Mask
from boxscore.core.vocabulary import CUBOID, FAMILIES, ROTATED


class Layout(NamedTuple):
    """The meaning of the numbers of a box in one box format, such as `xywh`."""

    coordinates: tuple[str, ...]
    """The short name of each number of a box, in order."""
    has_sizes: bool = False
    """Whether the position is followed by the lengths of the sides, and not by the far corner."""
    is_centred: bool = False
    """Whether the first numbers are the centre, and not the top left corner."""
    is_inclusive: bool = False
    """Whether the far corner is the last pixel inside the box, as in Pascal VOC."""
    has_angle: bool = False
    """Whether the last coordinate gives the rotation, in degrees."""
    side_names: tuple[str, ...] = FAMILIES["xyxy"].sides
    """The name of each side of a box, in order. There are two, or three for a 3D box."""

    def halves(self, boxes: Floats) -> tuple[Floats, Floats]:
        """Splits N boxes into their positions, and their sizes or far corners: N×2 or N×3 each."""
        axes = len(self.side_names)
        return boxes[:, :axes], boxes[:, axes : 2 * axes]

    @np.errstate(invalid="ignore")
    def is_upright(self, boxes: Floats) -> Mask:
        """Tells for each of N boxes whether it has no angle, or one that is a multiple of 180°."""
        return boxes[:, -1] % 180 == 0 if self.has_angle else np.ones(len(boxes), bool)

    def is_valid(self, boxes: Floats) -> Mask:
        """Tells for each of N boxes whether it has an area, and only finite coordinates in range.

        These are the boxes that the engine scores 1 against themselves.
        """
        is_valid = np.ones(len(boxes), bool)
        for column in boxes.T:
            is_valid &= np.abs(column) <= MAX_COORDINATE
        lows, highs = self.halves(boxes)
        for low, high in zip(lows.T, highs.T, strict=True):
            is_valid &= high > (0 if self.has_sizes else low - self.is_inclusive)
        return is_valid

    @np.errstate(invalid="ignore", over="ignore")
    def corners(self, boxes: Floats) -> Floats:
        """Converts N 2D boxes to a new N×4 array of `xyxy`, each taken before its rotation."""
        corners = np.array(boxes[:, :4], np.float64, order="C")
        for axis in (0, 1):  # NumPy is several times as fast on one column as on two.
            low, high = corners[:, axis], corners[:, axis + 2]
            if self.is_centred:
                low[:], high[:] = low - high / 2, low + high / 2
            elif self.has_sizes:
                high += low
            elif self.is_inclusive:
                high += 1
        return corners

    @np.errstate(invalid="ignore", over="ignore")
    def sides(self, boxes: Floats) -> tuple[Floats, Floats]:
        """Returns the widths and the heights of N 2D boxes."""
        if self.has_sizes:
            return boxes[:, 2], boxes[:, 3]
        widths, heights = boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]
        return (widths + 1, heights + 1) if self.is_inclusive else (widths, heights)

    @np.errstate(invalid="ignore", over="ignore")
    def faults(self, boxes: Floats) -> Array:
        """Returns why each of N invalid boxes is invalid, in words such as "a negative width"."""
        boxes = boxes.astype(np.float64)
        (low, high), end = self.halves(boxes), self.is_inclusive
        # Any one order of the sum can round a slightly negative side to zero.
        sums = high - low + end, high + end - low, end - low + high
        sides = high if self.has_sizes else np.minimum.reduce(sums)
        faults = {
            "a coordinate that is NaN or infinite": ~np.isfinite(boxes).all(axis=1),
            f"a coordinate beyond ±{MAX_COORDINATE:g}": (np.abs(boxes) > MAX_COORDINATE).any(
                axis=1
            ),
            **{f"a negative {name}": sides[:, i] < 0 for i, name in enumerate(self.side_names)},
            "no area": np.ones(len(boxes), bool),
        }
        return np.asarray(np.array(list(faults), object)[np.array(list(faults.values())).argmax(0)])


LAYOUTS = {
    "xyxy": Layout(("x1", "y1", "x2", "y2")),
    "xywh": Layout(("x", "y", "w", "h"), has_sizes=True),
    "cxcywh": Layout(("cx", "cy", "w", "h"), has_sizes=True, is_centred=True),
    "xyxy_inclusive": Layout(("x1", "y1", "x2", "y2"), is_inclusive=True),
    ROTATED: Layout(("cx", "cy", "w", "h", "r"), has_sizes=True, is_centred=True, has_angle=True),
    CUBOID: Layout(
        ("cx", "cy", "cz", "l", "w", "h", "r"),
        has_sizes=True,
        is_centred=True,
        has_angle=True,
        side_names=FAMILIES[CUBOID].sides,
    ),
}
"""The layout of each box format, by the format's name."""


EDGES = ("left", "top", "right", "bottom")
"""The names of a box's edges, in the order of `xyxy`."""


def width_of(box_format: str) -> int:
    """Returns how many numbers make a box in this format: 4, 5 if rotated, or 7 in 3D."""
    return len(LAYOUTS[box_format].coordinates)
