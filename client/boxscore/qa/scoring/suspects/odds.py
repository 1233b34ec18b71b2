"""Estimates log odds from one set's own data, such as that a prediction has a matching box."""

import numpy as np

from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices, Mask

PRIOR_STRENGTH = 3.0
"""How many observed cases the prior estimate weighs as much as."""
_MOST_CASES, _STEPS = 1 << 13, 6
"""The most cases that a regression is fitted to, and its number of Newton steps."""


def fit_log_odds(outcome: Mask, prior: Floats | float, *features: Floats) -> Floats:
    """Predicts the log odds of each of N true-or-false outcomes, by logistic regression.

    Each feature has N values. The fit is shrunk towards the `prior` log odds, so that a few cases
    are enough.
    """
    table = np.array([np.ones(len(outcome)), *features])
    table[1:] -= table[1:].sum(axis=1, keepdims=True) / max(len(outcome), 1)
    priors = np.broadcast_to(prior, len(outcome))
    cases = even_sample(np.arange(len(outcome)), _MOST_CASES)
    x, y, start = table[:, cases], outcome[cases], priors[cases]
    slopes, penalty = np.zeros(len(table)), PRIOR_STRENGTH * np.eye(len(table))
    for _ in range(_STEPS):
        probability = sigmoid(start + slopes @ x)
        # The floor keeps a step short where the prior is confident and wrong.
        curvature = (
            x * np.maximum(probability * (1 - probability), np.abs(y - probability) / 4)
        ) @ x.T
        slopes += np.linalg.solve(curvature + penalty, x @ (y - probability) - penalty @ slopes)
    return np.asarray(priors + slopes @ table)


def group_log_odds(outcome: Mask, group: Indices) -> Floats:
    """Returns for each case the log odds of a true outcome in its group, less those overall.

    The case itself is left out of its group, so that it is no evidence about itself.
    """
    usual = (outcome.sum() + 1) / (len(outcome) + 2)
    others = np.bincount(group)[group] - 1
    rate = (np.bincount(group, outcome)[group] - outcome + PRIOR_STRENGTH * usual) / (
        others + PRIOR_STRENGTH
    )
    return logits(rate) - logits(usual)


def sigmoid(log_odds: Floats) -> Floats:
    """Converts log odds to probabilities."""
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def logits(probabilities: Floats) -> Floats:
    """Converts probabilities to log odds."""
    return np.asarray(np.log(probabilities / (1 - probabilities)))
