"""Runs jobs on the compiled kernels."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.core.options import ScoreOptions
from boxscore.core.results import Result, ScoreResult, SparseScores
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import BOX_FORMATS, LOSSES, METRICS, supported
from boxscore_server.engine.cpu import index, kernels, solver, stages
from boxscore_server.engine.cpu.search import rows_in_grain, search, whole
from boxscore_server.engine.cpu.threads import available_cores, spread
from boxscore_server.engine.worker import Outcome
from boxscore_server.geometry.metrics import perfect_score
from boxscore_server.geometry.steps import Scoring

# A thread takes so many pairs at a time: a few hundred microseconds, which repays waking it.
PAIR_GRAIN = 1 << 16
JOINED_PAIRS = 256
"""For a larger job, a call of its own costs less than the copies do."""
_NO_GRADIENTS = {np.dtype(kind): np.empty((0, 0, 0), kind) for kind in (np.float32, np.float64)}


class CpuWorker:
    name = "cpu"

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or available_cores()

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        """Small pair jobs of one kind are joined, scored by one call of the kernel, and sliced."""
        if len(batch) == 1:
            return [self._attempt(batch[0])]
        by_kind: dict[Hashable, list[ScoreJob]] = defaultdict(list)
        outcomes: dict[ScoringJob, Outcome] = {}
        for job in batch:
            if isinstance(job, ScoreJob) and job.size <= JOINED_PAIRS:
                by_kind[job.merge_key].append(job)
            else:
                outcomes[job] = self._attempt(job)
        for jobs in by_kind.values():
            outcomes.update(zip(jobs, self._attempt_joined(jobs), strict=True))
        return [outcomes[job] for job in batch]

    def _attempt(self, job: ScoringJob) -> Outcome:
        try:
            return self.run_one(job)
        except Exception as error:
            return error

    def _attempt_joined(self, jobs: list[ScoreJob]) -> Sequence[Outcome]:
        try:
            joined = self.run_one(ScoreJob.merge(jobs, jobs[0].options))
            assert isinstance(joined, ScoreResult)
            return joined.split([job.size for job in jobs])
        except Exception as error:
            return [error] * len(jobs)

    def run_one(self, job: ScoringJob) -> Result:
        if isinstance(job, ScoreJob):
            return self.score(job)
        return self.sparse(job) if job.options.is_sparse else self.matrix(job)

    def memory_bytes(self) -> int:
        return 0

    def score(self, job: ScoreJob) -> ScoreResult:
        result = job.destination()
        kernel = kernels.score_pairs(job.pred.dtype, job.target.dtype, job.dtype)
        gradients = result.gradient_values if job.options.gradients else _NO_GRADIENTS[job.dtype]
        outputs = result.values, result.grade_codes, gradients
        arguments = (*_plan(job.options), job.pred, job.target, *outputs)
        if job.size <= PAIR_GRAIN:
            kernel(*arguments, 0, job.size)
        else:
            spread(lambda *ends: kernel(*arguments, *ends), job.size, PAIR_GRAIN, self.threads)
        return result

    def matrix(self, job: MatrixJob) -> Floats:
        scoring, matrix = Scoring(job.options.format, job.options.metric), job.destination()
        self.fill_matrix(scoring, job.options.nwd_scale, job.pred, job.target, matrix)
        return matrix

    def fill_matrix(
        self, scoring: Scoring, nwd_scale: float, pred: Floats, target: Floats, matrix: Floats
    ) -> None:
        kernel, score_row = kernels.score_matrix(matrix.dtype), stages.matrix_row(scoring)

        def fill(top: int, bottom: int) -> None:
            kernel(score_row, nwd_scale, pred[top:bottom], target, matrix[top:bottom])

        spread(fill, len(pred), rows_in_grain(scoring.format, len(target)), self.threads)

    def sparse(self, job: MatrixJob) -> SparseScores:
        sides = job.pred, job.target
        found = search(
            job.options,
            *sides,
            whole(*sides),
            self.threads,
            limits.SPARSE_PAIRS,
            job.raise_if_stopped,
        )
        return found._replace(scores=found.scores.astype(job.pred.dtype, copy=False))


def compile_all() -> None:
    """Compiles or loads every kernel that a request can need, which otherwise is on first use."""
    kernels.search()
    index.join()
    solver.add_rows()
    for dtype in map(np.dtype, (np.float32, np.float64)):
        kernels.score_pairs(dtype, dtype, dtype)
        kernels.score_matrix(dtype)
    for name in LOSSES:
        stages.score(name)
        stages.pair_gradient(name)
    for format in BOX_FORMATS:
        stages.measure(format)
        stages.box_gradient(format)
        for metric in supported(METRICS, format):
            stages.matrix_row(Scoring(format, metric))


@lru_cache(maxsize=256)
def _plan(options: ScoreOptions) -> tuple[int, int, Indices, float, float, float]:
    steps = [(name, 0, 1) for name in options.metrics]
    steps += [(name, int(perfect_score(name)), -1) for name in options.losses]
    # Sorted, a score and its loss are neighbours, and the kernel runs their stage once.
    outputs = sorted(
        (stages.score(name), row, base, sign) for row, (name, base, sign) in enumerate(steps)
    )
    backward = 0
    if options.gradients:
        backward = stages.box_gradient(options.format)
        of_pair = map(stages.pair_gradient, options.losses)
        outputs += [(stage, row, 0, 0) for row, stage in enumerate(of_pair)]
    return (
        stages.measure(options.format),
        backward,
        np.array(outputs, np.intp).reshape(-1, 4),
        options.nwd_scale,
        options.good_from,
        options.excellent_from,
    )
