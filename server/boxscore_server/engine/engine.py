"""Gives each job of a batch to the CPU or the GPU, and turns invalid boxes into errors."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from boxscore.core import limits
from boxscore.core.jobs import AnyJob, ScoringJob
from boxscore.core.results import Result, ServiceInfo
from boxscore.core.vocabulary import CUBOID
from boxscore.version import __version__
from boxscore_server.engine import validation
from boxscore_server.engine.accelerator import Accelerator
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.cpu_only import CPU_ONLY
from boxscore_server.engine.routing import Router, needs_cpu
from boxscore_server.engine.worker import Outcome, Worker

INSTANT_EFFORT = 1 << 13
"""The `Job.effort` up to which a batch takes less time than passing it to a thread would."""


class BatchOutcomes(NamedTuple):
    """What running a batch gave, and where it ran."""

    outcomes: list[Outcome]
    """A result or an exception for each job, in order."""
    device: str
    """The name of the GPU if it ran any of the jobs, and otherwise "cpu"."""


class Engine:
    """The runner of jobs of every kind, on the CPU and optionally on a GPU."""

    def __init__(
        self, cpu: CpuWorker | None = None, gpu: Accelerator | None = None, routes: bool = False
    ) -> None:
        """Takes the workers.

        With `routes`, the GPU gets only the jobs that it proves faster at. Without it, the GPU gets
        every job that it can run.
        """
        self.cpu, self.gpu = cpu or CpuWorker(), gpu
        self._router = None
        if gpu and routes:
            self._router = Router(lambda job: self.cpu.run([job]), lambda job: gpu.run([job]))

    @property
    def best_worker(self) -> Worker:
        """The GPU worker if one is in service, and otherwise the CPU worker."""
        if self.gpu and (worker := self.gpu.worker):
            return worker
        return self.cpu

    def is_instant(self, batch: Sequence[AnyJob]) -> bool:
        """Says whether the batch is so small that the CPU can run it on the event loop."""
        stays_on_cpu = self._router is not None or self.best_worker is self.cpu
        if not stays_on_cpu or sum([job.effort for job in batch]) > INSTANT_EFFORT:
            return False
        # The kernels of 3D boxes are compiled on first use, which must not stall the loop.
        return CUBOID not in [job.options.format for job in batch if hasattr(job, "options")]

    def run(self, batch: Sequence[AnyJob]) -> BatchOutcomes:
        """Runs a batch, and returns each job's result or error.

        One job's error affects no other.
        """
        if len(batch) == 1 and self.best_worker is self.cpu:  # There is nothing to sort or merge.
            return BatchOutcomes([self._finish(batch[0], None)], self.cpu.name)
        jobs = [job for job in batch if isinstance(job, ScoringJob)]
        scored: dict[AnyJob, Outcome] = {}
        device = self.cpu.name
        if self.gpu and (card := self.gpu.worker):
            on_gpu = [job for job in jobs if self._suits_gpu(job)]
            if on_gpu and (outcomes := self.gpu.run(on_gpu)):
                scored.update(zip(on_gpu, outcomes, strict=True))
                device, jobs = card.name, [job for job in jobs if job not in scored]
        scored.update(zip(jobs, self.cpu.run(jobs), strict=True))
        return BatchOutcomes([self._finish(job, scored.get(job)) for job in batch], device)

    def run_on_cpu(self, job: AnyJob) -> Result:
        """Runs one job on the CPU in the calling thread, and returns its result or raises."""
        if isinstance(job, ScoringJob):
            return validation.checked(job, self.cpu.run_one(job), self.cpu)
        return CPU_ONLY[type(job)](job, self.cpu)

    def info(self) -> ServiceInfo:
        """Returns the version, the device in use, and the limits on one request."""
        return ServiceInfo(__version__, self.best_worker.name, limits.per_request())

    def _suits_gpu(self, job: ScoringJob) -> bool:
        """Says whether the job should run on the GPU, given that one is in service."""
        if needs_cpu(job):
            return False
        if self._router is None:
            return True
        return job.effort > INSTANT_EFFORT and self._router.prefers_gpu(job)

    def _finish(self, job: AnyJob, scored: Outcome | None) -> Outcome:
        """Returns a job's final result or error, and never raises.

        `scored` is what a worker gave for the job, which is checked for invalid boxes here. If it
        is None, the job is run on the CPU first.
        """
        try:
            if scored is None:
                return self.run_on_cpu(job)
            if isinstance(scored, Exception):
                return scored
            return validation.checked(cast(ScoringJob, job), scored, self.cpu)
        except Exception as error:
            return error
