"""Makes one box and one label of a group. Groups are numbered from 0, in order, with no gap."""

from typing import NamedTuple

import numpy as np

from boxscore.core.runs import best_rows, is_first
from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices
from boxscore.qa.alignment.pooling.pool import NO_CLASS
from boxscore.qa.model.geometry import Geometry, rotate_points

FAR_OFF = 6
"""An edge counts half at so many times the median error."""


class Frames(NamedTuple):
    """For each object, the axes of its first box. Along them, rotated boxes have edges too."""

    angles: Floats | None

    @staticmethod
    def of(boxes: Geometry, group: Indices) -> "Frames":
        return Frames(boxes.angles()[is_first(group)] if boxes.is_rotated else None)

    def edges(self, boxes: Floats, group: Indices) -> Floats:
        """A row each for left, top, right and bottom, and if rotated for the turn in the frame."""
        if self.angles is None:
            return np.ascontiguousarray(boxes.T)
        # A box is the same after a quarter turn with its sides swapped.
        quarters, turn = np.divmod(boxes[:, 4] - self.angles[group] + 45, 90)
        half = np.where(quarters % 2, boxes.T[3:1:-1], boxes.T[2:4]) / 2
        centre = np.array(rotate_points(boxes.T[:2], -self.angles[group]))
        return np.vstack([centre - half, centre + half, turn - 45])

    def boxes(self, edges: Floats, group: Indices) -> Floats:
        if self.angles is None:
            return np.ascontiguousarray(edges.T)
        low, high, angles = edges[:2], edges[2:4], self.angles[group]
        rows = *rotate_points((low + high) / 2, angles), *(high - low), angles + edges[4]
        return np.column_stack(rows).round(9)


def medians(values: Floats, weights: Floats, group: Indices) -> Floats:
    """The weighted median of each row in each group. It lies between the two nearest values."""
    starts = np.flatnonzero(is_first(group))
    if not len(starts):
        return values
    offsets = values - values.take(starts[group], axis=1)
    # Squeezed under a half, an offset sorts within its group.
    orders = np.argsort(group + offsets / (2 + 2 * np.abs(offsets)))
    shares = (weights / np.add.reduceat(weights, starts)[group]).take(orders)
    places, middles = shares.cumsum(axis=1) - shares / 2, np.arange(len(starts)) + 0.5
    found = [
        np.interp(middles, *one) for one in zip(places, map(np.take, offsets, orders), strict=True)
    ]
    return np.asarray(values.take(starts, axis=1) + found)


def robust_means(edges: Floats, weights: Floats, group: Indices) -> Floats:
    """From the medians, a step towards the mean in which far-off edges count less (Cauchy weights).

    A median alone wastes most of what a few careful annotators drew.
    """
    middle = medians(edges, weights, group)
    tells = np.flatnonzero(np.bincount(group)[group] > 2)
    offsets = edges - middle.take(group, axis=1)
    sides = np.tile(middle[2:4] - middle[:2], (2, 1)).clip(1e-12)
    units = np.vstack([sides, np.full_like(middle[4:], np.degrees(1))])
    errors = np.abs(offsets) / units.take(group, axis=1)
    usual = (
        np.median(errors[:4].take(even_sample(tells, 1 << 12), axis=1)) if len(tells) else np.inf
    )
    pulls = weights / (1 + (errors / (FAR_OFF * usual + 1e-12)) ** 2)
    starts = np.flatnonzero(is_first(group))
    shifts, totals = (np.add.reduceat(one, starts, axis=1) for one in (pulls * offsets, pulls))
    return np.asarray(middle + shifts / totals)


def within_drawn(edges: Floats, drawn: Floats, group: Indices) -> Floats:
    """No edge lies beyond all that were drawn, so a box that everyone drew alike stays as it is."""
    starts = np.flatnonzero(is_first(group))
    low, high = (pick.reduceat(drawn, starts, axis=1) for pick in (np.minimum, np.maximum))
    return np.asarray(edges.round(6).clip(low, high))


def elect(labels: Indices, votes: Floats, group: Indices, count: int) -> tuple[Indices, Indices]:
    """The label with the most votes in each group, and how many boxes have it."""
    ballots, ballot = np.unique(group << 32 | labels - NO_CLASS, return_inverse=True)
    totals = np.bincount(ballot, votes * (labels != NO_CLASS), len(ballots))
    winners = best_rows(ballots >> 32, totals, count)
    return (ballots[winners] & 0xFFFFFFFF) + NO_CLASS, np.bincount(ballot)[winners]
