"""Tells pose rows from polygon rows. Both are a class and a long run of fractions."""

from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats
from boxscore.qa.formats.number_rows import Rows

_SAMPLE_ROWS = 2000
"""How many rows are examined."""
_MAJORITY = 0.7
"""The share of rows or of keypoints that counts as most of them."""


class Pose(NamedTuple):
    """The finding that label rows hold a box and keypoints, and not a polygon."""

    values: int
    """How many keypoint values follow the box in each row."""
    is_certain: bool
    """Whether the rows cannot also be read as polygons."""


def flagged_keypoint_values(rows: Rows) -> int:
    """Counts the keypoint values in a row if they are (x, y, visibility) triples, else returns 0.

    Some visibility must be 2, since 0 and 1 could also be a polygon's coordinates.
    """
    long = rows.take(rows.length >= 8)
    if not len(long.length) or np.ptp(long.length) > 1:  # A track id may be missing.
        return 0
    values = (int(long.length.min()) - 5) // 3 * 3
    flags = long.columns(5, values)[:, 2::3]
    return values if np.isin(flags, (0, 1, 2)).all() and (flags == 2).any() else 0


@np.errstate(invalid="ignore", over="ignore", divide="ignore")
def likely_pose(rows: Rows) -> Pose | None:
    """Judges by their geometry whether rows hold keypoints, and returns None if they do not.

    The rows must have no track ids. Rows of different lengths are taken to be polygons.
    """
    long = rows.take(np.flatnonzero(rows.length > 6))
    if not len(long.length) or np.ptp(long.length):
        return None
    width = int(long.length[0]) - 1
    table = long.take(np.arange(min(len(long.length), _SAMPLE_ROWS))).columns(1, width)
    fits = [
        (
            _share_inside_boxes(table[:, :4], table[:, 4 : 4 + values], dimensions),
            dimensions,
            values,
        )
        for dimensions in (2, 3)
        for values in (width - 4, width - 5)  # The last value may be a confidence.
        if values % dimensions == 0
    ]
    share, _, values = max(fits)
    points = table[:, : width // 2 * 2].reshape(len(table), -1, 2)
    if share < _MAJORITY or _are_parallelograms(points):
        return None
    return Pose(values, is_certain=not _are_outlines(points))


def _share_inside_boxes(boxes: Floats, values: Floats, dimensions: int) -> float:
    """Returns the share of rows whose visible keypoints mostly lie in or just around their box.

    `boxes` is N×4 cxcywh, and `values` has `dimensions` numbers for each keypoint of each row.
    """
    points = values.reshape(len(boxes), -1, dimensions)[..., :2]
    offsets = (points - boxes[:, None, :2]) / boxes[:, None, 2:]
    is_visible = (points > 0).all(axis=2)  # Hidden keypoints are written as 0 or −1.
    is_inside = is_visible & (np.abs(offsets) <= 0.65).all(axis=2)
    fits = is_inside.sum(axis=1) >= _MAJORITY * is_visible.sum(axis=1)
    return float(fits.mean())


def _are_outlines(points: Floats) -> bool:
    """Tells whether most rows of N×K×2 points go round a shape once, the second near the rest.

    In a pose row, the second point would be the box's width and height, which can be anywhere.
    """
    steps = np.abs(points - np.roll(points, 1, axis=1)).sum(axis=(1, 2))
    goes_round_once = steps <= 3.2 * np.ptp(points, axis=1).sum(axis=1)
    rest = np.delete(points, 1, axis=1)
    extent = np.ptp(rest, axis=1).max(axis=1, keepdims=True)
    is_near = (points[:, 1] >= rest.min(axis=1) - extent) & (
        points[:, 1] <= rest.max(axis=1) + extent
    )
    return bool((goes_round_once & is_near.all(axis=1)).mean() >= _MAJORITY)


def _are_parallelograms(points: Floats) -> bool:
    """Tells whether most rows of N×K×2 points are the four corners of a parallelogram.

    A rotated box is one in fractions, whatever its image's aspect ratio.
    """
    if points.shape[1] != 4:
        return False
    gaps = np.abs(points[:, 0] + points[:, 2] - points[:, 1] - points[:, 3]).max(axis=1)
    return bool((gaps < 0.01).mean() >= _MAJORITY)
