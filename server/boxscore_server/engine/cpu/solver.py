"""The cheapest assignment of rows to columns, by shortest augmenting paths.

SciPy's solver holds the GIL and cannot be stopped. This one counts its steps, so that a limit on
them depends on the problem alone, and it can be run a little at a time.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import float64, intp

from boxscore.core.types import Floats, Indices
from boxscore_server.engine.cpu.compiler import compile_kernel

FREE = -1


class Problem(NamedTuple):
    starts: Indices
    """Where each row's edges start, and at last where they end."""
    columns: Indices
    costs: Floats
    """Not negative. Each row has a column of its own, so that there is a solution."""
    order: Indices
    """The rows, in the order in which they are added."""


class Solver:
    def __init__(self, problem: Problem) -> None:
        rows, columns = len(problem.order), int(problem.columns.max()) + 1
        self._problem, self._added = problem, 0
        self.edges = np.full(rows, FREE, np.intp)
        """The edge that each row uses."""
        self._numbers = np.full((5, columns), FREE, np.intp)
        self._lengths = np.zeros((2, columns))

    @property
    def is_done(self) -> bool:
        return self._added == len(self.edges)

    def advance(self, steps: int) -> int:
        """Adds rows until about so many steps are taken, and gives their number."""
        state = self.edges, self._numbers, self._lengths
        self._added, taken = add_rows()(*self._problem, *state, self._added, steps)
        return int(taken)


@cache
def add_rows() -> Any:
    numbers, floats = intp[::1], float64[::1]
    arrays = numbers, numbers, floats, numbers, numbers, intp[:, ::1], float64[:, ::1]
    return compile_kernel(_add_rows, "add_rows", *arrays, intp, intp)


def _add_rows(
    starts: Any,
    columns: Any,
    costs: Any,
    order: Any,
    edges: Any,
    numbers: Any,
    lengths: Any,
    added: int,
    most_steps: int,
) -> tuple[int, int]:
    # For each column. `reached` lists those of one search: first the settled, then the others.
    owner, via_row, via_edge = numbers[0], numbers[1], numbers[2]
    seen_by, reached = numbers[3], numbers[4]
    distance, price = lengths[0], lengths[1]
    steps = 0
    while added < len(order) and steps < most_steps:
        row = root = order[added]
        added += 1
        settled, count, base, nearest, column = 0, 0, 0.0, 0.0, 0
        while row != FREE:
            for edge in range(starts[row], starts[row + 1]):
                column = columns[edge]
                length = base + costs[edge] - price[column]
                if seen_by[column] != root:
                    seen_by[column], reached[count] = root, column
                    count += 1
                elif length >= distance[column] or via_row[column] < 0:
                    continue
                distance[column], via_row[column], via_edge[column] = length, row, edge
            steps += starts[row + 1] - starts[row] + count - settled
            best, nearest = settled, np.inf
            for place in range(settled, count):
                length = distance[reached[place]]
                # Of equals, the first that is free ends the search soonest and moves the fewest.
                if length < nearest or (
                    length == nearest and owner[reached[place]] == FREE != owner[reached[best]]
                ):
                    best, nearest = place, length
            column = reached[best]
            reached[best], reached[settled] = reached[settled], column
            settled += 1
            # Marked as settled, so that rounding cannot give it another path.
            via_row[column] = ~via_row[column]
            row = owner[column]
            if row != FREE:
                base = nearest - costs[edges[row]] + price[column]
        for place in range(settled):
            price[reached[place]] += distance[reached[place]] - nearest
        while row != root:
            row, left = ~via_row[column], edges[~via_row[column]]
            owner[column], edges[row] = row, via_edge[column]
            column = columns[left]
    return added, steps
