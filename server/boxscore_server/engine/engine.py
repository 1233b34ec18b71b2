"""Takes a batch of jobs to the right worker, and validates what comes back."""

from collections.abc import Iterator, Sequence
from typing import Any

from boxscore.core import limits
from boxscore.core.comparison import CompareJob
from boxscore.core.jobs import ScoreJob
from boxscore.core.results import ServiceInfo
from boxscore.version import __version__
from boxscore_server.engine import validation
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.matcher import compare
from boxscore_server.engine.worker import Worker, effort

INSTANT_EFFORT = 1 << 13
"""Less work than a hand-over to another thread would cost."""


class Engine:
    def __init__(
        self, cpu: CpuWorker | None = None, gpu: Worker | None = None, gpu_from: int = 0
    ) -> None:
        """Batches of at least `gpu_from` effort go to the GPU, if there is one."""
        self.cpu = cpu or CpuWorker()
        self.gpu = gpu
        self.gpu_from = gpu_from

    def worker_for(self, batch: Sequence[Any]) -> Worker:
        if self.gpu is None:
            return self.cpu
        # Matching is branchy work on small groups of boxes, which stays on the CPU.
        efforts = [effort(job) for job in batch if not isinstance(job, CompareJob)]
        return self.gpu if efforts and sum(efforts) >= self.gpu_from else self.cpu

    def is_instant(self, batch: Sequence[Any]) -> bool:
        return sum(map(effort, batch)) <= INSTANT_EFFORT and self.worker_for(batch) is self.cpu

    def run(self, batch: Sequence[Any]) -> list[Any]:
        """A result, or an exception, for each job."""
        scoring = [job for job in batch if not isinstance(job, CompareJob)]
        outcomes = self.worker_for(batch).run(scoring) if scoring else []
        scored = iter(outcomes)
        return [self._finish(job, scored) for job in batch]

    def _finish(self, job: Any, scored: Iterator[Any]) -> Any:
        try:
            if isinstance(job, CompareJob):
                return compare(job, self.cpu)
            outcome = next(scored)
            if isinstance(outcome, Exception):
                return outcome
            if isinstance(job, ScoreJob):
                return validation.checked_pairs(job, outcome)
            return validation.checked_matrix(job, outcome, self.cpu.sparse)
        except Exception as error:
            return error

    def info(self) -> ServiceInfo:
        return ServiceInfo(__version__, (self.gpu or self.cpu).name, limits.of_requests())
