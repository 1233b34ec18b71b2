"""Decides between ways to name class numbers, by the classes of the boxes that overlap theirs."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from boxscore.core.types import Array, Indices, Mask
from boxscore.qa.alignment.evidence import DECISIVE

FEWEST_VOTES = 5
"""Fewer boxes than this can have wrong labels that fit another numbering by chance."""

Trust: TypeAlias = Literal["stated", "usual", "weak", "none"]
"""How firmly the most usual numbering is presumed, from stated by the user to not at all."""

# By how many votes another naming must lead to unsettle the presumed numbering.
_LEAD_THAT_STOPS = {"stated": np.inf, "usual": 2, "weak": 0, "none": -np.inf}


class Naming(NamedTuple):
    """One way to name a side's classes."""

    names: Array
    is_named: Mask
    """For each class in use, whether the list has a name for its number."""
    description: str

    @property
    def fits(self) -> bool:
        return bool(self.is_named.all())


class Votes(NamedTuple):
    """For each overlap, the class of this side's box and the name of the other's."""

    own: Indices
    other: Array

    def agree_with(self, naming: Naming) -> Mask:
        return np.asarray(naming.names[self.own] == self.other)


def elect(namings: list[Naming], votes: Callable[[], Votes], trust: Trust) -> Naming | None:
    """The first that fits is presumed, as far as `trust` says. None if the votes leave it open."""
    fitting = [one for one in namings if one.fits]
    if len(namings) == 1 or (len(fitting) == 1 and namings[0].fits):
        return namings[0]
    cast = votes()
    agrees = np.array([cast.agree_with(one) for one in namings]).reshape(len(namings), -1)
    # wins[a, b] counts the boxes that a names as the other side does, and b does not.
    wins = agrees.astype(int) @ ~agrees.T
    for at, naming in enumerate(namings):
        if all(
            wins[at, other] >= max(FEWEST_VOTES, DECISIVE * wins[other, at])
            for other in range(len(namings))
            if other != at
        ):
            return naming
    presumed = next((at for at, one in enumerate(namings) if one.fits), 0)
    leads = wins[:, presumed] - wins[presumed]
    if presumed and trust != "stated" and leads[0] >= 0 and agrees[0].any():
        return namings[0] if trust == "usual" else None  # Its unnamed numbers are foreign classes.
    for at, naming in enumerate(namings):
        # With no overlap at all, no numbering changes a count.
        is_contender = at != presumed and agrees.size and (naming.fits or leads[at] > 0)
        if is_contender and leads[at] >= _LEAD_THAT_STOPS[trust]:
            return None
    return namings[presumed]


def contradicts(naming: Naming, votes: Votes) -> bool:
    """Whether the boxes speak against a borrowed order: most of all of them, or of one class."""
    agrees = votes.agree_with(naming)
    if len(agrees) < FEWEST_VOTES:
        return len(agrees) > 1 and not agrees.any()
    counts, right = np.bincount(votes.own), np.bincount(votes.own, agrees)
    return bool(agrees.mean() < 0.5 or ((counts >= FEWEST_VOTES) & (right < counts / 10)).any())
