"""The interface of a worker, which runs scoring jobs on one device: the CPU or a GPU."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from boxscore.core.jobs import ScoringJob
from boxscore.core.results import Result

Outcome: TypeAlias = Result | Exception
"""The result of one job, or the exception that it failed with."""


class DeviceError(Exception):
    """A device cannot be used, gives wrong numbers, or has stopped answering."""


class NoDeviceError(DeviceError):
    """There is no device to use, so trying again would not help."""


class Worker(Protocol):
    """Something that runs batches of scoring jobs on one device."""

    @property
    def name(self) -> str:
        """The name of the device, such as "cpu" or "cuda:0", which labels the metrics."""

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        """Returns a result or an exception for each job. Threads may call it concurrently."""

    def memory_bytes(self) -> int:
        """Returns the bytes of GPU memory that the worker holds."""
