"""Computes precision and recall from detections sorted by class and then by falling confidence."""

from typing import NamedTuple

import numpy as np

from boxscore.core.runs import is_first
from boxscore.core.types import Array, Floats, Indices, Mask

RECALLS = np.linspace(0, 1, 101)
"""The 101 levels of recall at which COCO reads off the precision."""


def hits_for_recalls(objects: Indices, recalls: Floats) -> Indices:
    """Returns how many true positives each class needs for each recall, as classes×recalls.

    `objects` counts the ground-truth boxes of each class. Recalls are compared as floats, as the
    benchmarks' own programs compare them.
    """
    total = np.maximum(objects, 1)[:, None]
    hits = np.floor(recalls * total).astype(int)
    return np.asarray(np.maximum(hits + (hits / total < recalls), 1))


def has_bit(masks: Array, bit: int | Array) -> Mask:
    """Tells for each bit mask whether the bit with this index is set. Arrays broadcast."""
    return np.asarray(masks & (1 << bit) != 0)


class Hits(NamedTuple):
    """The true positives at one IoU threshold. A curve's best precision is always at one."""

    is_hit: Mask
    """Whether each of the sorted detections is one."""
    starts: Indices
    """Where each class starts among them, followed by where the last one ends."""
    precision: Floats
    """The precision of each one's class down to it, and then one spare 0."""

    @classmethod
    def of(
        cls, is_hit: Mask, is_counted: Mask, bounds: Indices, misses: Indices | None = None
    ) -> "Hits":
        """Finds the true positives, given which detections are such and which are not ignored.

        Class c has the detections from `bounds[c]` to `bounds[c + 1]`. If false positives were left
        out of the arrays, `misses` says for each detection how many of its class came before it.
        """
        # Places count only the detections that are not ignored.
        places = np.flatnonzero(is_hit[is_counted])
        bounds = bounds - np.flatnonzero(~is_counted).searchsorted(bounds)
        starts = places.searchsorted(bounds)
        found = starts[1:] - starts[:-1]
        precision = np.arange(1.0, len(places) + 2)
        precision[:-1] -= starts[:-1].astype(float).repeat(found)
        if misses is not None:
            places += misses[is_counted].take(places)
        places -= (bounds[:-1] - 1).repeat(found)
        precision[:-1] /= places
        precision[-1] = 0
        return cls(is_hit, starts, precision)

    @property
    def found(self) -> Indices:
        """The number of true positives of each class."""
        return self.starts[1:] - self.starts[:-1]

    def precisions(self, needed_hits: Indices) -> Floats:
        """Returns the best precision from each recall up, in the shape of `hits_for_recalls`."""
        found = self.found[:, None]
        steps = np.hstack([np.minimum(needed_hits - 1, found), found]) + self.starts[:-1, None]
        # The bits of a positive float sort as it does, and integers compare twice as fast.
        best = np.maximum.reduceat(self.precision.view(np.int64), steps.ravel())
        best = best.reshape(steps.shape)[:, :-1] * (needed_hits <= found)
        return np.asarray(np.maximum.accumulate(best[:, ::-1], axis=1).view(float)[:, ::-1])

    def precision_sums(self) -> Floats:
        """Returns for each class the sum over its true positives of the best precision from there.

        Divided by the class's number of objects, that is the area under its curve.
        """
        by_class = np.split(self.precision, self.starts[1:])[:-1]
        return np.array([np.maximum.accumulate(one[::-1]).sum() for one in by_class])

    def rows_reaching(self, needed_hits: Indices) -> Indices:
        """Returns the index of the detection with which each recall is reached, or else −1."""
        is_reached = needed_hits <= self.found[:, None]
        places = np.where(is_reached, self.starts[:-1, None] + needed_hits - 1, -1)
        return np.asarray(np.append(np.flatnonzero(self.is_hit), -1)[places])


def best_threshold(
    confidence: Floats, is_hit: Mask, is_counted: Mask, objects: int
) -> tuple[float | None, float | None]:
    """Returns the minimum confidence that gives the highest F1, and that F1.

    The arrays have a value for each detection, and `objects` is the number of reference boxes. Both
    results are None if there is no true positive.
    """
    if not is_hit.any():
        return None, None
    true, false = (np.sort(confidence.compress(one)) for one in (is_hit, is_counted & ~is_hit))
    below = np.flatnonzero(is_first(true))
    cuts, hits = true[below], len(true) - below
    f1 = 2 * hits / (hits + len(false) - false.searchsorted(cuts) + objects)
    return float(cuts[f1.argmax()]), float(f1.max())


def known_mean(values: Floats) -> float | None:
    """Returns the mean of the values that are not NaN, or None if there are none."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None
