"""Splits scoring of any size into requests, and puts their results together."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import USE_SPARSE, MatrixJob, ScoreJob, most_pairs
from boxscore.core.results import ScoreResult, SparseScores
from boxscore.core.types import Floats
from boxscore.errors import InvalidRequestError
from boxscore.sdk.call import Call
from boxscore.sdk.session import Piece, Session

# Over gRPC, messages of this size are the fastest: their copies stay in the cache.
REMOTE_BYTES = 1 << 21
TOP_K_PAIRS = 1 << 24
TILE_SIDE = 1 << 11


def score(session: Session, job: ScoreJob, call: Call) -> ScoreResult:
    step = most_pairs(job.options)
    if session.backend.is_remote:
        step = min(step // 8, REMOTE_BYTES // (8 * job.pred.itemsize))
    if job.size <= step and not call.progress:
        return session.backend.score(job, call)
    result = job.destination()
    pieces = (
        Piece(job.part(at, at + step, result), at % len(job.pred), at % len(job.target))
        for at in range(0, job.size, step)
    )
    deque(session.run(session.backend.score, pieces, job.size, call), maxlen=0)
    return result


def score_matrix(session: Session, job: MatrixJob, call: Call) -> Floats:
    if job.options.is_sparse:
        raise InvalidRequestError("threshold and top_k are options of score_sparse")
    limits.require_within(limits.CALL_MATRIX_VALUES, job.size, "cells in a matrix", USE_SPARSE)
    job.into = matrix = job.destination()
    cells = REMOTE_BYTES // matrix.itemsize if session.backend.is_remote else limits.MATRIX_VALUES
    tiles = _tiles(job, cells, 4 * TILE_SIDE)
    deque(session.run(session.backend.matrix, tiles, job.size, call), maxlen=0)
    return matrix


def score_sparse(session: Session, job: MatrixJob, call: Call) -> SparseScores:
    if top_k := job.options.top_k:
        # A row's best are found fastest in one sweep, so these tiles are wide.
        width = min(len(job.target), limits.REQUEST_PAIRS // 4)
        tiles = _tiles(job, min(TOP_K_PAIRS, limits.MATRIX_VALUES * max(1, width // top_k)), width)
    else:
        tiles = _tiles(job, limits.MATRIX_VALUES, TILE_SIDE)
    bands, count = [], 0
    found = session.run(session.backend.sparse, tiles, job.size, call)
    for _, band in groupby(found, lambda done: done[0].first_pred):
        parts = []
        for piece, (rows, columns, scores) in band:
            rows, columns = rows.astype(np.intp), columns.astype(np.intp)
            parts.append(
                SparseScores(rows + piece.first_pred, columns + piece.first_target, scores)
            )
            count += len(scores)
            advice = "raise threshold, or lower top_k"
            limits.require_within(limits.CALL_SPARSE_ENTRIES, count, "entries so far", advice)
        bands.append(parts[0] if len(parts) == 1 else _merge(parts, top_k))
        count += len(bands[-1].scores) - sum(len(part.scores) for part in parts)
    return SparseScores.concatenate(bands)


def _tiles(job: MatrixJob, cells: int, width: int) -> Iterator[Piece[MatrixJob]]:
    """Tiles of at most so many cells, row by row, and wider than `width` only if rows are few."""
    preds, targets = max(1, len(job.pred)), max(1, len(job.target))
    width = min(targets, max(width, cells // preds), limits.REQUEST_PAIRS // 4)
    height = min(max(1, cells // width), limits.REQUEST_PAIRS // 4)
    for top in range(0, preds, height):
        for left in range(0, targets, width):
            rows, columns = slice(top, top + height), slice(left, left + width)
            into = None if job.into is None else job.into[rows, columns]
            yield Piece(
                MatrixJob(job.options, job.pred[rows], job.target[columns], into), top, left
            )


def _merge(parts: list[SparseScores], top_k: int | None) -> SparseScores:
    """The entries of tiles that lie side by side."""
    entries = SparseScores.concatenate(parts)
    if not top_k:
        return entries.take(np.argsort(entries.rows, kind="stable"))
    entries = entries.take(np.lexsort((-entries.scores, entries.rows)))
    rank = np.arange(len(entries.rows)) - np.searchsorted(entries.rows, entries.rows)
    return entries.take(rank < top_k)
