"""Finds the best cells of a score matrix without building the matrix.

A row is a prediction and a column is a target. A group is a rectangle of the matrix, given as
(top, bottom, left, right), in which `bottom` and `right` are excluded.
"""

import math
import sys
from collections.abc import Callable

import numpy as np

from boxscore.core.jobs import cells_in, check_entries, too_many_pairs
from boxscore.core.options import MatrixOptions
from boxscore.core.parallel import parallel_for
from boxscore.core.results import SparseScores
from boxscore.core.search_bounds import is_bounded, is_indexable
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.vocabulary import FAMILIES
from boxscore_server.engine.cpu import kernels, stages
from boxscore_server.engine.cpu.index import Leaves, load_kernels, pair_leaves, sort_into_leaves
from boxscore_server.engine.cpu.workspace import BLOCK
from boxscore_server.geometry.steps import Scoring

CELLS_PER_CHUNK = 1 << 18
"""How many cells of upright boxes a thread scores at a time."""
INDEX_CELLS, INDEX_CELLS_PER_BOX = 1 << 20, 256
"""The fixed cost of building an index, and its cost for each box, in upright cells scored."""


def cell_cost(box_format: str) -> int:
    """Estimates the time to score one cell, as a multiple of the time for upright boxes."""
    return FAMILIES[box_format].cell_cost


def rows_per_chunk(box_format: str, columns: int) -> int:
    """Chooses how many rows a thread scores at a time, in a matrix with so many columns."""
    # Each chunk reads all the targets again, so it must have enough rows to make that cheap.
    return max(BLOCK // 4, CELLS_PER_CHUNK // cell_cost(box_format) // max(1, columns))


def whole_matrix(pred: Floats, target: Floats) -> Indices:
    """Returns the single group, as a [1, 4] array, that covers every prediction and target."""
    return np.array([[0, len(pred), 0, len(target)]])


def is_worth_indexing(options: MatrixOptions, groups: Indices) -> Mask:
    """Tests, for each of the [G, 4] groups, whether an index would beat scoring all its cells."""
    rows, columns = (groups[:, 1::2] - groups[:, ::2]).T
    cost = INDEX_CELLS + INDEX_CELLS_PER_BOX * (rows + columns)
    return np.asarray((rows * columns * cell_cost(options.format) > cost) & is_indexable(options))


def search(
    options: MatrixOptions,
    pred: Floats,
    target: Floats,
    groups: Indices,
    threads: int,
    most_cells: int = sys.maxsize,
    check: Callable[[], object] = lambda: None,
) -> SparseScores:
    """Finds the cells that meet the options' threshold or `top_k`, and returns them by row.

    Only the cells within `groups` are searched, which is [G, 4] and sorted by row. Raises
    TooLargeError if more than `most_cells` cells would have to be scored. `check` is called before
    each band of rows, and may raise to stop the search.
    """
    pred, target = pred.astype(np.float64, copy=False), target.astype(np.float64, copy=False)
    uses_index = is_worth_indexing(options, groups)
    unindexed = groups[~uses_index] if uses_index.any() else groups
    if cells_in(unindexed) > most_cells:
        raise too_many_pairs()
    parts = []
    if len(unindexed) or not len(groups):
        target_columns = np.arange(len(target))
        parts.append(
            _scan(options, options.lowest, pred, target, target_columns, unindexed, threads, check)
        )
    for top, bottom, left, right in groups[uses_index].tolist():
        found = _search_index(
            options, pred[top:bottom], target[left:right], threads, most_cells, check
        )
        parts.append(SparseScores(found.rows + top, found.columns + left, found.scores))
        check_entries(sum(len(part.rows) for part in parts))
    return SparseScores.by_row(parts)


def _search_index(
    options: MatrixOptions,
    pred: Floats,
    target: Floats,
    threads: int,
    most_cells: int,
    check: Callable[[], object],
) -> SparseScores:
    """Searches all of the pred × target matrix, scoring only the cells that an index leaves."""
    lowest = options.lowest if is_bounded(options) else math.ulp(0.0)
    sides: dict[int, Leaves] = {}

    def sort_side(side: int, _: int) -> None:
        """Sorts the predictions (side 0) or the targets (side 1) into leaves."""
        sides[side] = sort_into_leaves((pred, target)[side], options, lowest)

    load_kernels()  # Otherwise both threads would load them, one after the other.
    parallel_for(sort_side, 2, 1, threads)
    pred_leaves, target_leaves = sides[0], sides[1]
    if (groups := pair_leaves(pred_leaves, target_leaves, most_cells)) is None:
        raise too_many_pairs()
    found = _scan(
        options,
        lowest,
        pred_leaves.boxes,
        target_leaves.boxes,
        target_leaves.order,
        groups,
        threads,
        check,
    )
    rows = pred_leaves.order.take(found.rows)
    found = found._replace(rows=rows).take(np.argsort(rows << 32 | np.arange(len(rows))))
    if is_bounded(options):
        return found
    # A row with under top_k scores above 0 is filled from the first columns, since those win ties.
    first = target[: options.top_k]
    rest = search(options._replace(top_k=None), pred, first, whole_matrix(pred, first), threads)
    rest = rest.take(rest.scores < lowest)
    return SparseScores.by_row([found, rest]).first_of_rows(len(first))


def _scan(
    options: MatrixOptions,
    lowest: float,
    pred: Floats,
    target: Floats,
    target_columns: Indices,
    groups: Indices,
    threads: int,
    check: Callable[[], object],
) -> SparseScores:
    """Scores every cell of the groups, and keeps those from `lowest` up, or each row's top k.

    `target_columns` is [M], with the column to report for each target.
    """
    score_row = stages.matrix_row(Scoring(options.format, options.metric))
    top_k = min(options.top_k or 0, len(target))
    tops, bottoms = np.ascontiguousarray(groups[:, :2].T)
    bands: dict[int, SparseScores] = {}

    def scan_band(top: int, bottom: int) -> None:
        """Searches the rows from `top` up to `bottom`, and records what it finds in `bands`."""
        check()
        within = groups[bottoms.searchsorted(top) : tops.searchsorted(bottom)].copy()
        within[:, :2] = within[:, :2].clip(top, bottom) - top
        band = pred[top:bottom]

        def run(capacity: int) -> tuple[int, SparseScores]:
            """Runs the kernel with room for `capacity` cells, and returns its count and cells."""
            entries, scores = np.zeros((2, capacity), np.int32), np.full(capacity, -math.inf)
            arrays = band, target, target_columns, within, entries, scores
            count = kernels.search()(score_row, options.nwd_scale, lowest, top_k, *arrays)
            return count, SparseScores(entries[0], entries[1], scores)

        count, found = run(len(band) * top_k if top_k else 2 * len(band) + (1 << 14))
        if top_k:
            heaps = found.columns.reshape(-1, top_k), found.scores.reshape(-1, top_k)
            found = SparseScores.best_of(*heaps, top_k)
        else:
            if count > len(found.rows):
                check_entries(count)
                count, found = run(count)
            found = found.take(slice(count)).in_order()
        bands[top] = found._replace(rows=found.rows + top)
        check_entries(sum(len(band.rows) for band in list(bands.values())))

    rows = max(1, len(pred))
    chunk = 4 * rows_per_chunk(options.format, 32 + cells_in(groups) // rows)
    parallel_for(scan_band, rows, chunk, threads)
    return SparseScores.concatenate([bands[top] for top in sorted(bands)])
