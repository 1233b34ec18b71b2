"""Finds the boxes whose size or shape is far from the rest of their class."""

import numpy as np

from boxscore.core.runs import is_first
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.qa.alignment import Alignment
from boxscore.qa.scoring.suspects.suspects import Suspects

FEWEST_BOXES = 20
"""How many boxes a class needs before any of them can be called an outlier."""
FENCE = 3
"""How many interquartile ranges beyond a quartile make an outlier. It is Tukey's "far out"."""
LEAST_IQR = 0.35
"""The floor on the interquartile range of log sizes and shapes. Among near-equal boxes, an outlier
must then still be about three times the usual, or a third of it."""


def find_outliers(alignment: Alignment, is_usable: Mask) -> Suspects:
    """Finds the usable candidate boxes whose size or aspect ratio is far from their class's.

    Their suspicion stays under 0.5, since unusual objects are real too.
    """
    side = alignment.candidate
    rows = np.flatnonzero(is_usable & ~side.crowd)
    image = side.image[rows]
    width, height = (np.log(one[rows]) for one in side.geometry.sides())
    # Sizes are relative to the image's, as a set may mix resolutions. Boxes on images of unknown
    # size form groups of their own.
    image_scale = np.where(
        alignment.images.in_pixels, np.log(alignment.images.size).mean(axis=1), 0
    )[image]
    group = 2 * side.label[rows] + np.isnan(image_scale)
    # A rotated box may call either side its width.
    shape = width - height if alignment.box_format == "xyxy" else np.abs(width - height)
    size = (width + height) / 2 - np.nan_to_num(image_scale)
    distance = np.maximum(_iqrs_beyond_quartiles(size, group), _iqrs_beyond_quartiles(shape, group))
    is_far = distance > FENCE
    return Suspects("outlier", (1 - FENCE / distance[is_far]) / 2, rows[is_far])


def _iqrs_beyond_quartiles(values: Floats, group: Indices) -> Floats:
    """Returns how many interquartile ranges each value lies beyond its group's nearer quartile.

    It is negative between the quartiles, and 0 in a group that is too small to judge.
    """
    order = np.argsort(values)
    order = order[stable_order(group[order])]
    starts = np.flatnonzero(is_first(group[order]))
    counts = np.diff(starts, append=len(order))
    low, high = (values[order[starts + (counts - 1) * quarters // 4]] for quarters in (1, 3))
    iqr = np.where(counts < FEWEST_BOXES, np.inf, np.maximum(high - low, LEAST_IQR))
    own = group[order[starts]].searchsorted(group)
    return np.asarray(np.maximum(low[own] - values, values - high[own]) / iqr[own])
