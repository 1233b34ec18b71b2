"""Runs requests on the server's engine, in the caller's thread."""

from boxscore.core.jobs import Job, JobResult
from boxscore.core.results import ServiceInfo
from boxscore.errors import require_extra
from boxscore.sdk.call import Call


class Embedded:
    is_remote = False

    def __init__(self) -> None:
        require_extra("Scoring with no service (--server HOST:PORT)", "local", "numba", "scipy")
        from boxscore_server.engine.engine import Engine

        self._engine = Engine()

    def __reduce__(self) -> tuple[object, ...]:
        return Embedded, ()

    def run(self, job: Job[JobResult], call: Call) -> JobResult:
        deadline = call.deadline()
        call.time_left(deadline)
        job.stop_check = lambda: call.time_left(deadline)
        return self._engine.run_on_cpu(job)  # type: ignore[return-value]  # It is the job's own.

    def info(self, call: Call) -> ServiceInfo:
        return self._engine.info()

    def close(self) -> None:
        pass
