"""Fuses the boxes of each object into one box with one class.

Throughout, `group` gives the object of each box. It is sorted, starts at 0 and has no gaps.
"""

from typing import NamedTuple

import numpy as np

from boxscore.core.runs import best_rows, is_first
from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices
from boxscore.qa.alignment.pooling.pool import NO_CLASS
from boxscore.qa.model.geometry import Geometry, rotate_points

HALF_WEIGHT_ERROR = 6
"""The multiple of the median error at which an edge gets half its weight in the mean."""


class ObjectAxes(NamedTuple):
    """The axes of each object's first box. Along these, rotated boxes have edges to average."""

    angles: Floats | None
    """The rotation of each object's axes in degrees, or None if all boxes are upright."""

    @staticmethod
    def of(boxes: Geometry, group: Indices) -> "ObjectAxes":
        """Takes each object's axes from its first box. `group` gives the object of each box."""
        return ObjectAxes(boxes.angles()[is_first(group)] if boxes.is_rotated else None)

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


def robust_means(edges: Floats, weights: Floats, group: Indices) -> Floats:
    """Averages K×N edges within each group, as K×groups, giving far-off edges little weight.

    It takes one step from the medians with Cauchy weights, because a median alone wastes most of
    what a few careful annotators drew.
    """
    middle = medians(edges, weights, group)
    informative = np.flatnonzero(np.bincount(group)[group] > 2)
    offsets = edges - middle.take(group, axis=1)
    sides = np.tile(middle[2:4] - middle[:2], (2, 1)).clip(1e-12)
    units = np.vstack([sides, np.full_like(middle[4:], np.degrees(1))])
    errors = np.abs(offsets) / units.take(group, axis=1)
    usual = (
        np.median(errors[:4].take(even_sample(informative, 1 << 12), axis=1))
        if len(informative)
        else np.inf
    )
    influence = weights / (1 + (errors / (HALF_WEIGHT_ERROR * usual + 1e-12)) ** 2)
    starts = np.flatnonzero(is_first(group))
    shifts, totals = (
        np.add.reduceat(one, starts, axis=1) for one in (influence * offsets, influence)
    )
    return np.asarray(middle + shifts / totals)


def clip_to_drawn(edges: Floats, drawn: Floats, group: Indices) -> Floats:
    """Limits each object's fused edges (K×groups) to the range of those that were `drawn` (K×N).

    So a box that everyone drew alike stays exactly as it is.
    """
    starts = np.flatnonzero(is_first(group))
    low, high = (pick.reduceat(drawn, starts, axis=1) for pick in (np.minimum, np.maximum))
    return np.asarray(edges.round(6).clip(low, high))


def winning_labels(
    labels: Indices, votes: Floats, group: Indices, count: int
) -> tuple[Indices, Indices]:
    """Returns the most voted class in each of `count` groups, and how many boxes have it.

    `votes` is the weight of each box's vote. A box with no class gives none.
    """
    choices, choice = np.unique(group << 32 | labels - NO_CLASS, return_inverse=True)
    totals = np.bincount(choice, votes * (labels != NO_CLASS), len(choices))
    winners = best_rows(choices >> 32, totals, count)
    return (choices[winners] & 0xFFFFFFFF) + NO_CLASS, np.bincount(choice)[winners]
