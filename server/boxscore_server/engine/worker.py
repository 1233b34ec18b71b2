"""What the engine asks of a worker."""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

from boxscore.core.jobs import ScoringJob
from boxscore.core.results import Result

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
