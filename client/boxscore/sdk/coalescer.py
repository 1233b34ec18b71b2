"""Sends concurrent small calls as one request, and gives each call its own outcome."""

import asyncio
import time
from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from operator import attrgetter
from threading import Lock
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from boxscore.core.jobs import ScoreJob
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import ScoreResult
from boxscore.core.threads import SafeFuture, ThreadPool
from boxscore.core.vocabulary import INVALID
from boxscore.sdk.backends.protocol import Backend
from boxscore.sdk.call import Call

Pending: TypeAlias = SafeFuture[ScoreResult] | asyncio.Future[ScoreResult]
"""The future of a small call's scores, for a thread or for an asyncio task."""
AnyPending = TypeVar("AnyPending", bound=Pending, covariant=True)

ALONE_SECONDS = 0.05
"""How long after a lone call has begun other calls are queued, if it has not said that it ended."""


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
        except asyncio.InvalidStateError:
            pass  # Its caller has timed out or cancelled.


class _Queue:
    """The calls that wait to be merged with each other."""

    __slots__ = ("sender", "sending", "waiters")

    def __init__(self) -> None:
        self.waiters: deque[Waiter[Pending]] = deque()
        self.sending = Lock()
        """The lock of the sender thread that has a request in flight for this queue."""
        self.sender: SafeFuture[None] | None = None
        """The latest task that was started to send these calls."""


class Coalescer:
    """A merger of small calls, which keeps one merged request in flight for each merge key.

    Calls that arrive meanwhile share the next request, so no call ever waits for a timer.

    Ctrl-C can stop a caller at any step. So a caller takes no lock, and no other call depends on
    its next step: whatever it leaves in a queue is sent with the next call.
    """

    def __init__(self, backend: Backend, senders: ThreadPool) -> None:
        """Takes the backend that runs the requests, and the threads that send them."""
        self._backend = backend
        self._senders = senders
        self._queues: dict[Hashable, _Queue] = {}
        """The queue of each merge key and event loop that is in use."""
        self._alone_until = 0.0
        """The `time.monotonic` time until which a lone call counts as being in flight."""

    def run_if_alone(self, job: ScoreJob, call: Call) -> ScoreResult | None:
        """Runs the job in the caller's own thread, which is fastest, and returns its result.

        It returns None at once if other small calls are under way, which the job should join.
        """
        now, queue = time.monotonic(), self._queues.get((job.merge_key, None))
        if now < self._alone_until or (queue and (queue.waiters or queue.sending.locked())):
            return None
        self._alone_until = now + ALONE_SECONDS
        try:
            return self._backend.run(job, call)
        finally:
            self._alone_until = 0.0

    def add(self, waiter: Waiter[Pending], loop: asyncio.AbstractEventLoop | None = None) -> None:
        """Queues a call for a sender thread. `loop` is the event loop of an asyncio future.

        The sender needs the GIL to start, so the calls of one turn of a loop mostly go together.
        """
        key = waiter.job.merge_key, loop
        queue = self._queues.get(key) or self._queues.setdefault(key, _Queue())
        queue.waiters.append(waiter)
        # A sender looks at the queue when it starts, and again after it releases the lock.
        is_sender_due = queue.sender is not None and not queue.sender.has_started
        if not is_sender_due and not queue.sending.locked():
            queue.sender = self._senders.submit(self._drain, key, queue, loop)

    def _drain(self, key: Hashable, queue: _Queue, loop: asyncio.AbstractEventLoop | None) -> None:
        """Sends the queue's calls until none is left, unless another thread is doing so."""
        while queue.waiters:
            if not queue.sending.acquire(blocking=False):
                return
            waiters = _take(queue.waiters)
            try:
                outcomes = self._send(waiters) if waiters else []
            except Exception as error:
                outcomes = [error] * len(waiters)
            # The lock is released before the results are delivered, so that a lone caller finds
            # nothing in flight when it calls again.
            queue.sending.release()
            settled = list(zip(waiters, outcomes, strict=True))
            if loop is None:
                settle(settled)
            else:
                with suppress(RuntimeError):  # The loop is closed, so nobody waits.
                    loop.call_soon_threadsafe(settle, settled)
        # A caller that has just fetched this queue starts a sender for it, so nothing is lost.
        self._queues.pop(key, None)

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


def _take(queued: deque[Waiter[Pending]]) -> list[Waiter[Pending]]:
    """Removes and returns the queued calls that fit in one request, without the expired ones."""
    waiters, pairs, now = [], 0, time.monotonic()
    while queued and pairs + queued[0].job.size <= SMALL_PAIRS:
        waiter = queued.popleft()
        if waiter.deadline > now and not waiter.future.done():
            waiters.append(waiter)
            pairs += waiter.job.size
    return waiters
