"""Pairs boxes one to one: as many pairs as possible, and then the largest total score.

An edge is a possible pair, with its score. A conflict is a connected group of edges that compete
for boxes.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from boxscore.core.options import TOLERANCE
from boxscore.core.results import SparseScores
from boxscore.core.runs import best_rows
from boxscore.core.types import Array, Indices
from boxscore.errors import TooLargeError
from boxscore_server.engine.cpu.frame_solver import FrameSolver
from boxscore_server.engine.cpu.solver import Problem, Solver

Order: TypeAlias = Callable[[Indices], list[Array]]
"""A function from box indices to their keys for `np.lexsort`, which break ties between boxes.

With it, the result does not depend on the order of the input.
"""

MAX_STEPS = 1 << 34
"""The most solver steps in one assignment. A dense chain of 32,768 boxes takes half as many."""
STEPS_AT_A_TIME = 1 << 22
"""How many steps the solver takes between two checks of whether to stop."""


def assign(
    edges: SparseScores, row_order: Order, column_order: Order, check: Callable[[], object]
) -> SparseScores:
    """Returns edges that share no row and no column: the most possible, with the best total.

    `check` is called now and then, and may raise to stop the work.
    """
    rows, columns, _ = edges
    alone = (np.bincount(rows)[rows] == 1) & (np.bincount(columns)[columns] == 1)
    if alone.all():
        return edges
    parts, conflicts = [edges.take(alone)], edges.take(~alone)
    for by_column in (False, True):
        winners, conflicts = _resolve_one_box_conflicts(conflicts, by_column)
        parts.append(winners)
    if len(conflicts.rows):
        parts.append(conflicts.take(_solve(conflicts, row_order, column_order, check)))
    return SparseScores.concatenate(parts)


def _resolve_one_box_conflicts(
    edges: SparseScores, by_column: bool
) -> tuple[SparseScores, SparseScores]:
    """Resolves the conflicts whose edges all share one box and have a clear best.

    These need no solver. The shared box is a column if `by_column`, and otherwise a row. It returns
    the winning edges, and the edges of the conflicts that are left.
    """
    shared, others = (edges.columns, edges.rows) if by_column else (edges.rows, edges.columns)
    best = best_rows(shared, edges.scores, shared.max(initial=0) + 1)[shared]
    is_best = best == np.arange(len(shared))
    needs_solver = (np.bincount(others)[others] > 1) | (
        ~is_best & (edges.scores[best] - edges.scores < TOLERANCE)
    )
    is_left = np.bincount(shared, needs_solver)[shared] > 0
    return edges.take(is_best & ~is_left), edges.take(is_left)


def _solve(
    edges: SparseScores, row_order: Order, column_order: Order, check: Callable[[], object]
) -> Indices:
    """Runs the assignment solver, and returns the indices of the edges that it chose.

    It raises `TooLargeError` after MAX_STEPS.
    """
    row_boxes, rows = np.unique(edges.rows, return_inverse=True)
    column_boxes, columns = np.unique(edges.columns, return_inverse=True)
    height, nodes = len(row_boxes), len(row_boxes) + len(column_boxes)
    conflict = _connected_groups(rows, height + columns, nodes)

    # Boxes are numbered by conflict and then by their own keys, so no conflict affects another.
    rows = np.argsort(np.lexsort([*row_order(row_boxes), conflict[:height]]))[rows]
    columns = np.argsort(np.lexsort([*column_order(column_boxes), conflict[height:]]))[columns]
    sizes = np.bincount(conflict[:height])
    # Each row also gets a column of its own, which stands for staying unpaired. It costs more
    # than any total score in its conflict, so the most pairs win.
    unpaired = np.arange(height)
    rows, columns = np.append(rows, unpaired), np.append(columns, len(column_boxes) + unpaired)
    costs = np.append(2.0 - edges.scores, np.repeat(sizes + 2.0, sizes))
    order = np.argsort(rows.astype(np.int64) << 32 | columns)
    starts = np.append(0, np.bincount(rows).cumsum())
    solver = Solver(Problem(starts, columns[order], costs[order], scattered_order(sizes)))
    run_solver(solver, check)
    chosen = order[solver.edges]
    return np.asarray(chosen[chosen < len(edges.rows)])


def _connected_groups(first: Indices, second: Indices, count: int) -> Indices:
    """Returns the connected group of each of `count` nodes, given the two ends of each edge.

    The groups are numbered from 0, in the order of their lowest nodes. SciPy has this function too,
    but importing it would take a fifth of a command's time.
    """
    root = np.arange(count)
    while len(first):
        # Each group joins its lowest neighbour, so that two rounds at least halve their number.
        np.minimum.at(root, np.maximum(first, second), np.minimum(first, second))
        while ((further := root[root]) != root).any():
            root = further
        first, second = root[first], root[second]
        is_between = first != second
        first, second = first[is_between], second[is_between]
    return np.asarray(np.cumsum(root == np.arange(count))[root] - 1)


def run_solver(solver: Solver | FrameSolver, check: Callable[[], object]) -> None:
    """Runs a solver to its end, and raises `TooLargeError` after MAX_STEPS.

    `check` is called now and then, and may raise to stop the work.
    """
    steps = 0
    while not solver.is_done:
        check()
        if (steps := steps + solver.advance(STEPS_AT_A_TIME)) > MAX_STEPS:
            raise TooLargeError(
                f"pairing up the boxes that overlap each other takes over the limit of "
                f"{MAX_STEPS:,} steps; remove piles of near-identical boxes first, with client.nms"
            )


def scattered_order(sizes: Indices) -> Indices:
    """Returns an order of the rows that jumps about within each conflict.

    `sizes` has the number of rows in each conflict, and a conflict's rows are consecutive. If the
    solver took them from left to right, each box of a long chain would search the whole chain
    again.
    """
    conflict = np.repeat(np.arange(len(sizes)), sizes)
    rank = np.arange(len(conflict)) - (np.cumsum(sizes) - sizes)[conflict]
    golden_ratio = (5**0.5 - 1) / 2
    return np.argsort(conflict + rank * golden_ratio % 1)
