"""Runs batches on the engine, and notices when it fails."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from boxscore.core.jobs import Job, ScoreJob
from boxscore.core.options import score_options
from boxscore.core.results import Result, ScoreResult
from boxscore.errors import BoxScoreError
from boxscore_server.service.batcher import Outcomes, Task
from boxscore_server.service.queues import CONCURRENCY
from boxscore_server.service.telemetry import Telemetry

if TYPE_CHECKING:
    from boxscore_server.engine.engine import Engine


class Runner:
    engine: "Engine"
    """Set once it has warmed up. No request is admitted before that."""

    def __init__(self, telemetry: Telemetry) -> None:
        self._telemetry = telemetry
        # A thread for each batch of both queues, and one for the probe.
        self._threads = ThreadPoolExecutor(2 * CONCURRENCY + 1, "boxscore-batch")
        self._is_suspect = False

    def run(
        self, batch: Sequence[Task[Job, Result]]
    ) -> Outcomes[Result] | asyncio.Future[Outcomes[Result]]:
        jobs = [task.item for task in batch]
        if self.engine.is_instant(jobs):
            return self._compute(batch, jobs)
        return asyncio.wrap_future(self._threads.submit(self._compute, batch, jobs))

    async def is_working(self, seconds: float) -> bool:
        """After an unexpected error, a known good job tells whether the worker is at fault."""
        if self._is_suspect:
            self._is_suspect = not await self._probe(seconds)
        return not self._is_suspect

    async def _probe(self, seconds: float) -> bool:
        box = np.array([[0.0, 0.0, 1.0, 1.0]])
        job = ScoreJob(score_options("xyxy"), box, box)
        probe = asyncio.wrap_future(self._threads.submit(self.engine.cpu.run, [job]))
        try:
            (outcome,) = await asyncio.wait_for(probe, seconds)
        except Exception:
            return False
        return isinstance(outcome, ScoreResult) and outcome.scores["iou"][0] == 1

    def _compute(self, batch: Sequence[Task[Job, Result]], jobs: list[Job]) -> Outcomes[Result]:
        started = time.monotonic()
        outcomes, device = self.engine.run(jobs)
        pairs = 0
        for job, outcome in zip(jobs, outcomes, strict=True):
            if not isinstance(outcome, Exception):
                pairs += job.size
            elif not isinstance(outcome, BoxScoreError):
                self._is_suspect = True
        waits = [started - task.queued_at for task in batch]
        self._telemetry.batch_done(device, waits, pairs, time.monotonic() - started)
        return outcomes
