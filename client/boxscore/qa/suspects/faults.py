"""What is wrong with a set whatever its pictures show."""

import numpy as np

from boxscore.core.groups import best_rows
from boxscore.core.options import NEAR_PERFECT, TIE, compare_options
from boxscore.core.types import Mask, Progress
from boxscore.errors import TooLargeError
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.columns import spans_of
from boxscore.qa.matcher import Matcher
from boxscore.qa.suspects.suspects import Suspects

PIXEL_AS_FRACTION = 0.002
"""What passes for a pixel where an image's size is unknown."""


def find_faults(
    alignment: Alignment, side: Side, match: Matcher, progress: Progress | None = None
) -> tuple[list[Suspects], Mask]:
    """The faults of one side, and which of its boxes are valid and repeat no other."""
    # A crowd passes for a class of its own, so that it meets only crowds.
    sent = side.labelled._replace(
        label=side.crowd.astype(np.int32), crowd=np.zeros_like(side.crowd)
    )
    options = compare_options(alignment.format, NEAR_PERFECT)
    edges = match.overlaps(options, sent, sent, alignment.images, progress)
    is_sound = np.bincount(edges.rows, minlength=len(side)) > 0  # A valid box meets itself.
    faults = [Suspects("invalid", 1.0, np.flatnonzero(~is_sound))]
    faults.append(_outside(alignment, side, is_sound))

    edges = edges.take(np.flatnonzero(edges.rows != edges.columns))
    edges = edges.take(side.position[edges.rows] > side.position[edges.columns])
    agree = side.label[edges.rows] == side.label[edges.columns]
    best = best_rows(edges.rows, edges.scores + agree, len(side))
    is_sound[best >= 0] = False
    best = best[best >= 0]
    for kind, chosen in (("duplicate", best[agree[best]]), ("conflict", best[~agree[best]])):
        later, earlier, ious = edges.take(chosen)
        faults.append(Suspects(kind, ious, later, earlier, ious))
    return faults, is_sound


def count_faults(alignment: Alignment, match: Matcher) -> dict[str, int]:
    """Those of the reference, by kind."""
    try:
        faults, _ = find_faults(alignment.distinct, alignment.distinct.reference, match)
    except TooLargeError:  # The comparison holds, however many pairs a pile of boxes makes.
        return {"pile": 1}
    return {one.kind: np.size(one.boxes) for one in faults if np.size(one.boxes)}


@np.errstate(invalid="ignore", over="ignore")
def _outside(alignment: Alignment, side: Side, is_valid: Mask) -> Suspects:
    """The more of a box lies outside, the less can be put down to an object that the edge cuts."""
    ends = np.where(alignment.in_pixels[:, None], alignment.sizes, 1)
    slack = np.where(alignment.in_pixels, 1, PIXEL_AS_FRACTION)[side.image] + TIE
    is_outside, inside = np.zeros(len(side), bool), np.ones(len(side))
    for end, (low, high) in zip(ends.T, spans_of(side.boxes), strict=True):
        beyond = np.fmax(-low, 0), np.fmax(high - end[side.image], 0)
        is_outside |= np.maximum(*beyond) > slack
        inside *= np.fmax(1 - (beyond[0] + beyond[1]) / np.fmax(high - low, TIE), 0)
    rows = np.flatnonzero(is_outside & is_valid)
    return Suspects("outside", 1 - inside[rows], rows)
