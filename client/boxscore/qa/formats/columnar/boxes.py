"""Splits an array of boxes into the coordinate columns that the CSV reader knows."""

from typing import Any

import numpy as np
import pyarrow as pa

from boxscore.core.layouts import LAYOUTS
from boxscore.core.vocabulary import ROTATED


def box_columns(boxes: Any, box_format: str) -> dict[str, Any]:
    """Converts N×4 or N×5 boxes to an Arrow array for each coordinate, by column title.

    Upright boxes become xyxy. A box that is all NaN becomes nulls, which mean no box.
    """
    titles = ["bbox_cx", "bbox_cy", "bbox_w", "bbox_h", "angle"]
    if box_format != ROTATED:
        titles = ["bbox_xmin", "bbox_ymin", "bbox_xmax", "bbox_ymax"]
        boxes = LAYOUTS[box_format].corners(boxes)
    is_null = np.logical_and.reduce(np.isnan(boxes.T))
    mask = is_null if is_null.any() else None
    return {title: pa.array(one, mask=mask) for title, one in zip(titles, boxes.T, strict=True)}
