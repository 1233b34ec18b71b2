"""A client's backend and threads, and the running of a call's many requests on them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from boxscore.core.jobs import AnyJob, ImagesJob, Job, JobResult
from boxscore.core.threads import SafeFuture, ThreadPool
from boxscore.errors import BoxScoreError, InvalidBoxError
from boxscore.sdk.backends.protocol import Backend
from boxscore.sdk.call import Call
from boxscore.sdk.coalescer import Coalescer
from boxscore.sdk.timeouts import Timeouts

WINDOW = 4
"""The most requests that one call has in flight at a time."""


SomeJob = TypeVar("SomeJob", bound=AnyJob, covariant=True)
Value = TypeVar("Value")


class Piece(NamedTuple, Generic[SomeJob]):
    """One request of a larger call, and where its boxes start in the caller's input."""

    job: SomeJob
    first_pred: int = 0
    """The index, in the whole call, of this job's first prediction or candidate."""
    first_target: int = 0
    """The index, in the whole call, of this job's first target or reference."""


class Session:
    """What the calls of one client share: the backend, the thread pools and the coalescer."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.timeouts = Timeouts()
        """The timers that fail an `AsyncClient`'s small calls at their deadlines."""
        self._closed = False
        # With one pool, calls could take every thread and wait for ever for their own pieces, and
        # small requests would wait behind both.
        self.calls, self._pieces, self._senders = (
            ThreadPool(16, f"boxscore-{role}") for role in ("call", "piece", "sender")
        )
        self.coalescer, self._pid = Coalescer(backend, self._senders), os.getpid()

    def require_usable(self) -> None:
        """Raises if the client is closed. After a fork, it forgets the parent's small calls."""
        if self._closed:
            raise BoxScoreError("the client is closed")
        if self._pid != os.getpid():
            self.coalescer, self._pid = Coalescer(self.backend, self._senders), os.getpid()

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
        """Closes the backend, and lets the pools' threads end without waiting for them."""
        self._closed = True
        self.backend.close()
        for pool in (self.calls, self._pieces, self._senders):
            pool.release_threads()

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
        window: deque[SafeFuture[tuple[Piece[SomeJob], Value]]] = deque()
        try:
            for piece in pieces:
                # The embedded engine uses all cores for one piece, except in a comparison.
                overlaps = self.backend.is_remote or isinstance(piece.job, ImagesJob)
                if piece.job.size == total or not overlaps:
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
