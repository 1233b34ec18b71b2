"""Finds the tracks that have several boxes on one frame."""

import numpy as np

from boxscore.core.columns import take_present
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first, rank_in_run
from boxscore.core.types import Indices, Mask
from boxscore.qa.alignment import Side


def rank_repeats(side: Side, among: Mask, other: Side, matches: Indices) -> Indices:
    """Numbers from 0 the boxes of one frame that have the same class and track id.

    Number 0 is the track's own box, and any other box is a repeat. The own box is the one on the
    object that the id is matched with most often, and otherwise the first.

    Args:
        side: The reference or the candidate.
        among: The boxes to look at. All others get 0.
        other: The opposite side.
        matches: M×2 rows of `side` and of `other` that matched.
    """
    rank = np.zeros(len(side), np.int32)
    if side.track is None:
        return rank
    code, rows = side.track.codes, np.flatnonzero(among & (side.track.codes != ABSENT))
    places = np.sort(side.image[rows].astype(np.int64) << 32 | code[rows])
    if is_first(places).all():
        return rank
    partner = np.full(len(side), ABSENT)
    partner[matches[:, 0]] = matches[:, 1]
    if other.track is not None:
        partner = take_present(other.track.codes, partner, ABSENT)
    _, pair, times = np.unique(code.astype(np.int64) << 32 | partner + 1, False, True, True)
    support = np.where(partner == ABSENT, 0, times[pair])
    rows = rows[np.lexsort([-support[rows], code[rows], side.label[rows], side.image[rows]])]
    starts = is_first(side.image[rows]) | is_first(side.label[rows]) | is_first(code[rows])
    rank[rows] = rank_in_run(starts.cumsum())
    return rank
