"""Learns how each annotator draws, from how their boxes differ from the consensus."""

from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Indices
from boxscore.qa.scoring.consensus.fusion import medians

ROUNDS = 2
"""More would let the best annotators, who pull the consensus, confirm themselves."""
ORDINARY_BOXES = 5
"""Everyone starts as if they had drawn so many boxes like the average annotator."""
FINEST_ERROR, LARGEST_MARGIN = 0.01, 0.1
"""In sides. The first keeps a weight finite, and the second a wild box from passing for a habit."""

_OUTWARDS = np.array([[-1], [-1], [1], [1]])


class Skills(NamedTuple):
    weights: Floats
    """For each annotator, the inverse variance of their edges. The average one's is 1."""
    edges: Floats
    """Each box without the margin that its annotator usually leaves."""


def learn_skills(drawn: Floats, group: Indices, person: Indices, people: int) -> Skills:
    size = np.bincount(group)
    tells = size[group] > 2  # Of two boxes, neither shows which is off.
    evidence = np.bincount(person, tells, people) + ORDINARY_BOXES

    def usual(values: Floats) -> Floats:
        return np.asarray(np.bincount(person, values * tells, people) / evidence)

    weights, edges = np.ones(people), drawn.copy()
    for _ in range(ROUNDS if tells.any() else 0):
        consensus = medians(edges[:4], weights[person], group).take(group, axis=1)
        sides = np.tile(consensus[2:] - consensus[:2], (2, 1)).clip(1e-12) * _OUTWARDS
        margins = ((drawn[:4] - consensus) / sides).clip(-LARGEST_MARGIN, LARGEST_MARGIN)
        edges[:4] = drawn[:4] - usual(margins.mean(axis=0))[person] * sides
        # Errors count against those of others on the same object, as some objects are harder.
        errors = np.log(np.abs((edges[:4] - consensus) / sides).sum(axis=0) / 2 + FINEST_ERROR)
        weights = np.exp(-2 * usual(errors - (np.bincount(group, errors) / size)[group]))
    return Skills(weights, edges)
