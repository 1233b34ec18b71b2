"""Computes precision and recall from detections sorted by class and then by falling confidence."""

import numpy as np

from boxscore.core.types import Floats, Indices, Mask

RECALLS = np.linspace(0, 1, 101)
"""The 101 levels of recall at which COCO reads off the precision."""


def hits_for_recalls(objects: Indices) -> Indices:
    """Returns how many true positives each class needs for each of RECALLS, as classes×101.

    `objects` counts the ground-truth boxes of each class. Recalls are compared as floats, as
    pycocotools compares them.
    """
    total = np.maximum(objects, 1)[:, None]
    hits = np.floor(RECALLS * total).astype(int)
    return np.asarray(np.maximum(hits + (hits / total < RECALLS), 1))


def mean_precisions(
    hits: Indices, is_counted: Mask, bounds: Indices, needed_hits: Indices
) -> Floats:
    """Returns each class's AP: the mean over RECALLS of the best precision from that recall up.

    `hits` holds the sorted indices of the true positives among the detections, and `is_counted`
    marks the detections that are not ignored. Class c has the detections from `bounds[c]` to
    `bounds[c + 1]`. `needed_hits` is what `hits_for_recalls` returns.
    """
    counted = np.zeros(len(is_counted) + 1, np.int32)
    np.cumsum(is_counted, out=counted[1:])
    starts = hits.searchsorted(bounds)
    found = np.diff(starts)
    # The best precision is always at a hit, so only those are looked at.
    precision = np.zeros(len(hits) + 1)
    rank = np.arange(1, len(hits) + 1) - starts[:-1].repeat(found)
    np.divide(rank, counted[1:][hits] - counted[bounds[:-1]].repeat(found), out=precision[:-1])
    steps = (
        np.column_stack([np.minimum(needed_hits - 1, found[:, None]), found]) + starts[:-1, None]
    )
    best = np.maximum.reduceat(precision, steps.ravel()).reshape(steps.shape)[:, :-1]
    best[needed_hits > found[:, None]] = 0
    return np.asarray(np.maximum.accumulate(best[:, ::-1], axis=1).mean(axis=1))
