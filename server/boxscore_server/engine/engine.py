"""Takes each job of a batch to the right worker, and validates what comes back."""

from collections.abc import Sequence
from typing import NamedTuple, TypeGuard

from boxscore.core import limits
from boxscore.core.jobs import CompareJob, Job, MatrixJob, OverlapJob, ScoringJob
from boxscore.core.results import Result, ServiceInfo
from boxscore.version import __version__
from boxscore_server.engine import validation
from boxscore_server.engine.accelerator import Accelerator
from boxscore_server.engine.cpu.search import is_worth_indexing, whole_matrix
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.matcher import compare
from boxscore_server.engine.matching.overlaps import OverlapFinder
from boxscore_server.engine.routing import Router
from boxscore_server.engine.worker import Outcome, Worker, effort

INSTANT_EFFORT = 1 << 13
"""A batch with less effort than this takes less time than passing it to a thread would."""


class Answers(NamedTuple):
    outcomes: list[Outcome]
    """A result, or an exception, for each job."""
    device: str
    """The GPU if it answered any."""


class Engine:
    def __init__(
        self, cpu: CpuWorker | None = None, gpu: Accelerator | None = None, routes: bool = False
    ) -> None:
        """With `routes`, the GPU gets the jobs that it is faster at. Without, all that it can."""
        self.cpu, self.gpu = cpu or CpuWorker(), gpu
        self._router = None
        if gpu and routes:
            self._router = Router(lambda job: self.cpu.run([job]), lambda job: gpu.run([job]))

    @property
    def best_worker(self) -> Worker:
        return (self.gpu and self.gpu.worker) or self.cpu

    def is_instant(self, batch: Sequence[Job]) -> bool:
        stays_on_cpu = self._router is not None or self.best_worker is self.cpu
        return stays_on_cpu and sum(map(effort, batch)) <= INSTANT_EFFORT

    def run(self, batch: Sequence[Job]) -> Answers:
        worker = self.best_worker
        scored: dict[Job, Outcome] = {}
        if self.gpu and worker is not self.cpu:
            jobs = [job for job in batch if self._suits_gpu(job)]
            scored.update(zip(jobs, (jobs and self.gpu.run(jobs)) or (), strict=False))
        device = (worker if scored else self.cpu).name
        jobs = [job for job in batch if not isinstance(job, CompareJob) and job not in scored]
        scored.update(zip(jobs, self.cpu.run(jobs), strict=True))
        return Answers([self._finish(job, scored.get(job)) for job in batch], device)

    def run_on_cpu(self, job: Job) -> Result:
        if isinstance(job, OverlapJob):
            return OverlapFinder(job, self.cpu.threads).of_one_label()
        if isinstance(job, CompareJob):
            return compare(job, self.cpu)
        return validation.checked(job, self.cpu.run_one(job), self.cpu)

    def info(self) -> ServiceInfo:
        return ServiceInfo(__version__, self.best_worker.name, limits.per_request())

    def _suits_gpu(self, job: Job) -> TypeGuard[ScoringJob]:
        # Matching and indexing are branchy work on small groups of boxes.
        if isinstance(job, CompareJob):
            return False
        if isinstance(job, MatrixJob) and is_worth_indexing(
            job.options, whole_matrix(job.pred, job.target)
        ):
            return False
        if self._router is None:
            return True
        return effort(job) > INSTANT_EFFORT and self._router.prefers_gpu(job)

    def _finish(self, job: Job, scored: Outcome | None) -> Outcome:
        try:
            if scored is None or isinstance(job, CompareJob):
                return self.run_on_cpu(job)
            if isinstance(scored, Exception):
                return scored
            return validation.checked(job, scored, self.cpu)
        except Exception as error:
            return error
