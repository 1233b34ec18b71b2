"""Learns how each annotator draws, from how their boxes differ from the consensus."""

from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Indices
from boxscore.qa.scoring.consensus.fusion import all_medians, object_batches

ROUNDS = 2
"""How often the weights are estimated anew. More rounds would let the best annotators, who pull the
consensus towards them, confirm themselves."""
PRIOR_BOXES = 5
"""How many boxes of average quality each annotator is credited with before their own count."""
FINEST_ERROR, LARGEST_MARGIN = 0.01, 0.1
"""Bounds as fractions of a box's side. The first keeps a weight finite, and the second keeps one
wild box from passing for a habitual margin."""

_OUTWARDS = np.array([[-1], [-1], [1], [1]])
"""The sign of a move away from a box's centre, for its left, top, right and bottom edge."""


class Skills(NamedTuple):
    """How precisely each annotator draws, and their boxes without their habitual margins."""

    weights: Floats
    """The inverse variance of each annotator's edges, scaled so that an average annotator has 1."""
    edges: Floats
    """The 4×N or 5×N edges of all boxes, less the margin that each one's annotator usually
    leaves."""


def learn_skills(drawn: Floats, group: Indices, annotator: Indices, annotator_count: int) -> Skills:
    """Estimates each annotator's precision and habitual margin from the objects that they share.

    `drawn` has the 4×N or 5×N edges of all boxes. `group` gives each box's object, and `annotator`
    who drew it.
    """
    size = np.bincount(group)
    # If an object has only two boxes, neither shows which one is off.
    is_informative = (size > 2)[group]
    evidence = np.bincount(annotator, is_informative, annotator_count) + PRIOR_BOXES

    def mean_by_annotator(values: Floats) -> Floats:
        """Averages a value of each box by annotator, shrunk towards 0 for those with few boxes."""
        return np.asarray(
            np.bincount(annotator, values * is_informative, annotator_count) / evidence
        )

    weights, edges = np.ones(annotator_count), drawn.copy()
    margins, errors = np.empty((2, len(group)))
    for _ in range(ROUNDS if is_informative.any() else 0):
        middle = all_medians(edges[:4], weights[annotator], group)
        for some, _own in object_batches(group):
            consensus, sides = _with_sides(middle, group[some])
            outwards = (drawn[:4, some] - consensus) / sides
            margins[some] = outwards.clip(-LARGEST_MARGIN, LARGEST_MARGIN).mean(axis=0)
        usual_margin = mean_by_annotator(margins)
        for some, _own in object_batches(group):
            consensus, sides = _with_sides(middle, group[some])
            edges[:4, some] = drawn[:4, some] - usual_margin[annotator[some]] * sides
            error = np.abs((edges[:4, some] - consensus) / sides).sum(axis=0) / 2
            errors[some] = np.log(error + FINEST_ERROR)
        # Errors count against those of others on the same object, as some objects are harder.
        errors -= (np.bincount(group, errors) / size)[group]
        weights = np.exp(-2 * mean_by_annotator(errors))
    return Skills(weights, edges)


def _with_sides(middle: Floats, group: Indices) -> tuple[Floats, Floats]:
    """Returns the 4×N edges of N boxes' objects, and the side across each edge, signed outwards."""
    edges = middle.take(group, axis=1)
    return edges, np.tile(edges[2:] - edges[:2], (2, 1)).clip(1e-12) * _OUTWARDS
