"""The steps of every request, from either front: decode it, queue it, and answer it.

They are callbacks on the event loop, because an asyncio task and a future for each request would
cost more than the rest of a small call.
"""

import asyncio
import logging
import time
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import ClassVar, TypeVar

from boxscore.core.jobs import AnyJob
from boxscore.core.results import Result, bytes_of
from boxscore.errors import BoxScoreError, OverloadedError, UnavailableError
from boxscore.wire.codec import ReadRequest, Request, SomeResult
from boxscore.wire.framing import Data, Parts
from boxscore_server.service.batcher import Task
from boxscore_server.service.budget import Reservation
from boxscore_server.service.service import Service

Value = TypeVar("Value")

SHORT_CONVERSION_BYTES = 1 << 21
"""The size above which a message is decoded or encoded in the thread for long messages."""

log = logging.getLogger(__name__)


class Exchange(Task[AnyJob, Result]):
    """One request and its reply.

    Each front has a subclass, which says how the reply is sent.

    The front calls `cancel` once the reply has been sent, which frees the request's memory.
    """

    __slots__ = ("_cancel_conversion", "_method", "_request", "_service", "_started", "reservation")

    LOOP_REQUEST_BYTES: ClassVar[int]
    """The most unpacked bytes that are decoded on the event loop. More are decoded in a thread."""
    LOOP_REPLY_BYTES: ClassVar[int]
    """The largest estimated size of an unpacked reply that is encoded on the event loop."""

    def __init__(self, service: Service, method: str, deadline: float) -> None:
        """Starts to time a request.

        `method` is its label in the metrics, and `deadline` is a `time.monotonic` time.
        """
        super().__init__(deadline)
        self._service, self._method, self._started = service, method, time.monotonic()
        self._cancel_conversion: Callable[[], object] | None = None
        """The function that cancels the decoding or encoding that waits for a thread, if any."""
        self._request: Request[Result] | None = None
        self.reservation = Reservation(service.budget)
        """The request's share of the memory budget."""

    @abstractmethod
    def send(self, reply: Parts) -> None:
        """Sends the encoded reply to the caller."""

    @abstractmethod
    def send_error(self, error: BoxScoreError) -> None:
        """Sends the error to the caller, in the form of the front's protocol."""

    def start(self, read_request: ReadRequest[SomeResult], data: Data, unpacked_bytes: int) -> None:
        """Decodes the request's bytes and queues its job, or answers with an error.

        `unpacked_bytes` is how much of `data` must be parsed value by value, which decides whether
        that is done in a thread.
        """
        # The queues hold jobs of every kind. Each request's writer knows its own result.
        read: ReadRequest[Result] = read_request  # type: ignore[assignment]
        try:
            self._service.health.require_admitting()
            self.reservation.add(len(data))
            if unpacked_bytes <= self.LOOP_REQUEST_BYTES:
                self._submit(read(data))
            else:
                self._in_thread(len(data), partial(read, data), self._submit)
        except Exception as error:
            self.fail(error)

    def settle(self, outcome: Result | Exception) -> None:
        """Receives the job's result or error from the batcher, and encodes and sends the reply."""
        if isinstance(outcome, Exception):
            self.fail(outcome)
            return
        try:
            assert self._request
            _, write_reply, is_packed, is_slow = self._request
            # This counts the result, and the copies that are made to send it.
            size = (3 if is_packed else 8) * bytes_of(outcome)
            self.reservation.add(size)
            if not is_slow and (is_packed or size <= self.LOOP_REPLY_BYTES):
                self.succeed(write_reply(outcome))
            else:
                self._in_thread(size, partial(write_reply, outcome), self.succeed)
        except Exception as error:
            self.fail(error)

    def succeed(self, reply: Parts) -> None:
        """Sends the encoded reply, and counts the request as OK."""
        self.send(reply)
        self._end("OK")

    def fail(self, error: Exception) -> None:
        """Answers with the error, unless the request has ended.

        An unexpected error is logged, and the caller is told only that it was internal.
        """
        if self.is_done:
            return
        if isinstance(error, BoxScoreError):
            refusal = error
        elif isinstance(error, MemoryError):
            refusal = OverloadedError("the server is out of memory; try again", 1.0)
        else:
            log.error("%s failed unexpectedly", self._method, exc_info=error)
            refusal = BoxScoreError("internal error; the server's log has the cause")
        # A traceback holds the request, often in a cycle that only a collection would free.
        error.__traceback__ = error.__context__ = None
        self._abandon(refusal.code)
        self._service.telemetry.rejected(refusal.reason)
        self.send_error(refusal)

    def cancel(self) -> None:
        """Frees the request's memory, and abandons its work if it has not been answered yet."""
        if not self.is_done:
            self._abandon("CANCELLED")
        self.reservation.release()

    def _abandon(self, code: str) -> None:
        """Ends the request without a result, under this status code, and stops any work on it."""
        if self._request:
            self._request.job.stop_check = _raise_abandoned
        if self._cancel_conversion:
            self._cancel_conversion()
        self._end(code)
        self.reservation.release()

    def _end(self, code: str) -> None:
        """Marks the request as done, drops its data, and records its status code and its time."""
        self.is_done = True
        if self._request:
            del self.item
        self._request = self._cancel_conversion = None
        self._service.telemetry.request_done(self._method, code, time.monotonic() - self._started)

    def _submit(self, request: Request[Result]) -> None:
        """Checks the decoded job against the limits, and puts it in its queue."""
        self._request, self.item = request, request.job
        request.job.check_limits()
        self._service.queues.submit(self)

    def _in_thread(
        self, size: int, convert: Callable[[], Value], then: Callable[[Value], None]
    ) -> None:
        """Runs `convert` in a thread, and passes its value to `then` on the event loop.

        `size` is the bytes to convert, which picks the thread. An error from either function fails
        the request.
        """

        def on_converted(converted: asyncio.Future[Value]) -> None:
            """Passes the converted value on, unless the request has ended meanwhile."""
            try:
                if not converted.cancelled():
                    value = converted.result()
                    if not self.is_done:
                        then(value)
            except Exception as error:
                self.fail(error)

        service = self._service
        is_long = size > SHORT_CONVERSION_BYTES
        converter = service.long_converter if is_long else service.short_converter
        future = asyncio.wrap_future(converter.submit(convert))
        future.add_done_callback(on_converted)
        self._cancel_conversion = future.cancel


def _raise_abandoned() -> None:
    """Stops a running job whose caller has gone. Nobody receives the error."""
    raise UnavailableError("the request was abandoned")
