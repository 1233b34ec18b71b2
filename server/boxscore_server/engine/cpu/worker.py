"""Runs jobs on the compiled kernels."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.core.options import ScoreOptions
from boxscore.core.results import Result, ScoreResult, SparseScores
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import BOX_FORMATS, LOSSES, METRICS, supported
from boxscore.errors import require_extra
from boxscore_server.engine.cpu import kernels, stages
from boxscore_server.engine.cpu.search import matrix_plan, rows_in_grain, search
from boxscore_server.engine.cpu.threads import available_cores, spread
from boxscore_server.engine.worker import Outcome
from boxscore_server.geometry.metrics import perfect_score

# A thread takes so many pairs at a time: a few hundred microseconds, which repays waking it.
PAIR_GRAIN = 1 << 16
_NO_GRADIENTS = {np.dtype(kind): np.empty((0, 0, 0), kind) for kind in (np.float32, np.float64)}


class CpuWorker:
    name = "cpu"

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or available_cores()

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for job in batch:
            try:
                outcomes.append(self.run_one(job))
            except Exception as error:
                outcomes.append(error)
        return outcomes

    def run_one(self, job: ScoringJob) -> Result:
        if isinstance(job, ScoreJob):
            return self.score(job)
        return self.sparse(job) if job.options.is_sparse else self.matrix(job)

    def memory_bytes(self) -> int:
        return 0

    def score(self, job: ScoreJob) -> ScoreResult:
        result = job.destination()
        kernel = kernels.score_pairs(job.pred.dtype)
        gradients = (
            result.gradient_values if job.options.gradients else _NO_GRADIENTS[job.pred.dtype]
        )
        outputs = result.values, result.grade_codes, gradients
        arguments = (*_plan(job.options), job.pred, job.target, *outputs)
        if job.size <= PAIR_GRAIN:
            kernel(*arguments, 0, job.size)
        else:
            spread(lambda *ends: kernel(*arguments, *ends), job.size, PAIR_GRAIN, self.threads)
        return result

    def matrix(self, job: MatrixJob) -> Floats:
        matrix = job.destination()
        kernel, plan = kernels.score_matrix(job.pred.dtype), matrix_plan(job.options)

        def fill(top: int, bottom: int) -> None:
            kernel(*plan, job.pred[top:bottom], job.target, matrix[top:bottom])

        spread(fill, len(job.pred), rows_in_grain(job.options, len(job.target)), self.threads)
        return matrix

    def sparse(self, job: MatrixJob) -> SparseScores:
        everything = np.array([[0, len(job.pred), 0, len(job.target)]])
        found = search(job.options, job.pred, job.target, everything, self.threads)
        return found._replace(scores=found.scores.astype(job.pred.dtype, copy=False))


def compile_all() -> None:
    """Compiles or loads every kernel, which otherwise happens on first use."""
    kernels.search()
    for dtype in map(np.dtype, (np.float32, np.float64)):
        kernels.score_pairs(dtype)
        kernels.score_matrix(dtype)
    for name in LOSSES:
        stages.pairs_to_scores(name)
        stages.loss_to_pair_gradients(name)
    for format in BOX_FORMATS:
        stages.coordinates_to_pairs(format)
        stages.coordinates_to_boxes(format)
        stages.pair_to_coordinate_gradients(format)
        for metric in supported(METRICS, format):
            stages.boxes_to_row(format, metric)


@lru_cache(maxsize=256)
def _plan(options: ScoreOptions) -> tuple[int, int, Indices, float, float, float]:
    steps = [(name, 0, 1) for name in options.metrics]
    steps += [(name, int(perfect_score(name)), -1) for name in options.losses]
    # Sorted, a score and its loss are neighbours, and the kernel runs their stage once.
    outputs = sorted(
        (stages.pairs_to_scores(name), row, base, sign)
        for row, (name, base, sign) in enumerate(steps)
    )
    backward = 0
    if options.gradients:
        require_extra("A gradient", "server", "torch")
        backward = stages.pair_to_coordinate_gradients(options.format)
        of_pair = map(stages.loss_to_pair_gradients, options.losses)
        outputs += [(stage, row, 0, 0) for row, stage in enumerate(of_pair)]
    return (
        stages.coordinates_to_pairs(options.format),
        backward,
        np.array(outputs, np.intp).reshape(-1, 4),
        options.nwd_scale,
        options.good_from,
        options.excellent_from,
    )
