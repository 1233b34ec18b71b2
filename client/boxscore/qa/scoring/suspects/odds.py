"""Learns from one set how often something holds, such as that a prediction has a box."""

import numpy as np

from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices, Mask

DOUBT = 3.0
"""How many cases' worth of trust the starting guess gets."""
_MOST_CASES, _STEPS = 1 << 13, 6


def log_odds(holds: Mask, guess: Floats | float, *features: Floats) -> Floats:
    """By logistic regression, drawn towards a `guess` of the log odds so that a few cases do."""
    table = np.array([np.ones(len(holds)), *features])
    table[1:] -= table[1:].sum(axis=1, keepdims=True) / max(len(holds), 1)
    guesses = np.broadcast_to(guess, len(holds))
    cases = even_sample(np.arange(len(holds)), _MOST_CASES)
    x, y, start = table[:, cases], holds[cases], guesses[cases]
    slopes, pull = np.zeros(len(table)), DOUBT * np.eye(len(table))
    for _ in range(_STEPS):
        chance = chances(start + slopes @ x)
        # The floor keeps a step short where the guess is sure and wrong.
        curvature = (x * np.maximum(chance * (1 - chance), np.abs(y - chance) / 4)) @ x.T
        slopes += np.linalg.solve(curvature + pull, x @ (y - chance) - pull @ slopes)
    return np.asarray(guesses + slopes @ table)


def among_the_others(holds: Mask, group: Indices) -> Floats:
    """The log odds in each case's group, less those of all, without the case itself."""
    usual = (holds.sum() + 1) / (len(holds) + 2)
    others = np.bincount(group)[group] - 1
    rate = (np.bincount(group, holds)[group] - holds + DOUBT * usual) / (others + DOUBT)
    return logits(rate) - logits(usual)


def chances(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def logits(chances: Floats) -> Floats:
    return np.asarray(np.log(chances / (1 - chances)))
