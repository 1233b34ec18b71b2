"""The unit of work of the service: one job, and the callers whose requests make it up.

Its steps are callbacks on the event loop, because an asyncio task and a future would cost more than
the rest of a small call.
"""

import time
from collections.abc import Sequence
from functools import partial

from boxscore.core.jobs import AnyJob
from boxscore.core.results import Result, bytes_of
from boxscore.errors import InvalidBoxError, UnavailableError
from boxscore.wire.codec import AnyRequest, Bundle
from boxscore.wire.framing import Parts
from boxscore_server.service.batcher import Task
from boxscore_server.service.caller import Caller, as_refusal
from boxscore_server.service.service import Service


class Exchange(Task[AnyJob, Result]):
    """Requests of one method that are queued, run, answered and counted together.

    Only small requests to score pairs share an exchange. Any other request has one to itself.
    """

    __slots__ = ("_bundle", "_callers", "_requests", "_service")

    def __init__(
        self, service: Service, callers: Sequence[Caller], requests: Sequence[AnyRequest]
    ) -> None:
        """Takes the callers, and the request of each."""
        super().__init__(max([caller.deadline for caller in callers]))
        self._service, self._callers, self._requests = service, callers, requests
        self._bundle: Bundle | None = None
        self.requests = len(requests)

    def submit(self) -> None:
        """Makes the job, checks it against the limits and queues it, or answers with an error."""
        withdraw = self._withdraw
        for caller in self._callers:
            caller.withdraw = withdraw
        try:
            self._bundle = Bundle.of(self._requests)
            self.item = self._bundle.job
            self.item.check_limits()
            self._service.queues.submit(self)
        except Exception as error:
            self.settle(error)
        else:
            withdraw()  # The callers may have gone since their requests were read.

    def settle(self, outcome: Result | Exception) -> None:
        """Receives the job's result or error from the batcher, and answers the callers."""
        bundle, callers, requests = self._bundle, self._callers, self._requests
        self._end()
        if isinstance(outcome, InvalidBoxError) and len(callers) > 1:
            # Only the request that holds the box may fail. Halving finds it in a few more runs.
            for half in (slice(len(callers) // 2), slice(len(callers) // 2, None)):
                Exchange(self._service, callers[half], requests[half]).submit()
        elif isinstance(outcome, Exception):
            _fail(callers, outcome)
        else:
            assert bundle
            try:
                self._answer(callers, bundle, outcome)
            except Exception as error:
                _fail(callers, error)

    def _answer(self, callers: Sequence[Caller], bundle: Bundle, result: Result) -> None:
        """Encodes and sends the replies. A large one is reserved for, and may take a thread."""
        write, send = partial(bundle.write_replies, result), partial(self._send, callers)
        if len(callers) == 1:  # Requests that were merged are all small.
            # This counts the result, and the copies that are made to send it.
            size = (3 if bundle.is_packed else 8) * bytes_of(result)
            callers[0].reserve(size)
            is_long = not bundle.is_packed and size > callers[0].LOOP_REPLY_BYTES
            if is_long or bundle.is_slow_to_write:
                callers[0].in_thread(size, write, send)
                return
        send(write())

    def _send(self, callers: Sequence[Caller], replies: Sequence[Parts]) -> None:
        """Sends its reply to each caller that still waits, and counts those as OK."""
        now, seconds = time.monotonic(), []
        for caller, reply in zip(callers, replies, strict=True):
            if caller.is_waiting:
                seconds.append(now - caller.started)
                caller.answer(reply)
        self._service.telemetry.requests_done(callers[0].method, "OK", seconds)

    def _withdraw(self) -> None:
        """Stops the job if no caller waits for it any more."""
        if self._bundle and not any(caller.is_waiting for caller in self._callers):
            self._bundle.job.stop_check = _raise_abandoned
            self._end()

    def _end(self) -> None:
        """Marks the task as done, and drops its data, since a queue may hold it a while longer."""
        self.is_done = True
        if self._bundle:
            del self.item
        self._bundle, self._callers, self._requests = None, (), ()


def _fail(callers: Sequence[Caller], error: Exception) -> None:
    """Answers all the callers with the error, which is logged once if it is unexpected."""
    refusal = as_refusal(error, callers[0].method)
    for caller in callers:
        caller.fail(refusal)


def _raise_abandoned() -> None:
    """Stops a running job whose callers have gone. Nobody receives the error."""
    raise UnavailableError("the request was abandoned")
