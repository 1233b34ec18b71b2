"""Boxes of a size or shape far from the rest of their class."""

import numpy as np

from boxscore.core.runs import is_first
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import Alignment
from boxscore.qa.scoring.suspects.suspects import Suspects

FEWEST_BOXES = 20
"""A class with fewer has no usual size."""
FENCE = 3
"""Tukey's "far out": so many interquartile ranges beyond a quartile."""
LEAST_RANGE = 0.35
"""In a class of near-equal boxes, an outlier is still about three times or a third of the usual."""


def find_outliers(alignment: Alignment, is_usable: Mask) -> Suspects:
    """Never as suspect as an even chance, since odd objects are real too."""
    side = alignment.candidate
    rows = np.flatnonzero(is_usable & ~side.crowd)
    image = side.image[rows]
    width, height = (np.log(one[rows]) for one in side.geometry.sides())
    # Against the image where that is known, as a set may mix resolutions. Units never mix.
    frame = np.where(alignment.images.in_pixels, np.log(alignment.images.size).mean(axis=1), 0)[
        image
    ]
    group = 2 * side.label[rows] + np.isnan(frame)
    # A rotated box may call either side its width.
    shape = width - height if alignment.box_format == "xyxy" else np.abs(width - height)
    size = (width + height) / 2 - np.nan_to_num(frame)
    distance = np.maximum(_ranges_out(size, group), _ranges_out(shape, group))
    is_far = distance > FENCE
    return Suspects("outlier", (1 - FENCE / distance[is_far]) / 2, rows[is_far])


def _ranges_out(values: Floats, group: Indices) -> Floats:
    """How far each value lies beyond the nearer quartile of its group."""
    order = np.argsort(values)
    order = order[stable_order(group[order])]
    starts = np.flatnonzero(is_first(group[order]))
    counts = np.diff(starts, append=len(order))
    low, high = (values[order[starts + (counts - 1) * quarters // 4]] for quarters in (1, 3))
    spread = np.where(counts < FEWEST_BOXES, np.inf, np.maximum(high - low, LEAST_RANGE))
    own = group[order[starts]].searchsorted(group)
    return np.asarray(np.maximum(low[own] - values, values - high[own]) / spread[own])
