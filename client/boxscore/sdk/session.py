"""A client's backend and threads, and the pipelining of many requests over them."""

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
"""Requests that one call keeps in flight."""


SomeJob = TypeVar("SomeJob", bound=AnyJob, covariant=True)
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


class Piece(NamedTuple, Generic[SomeJob]):
    """One request of a call, and where its boxes start in the caller's input."""

    job: SomeJob
    first_pred: int = 0
    first_target: int = 0


class _Threads(ThreadPoolExecutor):
    def submit(
        self, work: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        """Once the client is closed or the main thread has ended, runs in the caller's thread."""
        with suppress(RuntimeError):
            return super().submit(work, *args, **kwargs)
        future: Future[Value] = Future()
        try:
            future.set_result(work(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class Session:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.timeouts = Timeouts()
        self._closed = False
        self._start_threads()

    def _start_threads(self) -> None:
        self._pid = os.getpid()
        # Three pools: a call waits for its pieces, and a small request must wait for neither.
        self.calls, self._pieces, self._senders = (
            _Threads(16, f"boxscore-{role}") for role in ("call", "piece", "sender")
        )
        self.coalescer = Coalescer(self.backend, self._senders)

    def require_usable(self) -> None:
        if self._closed:
            raise BoxScoreError("the client is closed")
        if self._pid != os.getpid():  # threads do not survive a fork
            self._start_threads()

    def run(
        self, pieces: Iterable[Piece[Job[JobResult]]], total: int, call: Call
    ) -> Iterator[tuple[Piece[Job[JobResult]], JobResult]]:
        done = 0
        for piece, result in self.results(self.backend.run, pieces, total, call):
            yield piece, result
            done += piece.job.size
            if call.progress:
                call.progress(done, total)

    def close(self) -> None:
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
        """Yields each piece with its result, in order. `total` is the sum of the jobs' sizes."""
        window: deque[Future[tuple[Piece[SomeJob], Value]]] = deque()
        try:
            for piece in pieces:
                # The embedded engine spreads each piece over the cores itself.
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
    try:
        return piece, send(piece.job, call)
    except InvalidBoxError as error:
        first = piece.first_pred if error.side == "pred" else piece.first_target
        raise InvalidBoxError(error.side, first + error.index, error.cause) from None
