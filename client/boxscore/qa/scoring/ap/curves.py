"""From detections in order, by class and then surest first, to points of precision and recall."""

import numpy as np

from boxscore.core.types import Floats, Indices, Mask

RECALLS = np.linspace(0, 1, 101)


def hits_for_recalls(objects: Indices) -> Indices:
    """For each class, how many hits reach each of RECALLS, as floats compare."""
    total = np.maximum(objects, 1)[:, None]
    hits = np.floor(RECALLS * total).astype(int)
    return np.asarray(np.maximum(hits + (hits / total < RECALLS), 1))


def mean_precisions(hits: Indices, counts: Mask, bounds: Indices, needed: Indices) -> Floats:
    """For each class, the mean over RECALLS of the best precision at that recall or a higher one.

    `hits` are places among the detections, of which only some count. `bounds` divides the classes.
    """
    counted = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=counted[1:])
    starts = hits.searchsorted(bounds)
    found = np.diff(starts)
    # The best precision is always at a hit, so only those are looked at.
    precision = np.zeros(len(hits) + 1)
    rank = np.arange(1, len(hits) + 1) - starts[:-1].repeat(found)
    np.divide(rank, counted[1:][hits] - counted[bounds[:-1]].repeat(found), out=precision[:-1])
    steps = np.column_stack([np.minimum(needed - 1, found[:, None]), found]) + starts[:-1, None]
    best = np.maximum.reduceat(precision, steps.ravel()).reshape(steps.shape)[:, :-1]
    best[needed > found[:, None]] = 0
    return np.asarray(np.maximum.accumulate(best[:, ::-1], axis=1).mean(axis=1))
