"""Chooses between ways to name class numbers, by the classes of the other set's boxes.

Each pair of overlapping boxes is a vote for the namings under which the two have one class.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from boxscore.core.types import Array, Indices, Mask
from boxscore.qa.alignment.evidence import DECISIVE

MIN_VOTES = 5
"""The fewest votes that can decide. Fewer could be wrong labels that fit a naming by chance."""

Trust: TypeAlias = Literal["stated", "usual", "weak", "none"]
"""How firmly the most usual numbering is presumed, from "stated" by the user down to "none"."""

_LEAD_THAT_REJECTS = {"stated": np.inf, "usual": 2, "weak": 0, "none": -np.inf}
"""By how many votes another naming must lead to rule out the presumed one, for each trust."""


class Naming(NamedTuple):
    """One way to name a side's classes."""

    names: Array
    """The name that each of the set's classes gets."""
    is_named: Mask
    """Whether the list of names covers the number of each class that has boxes."""
    description: str
    """Completes the words "was read with" in messages."""

    @property
    def fits(self) -> bool:
        """Whether every class that has boxes gets a name."""
        return bool(self.is_named.all())


class Votes(NamedTuple):
    """The classes of pairs of overlapping boxes, one from the set being named and one not."""

    own: Indices
    """The class index of each pair's box in the set that is being named."""
    other: Array
    """The class name of each pair's box in the other set."""

    def agree_with(self, naming: Naming) -> Mask:
        """Tells for each pair whether both boxes have the same class under a naming."""
        return np.asarray(naming.names[self.own] == self.other)


def choose_naming(namings: list[Naming], votes: Callable[[], Votes], trust: Trust) -> Naming | None:
    """Returns the naming that the votes clearly favour, or else the first that names all classes.

    Returns None if the votes speak against that presumed naming by more than `trust` allows.
    `namings` has the most usual first, and `votes` is called only if there is a choice.
    """
    fitting = [one for one in namings if one.fits]
    if len(namings) == 1 or (len(fitting) == 1 and namings[0].fits):
        return namings[0]
    all_votes = votes()
    agrees = np.array([all_votes.agree_with(one) for one in namings]).reshape(len(namings), -1)
    # wins[a, b] counts the boxes that a names as the other side does, and b does not.
    wins = agrees.astype(int) @ ~agrees.T
    for at, naming in enumerate(namings):
        if all(
            wins[at, other] >= max(MIN_VOTES, DECISIVE * wins[other, at])
            for other in range(len(namings))
            if other != at
        ):
            return naming
    presumed = next((at for at, one in enumerate(namings) if one.fits), 0)
    leads = wins[:, presumed] - wins[presumed]
    if presumed and trust != "stated" and leads[0] >= 0 and agrees[0].any():
        # The numbers that the usual naming lacks may be classes that only this set has.
        return namings[0] if trust == "usual" else None
    for at, naming in enumerate(namings):
        # With no overlap at all, no numbering changes a count.
        is_contender = at != presumed and agrees.size and (naming.fits or leads[at] > 0)
        if is_contender and leads[at] >= _LEAD_THAT_REJECTS[trust]:
            return None
    return namings[presumed]


def contradicts(naming: Naming, votes: Votes) -> bool:
    """Tells whether most votes disagree with a naming, or nearly all the votes of one class do."""
    agrees = votes.agree_with(naming)
    if len(agrees) < MIN_VOTES:
        return len(agrees) > 1 and not agrees.any()
    counts, right = np.bincount(votes.own), np.bincount(votes.own, agrees)
    return bool(agrees.mean() < 0.5 or ((counts >= MIN_VOTES) & (right < counts / 10)).any())
