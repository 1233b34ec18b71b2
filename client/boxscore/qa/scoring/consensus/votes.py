"""Counts the votes on one question, such as the class, within each group of boxes.

Throughout, `group` gives the group of each box. It is sorted, starts at 0 and has no gaps. A choice
is a code from 0, or ABSENT for a box that abstains.
"""

from typing import NamedTuple

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.runs import best_rows, is_first
from boxscore.core.types import Floats, Indices


class Vote(NamedTuple):
    """The outcome of a vote in each group."""

    winner: Indices
    """The choice with the most votes, or ABSENT if all abstained."""
    runner_up: Indices
    """The choice with the next most votes, or ABSENT if the vote was not split."""
    support: Indices
    """How many boxes have the winning choice."""
    cast: Indices
    """How many boxes did not abstain."""

    def overruled(self, groups: Indices) -> Indices:
        """Returns the winners, with the runner-up in place of the winner in these groups."""
        choice = self.winner.copy()
        choice[groups] = self.runner_up[groups]
        return choice


def count_votes(choices: Indices, weights: Floats, group: Indices) -> Vote:
    """Holds a vote in each group. `weights` says how much each box's vote counts."""
    winner = winners(choices, weights, group)
    agrees = choices == winner[group]
    runner_up = winners(np.where(agrees, ABSENT, choices), weights, group)
    support, cast = (
        np.bincount(group[one], minlength=len(winner)).astype(np.int16)
        for one in (agrees, choices != ABSENT)
    )
    return Vote(winner, runner_up, support, cast)


def winners(choices: Indices, weights: Floats, group: Indices) -> Indices:
    """Returns the choice with the most weight in each group. Of equals, the lower code wins."""
    winner = np.maximum.reduceat(choices, np.flatnonzero(is_first(group))).astype(np.int32)
    # Most votes are unanimous, and only the others need a count.
    has_voted, is_split = choices != ABSENT, np.zeros(len(winner), bool)
    is_split[group[has_voted & (choices != winner[group])]] = True
    rows = np.flatnonzero(is_split[group] & has_voted)
    keys, key = np.unique(group[rows].astype(np.int64) << 32 | choices[rows], return_inverse=True)
    best = best_rows(keys >> 32, np.bincount(key, weights[rows]).round(9), len(winner))
    winner[is_split] = keys[best[is_split]] & 0xFFFFFFFF
    return winner
