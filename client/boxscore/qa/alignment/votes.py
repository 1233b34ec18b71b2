"""Decides between ways to name class numbers, by the classes of the boxes that overlap theirs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from boxscore.core.types import Array, Indices, Mask
from boxscore.qa.alignment.evidence import DECISIVE

FEWEST_VOTES = 5
"""Fewer boxes than this can have wrong labels that fit another numbering by chance."""

# By how many votes a rival must lead to unsettle the presumed numbering.
_LEAD_THAT_STOPS = {"stated": np.inf, "usual": 2, "weak": 0, "none": -np.inf}


class Ballot(NamedTuple):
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

    def agree_with(self, ballot: Ballot) -> Mask:
        return np.asarray(ballot.names[self.own] == self.other)


def elect(ballots: list[Ballot], votes: Callable[[], Votes], trust: str) -> Ballot | None:
    """The first that fits is presumed, as far as `trust` says. None if the votes leave it open."""
    fitting = [one for one in ballots if one.fits]
    if len(ballots) == 1 or (len(fitting) == 1 and ballots[0].fits):
        return ballots[0]
    cast = votes()
    agrees = np.array([cast.agree_with(one) for one in ballots]).reshape(len(ballots), -1)
    # wins[a, b] counts the boxes that a names as the other side does, and b does not.
    wins = agrees.astype(int) @ ~agrees.T
    for at, ballot in enumerate(ballots):
        if all(
            wins[at, other] >= max(FEWEST_VOTES, DECISIVE * wins[other, at])
            for other in range(len(ballots))
            if other != at
        ):
            return ballot
    presumed = next((at for at, one in enumerate(ballots) if one.fits), 0)
    leads = wins[:, presumed] - wins[presumed]
    if presumed and trust != "stated" and leads[0] >= 0 and agrees[0].any():
        return ballots[0] if trust == "usual" else None  # Its unnamed numbers are foreign classes.
    for at, ballot in enumerate(ballots):
        # With no overlap at all, no numbering changes a count.
        is_rival = at != presumed and agrees.size and (ballot.fits or leads[at] > 0)
        if is_rival and leads[at] >= _LEAD_THAT_STOPS[trust]:
            return None
    return ballots[presumed]


def contradicts(ballot: Ballot, votes: Votes) -> bool:
    """Whether the boxes speak against a borrowed order: most of all of them, or of one class."""
    agrees = votes.agree_with(ballot)
    if len(agrees) < FEWEST_VOTES:
        return len(agrees) > 1 and not agrees.any()
    counts, right = np.bincount(votes.own), np.bincount(votes.own, agrees)
    return bool(agrees.mean() < 0.5 or ((counts >= FEWEST_VOTES) & (right < counts / 10)).any())
