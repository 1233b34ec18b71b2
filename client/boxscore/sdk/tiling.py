"""Splits pairs and matrices of any size into requests, and puts their results together."""

from collections import deque
from collections.abc import Iterator

from boxscore.core import limits
from boxscore.core.jobs import USE_SPARSE, MatrixJob, ScoreJob, most_pairs
from boxscore.core.results import ScoreResult
from boxscore.core.types import Floats
from boxscore.errors import InvalidRequestError
from boxscore.sdk.call import Call
from boxscore.sdk.session import Piece, Session

# Over gRPC, messages of this size are the fastest: their copies stay in the cache.
REMOTE_BYTES = 1 << 21
LONGEST_SIDE = limits.REQUEST_PAIRS // 4
TILE_SIDE = 1 << 11


def score(session: Session, job: ScoreJob, call: Call) -> ScoreResult:
    step = most_pairs(job.options)
    if session.backend.is_remote:
        step = min(step // 8, REMOTE_BYTES // (8 * job.dtype.itemsize))
    if job.size <= step and not call.progress:
        return session.backend.run(job, call)
    result = job.destination()
    pieces = (
        Piece(job.part(at, at + step, result), at % len(job.pred), at % len(job.target))
        for at in range(0, job.size, step)
    )
    deque(session.run(pieces, job.size, call), maxlen=0)
    return result


def score_matrix(session: Session, job: MatrixJob, call: Call) -> Floats:
    if job.options.is_sparse:
        raise InvalidRequestError("threshold and top_k are options of score_sparse")
    limits.require_within(limits.CALL_MATRIX_VALUES, job.size, "cells in a matrix", USE_SPARSE)
    job.into = matrix = job.destination()
    cells = REMOTE_BYTES // matrix.itemsize if session.backend.is_remote else limits.MATRIX_VALUES
    pieces = tiles(job, cells, 4 * TILE_SIDE)
    deque(session.run(pieces, job.size, call), maxlen=0)
    return matrix


def tiles(job: MatrixJob, cells: int, width: int) -> Iterator[Piece[MatrixJob]]:
    """Tiles of at most so many cells, row by row, and wider than `width` only if rows are few."""
    preds, targets = max(1, len(job.pred)), max(1, len(job.target))
    width = min(targets, max(width, cells // preds), LONGEST_SIDE)
    height = min(max(1, cells // width), LONGEST_SIDE)
    for top in range(0, preds, height):
        for left in range(0, targets, width):
            rows, columns = slice(top, top + height), slice(left, left + width)
            into = None if job.into is None else job.into[rows, columns]
            yield Piece(
                MatrixJob(job.options, job.pred[rows], job.target[columns], into), top, left
            )
