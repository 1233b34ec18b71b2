"""The interface between the SDK's clients and whatever runs their requests."""

from typing import Protocol

from boxscore.core.jobs import Job, JobResult
from boxscore.core.results import ServiceInfo
from boxscore.sdk.call import Call


class Backend(Protocol):
    """Something that runs jobs which each fit in one request. Many threads may call it at once."""

    is_remote: bool
    """Whether requests travel to a service, and do not run in this process."""

    def run(self, job: Job[JobResult], call: Call) -> JobResult:
        """Runs one job within the call's deadline, and returns its result."""

    def info(self, call: Call) -> ServiceInfo:
        """Returns the version, device and limits of whatever runs the jobs."""

    def close(self) -> None:
        """Releases the backend's connections."""
