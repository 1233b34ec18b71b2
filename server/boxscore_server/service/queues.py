"""The queues. Small requests never wait behind large ones, and scores never behind comparisons."""

from dataclasses import replace

from boxscore.core.jobs import CompareJob, Job
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import Result
from boxscore_server.service.batcher import Batcher, BatchLimits, RunBatch, Task
from boxscore_server.service.settings import Settings

LEAST_LOAD = 64
"""A request counts as at least so many pairs, since even an empty one takes memory."""
CONCURRENCY = 2
"""Batches that each queue runs at once."""
NAMES = ("small", "large", "small_compare", "large_compare")


class Queues:
    def __init__(self, run: RunBatch[Job, Result], settings: Settings) -> None:
        wait = settings.max_wait_ms / 1000
        scores = BatchLimits(settings.max_batch_pairs, settings.max_queue_pairs, CONCURRENCY, wait)
        # Comparisons share no work, so a batch would only make one wait for the others.
        alone = replace(scores, batch_size=1)
        limits = (scores, scores, alone, alone)
        self.batchers = {name: Batcher(run, each) for name, each in zip(NAMES, limits, strict=True)}

    def submit(self, task: Task[Job, Result]) -> None:
        task.size = max(task.item.load, LEAST_LOAD)
        name = "large" if task.size > SMALL_PAIRS else "small"
        if isinstance(task.item, CompareJob):
            name += "_compare"
        self.batchers[name].submit(task)

    @property
    def is_idle(self) -> bool:
        return all(batcher.is_idle for batcher in self.batchers.values())

    def longest_run(self) -> float:
        return max(batcher.longest_run() for batcher in self.batchers.values())

    def fail_all(self, error: Exception) -> None:
        for batcher in self.batchers.values():
            batcher.fail_all(error)
