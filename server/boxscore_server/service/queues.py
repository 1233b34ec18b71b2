"""The queues. Small requests never wait behind large ones, and scores never behind comparisons."""

from dataclasses import replace

from boxscore.core.jobs import AnyJob
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import Result
from boxscore_server.service.batcher import Batcher, BatchLimits, RunBatch, Task
from boxscore_server.service.settings import Settings

LEAST_LOAD = 64
"""A request counts as at least so many pairs, since even an empty one takes memory."""
CONCURRENCY = 2
"""Batches that each queue runs at once."""
NAMES = {"score": ("small", "large"), "compare": ("small_compare", "large_compare")}


class Queues:
    def __init__(self, run: RunBatch[AnyJob, Result], settings: Settings) -> None:
        wait = settings.max_wait_ms / 1000
        scores = BatchLimits(settings.max_batch_pairs, settings.max_queue_pairs, CONCURRENCY, wait)
        # Comparisons share no work, so a batch would only make one wait for the others.
        limits = {"score": scores, "compare": replace(scores, batch_size=1)}
        self.batchers = {
            name: Batcher(run, limits[group]) for group, names in NAMES.items() for name in names
        }

    def submit(self, task: Task[AnyJob, Result]) -> None:
        load = task.item.load
        task.size = load if load > LEAST_LOAD else LEAST_LOAD
        small, large = NAMES[task.item.queue_group]
        self.batchers[large if load > SMALL_PAIRS else small].submit(task)

    @property
    def is_idle(self) -> bool:
        return all(batcher.is_idle for batcher in self.batchers.values())

    def longest_run(self) -> float:
        return max(batcher.longest_run() for batcher in self.batchers.values())

    def fail_all(self, error: Exception) -> None:
        for batcher in self.batchers.values():
            batcher.fail_all(error)
