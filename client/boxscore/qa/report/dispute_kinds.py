"""The ways in which annotators can differ about an object, for `merge` and `agree` alike."""

from enum import IntEnum

import numpy as np

from boxscore.core.types import Indices, Mask
from boxscore.qa.scoring.consensus.consensus import Consensus


class DisputeKind(IntEnum):
    """How the annotators differ about one object. The number is its index in the tables below."""

    LABEL = 0
    """The object is kept, but they gave it different classes."""
    OVERLOOKED = 1
    """The object is kept and has one class, but some did not draw it."""
    NOT_KEPT = 2
    """Too few drew the object for it to be kept."""
    UNANIMOUS = 3
    """Everyone drew the object as one class, so only the positions of their boxes can differ."""


MERGE_MEANINGS = {
    "label": "kept, though the annotators gave it different classes",
    "overlooked": "kept, though some did not draw it",
    "dropped": "drawn by too few",
}
"""The name and the explanation of each kind in `merge`, where a unanimous object is no dispute."""

AGREE_MEANINGS = {
    "label": "the annotators gave it different classes",
    "overlooked": "some did not draw it",
    "minority": "drawn by fewer than half",
    "apart": "all drew it as one class, but too far apart to match",
}
"""The name and the explanation of each kind in `agree`."""


def classify_disputes(consensus: Consensus, dissent: Indices, is_kept: Mask) -> Indices:
    """Returns the `DisputeKind` of each object of a consensus.

    `dissent` counts, for each object, the annotators who gave it another class than the winner.
    """
    tests = {  # The first that holds decides.
        DisputeKind.NOT_KEPT: ~is_kept,
        DisputeKind.LABEL: dissent > 0,
        DisputeKind.OVERLOOKED: consensus.votes < consensus.voters,
    }
    return np.select(list(tests.values()), list(tests), DisputeKind.UNANIMOUS)
