"""Finds the best cells of a matrix without building it."""

import math
import sys
from collections.abc import Callable

import numpy as np

from boxscore.core.jobs import cells_in, check_entries, too_many_pairs
from boxscore.core.options import MatrixOptions
from boxscore.core.results import SparseScores
from boxscore.core.search_bounds import is_bounded, is_indexable
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.vocabulary import ROTATED
from boxscore_server.engine.cpu import kernels, stages
from boxscore_server.engine.cpu.index import Leaves, pair_leaves, sort_into_leaves
from boxscore_server.engine.cpu.threads import spread
from boxscore_server.engine.cpu.workspace import BLOCK
from boxscore_server.geometry.steps import Scoring

CELL_GRAIN = 1 << 18
# An index costs about as much as scoring so many upright cells, and so many more for each box.
INDEX_CELLS, INDEX_CELLS_PER_BOX = 1 << 20, 256


def cell_cost(format: str) -> int:
    return 16 if format == ROTATED else 1


def rows_in_grain(format: str, columns: int) -> int:
    """How many rows a thread takes at a time."""
    # Each grain reads all the targets again, so it must have enough rows to make that cheap.
    return max(BLOCK // 4, CELL_GRAIN // cell_cost(format) // max(1, columns))


def whole(pred: Floats, target: Floats) -> Indices:
    """The one group of all against all."""
    return np.array([[0, len(pred), 0, len(target)]])


def gain_from_index(options: MatrixOptions, groups: Indices) -> Mask:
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
    """The entries that lie in groups of (top, bottom, left, right), which come in row order.

    `check` is called before each band of rows is scored, and may raise to stop the search.
    """
    pred, target = pred.astype(np.float64, copy=False), target.astype(np.float64, copy=False)
    is_crowded = gain_from_index(options, groups)
    plain = groups[~is_crowded] if is_crowded.any() else groups
    if cells_in(plain) > most_cells:
        raise too_many_pairs()
    parts = []
    if len(plain) or not len(groups):
        numbers = np.arange(len(target))
        parts.append(_scan(options, options.lowest, pred, target, numbers, plain, threads, check))
    for top, bottom, left, right in groups[is_crowded].tolist():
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
    sides: dict[int, Leaves] = {}

    def sort_side(side: int, _: int) -> None:
        sides[side] = sort_into_leaves((pred, target)[side], options)

    spread(sort_side, 2, 1, threads)
    ours, theirs = sides[0], sides[1]
    if (groups := pair_leaves(ours, theirs, most_cells)) is None:
        raise too_many_pairs()
    lowest = options.lowest if is_bounded(options) else math.ulp(0.0)
    found = _scan(options, lowest, ours.boxes, theirs.boxes, theirs.order, groups, threads, check)
    rows = ours.order.take(found.rows)
    found = found._replace(rows=rows).take(np.argsort(rows << 32 | np.arange(len(rows))))
    if is_bounded(options):
        return found
    # A row with too few scores above 0 is filled up from the first columns, as ties go.
    first = target[: options.top_k]
    rest = search(options._replace(top_k=None), pred, first, whole(pred, first), threads)
    rest = rest.take(rest.scores < lowest)
    return SparseScores.by_row([found, rest]).first_of_rows(len(first))


def _scan(
    options: MatrixOptions,
    lowest: float,
    pred: Floats,
    target: Floats,
    numbers: Indices,
    groups: Indices,
    threads: int,
    check: Callable[[], object],
) -> SparseScores:
    """Scores every cell of the groups, in bands of rows. `numbers` has each target's column."""
    score_row = stages.matrix_row(Scoring(options.format, options.metric))
    top_k = min(options.top_k or 0, len(target))
    tops, bottoms = np.ascontiguousarray(groups[:, :2].T)
    bands: dict[int, SparseScores] = {}

    def scan_band(top: int, bottom: int) -> None:
        check()
        within = groups[bottoms.searchsorted(top) : tops.searchsorted(bottom)].copy()
        within[:, :2] = within[:, :2].clip(top, bottom) - top
        band = pred[top:bottom]

        def run(room: int) -> tuple[int, SparseScores]:
            entries, scores = np.zeros((2, room), np.int32), np.full(room, -math.inf)
            arrays = band, target, numbers, within, entries, scores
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
    grain = 4 * rows_in_grain(options.format, 32 + cells_in(groups) // rows)
    spread(scan_band, rows, grain, threads)
    return SparseScores.concatenate([bands[top] for top in sorted(bands)])
