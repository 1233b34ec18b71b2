"""Estimates how far precision, recall and F1 could differ on another sample of the same work."""

from typing import NamedTuple

import numpy as np

from boxscore.core.tally import Tallies

RESAMPLES, _AT_A_TIME = 1000, 100
"""How many bootstrap samples are drawn in all, and how many in one batch."""


class Interval(NamedTuple):
    """The two ends of a confidence interval."""

    low: float
    high: float


def intervals_of(images: Tallies) -> dict[str, Interval | None]:
    """Returns 95% bootstrap intervals of "precision", "recall" and "f1", from each image's counts.

    Whole images are drawn, since an image's mistakes go together. An interval is None if there is
    only one image, or if its rate has nothing to count.
    """
    counts = np.column_stack(images[:3])
    if len(counts) < 2:
        return dict.fromkeys(("precision", "recall", "f1"))
    # Images with equal counts are drawn as one, so that their names and order play no part.
    base = int(counts.max()) + 1
    _, first, times = np.unique(counts @ [base**2, base, 1], True, return_counts=True)
    random, distinct_counts = np.random.default_rng(0), counts[first].astype(float)
    tp, fp, fn = np.vstack(
        [
            random.multinomial(len(counts), times / len(counts), _AT_A_TIME) @ distinct_counts
            for _ in range(RESAMPLES // _AT_A_TIME)
        ]
    ).T
    wholes = {"precision": tp + fp, "recall": tp + fn, "f1": tp + (fp + fn) / 2}
    rates = {name: tp[whole > 0] / whole[whole > 0] for name, whole in wholes.items()}
    return {
        name: Interval(*np.quantile(drawn, [0.025, 0.975]).tolist()) if len(drawn) else None
        for name, drawn in rates.items()
    }
