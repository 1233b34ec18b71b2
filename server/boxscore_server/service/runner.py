"""Runs batches on the engine, and notices when it fails."""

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
    from boxscore_server.engine.engine import Answers, Engine


class Runner:
    engine: "Engine"
    """Set once it has warmed up. No request is admitted before that."""

    def __init__(self, telemetry: Telemetry) -> None:
        self._telemetry = telemetry
        # A thread for each batch of each queue, and one for the probe.
        batches = CONCURRENCY * sum(map(len, NAMES.values()))
        self._threads = ThreadPoolExecutor(batches + 1, "boxscore-batch")
        self._is_suspect = False

    def run(
        self, batch: Sequence[Task[AnyJob, Result]]
    ) -> Outcomes[Result] | asyncio.Future[Outcomes[Result]]:
        jobs = [task.item for task in batch]
        now = time.monotonic()
        for task in batch:
            self._telemetry.queue_wait.observe(now - task.queued_at)
        if self.engine.is_instant(jobs):
            return self._record(jobs, self.engine.run(jobs), now)
        return asyncio.create_task(self._run_in_thread(jobs, now))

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

    async def _run_in_thread(self, jobs: list[AnyJob], started: float) -> Outcomes[Result]:
        answers = await asyncio.wrap_future(self._threads.submit(self.engine.run, jobs))
        return self._record(jobs, answers, started)

    def _record(self, jobs: list[AnyJob], answers: "Answers", started: float) -> Outcomes[Result]:
        pairs = 0
        for job, outcome in zip(jobs, answers.outcomes, strict=True):
            if not isinstance(outcome, Exception):
                pairs += job.size
            elif not isinstance(outcome, BoxScoreError):
                self._is_suspect = True
        self._telemetry.batch_done(answers.device, len(jobs), pairs, time.monotonic() - started)
        return answers.outcomes
