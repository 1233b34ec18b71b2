"""The ways in which annotators can differ about an object, for `merge` and `agree` alike."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.types import Array, Indices, Mask
from boxscore.qa.scoring.consensus.consensus import Consensus, Poll


class DisputeKind(IntEnum):
    """How the annotators differ about one object. The number is its index in the tables below."""

    LABEL = 0
    """The object is kept, but they gave it different classes."""
    OVERLOOKED = 1
    """The object is kept and has one class, but some did not draw it."""
    NOT_KEPT = 2
    """Too few drew the object for it to be kept."""
    ATTRIBUTE = 3
    """The annotators gave the object different values of one attribute."""
    UNANIMOUS = 4
    """Everyone drew the object as one class, so only the positions of their boxes can differ."""


MERGE_MEANINGS = {
    "label": "kept, though the annotators gave it different classes",
    "overlooked": "kept, though some did not draw it",
    "dropped": "drawn by too few",
    "attribute": "kept, though the annotators gave it different values",
}
"""The name and the explanation of each kind in `merge`, where a unanimous object is no dispute."""

AGREE_MEANINGS = {
    "label": "the annotators gave it different classes",
    "overlooked": "some did not draw it",
    "minority": "drawn by fewer than half",
    "attribute": "the annotators gave it different values",
    "apart": "all drew it as one class, but too far apart to match",
}
"""The name and the explanation of each kind in `agree`."""


class DisputeTable(NamedTuple):
    """Disputes as columns. An object may have one on itself, and one on each attribute."""

    object: Indices
    """The index of each dispute's object in the consensus."""
    kind: Indices
    """Each dispute's `DisputeKind`."""
    attribute: Indices
    """The index of each dispute's attribute among those of the consensus, or ABSENT."""

    @staticmethod
    def of(objects: Indices, kinds: Indices, by_attribute: Sequence[Indices]) -> "DisputeTable":
        """Lists disputes on these objects, and then on those objects for each attribute.

        `kinds` has the `DisputeKind` of every object of the consensus.
        """
        counts = [len(objects), *map(len, by_attribute)]
        attribute = np.arange(ABSENT, len(by_attribute), dtype=np.int32).repeat(counts)
        objects = np.concatenate([objects, *by_attribute])
        kind = np.where(attribute == ABSENT, kinds[objects], DisputeKind.ATTRIBUTE)
        return DisputeTable(objects, kind, attribute)

    def take(self, rows: Indices | Mask) -> "DisputeTable":
        """Returns the disputes that an array of indices or a mask chooses."""
        return DisputeTable(*(column[rows] for column in self))

    def pick(self, of_class: Array, of_attributes: Sequence[Array]) -> Array:
        """Returns for each dispute its object's element in the array of what it is about."""
        picked = of_class[self.object]
        for at, column in enumerate(of_attributes):
            rows = np.flatnonzero(self.attribute == at)
            picked[rows] = column[self.object[rows]]
        return picked


def classify_disputes(consensus: Consensus, poll: Poll, is_kept: Mask) -> Indices:
    """Returns the `DisputeKind` of each object of a consensus, leaving its attributes aside."""
    tests = {  # The first that holds decides.
        DisputeKind.NOT_KEPT: ~is_kept,
        DisputeKind.LABEL: poll.label.runner_up != ABSENT,
        DisputeKind.OVERLOOKED: consensus.votes < consensus.voters,
    }
    return np.select(list(tests.values()), list(tests), DisputeKind.UNANIMOUS)
