"""Works out what the columns of YOLO rows mean, from what their values can be.

A row is a class, a shape, maybe a confidence, and maybe a track id. The shape is a box, a box and
keypoints, or a polygon. Some tools put the confidence or the id second instead.
"""

from typing import NamedTuple

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.formats.number_rows import Rows
from boxscore.qa.formats.yolo.keypoints import flagged_keypoint_values, likely_pose
from boxscore.qa.model.geometry import mostly_overflow

_UPRIGHT_TOLERANCE = 2e-6
"""How far, in fractions, an upright edge may slant. Exports round to six decimals."""


class Shapes(NamedTuple):
    """The geometry and the confidence of each label row, under one reading of the columns."""

    boxes: Floats
    """The N×4 xyxy boxes in fractions. A polygon gives its bounding box."""
    corners: Floats | None
    """The N×4×2 corners of tilted boxes in fractions, with NaN for others, or None."""
    confidence: Floats
    """Each row's confidence, or NaN."""
    notes: list[str]
    """Sentences that tell the user how the rows were read."""
    keypoint_rows: int = 0
    """How many rows had keypoints, which are dropped."""
    polygon_rows: int = 0
    """How many rows were polygons that became their bounding boxes."""


class Interpretation(NamedTuple):
    """What the columns of a set's label rows were found to mean."""

    shapes: Shapes
    """The likeliest reading of the rows."""
    alternative: tuple[str, Shapes] | None
    """The description and the shapes of another reading that the values allow, if any."""
    track_ids: Floats
    """Each row's track id, or NaN."""


def interpret(rows: Rows, declared_values: int) -> Interpretation:
    """Decides which columns hold the shape, the confidence and the track id, and reads them.

    `declared_values` is the number of keypoint values that a YAML file's `kpt_shape` gives, or 0.
    """
    keypoint_values = declared_values
    if not keypoint_values or not _is_pose(rows, keypoint_values).any():
        keypoint_values = flagged_keypoint_values(rows)
    rows, track_ids = _without_track_ids(rows, keypoint_values)
    if keypoint_values:
        return Interpretation(_read_shapes(rows, keypoint_values), None, track_ids)
    if pose := likely_pose(rows):
        if pose.is_certain:
            return Interpretation(_read_shapes(rows, pose.values), None, track_ids)
        alternative = "a box and keypoints in each row", _read_shapes(rows, pose.values)
        return Interpretation(_read_shapes(rows), alternative, track_ids)
    usual = _read_shapes(rows)
    if not len(rows.length) or (rows.length != 6).any():
        return Interpretation(usual, None, track_ids)
    second = Shapes(LAYOUTS["cxcywh"].corners(rows.columns(2, 4)), None, rows.column(1), [])
    if mostly_overflow(usual.boxes, second.boxes):
        note = "The second column was read as the confidence: only then do the boxes fit the image."
        alternative = "the confidence in the last column", usual
        return Interpretation(second._replace(notes=[note]), alternative, track_ids)
    return Interpretation(usual, ("the confidence in the second column", second), track_ids)


def _is_pose(rows: Rows, keypoint_values: int) -> Mask:
    """Tells for each row whether its length fits a class, a box and this many keypoint values.

    Up to two more values are allowed, for a confidence and a track id.
    """
    return (
        (rows.length >= 5 + keypoint_values)
        & (rows.length <= 7 + keypoint_values)
        & (keypoint_values > 0)
    )


def _without_track_ids(rows: Rows, keypoint_values: int) -> tuple[Rows, Floats]:
    """Removes any column of track ids, and returns the shorter rows and each row's id or NaN.

    Ids show as whole numbers of which some are 2 or more, which no fraction or confidence is.
    """
    if len(rows.length) and np.isin(rows.length, (6, 7)).all():
        for index in (1, 5) if (rows.length == 7).all() else (1,):
            ids = rows.column(index)
            if _is_whole(ids).all() and ((ids >= 2) | (ids == -1)).any():
                start, values = (
                    rows.start - np.arange(len(ids)),
                    np.delete(rows.values, rows.start + index),
                )
                return rows._replace(start=start, length=rows.length - 1, values=values), ids
    last = rows.column(rows.length - 1)
    can_be_id = _is_whole(last) & (last >= 0) & (rows.length > 5)
    can_be_id &= rows.length != 5 + keypoint_values
    # A lone object has the id 1 throughout. Triangles that all end on the bottom edge do not occur.
    is_longest = rows.length == 7 + keypoint_values
    all_end_in_ids = is_longest.any() and can_be_id[is_longest].all()
    is_tracked = (last[can_be_id] >= 2).any() or (
        all_end_in_ids and rows.length.max() == 7 + keypoint_values
    )
    has_id = can_be_id & is_tracked
    return rows._replace(length=rows.length - has_id), np.where(has_id, last, np.nan)


def _is_whole(values: Floats) -> Mask:
    """Tells for each value whether it is a whole number."""
    return np.asarray(values == np.floor(values))


@np.errstate(invalid="ignore", over="ignore")
def _read_shapes(rows: Rows, keypoint_values: int = 0) -> Shapes:
    """Reads rows that have no track ids as boxes or polygons, each perhaps with a confidence.

    `keypoint_values` is how many values to skip after the box of a pose row.
    """
    is_pose = _is_pose(rows, keypoint_values)
    length = rows.length - keypoint_values * is_pose
    # A class and pairs of coordinates make an odd length, so one more is a confidence.
    confidence = np.where(length % 2, np.nan, rows.column(rows.length - 1))
    boxes = LAYOUTS["cxcywh"].corners(rows.columns(1, 4))
    points: Indices = (length - 1) // 2
    point_counts = np.unique(points[points > 2]).tolist()
    corners = np.full((len(boxes), 4, 2), np.nan) if point_counts == [4] else None
    for count in point_counts:
        chosen = np.flatnonzero(points == count)
        outline = rows.take(chosen).columns(1, 2 * count).reshape(-1, count, 2)
        boxes[chosen] = np.hstack([outline.min(axis=1), outline.max(axis=1)])
        if corners is not None:
            edges = np.abs(outline - np.roll(outline, 1, axis=1))
            tilted = (edges.min(axis=2) > _UPRIGHT_TOLERANCE).any(axis=1)
            corners[chosen[tilted]] = outline[tilted]
    polygons = int((points > 2).sum()) if corners is None else 0
    notes = [f"{polygons:,} polygon rows were read as their bounding boxes."] if polygons else []
    if corners is not None and np.isnan(corners).all():
        corners = None
    return Shapes(boxes, corners, confidence, notes, int(is_pose.sum()), polygons)
