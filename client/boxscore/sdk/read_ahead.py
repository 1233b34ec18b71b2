"""Lets `score_stream` start on later chunks while it waits for the results of earlier ones."""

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

MAX_CHUNKS = 256
"""The most chunks that may have been read while their results have not been yielded."""
MAX_PAIRS = 1 << 18
"""The number of pairs in flight at which reading pauses."""


class ReadAhead(Generic[AnyPending]):
    """The chunks of a stream that have been started and whose results have not been yielded."""

    def __init__(
        self, options: ScoreOptions, start: Callable[[ScoreJob], Waiter[AnyPending]]
    ) -> None:
        """Takes the options for every chunk, and the function that starts a chunk's job."""
        self._options, self._start = options, start
        self._pending: deque[Waiter[AnyPending]] = deque()
        self._unreadable: InvalidRequestError | None = None
        """The error of a malformed chunk. It is raised after the results of the earlier chunks."""
        self._pairs = self._yielded = 0

    def read(self, chunk: tuple[Boxes, Boxes]) -> ScoreJob | InvalidRequestError:
        """Copies a (pred, target) chunk into a job, or returns the error if it is malformed."""
        try:
            pred, target = chunk
            pred, target = as_pairs(pred, target, self._options.format)
            # The source may refill its buffers while this chunk is in flight, so it is copied.
            return ScoreJob(self._options, pred.copy(), target.copy())
        except (TypeError, ValueError) as error:
            cause = error if isinstance(error, InvalidRequestError) else "not a (pred, target) pair"
            return InvalidRequestError(f"chunk {self._yielded + len(self._pending)}: {cause}")

    def add(self, job: ScoreJob | InvalidRequestError) -> None:
        """Starts the job that `read` returned, or keeps its error to be raised later."""
        if isinstance(job, InvalidRequestError):
            self._unreadable = job
        else:
            self._pending.append(self._start(job))
            self._pairs += job.size

    def must_yield(self) -> bool:
        """Says whether to yield the oldest result before reading more.

        That is so if the result is ready, if too much is in flight, or if a chunk was malformed.
        """
        if self._unreadable or len(self._pending) >= MAX_CHUNKS or self._pairs >= MAX_PAIRS:
            return True
        return bool(self._pending and self._pending[0].future.done())

    @contextmanager
    def oldest(self) -> Iterator[Waiter[AnyPending]]:
        """Removes the oldest chunk, and gives its waiter to the `with` block.

        An `InvalidBoxError` from the block gets the chunk's number added. If only a malformed chunk
        is left, its error is raised.
        """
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

    def cancel_all(self) -> None:
        """Cancels every chunk that is still in flight."""
        for waiter in self._pending:
            waiter.future.cancel()
            waiter.call.cancel()

    def __bool__(self) -> bool:
        """Says whether any started chunk has yet to be yielded."""
        return bool(self._pending)
