"""Takes a batch of jobs to the right worker, and validates what comes back."""

from collections.abc import Iterator, Sequence

from boxscore.core import limits
from boxscore.core.jobs import CompareJob, Job
from boxscore.core.results import Result, ServiceInfo
from boxscore.version import __version__
from boxscore_server.engine import validation
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.matcher import compare
from boxscore_server.engine.worker import Outcome, Worker, effort

INSTANT_EFFORT = 1 << 13
"""A batch with less effort than this takes less time than passing it to a thread would."""


class Engine:
    def __init__(
        self, cpu: CpuWorker | None = None, gpu: Worker | None = None, gpu_from: int = 0
    ) -> None:
        """Batches of at least `gpu_from` effort go to the GPU, if there is one."""
        self.cpu = cpu or CpuWorker()
        self.gpu = gpu
        self.gpu_from = gpu_from

    def worker_for(self, batch: Sequence[Job]) -> Worker:
        if self.gpu is None:
            return self.cpu
        # Matching is branchy work on small groups of boxes, which stays on the CPU.
        efforts = [effort(job) for job in batch if not isinstance(job, CompareJob)]
        return self.gpu if efforts and sum(efforts) >= self.gpu_from else self.cpu

    def is_instant(self, batch: Sequence[Job]) -> bool:
        return sum(map(effort, batch)) <= INSTANT_EFFORT and self.worker_for(batch) is self.cpu

    def run(self, batch: Sequence[Job]) -> list[Outcome]:
        """A result, or an exception, for each job."""
        scoring = [job for job in batch if not isinstance(job, CompareJob)]
        scored = iter(self.worker_for(batch).run(scoring) if scoring else [])
        return [self._finish(job, scored) for job in batch]

    def run_on_cpu(self, job: Job) -> Result:
        if isinstance(job, CompareJob):
            return compare(job, self.cpu)
        return validation.checked(job, self.cpu.run_one(job), self.cpu)

    def _finish(self, job: Job, scored: Iterator[Outcome]) -> Outcome:
        try:
            if isinstance(job, CompareJob):
                return self.run_on_cpu(job)
            outcome = next(scored)
            return (
                outcome
                if isinstance(outcome, Exception)
                else validation.checked(job, outcome, self.cpu)
            )
        except Exception as error:
            return error

    def info(self) -> ServiceInfo:
        return ServiceInfo(__version__, (self.gpu or self.cpu).name, limits.per_request())
