"""Estimates how far a rate, such as recall, could differ on another sample of the same work.

Mistakes come in groups: an image is skipped, or a car is missed for a whole video. So a rate's
evidence is counted in such groups, which `samples.py` chooses, and never in single boxes.
"""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from boxscore.core.rules import Rule
from boxscore.core.types import Floats, Indices

DRAWS, _AT_A_TIME = 2000, 250
"""How many values of a rate are simulated in all, and how many in one batch."""
_TAIL = 0.025
"""The chance that the true rate lies below a 95% interval, and again that it lies above."""
_FEWEST_FOR_SKEW = 5
"""The fewest large groups whose spread is also judged on the scale of log odds."""
_MOST_GROWTH = 1e6
"""The most times its size that a sample is imagined to grow to, in order to settle a rule."""


class Interval(NamedTuple):
    """The two ends of a confidence interval."""

    low: float
    high: float


class Groups(NamedTuple):
    """A rate's counts in G groups. The rate is the sum of `right` over the sum of `total`."""

    right: Indices
    total: Indices

    @staticmethod
    def of_rate(name: str, tp: Indices, fp: Indices, fn: Indices) -> "Groups":
        """Makes the groups of "precision", "recall" or "f1" from each group's counts."""
        if name == "f1":
            return Groups(2 * tp, 2 * tp + fp + fn)
        return Groups(tp, tp + (fp if name == "precision" else fn))


def interval_of(groupings: Sequence[Groups], growth: float = 1) -> Interval | None:
    """Returns the 95% interval of a rate, or None if the rate has nothing to count.

    Args:
        groupings: The same boxes, grouped in one or more ways. The first two have many small
            groups, and any others a few large ones. The interval covers what any grouping allows.
        growth: Imagines a sample this many times as large, with the same results.
    """
    if not groupings[0].total.any():
        return None
    ends = [_with_an_unseen_group(one, growth) for one in groupings[:2]]
    ends += [_from_spread(one, growth) for one in groupings[2:]]
    return Interval(min(one.low for one in ends), max(one.high for one in ends))


def images_to_settle(rule: Rule, groupings: Sequence[Groups], images: int) -> int | None:
    """Estimates how many more images, with the same results, would leave a rule in no doubt.

    Returns None if no number would, as when the rate lies on the rule's bound.
    """

    def is_settled(growth: float) -> bool:
        """Tells whether the interval of a sample so many times as large is clear of the bound."""
        return not straddles(rule, interval_of(groupings, growth))

    low, high = 1.0, _MOST_GROWTH
    if not is_settled(high):
        return None
    while high - 1 > 1.05 * (low - 1) and (high - low) * images > 1:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if is_settled(middle) else (middle, high)
    more = ceil((high - 1) * images)
    step = int(10 ** max(0, floor(log10(more)) - 1))  # Two digits are all that it can promise.
    return ceil(more / step) * step


def straddles(rule: Rule, interval: Interval | None) -> bool:
    """Tells whether the rule holds at one end of the interval, and fails at the other."""
    return interval is not None and rule.is_met_by(interval.low) != rule.is_met_by(interval.high)


def _with_an_unseen_group(groups: Groups, growth: float) -> Interval:
    """Returns the interval of a Bayesian bootstrap that has one more group than was seen.

    That group is all wrong for the low end, and all right for the high end. It stands for what a
    small or flawless sample cannot show. With one box in each group, this is the Clopper–Pearson
    interval.
    """
    right, total = (column[groups.total > 0].astype(np.int64) for column in groups)
    unseen_size = total @ total / total.sum()  # This is the size of a random box's group.
    # Groups with equal counts are drawn as one, so that their names and order play no part.
    keys, times = np.unique(total << 32 | right, return_counts=True)
    counts = np.column_stack([keys & 0xFFFFFFFF, keys >> 32]).astype(float)
    random = np.random.default_rng(0)
    unseen = unseen_size * random.standard_exponential(DRAWS)
    drawn_right, drawn_total = np.vstack(
        [
            random.standard_gamma(times * growth, (_AT_A_TIME, len(times))) @ counts
            for _ in range(DRAWS // _AT_A_TIME)
        ]
    ).T
    low, high = ((drawn_right + extra) / (drawn_total + unseen) for extra in (0, unseen))
    return _between(low, high)


def _from_spread(groups: Groups, growth: float) -> Interval:
    """Returns Student's interval from how much the rate differs between a few large groups."""
    right, total = (column[groups.total > 0].astype(float) for column in groups)
    rate = right.sum() / total.sum()
    if len(total) < 2 or rate in (0, 1):
        return Interval(rate, rate)
    # Leaving out one group at a time also holds where the groups differ much in size.
    others = np.sort((right.sum() - right) / (total.sum() - total))
    error = ((len(total) - 1) * others.var() / growth) ** 0.5
    deviations = np.random.default_rng(0).standard_t(len(total) * growth - 1, 10 * DRAWS)
    plain = (rate + error * deviations).clip(0, 1)
    if len(total) < _FEWEST_FOR_SKEW:
        return _between(plain, plain)
    # Groups that happen to look good also look alike, so the side towards one half needs the longer
    # reach that the scale of log odds gives it. With fewer groups, t's own tails are long enough.
    log_odds = np.log(rate / (1 - rate)) + error * deviations / (rate * (1 - rate))
    skewed = (1 + np.tanh(log_odds / 2)) / 2
    return _between(np.minimum(plain, skewed), np.maximum(plain, skewed))


def _between(low: Floats, high: Floats) -> Interval:
    """Returns the interval from the lower tail of some draws to the upper tail of others."""
    return Interval(float(np.quantile(low, _TAIL)), min(1.0, float(np.quantile(high, 1 - _TAIL))))
