"""A client's backend and threads, and the running of a call's many requests on them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Generic, NamedTuple, ParamSpec, TypeVar

from boxscore.core.jobs import AnyJob, Job, JobResult
from boxscore.errors import BoxScoreError, InvalidBoxError
from boxscore.sdk.backends.protocol import Backend
from boxscore.sdk.call import Call
from boxscore.sdk.coalescer import Coalescer
from boxscore.sdk.timeouts import Timeouts

WINDOW = 4
"""The most requests that one call has in flight at a time."""


SomeJob = TypeVar("SomeJob", bound=AnyJob, covariant=True)
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


class Piece(NamedTuple, Generic[SomeJob]):
    """One request of a larger call, and where its boxes start in the caller's input."""

    job: SomeJob
    first_pred: int = 0
    """The index, in the whole call, of this job's first prediction or candidate."""
    first_target: int = 0
    """The index, in the whole call, of this job's first target or reference."""


class _Threads(ThreadPoolExecutor):
    """A thread pool that goes on working, in the caller's thread, after it has been shut down."""

    def submit(
        self, work: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        """Runs the work in the pool, or at once if the client is closed or Python is exiting."""
        with suppress(RuntimeError):
            return super().submit(work, *args, **kwargs)
        future: Future[Value] = Future()
        try:
            future.set_result(work(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class Session:
    """What the calls of one client share: the backend, the thread pools and the coalescer."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.timeouts = Timeouts()
        """The timers that fail an `AsyncClient`'s small calls at their deadlines."""
        self._closed = False
        self._start_threads()

    def _start_threads(self) -> None:
        """Makes new thread pools and a new coalescer, for this process."""
        self._pid = os.getpid()
        # With one pool, calls could take every thread and wait for ever for their own pieces, and
        # small requests would wait behind both.
        self.calls, self._pieces, self._senders = (
            _Threads(16, f"boxscore-{role}") for role in ("call", "piece", "sender")
        )
        self.coalescer = Coalescer(self.backend, self._senders)

    def require_usable(self) -> None:
        """Raises if the client is closed. After a fork, it replaces the threads that were lost."""
        if self._closed:
            raise BoxScoreError("the client is closed")
        if self._pid != os.getpid():  # Threads do not survive a fork.
            self._start_threads()

    def run(
        self, pieces: Iterable[Piece[Job[JobResult]]], total: int, call: Call
    ) -> Iterator[tuple[Piece[Job[JobResult]], JobResult]]:
        """Runs the pieces on the backend, and yields each with its result, in order.

        After each piece it reports the call's progress. `total` is the sum of the jobs' sizes.
        """
        done = 0
        for piece, result in self.results(self.backend.run, pieces, total, call):
            yield piece, result
            done += piece.job.size
            if call.progress:
                call.progress(done, total)

    def close(self) -> None:
        """Closes the backend, and shuts the thread pools down without waiting for them."""
        self._closed = True
        self.backend.close()
        if self._pid == os.getpid():
            for pool in (self.calls, self._pieces, self._senders):
                pool.shutdown(wait=False)

    def results(
        self,
        send: Callable[[SomeJob, Call], Value],
        pieces: Iterable[Piece[SomeJob]],
        total: int,
        call: Call,
    ) -> Iterator[tuple[Piece[SomeJob], Value]]:
        """Runs each piece through `send`, and yields it with its result, in order.

        Up to WINDOW pieces are in flight to a service at a time, and any error cancels the call.
        `total` is the sum of the jobs' sizes.
        """
        window: deque[Future[tuple[Piece[SomeJob], Value]]] = deque()
        try:
            for piece in pieces:
                # The embedded engine already uses all cores for one piece.
                if piece.job.size == total or not self.backend.is_remote:
                    yield run_piece(send, piece, call)
                    continue
                window.append(self._pieces.submit(run_piece, send, piece, call))
                if len(window) == WINDOW:
                    yield call.wait(window.popleft(), call.ends_at)
            while window:
                yield call.wait(window.popleft(), call.ends_at)
        except BaseException:
            call.cancel()
            raise


def run_piece(
    send: Callable[[SomeJob, Call], Value], piece: Piece[SomeJob], call: Call
) -> tuple[Piece[SomeJob], Value]:
    """Runs one piece through `send`, and returns it with its result.

    An `InvalidBoxError` is raised again with the box's index in the whole call.
    """
    try:
        return piece, send(piece.job, call)
    except InvalidBoxError as error:
        first = piece.first_pred if error.side == "pred" else piece.first_target
        raise InvalidBoxError(error.side, first + error.index, error.cause) from None
