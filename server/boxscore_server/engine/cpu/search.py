"""Finds the best cells of a matrix without building it."""

import math

import numpy as np

from boxscore.core.jobs import check_entries
from boxscore.core.options import MatrixOptions
from boxscore.core.results import SparseScores
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import ROTATED
from boxscore_server.engine.cpu import kernels, stages
from boxscore_server.engine.cpu.threads import spread
from boxscore_server.engine.cpu.workspace import BLOCK

CELL_GRAIN = 1 << 18


def matrix_plan(options: MatrixOptions) -> tuple[int, int, float]:
    score_row = stages.boxes_to_row(options.format, options.metric)
    return stages.coordinates_to_boxes(options.format), score_row, options.nwd_scale


def rows_in_grain(options: MatrixOptions, columns: int) -> int:
    """How many rows a thread takes at a time."""
    cells = CELL_GRAIN // 16 if options.format == ROTATED else CELL_GRAIN
    # Each grain reads all the targets again, so it must have enough rows to make that cheap.
    return max(BLOCK // 4, cells // max(1, columns))


def search(
    options: MatrixOptions, pred: Floats, target: Floats, groups: Indices, threads: int
) -> SparseScores:
    """The entries that lie in groups of (top, bottom, left, right), which come in row order."""
    pred, target = pred.astype(np.float64, copy=False), target.astype(np.float64, copy=False)
    cells = int((groups[:, 1] - groups[:, 0]) @ (groups[:, 3] - groups[:, 2]))
    bands: dict[int, SparseScores] = {}

    def search_band(top: int, bottom: int) -> None:
        within = groups[groups[:, 1].searchsorted(top) : groups[:, 0].searchsorted(bottom)].copy()
        within[:, :2] = within[:, :2].clip(top, bottom) - top
        found = _search(options, pred[top:bottom], target, within)
        bands[top] = found._replace(rows=found.rows + top)
        check_entries(sum(len(band.rows) for band in list(bands.values())))

    rows = max(1, len(pred))
    spread(search_band, rows, 4 * rows_in_grain(options, 32 + cells // rows), threads)
    return SparseScores.concatenate([bands[top] for top in sorted(bands)])


def _search(options: MatrixOptions, pred: Floats, target: Floats, groups: Indices) -> SparseScores:
    threshold = -math.inf if options.threshold is None else options.threshold
    top_k = min(options.top_k or 0, len(target))
    arguments = (*matrix_plan(options), threshold, top_k, pred, target, groups)

    def run(room: int) -> tuple[int, SparseScores]:
        entries, scores = np.zeros((2, room), np.int32), np.full(room, -math.inf)
        count = kernels.search()(*arguments, entries, scores)
        return count, SparseScores(entries[0], entries[1], scores)

    if top_k:
        _, heaps = run(len(pred) * top_k)
        heaps.rows[:] = np.arange(len(pred)).repeat(top_k)
        ranks = np.lexsort((heaps.columns.reshape(-1, top_k), -heaps.scores.reshape(-1, top_k)))
        best = heaps.take(heaps.rows * top_k + ranks.ravel())
        return best.take(best.scores > -math.inf)
    count, found = run(2 * len(pred) + (1 << 14))
    if count > len(found.rows):
        check_entries(count)
        count, found = run(count)
    return found.take(np.argsort(found.rows[:count], kind="stable"))
