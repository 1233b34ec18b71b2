"""Sorts boxes into COCO's small, medium and large."""

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats, Indices

SIZES = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
"""The lowest and highest area of each size, in square pixels. For AP, both ends belong to it."""


@np.errstate(over="ignore", invalid="ignore")
def rounded_areas(boxes: Floats, box_format: str) -> Floats:
    """Returns the boxes' areas to 7 decimals, so that float error cannot resize a 32×32 box."""
    return np.asarray(np.multiply(*LAYOUTS[box_format].sides(boxes)).round(7))


def size_classes(boxes: Floats, box_format: str) -> Indices:
    """Returns the size of each box in pixels: 0 for small, 1 for medium, and 2 for large."""
    areas, (_, medium, large) = rounded_areas(boxes, box_format), SIZES.values()
    return np.asarray((areas >= medium[0]).astype(np.int8) + (areas >= large[0]))
