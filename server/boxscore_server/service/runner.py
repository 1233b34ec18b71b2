"""Runs batches on the engine, records their metrics, and notices when the engine fails."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from boxscore.core.jobs import AnyJob, ScoreJob
from boxscore.core.options import score_options
from boxscore.core.results import Result, ScoreResult
from boxscore.errors import BoxScoreError
from boxscore_server.service.batcher import Outcomes, Task
from boxscore_server.service.queues import CONCURRENCY, NAMES
from boxscore_server.service.telemetry import Telemetry

if TYPE_CHECKING:
    from boxscore_server.engine.engine import BatchOutcomes, Engine


class Runner:
    """The link from the queues to the engine, which owns the threads that batches run in."""

    engine: "Engine"
    """The engine. It is set once it has warmed up, and no request is admitted before that."""

    def __init__(self, telemetry: Telemetry) -> None:
        self._telemetry = telemetry
        batches = CONCURRENCY * sum(map(len, NAMES.values()))
        # The extra thread is for `_probe`, which must run even while every batch hangs.
        self._threads = ThreadPoolExecutor(batches + 1, "boxscore-batch")
        self._may_be_broken = False
        """Whether a job has failed unexpectedly, and no probe has succeeded since."""

    def run(
        self, batch: Sequence[Task[AnyJob, Result]]
    ) -> Outcomes[Result] | asyncio.Future[Outcomes[Result]]:
        """Runs a tiny batch and returns its outcomes, or starts a larger and returns a future."""
        jobs = [task.item for task in batch]
        now, requests = time.monotonic(), 0
        for task in batch:
            self._telemetry.queue_wait.observe(now - task.queued_at, times=task.requests)
            requests += task.requests
        if self.engine.is_instant(jobs):
            return self._record(jobs, self.engine.run(jobs), requests, now)
        return asyncio.create_task(self._run_in_thread(jobs, requests, now))

    async def is_working(self, seconds: float) -> bool:
        """Says whether the CPU worker works.

        After an unexpected error, it finds out by running a known good job, which has `seconds` to
        finish.
        """
        if self._may_be_broken:
            self._may_be_broken = not await self._probe(seconds)
        return not self._may_be_broken

    async def _probe(self, seconds: float) -> bool:
        """Says whether the CPU worker gives a box IoU 1 with itself within `seconds`."""
        box = np.array([[0.0, 0.0, 1.0, 1.0]])
        job = ScoreJob(score_options("xyxy"), box, box)
        probe = asyncio.wrap_future(self._threads.submit(self.engine.cpu.run, [job]))
        try:
            (outcome,) = await asyncio.wait_for(probe, seconds)
        except Exception:
            return False
        return isinstance(outcome, ScoreResult) and outcome.scores["iou"][0] == 1

    async def _run_in_thread(
        self, jobs: list[AnyJob], requests: int, started: float
    ) -> Outcomes[Result]:
        """Runs the jobs in a thread, records the batch's metrics, and returns the outcomes."""
        ran = await asyncio.wrap_future(self._threads.submit(self.engine.run, jobs))
        return self._record(jobs, ran, requests, started)

    def _record(
        self, jobs: list[AnyJob], ran: "BatchOutcomes", requests: int, started: float
    ) -> Outcomes[Result]:
        """Records a finished batch's metrics and any unexpected error, and returns its outcomes."""
        pairs = 0
        for job, outcome in zip(jobs, ran.outcomes, strict=True):
            if not isinstance(outcome, Exception):
                pairs += job.size
            elif not isinstance(outcome, BoxScoreError):
                self._may_be_broken = True
        self._telemetry.batch_done(ran.device, requests, pairs, time.monotonic() - started)
        return ran.outcomes
