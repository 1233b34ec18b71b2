"""Splits a sparse search of any size into requests, and leaves out pairs that are far apart."""

from collections.abc import Iterator
from itertools import groupby
from threading import Lock
from typing import cast

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import MatrixJob
from boxscore.core.results import SparseScores
from boxscore.core.search_bounds import is_bounded, is_indexable, search_intervals
from boxscore.core.types import Floats, Indices
from boxscore.errors import InvalidBoxError, TooLargeError
from boxscore.sdk.call import Call
from boxscore.sdk.session import Session, run_piece
from boxscore.sdk.tiling import MAX_TILE_SIDE, TILE_SIDE, tiles

TOP_K_PAIRS = 1 << 24
"""The most pairs in one request of a `top_k` search that cannot use a spatial index."""


def score_sparse(session: Session, job: MatrixJob, call: Call) -> SparseScores:
    """Runs a sparse search of any size as many requests, and returns all of its entries.

    A huge search with a threshold is first cut into regions of the plane.
    """
    search = _Search(session, job.size, call)
    if not is_bounded(job.options) or max(len(job.pred), len(job.target)) <= MAX_TILE_SIDE:
        return search.in_tiles(job, 0, job.size)
    ends = (
        search_intervals(job.pred, job.options)[:, :2],
        search_intervals(job.target, job.options)[:, :2],
    )
    parts, done = [], 0
    for rows, columns in _regions(*ends, np.arange(len(job.pred)), np.arange(len(job.target))):
        region = MatrixJob(job.options, job.pred.take(rows, 0), job.target.take(columns, 0))
        share = len(rows) * len(job.target)
        try:
            found = search.in_tiles(region, done, share)
        except InvalidBoxError as error:
            index = (rows if error.side == "pred" else columns)[error.index]
            raise InvalidBoxError(error.side, int(index), error.cause) from None
        parts.append(SparseScores(rows[found.rows], columns[found.columns], found.scores))
        done += share
    return SparseScores.by_row(parts)


def _regions(
    pred: Floats, target: Floats, rows: Indices, columns: Indices
) -> Iterator[tuple[Indices, Indices]]:
    """Cuts a search into regions, and yields the indices of each one's predictions and targets.

    Each prediction in `rows` is in one region, with all the targets in `columns` that could meet
    the threshold with it. Each target is in at least one region, so that it is validated. `pred`
    and `target` are all the boxes' `search_intervals` on x and y, as 2×2×N.
    """
    if (
        len(rows) > TILE_SIDE
        and len(columns) > TILE_SIDE
        and len(rows) + len(columns) > MAX_TILE_SIDE
    ):
        for axis in (0, 1):
            (low, high), (lows, highs) = pred[:, axis, rows], target[:, axis, columns]
            sample = np.sort(low[:: 1 + len(low) // 1024])
            middle = sample[len(sample) // 2]
            before, after = high < middle, low > middle
            near = columns[~(lows > middle)], columns[~(highs < middle)]
            across = ~(before | after)
            # A cut through many overlapping boxes would repeat work instead of saving it.
            if across.mean() < 0.25 and sum(map(len, near)) < 1.25 * len(columns):
                yield from _regions(pred, target, rows[before], near[0])
                yield from _regions(pred, target, rows[after], near[1])
                in_range = ~((highs < low[across].min()) | (lows > high[across].max()))
                yield from _regions(pred, target, rows[across], columns[in_range])
                return
    yield rows, columns


class _Search:
    """One call's sparse search, which counts its progress and the entries found so far."""

    def __init__(self, session: Session, total: int, call: Call) -> None:
        """Takes the call, and as `total` the number of cells in its whole matrix."""
        self._session, self._total, self._call = session, total, call
        self._found, self._lock = 0, Lock()
        self._dropped = 0
        """The entries that merging has removed. The caller's thread counts them, with no lock."""

    def in_tiles(self, job: MatrixJob, done: int, share: int) -> SparseScores:
        """Runs a job as tiles, and returns their merged entries.

        The progress that it reports rises from `done` to `done + share`.
        """
        top_k, width = job.options.top_k, min(len(job.target), MAX_TILE_SIDE)
        # A row's best scores are found fastest in one pass, so tiles for top_k are wide.
        cells = limits.MATRIX_VALUES * max(1, width // top_k) if top_k else MAX_TILE_SIDE**2
        if not is_indexable(job.options):
            if top_k:
                cells = min(cells, TOP_K_PAIRS)
            else:
                cells, width = TILE_SIDE**2, TILE_SIDE
        found = self._session.results(self._send, tiles(job, cells, width), job.size, self._call)
        bands, searched = [], 0
        for _, band in groupby(found, lambda one: one[0].first_pred):
            parts = []
            for piece, part in band:
                parts.append(part.shifted(piece.first_pred, piece.first_target))
                searched += piece.job.size
                if self._call.progress:
                    self._call.progress(done + share * searched // max(1, job.size), self._total)
            bands.append(SparseScores.by_row(parts))
            if top_k and len(parts) > 1:
                ranks = np.lexsort((-bands[-1].scores, bands[-1].rows))
                merged, bands[-1] = bands[-1], bands[-1].take(ranks).first_of_rows(top_k)
                self._dropped += len(merged.rows) - len(bands[-1].rows)
        return SparseScores.concatenate(bands)

    def _send(self, job: MatrixJob, call: Call) -> SparseScores:
        """Runs one tile.

        If the backend refuses it as too large, it is run as four bands of rows. Only running a tile
        shows how many pairs the index leaves, and how many entries it has.
        """
        try:
            found = cast(SparseScores, self._session.backend.run(job, call))
        except TooLargeError:
            if job.size <= limits.MATRIX_VALUES:
                raise
        else:
            self._count(len(found.rows))
            return found
        quarters = tiles(job, job.size // 4, len(job.target))
        results = (run_piece(self._send, piece, call) for piece in quarters)
        return SparseScores.concatenate([one.shifted(at.first_pred, 0) for at, one in results])

    def _count(self, entries: int) -> None:
        """Adds to the number of entries found, and raises `TooLargeError` past the call's limit."""
        with self._lock:
            self._found += entries
        held = self._found - self._dropped
        advice = "raise threshold, or lower top_k"
        limits.require_within(limits.CALL_SPARSE_ENTRIES, held, "entries so far", advice)
