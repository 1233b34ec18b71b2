"""Estimates log odds from one set's own data, such as that a prediction has a matching box."""

import math

import numpy as np

from boxscore.core.runs import is_first
from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices, Mask

PRIOR_STRENGTH = 3.0
"""How many observed cases the prior estimate weighs as much as."""
_MOST_CASES, _STEPS = 1 << 13, 6
"""About the most cases that a regression is fitted to, and its number of Newton steps."""


def fit_log_odds(
    outcome: Mask, subsets: Mask, image: Indices, prior: Floats | float, *features: Floats
) -> Floats:
    """Predicts K×N log odds for N true-or-false outcomes, by K logistic regressions at once.

    Each regression learns from the cases that its row of the K×N `subsets` marks. `image` has each
    case's image, in sorted order, and each feature has N values. The fits are shrunk towards the
    `prior` log odds, so that a few cases are enough.
    """
    table = np.array([np.ones(len(outcome)), *features])
    table[1:] -= table[1:].sum(axis=1, keepdims=True) / max(len(outcome), 1)
    priors = np.broadcast_to(prior, len(outcome))
    cases = _sample_by_image(image)
    x, y, start = table.take(cases, axis=1), outcome[cases], priors[cases]
    weight = subsets.take(cases, axis=1).astype(float)
    products = (x[:, None] * x).reshape(len(x) ** 2, -1)
    slopes, penalty = np.zeros((len(subsets), len(x))), PRIOR_STRENGTH * np.eye(len(x))
    for _ in range(_STEPS):
        error = weight * (y - sigmoid(start + slopes @ x))
        # The variance p(1 − p) is miss × (1 − miss). The floor keeps a step short where the prior
        # is confident and wrong.
        miss = np.abs(error)
        curvature = (miss * np.maximum(1 - miss, 1 / 4)) @ products.T
        gradient = error @ x.T - PRIOR_STRENGTH * slopes
        matrices = curvature.reshape(-1, *penalty.shape) + penalty
        slopes += np.linalg.solve(matrices, gradient[..., None])[..., 0]
    return np.asarray(priors + slopes @ table)


def _sample_by_image(image: Indices) -> Indices:
    """Chooses the cases to fit to, by whole images, so that the order of boxes has no effect."""
    if len(image) <= _MOST_CASES:
        return np.arange(len(image))
    number = is_first(image).cumsum() - 1
    count = int(number[-1]) + 1
    chosen = even_sample(np.arange(count), math.ceil(count * _MOST_CASES / len(image)))
    return np.flatnonzero(np.isin(number, chosen))


def group_log_odds(outcome: Mask, group: Indices) -> Floats:
    """Returns for each case the log odds of a true outcome in its group, less those overall.

    The case itself is left out of both, so that it is no evidence about itself. A group of one
    case gives 0, and so does a group of all cases.
    """
    others = np.bincount(group)[group] - 1
    true = np.bincount(group, outcome)[group] - outcome
    expected = others * (outcome.sum() - outcome) / max(len(outcome) - 1, 1)
    # One more case of each outcome keeps a small group close to 0.
    odds, usual = ((count + 1) / (others - count + 1) for count in (true, expected))
    return np.asarray(np.log(odds / usual))


def sigmoid(log_odds: Floats) -> Floats:
    """Converts log odds to probabilities."""
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def logits(probabilities: Floats) -> Floats:
    """Converts probabilities to log odds."""
    return np.asarray(np.log(probabilities / (1 - probabilities)))
