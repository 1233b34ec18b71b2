"""Keeps work on many items within a budget, by taking a sample of them or a batch at a time."""

from collections.abc import Iterator

import numpy as np

from boxscore.core.types import Array, Indices


def even_sample(items: Indices, count: int) -> Indices:
    """Returns at most `count` of the items, evenly spaced through the array."""
    return items if len(items) <= count else items[np.arange(count) * len(items) // count]


def batches_by_cost(costs: Array, budget: float) -> Iterator[Indices]:
    """Yields the indices of consecutive items that together cost about the budget.

    An item that costs more than the budget ends its batch.
    """
    ends = np.flatnonzero(np.diff((costs.cumsum() - costs) // budget)) + 1
    return iter(np.split(np.arange(len(costs)), ends))
