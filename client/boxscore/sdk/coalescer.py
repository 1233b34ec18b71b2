"""Sends concurrent small calls as one request, and gives each call its own outcome."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent import futures
from operator import attrgetter
from threading import Lock
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from boxscore.core.jobs import ScoreJob
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import ScoreResult
from boxscore.core.vocabulary import INVALID
from boxscore.sdk.backends.protocol import Backend
from boxscore.sdk.call import Call

Pending: TypeAlias = futures.Future[ScoreResult] | asyncio.Future[ScoreResult]
AnyPending = TypeVar("AnyPending", bound=Pending, covariant=True)


class Waiter(NamedTuple, Generic[AnyPending]):
    """A call that waits for its scores. The caller enforces the deadline."""

    job: ScoreJob
    call: Call
    deadline: float
    future: AnyPending


Outcome: TypeAlias = ScoreResult | BaseException
Settled: TypeAlias = list[tuple[Waiter[Pending], Outcome]]


def settle(outcomes: Settled) -> None:
    for waiter, outcome in outcomes:
        try:
            if isinstance(outcome, BaseException):
                waiter.future.set_exception(outcome)
            else:
                waiter.future.set_result(outcome)
        except (asyncio.InvalidStateError, futures.InvalidStateError):
            pass  # its caller has given up


class Coalescer:
    """Keeps one request in flight for each kind of call. Calls that arrive meanwhile share the
    next one, so nothing ever waits for a timer.
    """

    def __init__(self, backend: Backend, senders: futures.Executor) -> None:
        self._backend = backend
        self._senders = senders
        self._lock = Lock()
        self._queues: dict[Hashable, deque[Waiter[Pending]]] = {}

    def join(self, kind: Hashable, waiter: Waiter[Pending] | None) -> bool:
        """Queues the waiter. True if nothing was in flight: the caller must then `resume`."""
        with self._lock:
            was_idle = kind not in self._queues
            if was_idle:
                self._queues[kind] = deque()
            if waiter is not None:
                self._queues[kind].append(waiter)
            return was_idle

    def resume(self, kind: Hashable, deliver: Callable[[Settled], object] = settle) -> None:
        """Sends what is queued, in the background, until nothing is."""
        if waiters := self._take(kind):
            self._senders.submit(self._drain, kind, waiters, deliver)

    def _drain(
        self, kind: Hashable, waiters: list[Waiter[Pending]], deliver: Callable[[Settled], object]
    ) -> None:
        while waiters:
            outcomes = list(zip(waiters, self._send(waiters), strict=True))
            # Taken first, so that a lone caller finds the coalescer idle when it calls again.
            waiters = self._take(kind)
            deliver(outcomes)

    def _take(self, kind: Hashable) -> list[Waiter[Pending]]:
        waiters, pairs, now = [], 0, time.monotonic()
        with self._lock:
            queue = self._queues[kind]
            while queue and pairs + queue[0].job.size <= SMALL_PAIRS:
                waiter = queue.popleft()
                if waiter.deadline > now and not waiter.future.done():
                    waiters.append(waiter)
                    pairs += waiter.job.size
            if not waiters:
                del self._queues[kind]
        return waiters

    def _send(self, waiters: list[Waiter[Pending]]) -> list[Outcome]:
        latest = max(waiters, key=attrgetter("deadline"))
        call = latest.call.shared(
            latest.deadline, lambda: not all(w.future.done() for w in waiters)
        )
        if len(waiters) == 1:
            return [self.attempt(waiters[0].job, call)]
        options = waiters[0].job.options
        jobs = [waiter.job for waiter in waiters]
        merged = self.attempt(ScoreJob.merge(jobs, options._replace(on_invalid="nan")), call)
        if isinstance(merged, BaseException):
            return [merged] * len(waiters)
        outcomes: list[Outcome] = list(merged.split([job.size for job in jobs]))
        if options.on_invalid == "raise" and INVALID in merged.grade_codes:
            for index, (waiter, result) in enumerate(zip(waiters, outcomes, strict=True)):
                if isinstance(result, ScoreResult) and INVALID in result.grade_codes:
                    # Sent again alone, so that the error names the box by its own index.
                    outcomes[index] = self.attempt(waiter.job, call)
        return outcomes

    def attempt(self, job: ScoreJob, call: Call) -> Outcome:
        try:
            return self._backend.run(job, call)
        except Exception as error:
            return error
