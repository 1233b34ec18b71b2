"""The backend that runs requests on the server's engine, in the caller's own thread."""

from boxscore.core.jobs import Job, JobResult
from boxscore.core.results import ServiceInfo
from boxscore.errors import require_extra
from boxscore.sdk.call import Call


class Embedded:
    """The backend of `Client.local()`, which runs jobs on the CPU in this process."""

    is_remote = False

    def __init__(self) -> None:
        """Creates the engine, or raises `MissingExtraError` if its packages are not installed."""
        require_extra("Working without a service", "local", "numba")
        from boxscore_server.engine.engine import Engine

        self._engine = Engine()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles as a new backend, since an engine holds no state worth keeping."""
        return Embedded, ()

    def run(self, job: Job[JobResult], call: Call) -> JobResult:
        """Runs the job and returns its result. A long search or matching stops at the deadline."""
        deadline = call.deadline()
        call.time_left(deadline)
        job.stop_check = lambda: call.time_left(deadline)
        return self._engine.run_on_cpu(job)  # type: ignore[return-value]  # It is the job's own.

    def info(self, call: Call) -> ServiceInfo:
        """Returns the engine's version, device and limits."""
        return self._engine.info()

    def close(self) -> None:
        """Does nothing, because the engine holds no connection."""
