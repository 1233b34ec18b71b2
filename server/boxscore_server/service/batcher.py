"""Gathers waiting tasks into batches. It knows sizes and deadlines, and nothing of boxes."""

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
    __slots__ = ("deadline", "is_done", "item", "queued_at", "size")

    item: Item
    size: int
    queued_at: float

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self.is_done = False
        """Set it to withdraw the task."""

    @abstractmethod
    def settle(self, outcome: Value | Exception) -> None:
        """Takes the outcome of a task that is not done. It sets `is_done`, and never raises."""


Outcomes: TypeAlias = list[Value | Exception]
"""For each task, its result or an exception."""

RunBatch: TypeAlias = Callable[
    [Sequence[Task[Item, Value]]], Outcomes[Value] | asyncio.Future[Outcomes[Value]]
]
"""Runs a batch at once, or starts it and gives a future. It does not raise."""


@dataclass(frozen=True)
class BatchLimits:
    batch_size: int
    queue_size: int
    concurrency: int
    max_wait: float = 0.0
    """How long an idle worker waits for a batch to fill."""


class Batcher(Generic[Item, Value]):
    """Tasks that arrive while the workers are busy go into the next batch together."""

    def __init__(self, run: RunBatch[Item, Value], limits: BatchLimits) -> None:
        self._run = run
        self._limits = limits
        self._loop = asyncio.get_running_loop()
        self._queue: deque[Task[Item, Value]] = deque()
        self._running: dict[
            asyncio.Future[Outcomes[Value]], tuple[float, list[Task[Item, Value]]]
        ] = {}
        self._wake_up: asyncio.Handle | None = None
        self._seconds_per_unit = 0.0
        self._purge_due = 0.0
        self.queued = 0
        """The total size of the tasks that wait."""

    def submit(self, task: Task[Item, Value]) -> None:
        if self.queued + task.size > self._limits.queue_size and not self._make_room(task.size):
            backlog = min(1.0, max(0.01, self.queued * self._seconds_per_unit))
            raise OverloadedError(f"the queue is full; try again in {backlog:.2f} s", backlog)
        task.queued_at = time.monotonic()
        self._queue.append(task)
        self.queued += task.size
        if self._wake_up is None or (self._limits.max_wait and self._is_batch_full()):
            self._wake(0.0)

    @property
    def is_idle(self) -> bool:
        return not self._queue and not self._running

    def longest_run(self) -> float:
        """For how many seconds the oldest unfinished batch has run."""
        now = time.monotonic()
        return max((now - started for started, _ in self._running.values()), default=0.0)

    def fail_all(self, error: Exception) -> None:
        tasks = [*self._queue, *(task for _, batch in self._running.values() for task in batch)]
        self._queue.clear()
        self.queued = 0
        _settle(tasks, [error] * len(tasks))

    def _make_room(self, size: int) -> bool:
        if (now := time.monotonic()) >= self._purge_due:
            self._queue = deque(task for task in self._queue if _is_wanted(task, now))
            self.queued = sum(task.size for task in self._queue)
            # Purging at every refusal would take quadratic time under overload.
            self._purge_due = now + 1e-5 * len(self._queue)
        return not self._queue or self.queued + size <= self._limits.queue_size

    def _is_batch_full(self) -> bool:
        return self.queued >= self._limits.batch_size

    def _wake(self, delay: float) -> None:
        if self._wake_up is not None:
            self._wake_up.cancel()
        # Even with no delay, the tasks of this turn of the loop get to go together.
        loop, dispatch = self._loop, self._dispatch
        self._wake_up = loop.call_later(delay, dispatch) if delay else loop.call_soon(dispatch)

    def _dispatch(self) -> None:
        self._wake_up = None
        while self._queue and len(self._running) < self._limits.concurrency:
            now = time.monotonic()
            wait = self._queue[0].queued_at + self._limits.max_wait - now
            if wait > 0 and not self._is_batch_full():
                self._wake(wait)
                return
            if batch := self._take_batch(now):
                outcomes = self._run(batch)
                if isinstance(outcomes, list):
                    _settle(batch, outcomes)
                else:
                    self._running[outcomes] = now, batch
                    outcomes.add_done_callback(self._finish)

    def _take_batch(self, now: float) -> list[Task[Item, Value]]:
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
        started, batch = self._running.pop(outcomes)
        self._seconds_per_unit = (time.monotonic() - started) / sum(task.size for task in batch)
        _settle(batch, outcomes.result())
        if self._queue:
            self._wake(0.0)


def _is_wanted(task: Task[Item, Value], now: float) -> bool:
    if task.deadline <= now:
        _settle([task], [DeadlineExceededError("the deadline passed in the queue")])
    return not task.is_done


def _settle(tasks: Sequence[Task[Item, Value]], outcomes: Sequence[Value | Exception]) -> None:
    for task, outcome in zip(tasks, outcomes, strict=True):
        if not task.is_done:
            task.settle(outcome)
