"""Runs requests on the server's engine, in the caller's thread."""

from functools import partial
from typing import cast

from boxscore.core.jobs import CompareJob, Job, MatrixJob, OverlapJob, ScoreJob
from boxscore.core.results import Matching, Result, ScoreResult, ServiceInfo, SparseScores
from boxscore.core.types import Floats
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

    def score(self, job: ScoreJob, call: Call) -> ScoreResult:
        return cast(ScoreResult, self._run(job, call))

    def matrix(self, job: MatrixJob, call: Call) -> Floats:
        return cast(Floats, self._run(job, call))

    def sparse(self, job: MatrixJob, call: Call) -> SparseScores:
        return cast(SparseScores, self._run(job, call))

    def compare(self, job: CompareJob, call: Call) -> Matching:
        return cast(Matching, self._run(job, call))

    def overlaps(self, job: OverlapJob, call: Call) -> SparseScores:
        return cast(SparseScores, self._run(job, call))

    def info(self, call: Call) -> ServiceInfo:
        return self._engine.info()

    def close(self) -> None:
        pass

    def _run(self, job: Job, call: Call) -> Result:
        job.stop_check = partial(call.time_left, call.deadline())
        job.stop_check()
        return self._engine.run_on_cpu(job)
