"""Splits pairs and matrices of any size into requests, and puts their results together."""

from collections import deque
from collections.abc import Iterator

from boxscore.core import limits
from boxscore.core.jobs import USE_SPARSE, MatrixJob, ScoreJob, max_pairs_per_request
from boxscore.core.results import ScoreResult
from boxscore.core.types import Floats
from boxscore.errors import InvalidRequestError
from boxscore.sdk.call import Call
from boxscore.sdk.session import Piece, Session

REMOTE_BYTES = 1280 << 10
"""The size to aim for in a message to a service.

Small calls wait while the server copies such a message, so a larger size delays them. A smaller
size slows bulk scoring, since each message has a fixed cost.
"""
MAX_TILE_SIDE = limits.REQUEST_PAIRS // 4
"""The most predictions, and the most targets, in one tile of a matrix."""
TILE_SIDE = 1 << 11
"""The number of boxes on each side of a square tile, where every cell must be scored."""


def score(session: Session, job: ScoreJob, call: Call) -> ScoreResult:
    """Scores any number of pairs, in as many requests as it takes, and returns one result."""
    step = max_pairs_per_request(job.options)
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
    """Scores a dense matrix in tiles, and returns the whole N×M array."""
    if job.options.is_sparse:
        raise InvalidRequestError("threshold and top_k are options of score_sparse")
    limits.require_within(limits.CALL_MATRIX_VALUES, job.size, "cells in a matrix", USE_SPARSE)
    job.into = matrix = job.destination()
    cells = REMOTE_BYTES // matrix.itemsize if session.backend.is_remote else limits.MATRIX_VALUES
    pieces = tiles(job, cells, 4 * TILE_SIDE)
    deque(session.run(pieces, job.size, call), maxlen=0)
    return matrix


def tiles(job: MatrixJob, cells: int, width: int) -> Iterator[Piece[MatrixJob]]:
    """Cuts a matrix job into tiles of at most `cells` cells, and yields them row by row.

    A tile has up to `width` columns, or more if the matrix has too few rows to fill it.
    """
    preds, targets = max(1, len(job.pred)), max(1, len(job.target))
    width = min(targets, max(width, cells // preds), MAX_TILE_SIDE)
    height = min(max(1, cells // width), MAX_TILE_SIDE)
    for top in range(0, preds, height):
        for left in range(0, targets, width):
            rows, columns = slice(top, top + height), slice(left, left + width)
            into = None if job.into is None else job.into[rows, columns]
            yield Piece(
                MatrixJob(job.options, job.pred[rows], job.target[columns], into), top, left
            )
