"""The two queues. Small requests have their own, so they never wait behind large ones."""

import asyncio

from boxscore.core.jobs import Job
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import Result
from boxscore_server.service.batcher import Batcher, BatchLimits, RunBatch
from boxscore_server.service.settings import Settings

LEAST_LOAD = 64
"""A request counts as at least so many pairs, since even an empty one takes memory."""
CONCURRENCY = 2
"""Batches that each queue runs at once."""


class Queues:
    def __init__(self, run: RunBatch[Job, Result], settings: Settings) -> None:
        wait = settings.max_wait_ms / 1000
        limits = BatchLimits(settings.max_batch_pairs, settings.max_queue_pairs, CONCURRENCY, wait)
        self.small, self.large = Batcher(run, limits), Batcher(run, limits)

    def submit(self, job: Job, deadline: float, poll_for_more: bool) -> asyncio.Future[Result]:
        if job.load > SMALL_PAIRS:
            return self.large.submit(job, job.load, deadline)
        return self.small.submit(job, max(job.load, LEAST_LOAD), deadline, poll_for_more)

    @property
    def is_idle(self) -> bool:
        return self.small.is_idle and self.large.is_idle

    def longest_run(self) -> float:
        return max(self.small.longest_run(), self.large.longest_run())

    def fail_all(self, error: Exception) -> None:
        self.small.fail_all(error)
        self.large.fail_all(error)
