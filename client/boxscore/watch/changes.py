"""Keeps track of which tasks have changed, and of the order in which to review them."""

import heapq
import time
from collections import deque
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

OVERLAP = timedelta(seconds=10)
"""How far each poll looks back, since a tool stamps a change some time before it commits it."""
BEGINNING = datetime(1970, 1, 1, tzinfo=UTC)
"""A time before any task was changed."""


class Cursor(NamedTuple):
    """What a listing looks for: tasks that changed after a time, and tasks with a higher id.

    The id catches an import, whose tasks may be stamped minutes before they can be seen.
    """

    since: datetime
    """One of the tool's own stamps, so that the two clocks need not agree."""
    above: int


class _Mark(NamedTuple):
    """The newest change and the highest id that had been seen at some moment."""

    moment: float
    """When that was, by this process's monotonic clock."""
    seen: Cursor


class Changes:
    """The tasks that wait for a review. Its length is their number.

    The latest change comes first, so that a person who saves does not wait behind a backlog.
    """

    def __init__(self) -> None:
        self._changed_at: dict[int, datetime] = {}
        """When each task last changed, by the tool's clock."""
        self.cursor = Cursor(BEGINNING, 0)
        """What the next listing must look for."""
        self.has_listed = False
        """Whether a listing has been read to its end."""
        self._seen = self.cursor
        self._marks: deque[_Mark] = deque()
        """The marks that are too recent for the cursor to move on to."""
        self._waiting: dict[int, float] = {}
        """The rank of each waiting task. The lowest is reviewed first."""
        self._heap: list[tuple[float, int]] = []
        """Pairs of a rank and a task. A pair that `_waiting` no longer agrees with is void."""

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, listed: Mapping[int, datetime]) -> None:
        """Takes when some tasks last changed, and queues those for which that is news."""
        for task, changed_at in listed.items():
            if self._changed_at.get(task) != changed_at:
                self._changed_at[task] = changed_at
                self.queue(task)
        # If the tool's clock is set back, new changes would be older than its newest stamp.
        newest = min(max([self._seen.since, *listed.values()]), datetime.now(UTC))
        self._seen = Cursor(newest, max([self._seen.above, *listed]))
        self._marks.append(_Mark(time.monotonic(), self._seen))

    def finish_listing(self, started: float) -> None:
        """Moves the cursor on, now that a listing which `started` at that moment is complete."""
        if not self.has_listed:
            # No mark is old enough yet, so this one time the process's own clock gives the overlap.
            before = datetime.now(UTC) - timedelta(seconds=time.monotonic() - started) - OVERLAP
            self.cursor = Cursor(min(self._marks[0].seen.since, before), self._seen.above)
            self.has_listed = True
        while self._marks and self._marks[0].moment < started - OVERLAP.total_seconds():
            since, above = self._marks.popleft().seen
            self.cursor = Cursor(since, max(above, self.cursor.above))

    def queue(self, task: int, last: bool = False) -> None:
        """Makes a task wait by the time of its change, or behind all the others if `last`."""
        rank = time.monotonic() if last else -self._changed_at.get(task, BEGINNING).timestamp()
        self._waiting[task] = rank
        heapq.heappush(self._heap, (rank, task))

    def take(self, count: int) -> list[int]:
        """Removes and returns up to `count` of the waiting tasks, the most urgent first."""
        tasks: list[int] = []
        while self._heap and len(tasks) < count:
            rank, task = heapq.heappop(self._heap)
            if self._waiting.get(task) == rank:
                del self._waiting[task]
                tasks.append(task)
        return tasks
