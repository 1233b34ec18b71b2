"""COCO's small, medium and large."""

import numpy as np

from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.model.geometry import Geometry

SIZES = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
"""The areas of each, in pixels. For AP both ends belong to it."""


@np.errstate(over="ignore", invalid="ignore")
def rounded_areas(boxes: Geometry) -> Floats:
    """Without the rounding of x + w, which would decide the size of a box of 32 by 32."""
    return boxes.areas().round(7)


def size_classes(boxes: Geometry, in_pixels: Mask) -> Indices:
    """Each box's place in SIZES, or the one past them if its pixels are unknown."""
    areas = rounded_areas(boxes)
    above = sum((areas >= low for low, _ in list(SIZES.values())[1:]), np.zeros(len(areas), int))
    return np.where(in_pixels, above, len(SIZES))
