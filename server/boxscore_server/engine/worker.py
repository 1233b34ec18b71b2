"""What the engine asks of a worker."""

from collections.abc import Sequence
from typing import Any, Protocol

from boxscore.core.comparison import CompareJob
from boxscore.core.jobs import ScoreJob
from boxscore.core.vocabulary import ROTATED


class DeviceError(Exception):
    """The device is missing, wrong or broken, so the server cannot go on."""


class Worker(Protocol):
    @property
    def name(self) -> str:
        """The device, as metrics label it."""

    def run(self, batch: Sequence[Any]) -> list[Any]:
        """A result, or an exception, for each job. It may be called from several threads."""

    def memory_bytes(self) -> int:
        """GPU memory held."""


def effort(job: Any) -> int:
    """Roughly what a job costs the CPU, in upright pairs scored."""
    weight = 4 if job.options.format == ROTATED else 1
    if isinstance(job, ScoreJob):
        gradients = len(job.options.losses) if job.options.gradients else 0
        return weight * job.size * (1 + gradients)
    return int(4 * weight * job.load) + isinstance(job, CompareJob) * (1 << 16)
