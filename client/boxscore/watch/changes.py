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


class _Mark(NamedTuple):
    """The newest change and the highest id that had been seen at some moment."""

    moment: float
    """When the poll ended, by this process's monotonic clock."""
    newest: datetime
    highest: int


class Changes:
    """The tasks that wait for a review. Its length is their number.

    The latest change comes first, so that a person who saves does not wait behind a backlog.
    """

    def __init__(self) -> None:
        self._changed_at: dict[int, datetime] = {}
        """When each task last changed, by the tool's clock."""
        self._marks: deque[_Mark] = deque()
        self._waiting: dict[int, float] = {}
        """The rank of each waiting task. The lowest is reviewed first."""
        self._heap: list[tuple[float, int]] = []
        """Pairs of a rank and a task. A pair that `_waiting` no longer agrees with is void."""

    def __len__(self) -> int:
        return len(self._waiting)

    def cursor(self) -> tuple[datetime, int]:
        """Returns the time and the id beyond which the next poll must look.

        The time is one of the tool's own stamps, so the two clocks need not agree. The id catches
        an import, whose tasks may be stamped minutes before they can be seen.
        """
        if not self._marks:
            return BEGINNING, 0
        _, newest, highest = self._marks[0]
        # If the tool's clock is set back, new changes would be older than its newest stamp.
        return min(newest, datetime.now(UTC)), highest

    def add(self, listed: Mapping[int, datetime], started: float) -> None:
        """Takes the reply to a poll that `started` then, and queues the tasks that are news."""
        for task, changed_at in listed.items():
            if self._changed_at.get(task) != changed_at:
                self._changed_at[task] = changed_at
                self.queue(task)
        last = self._marks[-1] if self._marks else _Mark(started, BEGINNING, 0)
        mark = _Mark(
            time.monotonic(), max([last.newest, *listed.values()]), max([last.highest, *listed])
        )
        if not self._marks:
            # A task that changed while the first long listing was read may have been passed.
            earlier = OVERLAP + timedelta(seconds=mark.moment - started)
            self._marks.append(mark._replace(newest=max(mark.newest - earlier, BEGINNING)))
        self._marks.append(mark)
        while len(self._marks) > 1 and self._marks[1].moment < started - OVERLAP.total_seconds():
            self._marks.popleft()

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
