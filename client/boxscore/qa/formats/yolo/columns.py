"""Works out what the columns of YOLO rows mean, from what their values can be.

A row is a class, a shape, maybe a confidence, and maybe a track id. The shape is a box, a box and
keypoints, or a polygon. Some tools put the confidence or the id second instead.
"""

from typing import NamedTuple

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.formats.number_rows import Rows
from boxscore.qa.formats.yolo.keypoints import flagged_pose, likely_pose
from boxscore.qa.model.geometry import mostly_overflow

_UPRIGHT_TOLERANCE = 2e-6  # Exports round to six decimals.


class Shapes(NamedTuple):
    boxes: Floats
    corners: Floats | None
    confidence: Floats
    notes: list[str]
    keypoint_rows: int = 0
    polygon_rows: int = 0


class Meaning(NamedTuple):
    shapes: Shapes
    alternative: tuple[str, Shapes] | None
    """Another reading that the values allow, in words and as shapes."""
    track_ids: Floats
    """NaN for a row that has none."""


def interpret(rows: Rows, declared_keypoints: int) -> Meaning:
    """`declared_keypoints` is the count of values that a YAML file's `kpt_shape` gives."""
    keypoints = declared_keypoints
    if not keypoints or not _is_pose(rows, keypoints).any():
        keypoints = flagged_pose(rows)
    rows, track_ids = _without_track_ids(rows, keypoints)
    if keypoints:
        return Meaning(_shapes(rows, keypoints), None, track_ids)
    if pose := likely_pose(rows):
        if pose.is_certain:
            return Meaning(_shapes(rows, pose.values), None, track_ids)
        alternative = "a box and keypoints in each row", _shapes(rows, pose.values)
        return Meaning(_shapes(rows), alternative, track_ids)
    usual = _shapes(rows)
    if not len(rows.length) or (rows.length != 6).any():
        return Meaning(usual, None, track_ids)
    second = Shapes(LAYOUTS["cxcywh"].corners(rows.columns(2, 4)), None, rows.column(1), [])
    if mostly_overflow(usual.boxes, second.boxes):
        note = "The second column was read as the confidence: only then do the boxes fit the image."
        alternative = "the confidence in the last column", usual
        return Meaning(second._replace(notes=[note]), alternative, track_ids)
    return Meaning(usual, ("the confidence in the second column", second), track_ids)


def _is_pose(rows: Rows, keypoints: int) -> Mask:
    return (rows.length >= 5 + keypoints) & (rows.length <= 7 + keypoints) & (keypoints > 0)


def _without_track_ids(rows: Rows, keypoints: int) -> tuple[Rows, Floats]:
    """An id is a whole number, and no fraction or confidence is 2 or more."""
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
    can_be_id &= rows.length != 5 + keypoints
    # A lone object has the id 1 throughout. Triangles that all end on the bottom edge do not occur.
    is_longest = rows.length == 7 + keypoints
    all_end_in_ids = is_longest.any() and can_be_id[is_longest].all()
    is_tracked = (last[can_be_id] >= 2).any() or (
        all_end_in_ids and rows.length.max() == 7 + keypoints
    )
    has_id = can_be_id & is_tracked
    return rows._replace(length=rows.length - has_id), np.where(has_id, last, np.nan)


def _is_whole(values: Floats) -> Mask:
    return np.asarray(values == np.floor(values))


@np.errstate(invalid="ignore", over="ignore")
def _shapes(rows: Rows, keypoints: int = 0) -> Shapes:
    is_pose = _is_pose(rows, keypoints)
    length = rows.length - keypoints * is_pose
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
