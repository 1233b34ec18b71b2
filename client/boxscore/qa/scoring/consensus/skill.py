"""Learns how each annotator draws, from how their boxes differ from the consensus."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Indices, Rows
from boxscore.qa.scoring.consensus.fusion import medians, object_batches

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
    """How precisely each annotator draws, and what margin they usually leave."""

    weights: Floats
    """The inverse variance of each annotator's edges, scaled so that an average annotator has 1."""
    margins: Floats
    """The margin that each annotator usually leaves, as a fraction of an object's side."""
    sides: Floats
    """The width and the height of each object, as 2×objects."""

    def without_margins(self, drawn: Floats, group: Indices, annotator: Indices) -> Floats:
        """Takes the usual margins off 4×N or 5×N edges, given each box's object and annotator."""
        edges = drawn.copy()
        edges[:4] -= self.margins[annotator] * _outwards(self.sides, group)
        return edges


def learn_skills(
    drawn: Callable[[Rows], Floats], group: Indices, annotator: Indices, annotator_count: int
) -> Skills:
    """Estimates each annotator's precision and habitual margin from the objects that they share.

    `drawn` returns the 4×N or 5×N edges of some boxes. `group` gives each box's object, and
    `annotator` who drew it.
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

    skills = Skills(np.ones(annotator_count), np.zeros(annotator_count), np.zeros((2, len(size))))
    middle, measured = np.empty((4, len(size))), np.empty(len(group))
    for _ in range(ROUNDS if is_informative.any() else 0):
        for some, own in object_batches(group):
            edges, objects = drawn(some)[:4], slice(group[some][0], group[some][-1] + 1)
            plain = skills.without_margins(edges, group[some], annotator[some])
            middle[:, objects] = found = medians(plain, skills.weights[annotator[some]], own)
            skills.sides[:, objects] = sides = (found[2:] - found[:2]).clip(1e-12)
            margins = (edges - found.take(own, axis=1)) / _outwards(sides, own)
            measured[some] = margins.clip(-LARGEST_MARGIN, LARGEST_MARGIN).mean(axis=0)
        skills = skills._replace(margins=mean_by_annotator(measured))
        for some, own in object_batches(group):
            plain = skills.without_margins(drawn(some)[:4], group[some], annotator[some])
            offsets = plain - middle.take(group[some], axis=1)
            shares = np.abs(offsets / _outwards(skills.sides, group[some]))
            errors = np.log(shares.sum(axis=0) / 2 + FINEST_ERROR)
            # Errors count against those of others on the same object, as some objects are harder.
            measured[some] = errors - (np.bincount(own, errors) / np.bincount(own))[own]
        skills = skills._replace(weights=np.exp(-2 * mean_by_annotator(measured)))
    return skills


def _outwards(sides: Floats, group: Indices) -> Floats:
    """Returns the side of each box's object across each edge, as 4×N, signed outwards."""
    return np.asarray(np.tile(sides.take(group, axis=1), (2, 1)) * _OUTWARDS)
