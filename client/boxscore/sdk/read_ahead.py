"""The chunks of a stream that have been read, and whose results have not been yielded."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic

from boxscore.core.arrays import as_pairs
from boxscore.core.jobs import ScoreJob
from boxscore.core.options import ScoreOptions
from boxscore.core.types import Boxes
from boxscore.errors import InvalidBoxError, InvalidRequestError
from boxscore.sdk.coalescer import AnyPending, Waiter

MOST_CHUNKS, MOST_PAIRS = 256, 1 << 18


class ReadAhead(Generic[AnyPending]):
    def __init__(
        self, options: ScoreOptions, start: Callable[[ScoreJob], Waiter[AnyPending]]
    ) -> None:
        self._options, self._start = options, start
        self._pending: deque[Waiter[AnyPending]] = deque()
        self._unreadable: InvalidRequestError | None = None
        self._pairs = self._yielded = 0

    def read(self, chunk: tuple[Boxes, Boxes]) -> ScoreJob | InvalidRequestError:
        try:
            pred, target = chunk
            pred, target = as_pairs(pred, target, self._options.format)
            # Copied, because the source may refill its buffers while this chunk is in flight.
            return ScoreJob(self._options, pred.copy(), target.copy())
        except (TypeError, ValueError) as error:
            cause = error if isinstance(error, InvalidRequestError) else "not a (pred, target) pair"
            return InvalidRequestError(f"chunk {self._yielded + len(self._pending)}: {cause}")

    def add(self, job: ScoreJob | InvalidRequestError) -> None:
        if isinstance(job, InvalidRequestError):
            self._unreadable = job
        else:
            self._pending.append(self._start(job))
            self._pairs += job.size

    def is_due(self) -> bool:
        """Whether to yield the oldest result before reading more."""
        if self._unreadable or len(self._pending) >= MOST_CHUNKS or self._pairs >= MOST_PAIRS:
            return True
        return bool(self._pending and self._pending[0].future.done())

    @contextmanager
    def oldest(self) -> Iterator[Waiter[AnyPending]]:
        """The oldest chunk. An error in it is raised with its number."""
        if self._unreadable and not self._pending:
            raise self._unreadable
        waiter = self._pending.popleft()
        self._pairs -= waiter.job.size
        try:
            yield waiter
        except InvalidBoxError as error:
            cause = f"{error.cause}, in chunk {self._yielded}"
            raise InvalidBoxError(error.side, error.index, cause) from None
        self._yielded += 1

    def abandon(self) -> None:
        for waiter in self._pending:
            waiter.future.cancel()
            waiter.call.cancel()

    def __bool__(self) -> bool:
        return bool(self._pending)
