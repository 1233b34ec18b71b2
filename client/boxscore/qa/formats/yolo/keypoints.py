"""Tells pose rows from polygon rows. Both are a class and a long run of fractions."""

from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats
from boxscore.qa.formats.number_rows import Rows

_SAMPLE = 2000
_MOST = 0.7


class Pose(NamedTuple):
    values: int
    """How many values of keypoints follow the box."""
    is_certain: bool
    """False if the rows would pass for polygons too."""


def flagged_pose(rows: Rows) -> int:
    """The values of keypoints, if every third is a visibility flag. Only a 2 is no fraction."""
    long = rows.take(rows.length >= 8)
    if not len(long.length) or np.ptp(long.length) > 1:  # A track id may be missing.
        return 0
    values = (int(long.length.min()) - 5) // 3 * 3
    flags = long.columns(5, values)[:, 2::3]
    return values if np.isin(flags, (0, 1, 2)).all() and (flags == 2).any() else 0


@np.errstate(invalid="ignore", over="ignore", divide="ignore")
def likely_pose(rows: Rows) -> Pose | None:
    """Judges rows without track ids by their geometry. Polygons seldom all have one length."""
    long = rows.take(np.flatnonzero(rows.length > 6))
    if not len(long.length) or np.ptp(long.length):
        return None
    width = int(long.length[0]) - 1
    table = long.take(np.arange(min(len(long.length), _SAMPLE))).columns(1, width)
    fits = [
        (_share_that_fits(table[:, :4], table[:, 4 : 4 + values], dimensions), dimensions, values)
        for dimensions in (2, 3)
        for values in (width - 4, width - 5)  # The last value may be a confidence.
        if values % dimensions == 0
    ]
    share, _, values = max(fits)
    points = table[:, : width // 2 * 2].reshape(len(table), -1, 2)
    if share < _MOST or _are_parallelograms(points):
        return None
    return Pose(values, is_certain=not _are_outlines(points))


def _share_that_fits(boxes: Floats, values: Floats, dimensions: int) -> float:
    """The share of rows whose keypoints mostly lie in their box."""
    points = values.reshape(len(boxes), -1, dimensions)[..., :2]
    offsets = (points - boxes[:, None, :2]) / boxes[:, None, 2:]
    is_shown = (points > 0).all(axis=2)  # Hidden keypoints are written as 0 or −1.
    is_inside = is_shown & (np.abs(offsets) <= 0.65).all(axis=2)
    fits = is_inside.sum(axis=1) >= _MOST * is_shown.sum(axis=1)
    return float(fits.mean())


def _are_outlines(points: Floats) -> bool:
    """Whether the points go round a shape once, with the second near the rest.

    In a pose row, the second point would be the box's width and height, which can be anywhere.
    """
    steps = np.abs(points - np.roll(points, 1, axis=1)).sum(axis=(1, 2))
    goes_round_once = steps <= 3.2 * np.ptp(points, axis=1).sum(axis=1)
    rest = np.delete(points, 1, axis=1)
    reach = np.ptp(rest, axis=1).max(axis=1, keepdims=True)
    is_near = (points[:, 1] >= rest.min(axis=1) - reach) & (
        points[:, 1] <= rest.max(axis=1) + reach
    )
    return bool((goes_round_once & is_near.all(axis=1)).mean() >= _MOST)


def _are_parallelograms(points: Floats) -> bool:
    """Oriented boxes are, whatever the image's proportions."""
    if points.shape[1] != 4:
        return False
    gaps = np.abs(points[:, 0] + points[:, 2] - points[:, 1] - points[:, 3]).max(axis=1)
    return bool((gaps < 0.01).mean() >= _MOST)
