"""Brings a side's boxes to pixels."""

import numpy as np

from boxscore.core.types import Floats
from boxscore.qa.columns import with_angles

# How far from a rectangle four corners may be, as tools round them to whole pixels.
_SLACK_PIXELS = 1.0
_SLACK_OF_DIAGONAL = 0.005


@np.errstate(invalid="ignore", over="ignore")
def to_pixels(fractions: Floats, corners: Floats | None, sizes: Floats) -> tuple[Floats, int]:
    """Scale `xyxy` by each box's image size. Corners that form a rectangle become a rotated box.

    Also returns how many sets of corners do not, and so keep their bounding box.
    """
    boxes = fractions * np.tile(sizes, 2)
    if corners is None:
        return boxes, 0
    rows = np.flatnonzero(~np.isnan(corners[:, 0, 0]))
    a, b, c, d = (corners[rows] * sizes[rows, None]).transpose(1, 0, 2)
    # A rectangle's diagonals share their midpoint and their length.
    diagonal = _length(c - a)
    error = np.maximum(_length(a + c - b - d) / 2, np.abs(diagonal - _length(d - b)))
    is_rectangle = error <= _SLACK_PIXELS + _SLACK_OF_DIAGONAL * diagonal
    if is_rectangle.any():
        across, down = (b - a + c - d) / 2, (d - a + c - b) / 2
        angle = np.degrees(np.arctan2(-across[:, 1], across[:, 0]))
        rotated = np.column_stack([(a + b + c + d) / 4, _length(across), _length(down), angle])
        boxes = with_angles(boxes)
        boxes[rows[is_rectangle]] = rotated[is_rectangle]
    return boxes, int((~is_rectangle).sum())


@np.errstate(invalid="ignore", over="ignore")
def turned_about_pivots(xyxy: Floats, turns: Floats, sizes: Floats) -> Floats:
    """Label Studio turns a box in pixels, clockwise about a corner. Gives `cxcywhr`."""
    boxes, turned = with_angles(xyxy), np.flatnonzero(turns[:, 2])
    pivots, degrees = turns[turned, :2] * sizes[turned], turns[turned, 2]
    (x, y), radians = (boxes[turned, :2] - pivots).T, np.radians(degrees)
    cos, sin = np.cos(radians), np.sin(radians)
    boxes[turned, :2] = pivots + np.column_stack([x * cos - y * sin, x * sin + y * cos])
    boxes[turned, 4] = -degrees
    return boxes


def rescaled(boxes: Floats, factors: Floats) -> Floats:
    """Boxes of a resized picture. `factors` holds one for x and one for y for each."""
    scaled = boxes.copy()
    scaled[:, :4] *= np.tile(factors, 2)
    return scaled


def count_end_pixels(boxes: Floats) -> Floats:
    """Pascal VOC's rule: the right and bottom coordinates name pixels inside the box."""
    growth: Floats = np.array([0, 0, 1, 1] if boxes.shape[1] == 4 else [0.5, 0.5, 1, 1, 0])
    return boxes + growth


def _length(vectors: Floats) -> Floats:
    return np.hypot(vectors[:, 0], vectors[:, 1])
