"""The smallest rectangle around four points."""

from itertools import combinations

import numpy as np

from boxscore.core.types import Floats
from boxscore.qa.columns import to_stored_format


@np.errstate(invalid="ignore", over="ignore")
def smallest_boxes(corners: Floats) -> Floats:
    """Stored boxes for N×4×2 points. The rectangle has a side along two of them."""
    x, y = np.ascontiguousarray(corners.transpose(2, 1, 0))
    best, least = np.full((5, len(corners)), np.nan), np.full(len(corners), np.inf)
    # The upright rectangle comes first, and wins a tie.
    steps = [
        (1 + 0 * x[0], 0 * x[0]),
        *((x[b] - x[a], y[a] - y[b]) for a, b in combinations(range(4), 2)),
    ]
    for across, up in steps:
        angle = (np.arctan2(up, across) + np.pi / 4) % (np.pi / 2) - np.pi / 4
        cos, sin = np.cos(angle), np.sin(angle)
        u, v = x * cos - y * sin, x * sin + y * cos
        width, height = np.ptp(u, axis=0), np.ptp(v, axis=0)
        mid_u, mid_v = u.min(axis=0) + width / 2, v.min(axis=0) + height / 2
        box = mid_u * cos + mid_v * sin, mid_v * cos - mid_u * sin, width, height, np.degrees(angle)
        is_less = width * height < least * (1 - 1e-9)
        best, least = np.where(is_less, box, best), np.where(is_less, width * height, least)
    return to_stored_format(best.T, "cxcywhr")
