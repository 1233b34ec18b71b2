"""The server's four queues.

Small jobs never wait behind large ones, nor scores behind comparisons.
"""

from dataclasses import replace

from boxscore.core.jobs import AnyJob
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import Result
from boxscore_server.service.batcher import Batcher, BatchLimits, RunBatch, Task
from boxscore_server.service.settings import Settings

MIN_LOAD = 64
"""The fewest pairs that a request counts as in a queue, since even an empty one takes memory."""
CONCURRENCY = 2
"""The most batches that each queue runs at the same time."""
NAMES = {"score": ("small", "large"), "compare": ("small_compare", "large_compare")}
"""The names of the queue for small jobs and the queue for large jobs, by `Job.queue_group`."""


class Queues:
    """A `Batcher` for each queue, and the choice of queue for each job."""

    def __init__(self, run: RunBatch[AnyJob, Result], settings: Settings) -> None:
        wait = settings.max_wait_ms / 1000
        scores = BatchLimits(settings.max_batch_pairs, settings.max_queue_pairs, CONCURRENCY, wait)
        # Comparisons share no work, so a batch would only make one wait for the others.
        limits = {"score": scores, "compare": replace(scores, batch_size=1)}
        self.batchers = {
            name: Batcher(run, limits[group]) for group, names in NAMES.items() for name in names
        }
        """The batcher of each queue, by the queue's name in the metrics."""

    def submit(self, task: Task[AnyJob, Result]) -> None:
        """Puts the task in the queue for its job's group and size, or raises `OverloadedError`."""
        load = task.item.load
        task.size = max(load, MIN_LOAD * task.requests)
        small, large = NAMES[task.item.queue_group]
        self.batchers[large if load > SMALL_PAIRS else small].submit(task)

    def dispatch(self) -> None:
        """Starts the batches that each queue has room to run."""
        for batcher in self.batchers.values():
            if batcher.queued:
                batcher.dispatch()

    def longest_run(self) -> float:
        """Returns the seconds for which the oldest unfinished batch of any queue has run."""
        return max(batcher.longest_run() for batcher in self.batchers.values())

    def fail_all(self, error: Exception) -> None:
        """Gives this error to every waiting and running task of every queue."""
        for batcher in self.batchers.values():
            batcher.fail_all(error)
