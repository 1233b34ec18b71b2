"""Turns invalid boxes into an error that names the first one, or into NaN, as the job asks.

The kernels mark invalid pairs while they score, so valid input needs no separate pass. Which boxes
are valid is defined once, in `geometry.formats`, and is read here by scoring a box against itself.
"""

import math

import numpy as np

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import score_options
from boxscore.core.results import Result, ScoreResult, SparseScores
from boxscore.core.types import Floats, Mask
from boxscore.core.vocabulary import INVALID
from boxscore.errors import InvalidBoxError
from boxscore_server.engine.cpu.worker import CpuWorker

_cpu = CpuWorker(threads=1)


def are_valid(boxes: Floats, format: str) -> Mask:
    grades = _cpu.score(ScoreJob(score_options(format, ()), boxes, boxes)).grade_codes
    valid: Mask = grades != INVALID
    return valid


def explain(box: Floats, format: str) -> str:
    """What is wrong with an invalid box."""
    (fault,) = LAYOUTS[format].faults(box[None])
    reading = f" as {format}" if "negative" in fault else ""
    return f"has {fault}{reading}: [{', '.join(map(str, box))}]"


def checked(job: ScoringJob, result: Result, cpu: CpuWorker) -> Result:
    if isinstance(job, MatrixJob):
        return _checked_matrix(job, result, cpu)
    assert isinstance(result, ScoreResult)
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


def _checked_matrix(job: MatrixJob, result: Result, cpu: CpuWorker) -> Result:
    format = job.options.format
    rows, columns = are_valid(job.pred, format), are_valid(job.target, format)
    for side, boxes, valid in (("pred", job.pred, rows), ("target", job.target, columns)):
        if job.options.on_invalid == "raise" and not valid.all():
            index = int(valid.argmin())
            raise InvalidBoxError(side, index, explain(boxes[index], format))
    if rows.all() and columns.all():
        return result
    if isinstance(result, np.ndarray):
        result[~rows] = result[:, ~columns] = math.nan
        return result
    # Invalid boxes may have taken places among the best, so the search runs again without them.
    found = cpu.sparse(MatrixJob(job.options, job.pred[rows], job.target[columns]))
    return SparseScores(
        np.flatnonzero(rows)[found.rows], np.flatnonzero(columns)[found.columns], found.scores
    )
