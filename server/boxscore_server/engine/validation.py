"""Turns invalid boxes into an error that names the first one, or into NaN, as the job asks.

The kernels mark invalid pairs while they score, so valid input needs no separate pass. Which boxes
are valid is defined once, in `geometry`, and is read here by scoring a box against itself.
"""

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


def are_valid(boxes: Floats, box_format: str) -> Mask:
    """Says for each of N boxes whether it is valid: no negative side, and coordinates in range."""
    grades = _cpu.score(ScoreJob(score_options(box_format, ()), boxes, boxes)).grade_codes
    valid: Mask = grades != INVALID
    return valid


def explain(box: Floats, box_format: str) -> str:
    """Describes an invalid box, as in "has a negative width as xyxy: [9, 0, 1, 6]"."""
    (fault,) = LAYOUTS[box_format].faults(box[None])
    reading = f" as {box_format}" if "negative" in fault else ""
    return f"has {fault}{reading}: [{', '.join(map(str, box))}]"


def checked(job: ScoringJob, result: Result, cpu: CpuWorker) -> Result:
    """Returns a worker's result, or raises `InvalidBoxError` for the job's first invalid box.

    It raises only if the job's `on_invalid` is "raise".
    """
    if isinstance(job, MatrixJob):
        return _checked_matrix(job, result, cpu)
    assert isinstance(result, ScoreResult)
    if job.options.on_invalid == "nan":
        return result
    index = result.grade_codes.tobytes().find(INVALID)
    if index < 0:
        return result
    box_format, sides = job.options.format, {"pred": job.pred, "target": job.target}
    boxes = {name: side[[index % len(side)]].astype(job.dtype) for name, side in sides.items()}
    name = "target" if are_valid(boxes["pred"], box_format)[0] else "pred"
    raise InvalidBoxError(name, index % len(sides[name]), explain(boxes[name][0], box_format))


def _checked_matrix(job: MatrixJob, result: Result, cpu: CpuWorker) -> Result:
    """Does the work of `checked` for a matrix.

    It also keeps invalid boxes out of a `top_k` result.
    """
    box_format, raises = job.options.format, job.options.on_invalid == "raise"
    if not raises and not job.options.top_k:
        return result
    rows, columns = are_valid(job.pred, box_format), are_valid(job.target, box_format)
    for side, boxes, valid in (("pred", job.pred, rows), ("target", job.target, columns)):
        if raises and not valid.all():
            index = int(valid.argmin())
            raise InvalidBoxError(side, index, explain(boxes[index], box_format))
    if columns[: job.options.top_k].all():
        return result
    # An indexed search pads a row that has fewer than top_k overlaps with the first columns. One of
    # those is invalid, so the search runs again on the valid boxes alone.
    found = cpu.sparse(MatrixJob(job.options, job.pred[rows], job.target[columns]))
    return SparseScores(
        np.flatnonzero(rows)[found.rows], np.flatnonzero(columns)[found.columns], found.scores
    )
