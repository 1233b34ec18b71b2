"""Finds the cheapest assignment of rows to columns, by shortest augmenting paths.

SciPy's solver holds the GIL and cannot be stopped. This one can be run a little at a time. It
also counts its steps, so that a limit on them depends on the problem and not on the machine.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import float64, intp

from boxscore.core.types import Floats, Indices
from boxscore_server.engine.cpu.compiler import compile_kernel

UNASSIGNED = -1


class Problem(NamedTuple):
    """A sparse assignment problem, with its edges sorted by row as in a CSR matrix.

    An edge is a pairing of a row and a column that is allowed. Every row must have an edge to a
    column that no other row can take, so that a solution exists.
    """

    starts: Indices
    """[rows + 1]: the edges of row r are those from `starts[r]` up to `starts[r + 1]`."""
    columns: Indices
    """[edges]: the column that each edge leads to."""
    costs: Floats
    """[edges]: the cost of each edge, which must not be negative."""
    order: Indices
    """[rows]: the rows, in the order in which the solver assigns them."""


class Solver:
    """Solves one assignment problem in instalments. Call `advance` until `is_done`."""

    def __init__(self, problem: Problem) -> None:
        rows, columns = len(problem.order), int(problem.columns.max()) + 1
        self._problem, self._rows_done = problem, 0
        self.edges = np.full(rows, UNASSIGNED, np.intp)
        """[rows]: the index of the edge that each row is assigned by. This is the solution."""
        self._column_indices = np.full((5, columns), UNASSIGNED, np.intp)
        self._column_costs = np.zeros((2, columns))

    @property
    def is_done(self) -> bool:
        """Whether every row has been assigned."""
        return self._rows_done == len(self.edges)

    def advance(self, steps: int) -> int:
        """Assigns more rows until about `steps` steps are spent, and returns the steps spent.

        A step is one look at an edge or a column.
        """
        state = self.edges, self._column_indices, self._column_costs
        self._rows_done, taken = add_rows()(*self._problem, *state, self._rows_done, steps)
        return int(taken)


@cache
def add_rows() -> Any:
    """Returns `_add_rows`, the solver's inner loop, compiled."""
    indices, floats = intp[::1], float64[::1]
    arrays = indices, indices, floats, indices, indices, intp[:, ::1], float64[:, ::1]
    return compile_kernel(_add_rows, "add_rows", *arrays, intp, intp)


def _add_rows(
    starts: Any,
    columns: Any,
    costs: Any,
    order: Any,
    edges: Any,
    column_indices: Any,
    column_costs: Any,
    rows_done: int,
    most_steps: int,
) -> tuple[int, int]:
    """Adds rows to the cheapest assignment so far, with one Dijkstra search for each.

    The first four arguments are a `Problem`'s fields. `edges` [rows], `column_indices`
    [5, columns] and `column_costs` [2, columns] hold the solver's state, and are updated in place.
    The loop starts at `order[rows_done]`, and stops after the row that uses up `most_steps`.

    Returns the new `rows_done`, and the number of steps taken.
    """
    # For each column: the row assigned to it, and the row and edge of the shortest path to it.
    owner, via_row, via_edge = column_indices[0], column_indices[1], column_indices[2]
    # `seen_by` has the root row of the last search that saw each column. `visited` lists the
    # columns of the present search: first those whose distance is settled, and then the others.
    seen_by, visited = column_indices[3], column_indices[4]
    distance, potential = column_costs[0], column_costs[1]
    steps = 0
    while rows_done < len(order) and steps < most_steps:
        row = root = order[rows_done]
        rows_done += 1
        settled, count, base, nearest, column = 0, 0, 0.0, 0.0, 0
        while row != UNASSIGNED:
            for edge in range(starts[row], starts[row + 1]):
                column = columns[edge]
                length = base + costs[edge] - potential[column]
                if seen_by[column] != root:
                    seen_by[column], visited[count] = root, column
                    count += 1
                elif length >= distance[column] or via_row[column] < 0:
                    continue
                distance[column], via_row[column], via_edge[column] = length, row, edge
            steps += starts[row + 1] - starts[row] + count - settled
            best, nearest = settled, np.inf
            for slot in range(settled, count):
                length = distance[visited[slot]]
                # Among equally near columns, an unassigned one ends the search soonest.
                if length < nearest or (
                    length == nearest and owner[visited[slot]] == UNASSIGNED != owner[visited[best]]
                ):
                    best, nearest = slot, length
            column = visited[best]
            visited[best], visited[settled] = visited[settled], column
            settled += 1
            # The complement marks the column as settled, so rounding cannot give it another path.
            via_row[column] = ~via_row[column]
            row = owner[column]
            if row != UNASSIGNED:
                base = nearest - costs[edges[row]] + potential[column]
        for slot in range(settled):
            potential[visited[slot]] += distance[visited[slot]] - nearest
        while row != root:
            row, old_edge = ~via_row[column], edges[~via_row[column]]
            owner[column], edges[row] = row, via_edge[column]
            column = columns[old_edge]
    return rows_done, steps
