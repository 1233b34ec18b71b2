"""Pairs boxes up: the most pairs possible, and then the largest total score.

A conflict is a connected group of edges that compete for a box.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from boxscore.core.results import SparseScores
from boxscore.core.types import Array, Indices
from boxscore.errors import TooLargeError
from boxscore_server.engine.matching import solver

Order: TypeAlias = Callable[[Indices], list[Array]]
"""Gives some boxes' keys for `np.lexsort`. They break ties, so that the input's order does not."""

QUICK_STEPS = 2e7
"""The solver takes at worst rows × edges steps for a conflict, and this many take under 0.1 s."""
SOLVER_SECONDS = 10
SLAB_ROWS = 1024
"""The solver's time for each row grows with the matrix, so it gets a few conflicts at a time."""


def assign(edges: SparseScores, row_order: Order, column_order: Order) -> SparseScores:
    """The best edges that share no row and no column."""
    rows, columns, _ = edges
    alone = (np.bincount(rows)[rows] == 1) & (np.bincount(columns)[columns] == 1)
    if alone.all():
        return edges
    conflicts = edges.take(~alone)
    chosen = _solve(conflicts, row_order, column_order)
    return SparseScores.concatenate([edges.take(alone), conflicts.take(chosen)])


def _solve(edges: SparseScores, row_order: Order, column_order: Order) -> Indices:
    sparse = solver.load_scipy()
    row_boxes, rows = np.unique(edges.rows, return_inverse=True)
    column_boxes, columns = np.unique(edges.columns, return_inverse=True)
    height, nodes = len(row_boxes), len(row_boxes) + len(column_boxes)
    graph = sparse.coo_matrix((edges.scores, (rows, height + columns)), (nodes, nodes))
    _, conflict = sparse.csgraph.connected_components(graph, directed=False)

    # Numbered by conflict and then by the boxes themselves, the matrix is block-diagonal.
    rows = np.argsort(np.lexsort([*row_order(row_boxes), conflict[:height]]))[rows]
    columns = np.argsort(np.lexsort([*column_order(column_boxes), conflict[height:]]))[columns]
    sizes = np.bincount(conflict[:height])
    # An unpaired row costs more than any total score in its conflict, so the most pairs win.
    unpaired_costs = np.repeat(sizes + 2.0, sizes)

    order = np.lexsort((columns, rows))
    rows, columns, costs = rows[order], columns[order], 2.0 - edges.scores[order]
    starts = np.cumsum(sizes) - sizes
    tops = starts[np.unique(starts // SLAB_ROWS, return_index=True)[1]]
    matrices, places = [], []
    for top, bottom in pairwise([*tops, height]):
        slab = slice(*rows.searchsorted([top, bottom]))
        own_rows, own_columns = rows[slab] - top, columns[slab] - columns[slab].min()
        # Each row also gets a column of its own, which stands for staying unpaired.
        spare = np.arange(bottom - top)
        cells = np.append(own_rows, spare), np.append(own_columns, own_columns.max() + 1 + spare)
        slab_costs = np.append(costs[slab], unpaired_costs[top:bottom])
        matrices.append(sparse.csr_matrix((slab_costs, cells)))
        places.append((own_rows, own_columns))
    partners = _solve_in_time(matrices, steps=np.repeat(sizes, sizes)[rows].sum())
    chosen = [found[row] == column for found, (row, column) in zip(partners, places, strict=True)]
    return order[np.flatnonzero(np.concatenate(chosen))]


def _solve_in_time(matrices: list[Any], steps: int) -> list[Any]:
    if steps <= QUICK_STEPS:
        return solver.solve(matrices)
    if partners := solver.solve_in_subprocess(matrices, SOLVER_SECONDS):
        return partners
    raise TooLargeError(
        f"pairing up the boxes that overlap each other took over the limit of {SOLVER_SECONDS} s; "
        "remove piles of near-identical boxes, as NMS does"
    )
