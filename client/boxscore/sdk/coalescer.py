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
"""The future of a small call's scores, for a thread or for an asyncio task."""
AnyPending = TypeVar("AnyPending", bound=Pending, covariant=True)


class Waiter(NamedTuple, Generic[AnyPending]):
    """A call that waits for its scores. Whoever waits on the future enforces the deadline."""

    job: ScoreJob
    call: Call
    deadline: float
    """The `time.monotonic` time after which the job is not worth sending."""
    future: AnyPending
    """The future that receives the job's result or error."""


Outcome: TypeAlias = ScoreResult | BaseException
"""The scores of one call, or the error that it must raise."""
Settled: TypeAlias = list[tuple[Waiter[Pending], Outcome]]
"""Waiting calls, each with the outcome to give it."""


def settle(outcomes: Settled) -> None:
    """Gives each waiter's future its result or error, unless the future is already done."""
    for waiter, outcome in outcomes:
        try:
            if isinstance(outcome, BaseException):
                waiter.future.set_exception(outcome)
            else:
                waiter.future.set_result(outcome)
        except (asyncio.InvalidStateError, futures.InvalidStateError):
            pass  # Its caller has timed out or cancelled.


class Coalescer:
    """A merger of small calls, which keeps one request in flight for each merge key.

    Calls that arrive meanwhile share the next request, so no call ever waits for a timer.
    """

    def __init__(self, backend: Backend, senders: futures.Executor) -> None:
        """Takes the backend that runs the requests, and the threads that send them."""
        self._backend = backend
        self._senders = senders
        self._lock = Lock()
        self._queues: dict[Hashable, deque[Waiter[Pending]]] = {}
        """The waiting calls by merge key.

        A key is present exactly while it has a request in flight.
        """

    def enqueue(self, merge_key: Hashable, waiter: Waiter[Pending] | None) -> bool:
        """Queues the waiter, if there is one, and marks the key as having a request in flight.

        Returns True if it had none before. The caller must then call `send_queued`, at once or
        after sending a request of its own.
        """
        with self._lock:
            was_idle = merge_key not in self._queues
            if was_idle:
                self._queues[merge_key] = deque()
            if waiter is not None:
                self._queues[merge_key].append(waiter)
            return was_idle

    def send_queued(
        self, merge_key: Hashable, deliver: Callable[[Settled], object] = settle
    ) -> None:
        """Sends the key's queued calls from a background thread, until its queue is empty.

        `deliver` is given the outcomes of each request.
        """
        if waiters := self._take(merge_key):
            self._senders.submit(self._drain, merge_key, waiters, deliver)

    def _drain(
        self,
        merge_key: Hashable,
        waiters: list[Waiter[Pending]],
        deliver: Callable[[Settled], object],
    ) -> None:
        """Sends these calls as one request, and then the key's queued calls until none is left."""
        while waiters:
            outcomes = list(zip(waiters, self._send(waiters), strict=True))
            # The next calls are taken before the results are delivered, so that a lone caller
            # finds nothing in flight when it calls again.
            waiters = self._take(merge_key)
            deliver(outcomes)

    def _take(self, merge_key: Hashable) -> list[Waiter[Pending]]:
        """Removes and returns the queued calls that fit in one request, without the expired ones.

        If there are none, it marks the key as having no request in flight.
        """
        waiters, pairs, now = [], 0, time.monotonic()
        with self._lock:
            queue = self._queues[merge_key]
            while queue and pairs + queue[0].job.size <= SMALL_PAIRS:
                waiter = queue.popleft()
                if waiter.deadline > now and not waiter.future.done():
                    waiters.append(waiter)
                    pairs += waiter.job.size
            if not waiters:
                del self._queues[merge_key]
        return waiters

    def _send(self, waiters: list[Waiter[Pending]]) -> list[Outcome]:
        """Sends the calls' jobs as one request, and returns each call's own result or error."""
        latest = max(waiters, key=attrgetter("deadline"))
        call = latest.call.for_merged_request(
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
                    # The job goes again alone, so that the error has the caller's own index.
                    outcomes[index] = self.attempt(waiter.job, call)
        return outcomes

    def attempt(self, job: ScoreJob, call: Call) -> Outcome:
        """Runs the job on the backend, and returns its result, or its error instead of raising."""
        try:
            return self._backend.run(job, call)
        except Exception as error:
            return error
