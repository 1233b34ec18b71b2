"""Measures how far apart the edges of two boxes are, for the criterion `edge_tolerance`."""

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats

GROWN_IOU = 0.14
"""An IoU that two boxes reach once both are grown by the distance of their furthest edges.

The least is 1/7, for two points that are that far apart on both axes.
"""
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2


def edge_distances(reference: Floats, candidate: Floats, box_format: str) -> Floats:
    """Returns for N pairs of valid boxes the largest distance between two corresponding edges.

    For rotated boxes it is the furthest that a corner of either lies from the other's nearest
    corner, along the reference's sides. That is the same number if neither box is rotated.
    """
    layout = LAYOUTS[box_format]
    if not layout.has_angle:
        moves = layout._replace(is_inclusive=False).corners(reference - candidate)
        return np.asarray(np.abs(moves).max(axis=1))
    offsets = _corners(reference)[:, :, None] - _corners(candidate)[:, None, :]
    offsets *= np.exp(1j * np.radians(reference[:, 4]))[:, None, None]
    distances = np.maximum(np.abs(offsets.real), np.abs(offsets.imag))
    nearest = np.hstack([distances.min(axis=1), distances.min(axis=2)])
    return np.asarray(nearest.max(axis=1))


def grown(boxes: Floats, box_format: str, tolerance: float) -> Floats:
    """Returns `xyxy` boxes that have an IoU of GROWN_IOU wherever two of these are in tolerance."""
    layout = LAYOUTS[box_format]
    if layout.has_angle:
        points = _corners(boxes)
        x, y = points.real, points.imag
        bounds = np.column_stack([x.min(axis=1), y.min(axis=1), x.max(axis=1), y.max(axis=1)])
        tolerance *= 2**0.5
    else:
        bounds = layout.corners(boxes)
    return np.asarray(bounds + np.array([-1, -1, 1, 1]) * tolerance)


def _corners(boxes: Floats) -> np.ndarray:
    """Returns the N×4 corners of rotated boxes, as complex numbers x + iy."""
    x, y, width, height, degrees = boxes.T[..., None]
    offsets = width * _CORNERS.real + 1j * height * _CORNERS.imag
    return np.asarray(x + 1j * y + offsets * np.exp(-1j * np.radians(degrees)))
