"""Gathers waiting tasks into batches. It knows their sizes and deadlines, and nothing of boxes."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from boxscore.errors import DeadlineExceededError, OverloadedError

Item = TypeVar("Item")
Value = TypeVar("Value")


class Task(ABC, Generic[Item, Value]):
    """A piece of work that waits in a `Batcher`, and is told its outcome through `settle`."""

    __slots__ = ("deadline", "is_done", "item", "queued_at", "requests", "size")

    item: Item
    """The work to do, which the batcher only passes on."""
    size: int
    """How much room the task takes in a queue and in a batch."""
    requests: int
    """How many requests the task stands for, which the metrics count."""
    queued_at: float
    """The `time.monotonic` time at which the task entered the queue."""

    def __init__(self, deadline: float) -> None:
        """Takes the `time.monotonic` time after which the task is failed instead of being run."""
        self.deadline = deadline
        self.is_done = False
        """Whether the task has its outcome or was withdrawn. The batcher skips such a task."""

    @abstractmethod
    def settle(self, outcome: Value | Exception) -> None:
        """Receives the task's result or error. It must set `is_done`, and must not raise."""


Outcomes: TypeAlias = list[Value | Exception]
"""A result or an exception for each task of a batch, in order."""

RunBatch: TypeAlias = Callable[
    [Sequence[Task[Item, Value]]], Outcomes[Value] | asyncio.Future[Outcomes[Value]]
]
"""A function that runs a batch at once, or starts it and returns a future. It never raises."""


@dataclass(frozen=True)
class BatchLimits:
    """The settings of one `Batcher`. Sizes are in the unit of `Task.size`."""

    batch_size: int
    """The largest total size of a batch. A task that is larger runs alone."""
    queue_size: int
    """The largest total size of the waiting tasks. An empty queue takes a task of any size."""
    concurrency: int
    """The most batches that run at the same time."""
    max_wait: float = 0.0
    """The seconds that the oldest task may be held back so that its batch can fill."""


class Batcher(Generic[Item, Value]):
    """A bounded queue that runs its tasks in batches, on the event loop.

    Tasks that arrive while earlier batches run go into the next batch together.
    """

    def __init__(self, run: RunBatch[Item, Value], limits: BatchLimits) -> None:
        self._run = run
        self._limits = limits
        self._loop = asyncio.get_running_loop()
        self._queue: deque[Task[Item, Value]] = deque()
        self._running: dict[
            asyncio.Future[Outcomes[Value]], tuple[float, list[Task[Item, Value]]]
        ] = {}
        """The start time and the tasks of each unfinished batch, by the future of its outcomes."""
        self._timer: asyncio.Handle | None = None
        """The latest timer that was set to end a batch's wait to fill."""
        self._seconds_per_unit = 0.0
        """The latest batch's time for each unit of size, from which the backlog is estimated."""
        self._purge_due = 0.0
        """The earliest time at which a full queue is searched again for dead tasks."""
        self.queued = 0
        """The total size of the tasks that wait."""

    def submit(self, task: Task[Item, Value]) -> None:
        """Queues the task, or raises `OverloadedError` if the queue has no room for it.

        Call `dispatch` afterwards, unless this is called from a task's `settle`.
        """
        if self.queued + task.size > self._limits.queue_size and not self._make_room(task.size):
            backlog = min(1.0, max(0.01, self.queued * self._seconds_per_unit))
            raise OverloadedError(f"the queue is full; try again in {backlog:.2f} s", backlog)
        task.queued_at = time.monotonic()
        self._queue.append(task)
        self.queued += task.size

    def dispatch(self) -> None:
        """Starts batches while tasks are waiting and the limit on concurrency allows."""
        while self._queue and len(self._running) < self._limits.concurrency:
            now = time.monotonic()
            wait = self._queue[0].queued_at + self._limits.max_wait - now
            if wait > 0 and self.queued < self._limits.batch_size:
                if self._timer:
                    self._timer.cancel()
                self._timer = self._loop.call_later(wait, self.dispatch)
                return
            if batch := self._take_batch(now):
                outcomes = self._run(batch)
                if isinstance(outcomes, list):
                    _settle(batch, outcomes)
                else:
                    self._running[outcomes] = now, batch
                    outcomes.add_done_callback(self._finish)

    def longest_run(self) -> float:
        """Returns the seconds for which the oldest unfinished batch has run, or 0 if none has."""
        now = time.monotonic()
        return max((now - started for started, _ in self._running.values()), default=0.0)

    def fail_all(self, error: Exception) -> None:
        """Gives this error to every waiting and running task, and empties the queue."""
        tasks = [*self._queue, *(task for _, batch in self._running.values() for task in batch)]
        self._queue.clear()
        self.queued = 0
        _settle(tasks, [error] * len(tasks))

    def _make_room(self, size: int) -> bool:
        """Drops withdrawn and expired tasks, and says whether a task of this size now fits."""
        if (now := time.monotonic()) >= self._purge_due:
            self._queue = deque(task for task in self._queue if _is_wanted(task, now))
            self.queued = sum(task.size for task in self._queue)
            # Purging at every refusal would take quadratic time under overload.
            self._purge_due = now + 1e-5 * len(self._queue)
        return not self._queue or self.queued + size <= self._limits.queue_size

    def _take_batch(self, now: float) -> list[Task[Item, Value]]:
        """Removes and returns the oldest tasks that fit in one batch, skipping those not wanted."""
        batch: list[Task[Item, Value]] = []
        room = self._limits.batch_size
        while self._queue and (not batch or self._queue[0].size <= room):
            task = self._queue.popleft()
            self.queued -= task.size
            if _is_wanted(task, now):
                batch.append(task)
                room -= task.size
        return batch

    def _finish(self, outcomes: "asyncio.Future[Outcomes[Value]]") -> None:
        """Gives a finished batch's outcomes to its tasks, and starts the next batch."""
        started, batch = self._running.pop(outcomes)
        self._seconds_per_unit = (time.monotonic() - started) / sum(task.size for task in batch)
        _settle(batch, outcomes.result())
        self.dispatch()


def _is_wanted(task: Task[Item, Value], now: float) -> bool:
    """Says whether the task should still run. If its deadline has passed, it is failed first."""
    if task.deadline <= now:
        _settle([task], [DeadlineExceededError("the deadline passed in the queue")])
    return not task.is_done


def _settle(tasks: Sequence[Task[Item, Value]], outcomes: Sequence[Value | Exception]) -> None:
    """Gives each task its outcome, unless the task is already done."""
    for task, outcome in zip(tasks, outcomes, strict=True):
        if not task.is_done:
            task.settle(outcome)
