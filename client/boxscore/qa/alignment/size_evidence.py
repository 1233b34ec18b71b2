"""Chooses between an image's declared size and the user's, by which makes the boxes fit.

A declared size can be stale, and an image file can have been resized or rotated since.
"""

from collections.abc import Sequence

import numpy as np

from boxscore.core.types import Floats, Mask
from boxscore.qa.alignment.evidence import find_overlaps
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.placement import Placement, place
from boxscore.qa.model.dataset import Dataset

_BETTER_OVERALL = 1.05
"""How many times as much total IoU the second choice needs, to become the rule for all images."""
_BETTER_FIT, _GOOD_FIT = 0.1, 0.6
"""One image departs from that rule only if its mean IoU is then so much higher, and at least so
high. With less, one misplaced box could pass for a wrong size."""


def place_at_best_sizes(sets: Sequence[Dataset], options: JoinOptions, match: Matcher) -> Placement:
    """Places two sets, taking for each image whichever of its conflicting sizes fits better."""
    usual = place(sets, options)
    second_choice = usual.sizes.second_choice
    is_conflict = ~np.isnan(second_choice[:, 0])
    if not is_conflict.any():
        return usual
    trial = place(sets, options, second_choice)
    first, second = (_total_ious(one, match, is_conflict) for one in (usual, trial))
    possible = np.minimum(*(np.bincount(side.image, minlength=len(first)) for side in usual.sides))
    prefers_second = second.sum() > _BETTER_OVERALL * first.sum()
    by_rule, otherwise = (second, first) if prefers_second else (first, second)
    departs = otherwise > np.maximum(by_rule + _BETTER_FIT * possible, _GOOD_FIT * possible)
    takes_second = is_conflict & (departs != prefers_second)
    if not takes_second.any():
        return usual
    return place(sets, options, np.where(takes_second[:, None], second_choice, np.nan))


def _total_ious(placement: Placement, match: Matcher, among: Mask) -> Floats:
    """Returns for each image the summed IoU of its matches, or 0 if `among` leaves it out."""
    overlaps = find_overlaps(placement, match, among=among)
    return np.asarray(np.bincount(overlaps.image, overlaps.ious, len(among)))
