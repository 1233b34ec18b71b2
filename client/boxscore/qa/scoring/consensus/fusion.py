"""Fuses the boxes of each object into one box.

Throughout, `group` gives the object of each box. It is sorted, starts at 0 and has no gaps.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boxscore.core.runs import is_first
from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices, Rows
from boxscore.qa.alignment.pooling.pool import BOXES_AT_A_TIME
from boxscore.qa.model.geometry import Geometry, rotate_points

HALF_WEIGHT_ERROR = 6
"""The multiple of the median error at which an edge gets half its weight in the mean."""


class ObjectAxes(NamedTuple):
    """The axes of each object's first box. Along these, rotated boxes have edges to average."""

    angles: Floats | None
    """The rotation of each object's axes in degrees, or None if all boxes are upright."""

    @staticmethod
    def of(boxes: Geometry, first: Indices) -> "ObjectAxes":
        """Takes each object's axes from its first box, whose row is in `first`."""
        return ObjectAxes(boxes.angles()[first] if boxes.is_rotated else None)

    def edges(self, boxes: Floats, group: Indices) -> Floats:
        """Converts N boxes to 4×N left, top, right and bottom along the axes of their objects.

        Rotated boxes get a fifth row, with their angle to those axes from −45° to 45°.
        """
        if self.angles is None:
            return np.ascontiguousarray(boxes.T)
        # A box rotated by 90° with its sides swapped is the same box.
        quarters, angle = np.divmod(boxes[:, 4] - self.angles[group] + 45, 90)
        half = np.where(quarters % 2, boxes.T[3:1:-1], boxes.T[2:4]) / 2
        centre = np.array(rotate_points(boxes.T[:2], -self.angles[group]))
        return np.vstack([centre - half, centre + half, angle - 45])

    def boxes(self, edges: Floats, group: Indices) -> Floats:
        """Converts 4×N or 5×N edges along the objects' axes back to N `xyxy` or `cxcywhr` boxes."""
        if self.angles is None:
            return np.ascontiguousarray(edges.T)
        low, high, angles = edges[:2], edges[2:4], self.angles[group]
        rows = *rotate_points((low + high) / 2, angles), *(high - low), angles + edges[4]
        return np.column_stack(rows).round(9)


def object_batches(group: Indices) -> Iterator[tuple[slice, Indices]]:
    """Yields the boxes in batches of whole objects: their rows, and their objects from 0.

    There is always one batch, which may be empty.
    """
    starts = np.unique(group.searchsorted(group[::BOXES_AT_A_TIME])).tolist() or [0]
    for start, stop in pairwise([*starts, len(group)]):
        yield slice(start, stop), group[start:stop] - group[start : start + 1]


def medians(values: Floats, weights: Floats, group: Indices) -> Floats:
    """Returns the weighted median of each row of K×N values within each group, as K×groups.

    It is interpolated between the two nearest values.
    """
    starts = np.flatnonzero(is_first(group))
    if not len(starts):
        return values
    offsets = values - values.take(starts[group], axis=1)
    # Each offset is squeezed to under a half, so that one sort orders all groups separately.
    orders = np.argsort(group + offsets / (2 + 2 * np.abs(offsets)))
    shares = (weights / np.add.reduceat(weights, starts)[group]).take(orders)
    places, middles = shares.cumsum(axis=1) - shares / 2, np.arange(len(starts)) + 0.5
    found = [
        np.interp(middles, *one) for one in zip(places, map(np.take, offsets, orders), strict=True)
    ]
    return np.asarray(values.take(starts, axis=1) + found)


def fuse(
    drawn: Callable[[Rows], Floats],
    plain: Callable[[Rows], Floats],
    weights: Floats,
    group: Indices,
) -> Floats:
    """Averages the boxes' edges within each group, as K×groups, giving far-off ones little weight.

    It takes one step from the medians with Cauchy weights, because a median alone wastes most of
    what a few careful annotators drew.

    Args:
        drawn: Returns the K×N edges of some boxes as they were drawn. The result stays within
            these, so a box that everyone drew alike stays exactly as it is.
        plain: Returns those edges without their annotators' usual margins, which are averaged.
        weights: The weight of each box.
        group: The object of each box.
    """
    middle = np.hstack(
        [medians(plain(some), weights[some], own) for some, own in object_batches(group)]
    )
    sample = even_sample(np.flatnonzero((np.bincount(group) > 2)[group]), 1 << 12)
    _, errors = _errors(plain(sample), middle.take(group[sample], axis=1))
    usual = np.median(errors[:4]) if len(sample) else np.inf
    for some, own in object_batches(group):
        starts, centres = np.flatnonzero(is_first(own)), middle.take(group[some], axis=1)
        offsets, errors = _errors(plain(some), centres)
        influence = weights[some] / (1 + (errors / (HALF_WEIGHT_ERROR * usual + 1e-12)) ** 2)
        shifts, totals = (
            np.add.reduceat(one, starts, axis=1) for one in (influence * offsets, influence)
        )
        edges = drawn(some)
        low, high = (pick.reduceat(edges, starts, axis=1) for pick in (np.minimum, np.maximum))
        objects = group[some][starts]
        middle[:, objects] = (middle[:, objects] + shifts / totals).round(6).clip(low, high)
    return middle


def _errors(edges: Floats, middle: Floats) -> tuple[Floats, Floats]:
    """Returns how far K×N edges lie from K×N medians: as offsets, and as shares of their sides."""
    offsets = edges - middle
    sides = np.tile(middle[2:4] - middle[:2], (2, 1)).clip(1e-12)
    return offsets, np.abs(offsets) / np.vstack([sides, np.full_like(middle[4:], np.degrees(1))])
