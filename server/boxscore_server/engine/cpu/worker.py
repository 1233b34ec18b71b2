"""The worker that runs scoring jobs on the compiled CPU kernels."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.core.options import ScoreOptions
from boxscore.core.parallel import available_cores, parallel_for
from boxscore.core.results import Result, ScoreResult, SparseScores
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import BOX_FORMATS, FAMILIES, METRICS, supported
from boxscore_server.engine.cpu import (
    frame_solver,
    greedy,
    index,
    kernels,
    ordering,
    solver,
    stages,
    suppression,
)
from boxscore_server.engine.cpu.search import rows_per_chunk, search, whole_matrix
from boxscore_server.engine.worker import Outcome
from boxscore_server.geometry.metrics import perfect_score
from boxscore_server.geometry.steps import Scoring

PAIRS_PER_CHUNK = 1 << 16
"""How many pairs a thread takes at a time: a few hundred microseconds, which repays waking it."""
MAX_MERGED_PAIRS = 256
"""The size up to which the jobs of a batch are merged. A larger job is cheaper to run alone."""
_NO_GRADIENTS = {np.dtype(kind): np.empty((0, 0, 0), kind) for kind in (np.float32, np.float64)}
"""An empty array of each dtype, which the kernel is given when no gradients are asked for."""


class CpuWorker:
    """The `Worker` that scores on the CPU, and splits a large job over several threads."""

    name = "cpu"

    def __init__(self, threads: int | None = None) -> None:
        """Takes the number of threads that one job may use. None means one for each core."""
        self.threads = threads or available_cores()

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        """Returns a result or an exception for each job.

        Small jobs of pairs with the same options are merged, and scored by one call of the kernel.
        """
        if len(batch) == 1:
            return [self._attempt(batch[0])]
        mergeable: dict[Hashable, list[ScoreJob]] = defaultdict(list)
        outcomes: dict[ScoringJob, Outcome] = {}
        for job in batch:
            if isinstance(job, ScoreJob) and job.size <= MAX_MERGED_PAIRS:
                mergeable[job.merge_key].append(job)
            else:
                outcomes[job] = self._attempt(job)
        for jobs in mergeable.values():
            outcomes.update(zip(jobs, self._attempt_merged(jobs), strict=True))
        return [outcomes[job] for job in batch]

    def _attempt(self, job: ScoringJob) -> Outcome:
        """Runs one job, and returns its result, or its error instead of raising."""
        try:
            return self.run_one(job)
        except Exception as error:
            return error

    def _attempt_merged(self, jobs: list[ScoreJob]) -> Sequence[Outcome]:
        """Runs jobs of one merge key as one, and returns each one's part, or the error for all."""
        try:
            merged = self.run_one(ScoreJob.merge(jobs, jobs[0].options))
            assert isinstance(merged, ScoreResult)
            return merged.split([job.size for job in jobs])
        except Exception as error:
            return [error] * len(jobs)

    def run_one(self, job: ScoringJob) -> Result:
        """Runs one job of pairs, or a dense or sparse matrix. Invalid boxes raise no error here."""
        if isinstance(job, ScoreJob):
            return self.score(job)
        return self.sparse(job) if job.options.is_sparse else self.matrix(job)

    def memory_bytes(self) -> int:
        """Returns 0, because this worker holds no GPU memory."""
        return 0

    def score(self, job: ScoreJob) -> ScoreResult:
        """Scores the job's pairs. A pair with an invalid box gets NaN and the grade "invalid"."""
        result = job.destination()
        kernel = kernels.score_pairs(job.pred.dtype, job.target.dtype, job.dtype)
        gradients = result.gradient_values if job.options.gradients else _NO_GRADIENTS[job.dtype]
        outputs = result.values, result.grade_codes, gradients
        arguments = (*_plan(job.options), job.pred, job.target, *outputs)
        if job.size <= PAIRS_PER_CHUNK:
            kernel(*arguments, 0, job.size)
        else:
            parallel_for(
                lambda *ends: kernel(*arguments, *ends), job.size, PAIRS_PER_CHUNK, self.threads
            )
        return result

    def matrix(self, job: MatrixJob) -> Floats:
        """Returns the job's dense N×M matrix, with NaN in the row or column of an invalid box."""
        scoring, matrix = Scoring(job.options.format, job.options.metric), job.destination()
        self.fill_matrix(scoring, job.options.nwd_scale, job.pred, job.target, matrix)
        return matrix

    def fill_matrix(
        self, scoring: Scoring, nwd_scale: float, pred: Floats, target: Floats, matrix: Floats
    ) -> None:
        """Writes the scores of N predictions against M targets into `matrix`, which is N×M."""
        kernel, score_row = kernels.score_matrix(matrix.dtype), stages.matrix_row(scoring)

        def fill(top: int, bottom: int) -> None:
            """Scores the rows `top:bottom` of the matrix."""
            kernel(score_row, nwd_scale, pred[top:bottom], target, matrix[top:bottom])

        parallel_for(fill, len(pred), rows_per_chunk(scoring.box_format, len(target)), self.threads)

    def sparse(self, job: MatrixJob) -> SparseScores:
        """Returns the entries of the matrix that the job's threshold and `top_k` select."""
        sides = job.pred, job.target
        found = search(
            job.options,
            *sides,
            whole_matrix(*sides),
            self.threads,
            limits.SPARSE_PAIRS,
            job.raise_if_stopped,
        )
        return found._replace(scores=found.scores.astype(job.pred.dtype, copy=False))


def compile_all(box_formats: Iterable[str] = BOX_FORMATS, with_nms_and_ap: bool = True) -> None:
    """Compiles or loads every kernel that a request in these formats can need, ahead of its use."""
    kernels.search()
    index.join()
    ordering.spatial_order()
    if with_nms_and_ap:
        greedy.take_turns()
        suppression.compile_all()
    solver.add_rows()
    frame_solver.solve_frames()
    for dtype in map(np.dtype, (np.float32, np.float64)):
        kernels.score_pairs(dtype, dtype, dtype)
        kernels.score_matrix(dtype)
    for box_format in box_formats:
        family = FAMILIES[box_format]
        for name in family.losses:
            stages.score(name, family.axes)
            stages.pair_gradient(name, family.axes)
        stages.measure(box_format)
        stages.box_gradient(box_format)
        for metric in supported(METRICS, box_format):
            stages.matrix_row(Scoring(box_format, metric))


@lru_cache(maxsize=256)
def _plan(options: ScoreOptions) -> tuple[int, int, Indices, float, float, float]:
    """Returns the leading arguments of the kernel that scores pairs with these options.

    They are the address of the stage that measures two boxes, the address of the stage that gives a
    box's gradient (or 0), a table of outputs, `nwd_scale`, `good_from` and `excellent_from`. The
    table has a row (stage, output row, base, sign) for each score and loss, whose value is base +
    sign × score, and one with sign 0 for each gradient.
    """
    axes = FAMILIES[options.format].axes
    steps = [(name, 0, 1) for name in options.metrics]
    steps += [(name, int(perfect_score(name)), -1) for name in options.losses]
    # Sorting puts a score next to its loss, so that the kernel runs their stage only once.
    outputs = sorted(
        (stages.score(name, axes), row, base, sign) for row, (name, base, sign) in enumerate(steps)
    )
    backward = 0
    if options.gradients:
        backward = stages.box_gradient(options.format)
        of_pair = (stages.pair_gradient(name, axes) for name in options.losses)
        outputs += [(stage, row, 0, 0) for row, stage in enumerate(of_pair)]
    return (
        stages.measure(options.format),
        backward,
        np.array(outputs, np.intp).reshape(-1, 4),
        options.nwd_scale,
        options.good_from,
        options.excellent_from,
    )
