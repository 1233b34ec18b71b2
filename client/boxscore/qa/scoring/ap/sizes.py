"""Sorts boxes into COCO's small, medium and large."""

import numpy as np

from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.model.geometry import Geometry

SIZES = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
"""The lowest and highest area of each size, in square pixels. For AP, both ends belong to it."""


@np.errstate(over="ignore", invalid="ignore")
def rounded_areas(boxes: Geometry) -> Floats:
    """Returns the boxes' areas to 7 decimals, so that float error cannot resize a 32×32 box."""
    return boxes.areas().round(7)


def size_classes(boxes: Geometry, in_pixels: Mask) -> Indices:
    """Returns each box's size: 0 small, 1 medium, 2 large, or 3 if it is not `in_pixels`."""
    areas = rounded_areas(boxes)
    above = sum((areas >= low for low, _ in list(SIZES.values())[1:]), np.zeros(len(areas), int))
    return np.where(in_pixels, above, len(SIZES))
