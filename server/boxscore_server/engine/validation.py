"""Gives invalid boxes their due: an error that names the first one, or NaN.

Workers mark invalid pairs as they score, which spares a pass over the input. So the one rule,
in `geometry.formats`, is asked here only about a job that is known or likely to hold one.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxscore.core import limits
from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import score_options
from boxscore.core.results import Floats, ScoreResult, SparseScores
from boxscore.core.vocabulary import INVALID
from boxscore.errors import InvalidBoxError
from boxscore_server.engine.cpu.worker import CpuWorker

_cpu = CpuWorker(threads=1)


def are_valid(boxes: Floats, format: str) -> NDArray[np.bool_]:
    grades = _cpu.score(ScoreJob(score_options(format, ()), boxes, boxes)).grade_codes
    valid: NDArray[np.bool_] = grades != INVALID
    return valid


def explain(box: Floats, format: str) -> str:
    """What is wrong with an invalid box."""
    if not np.isfinite(box).all():
        fault = "has a coordinate that is NaN or infinite"
    elif np.abs(box.astype(np.float64)).max() > limits.COORDINATE:
        fault = f"has a coordinate beyond ±{limits.COORDINATE:g}"
    else:
        flattened = box.copy()
        flattened[[1, 3]] = 0
        side = "height" if are_valid(flattened[None], format)[0] else "width"
        fault = f"has a negative {side} as {format}"
    return f"{fault}: [{', '.join(map(str, box))}]"


def checked_pairs(job: ScoreJob, result: ScoreResult) -> ScoreResult:
    if job.options.on_invalid == "nan":
        return result
    index = result.grade_codes.tobytes().find(INVALID)
    if index < 0:
        return result
    format, at = job.options.format, index % len(job.pred)
    if are_valid(job.pred[at : at + 1], format)[0]:
        at = index % len(job.target)
        raise InvalidBoxError("target", at, explain(job.target[at], format))
    raise InvalidBoxError("pred", at, explain(job.pred[at], format))


def checked_matrix(job: MatrixJob, result: Any, search: Callable[[MatrixJob], Any]) -> Any:
    format = job.options.format
    rows, columns = are_valid(job.pred, format), are_valid(job.target, format)
    for side, boxes, valid in (("pred", job.pred, rows), ("target", job.target, columns)):
        if job.options.on_invalid == "raise" and not valid.all():
            index = int(valid.argmin())
            raise InvalidBoxError(side, index, explain(boxes[index], format))
    if rows.all() and columns.all():
        return result
    if not job.options.is_sparse:
        result[~rows] = result[:, ~columns] = math.nan
        return result
    # Invalid boxes may have taken places among the best, so the search runs again without them.
    found = search(MatrixJob(job.options, job.pred[rows], job.target[columns]))
    return SparseScores(
        np.flatnonzero(rows)[found.rows], np.flatnonzero(columns)[found.columns], found.scores
    )
