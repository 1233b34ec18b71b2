"""What the engine asks of a worker."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from boxscore.core.jobs import CompareJob, Job, ScoreJob, ScoringJob
from boxscore.core.results import Result
from boxscore.core.vocabulary import ROTATED

Outcome: TypeAlias = Result | Exception


class DeviceError(Exception):
    """The device is wrong or broken."""


class NoDeviceError(DeviceError):
    """There is no device to use, so trying again would not help."""


class Worker(Protocol):
    @property
    def name(self) -> str:
        """The device, as metrics label it."""

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        """A result, or an exception, for each job. It may be called from several threads."""

    def memory_bytes(self) -> int:
        """GPU memory held."""


def effort(job: Job) -> int:
    """Roughly what a job costs the CPU, in upright pairs scored."""
    weight = 4 if job.options.format == ROTATED else 1
    if isinstance(job, ScoreJob):
        gradients = len(job.options.losses) if job.options.gradients else 0
        return weight * job.size * (1 + gradients)
    return 4 * weight * job.load + (1 << 16 if isinstance(job, CompareJob) else 0)
