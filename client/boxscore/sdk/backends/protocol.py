"""What the SDK asks of a backend."""

from typing import Protocol

from boxscore.core.jobs import Job, JobResult
from boxscore.core.results import ServiceInfo
from boxscore.sdk.call import Call


class Backend(Protocol):
    """Runs one request at a time for each thread that calls it."""

    is_remote: bool

    def run(self, job: Job[JobResult], call: Call) -> JobResult: ...

    def info(self, call: Call) -> ServiceInfo: ...

    def close(self) -> None: ...
