"""The service's view of a caller: someone on either front who waits for the answer to a request."""

import asyncio
import logging
import time
from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, TypeVar

from boxscore.errors import BoxScoreError, OverloadedError
from boxscore.wire.framing import Parts, join
from boxscore_server.service.budget import Borrower
from boxscore_server.service.service import Service

Value = TypeVar("Value")

SHORT_CONVERSION_BYTES = 1 << 21
"""The size above which a message is decoded or encoded in the thread for long messages."""

log = logging.getLogger(__name__)


class Caller(Borrower):
    """A gRPC call or an HTTP request. Each front has a subclass, which says how to answer it.

    The front calls `leave` once the answer has been sent, or when the caller has gone.
    """

    LOOP_REQUEST_BYTES: ClassVar[int]
    """The most unpacked bytes that are decoded on the event loop. More are decoded in a thread."""
    LOOP_REPLY_BYTES: ClassVar[int]
    """The largest estimated size of an unpacked reply that is encoded on the event loop."""

    service: Service
    method: str
    """The request's label in the metrics."""
    started: float
    """The `time.monotonic` time at which the request arrived."""
    deadline: float
    """The `time.monotonic` time after which the answer is no longer wanted."""
    is_waiting = False
    """Whether the caller has a request that has been neither answered nor abandoned."""
    withdraw: Callable[[], object] | None = None
    """The function that stops the work for the request, which is called if it is abandoned."""

    @abstractmethod
    def reply(self, message: bytes) -> None:
        """Sends a message to the caller, as the answer to its request."""

    @abstractmethod
    def refuse(self, error: BoxScoreError) -> None:
        """Sends the error to the caller, in the form of the front's protocol."""

    def answer(self, reply: Parts) -> None:
        """Ends the request with this encoded reply."""
        message = join(reply)
        self.is_waiting, self.withdraw = False, None
        self.reply(message)

    def fail(self, error: Exception) -> None:
        """Answers with the error, unless the request has ended.

        An unexpected error is logged, and the caller is told only that it was internal.
        """
        if not self.is_waiting:
            return
        refusal = as_refusal(error, self.method)
        self._abandon(refusal.code)
        self.service.telemetry.rejected(refusal.reason)
        self.refuse(refusal)

    def leave(self) -> None:
        """Frees the request's memory, and abandons its work if it has not been answered yet."""
        if self.is_waiting:
            self._abandon("CANCELLED")
        self.release()

    def in_thread(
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
                    if self.is_waiting:
                        then(value)
            except Exception as error:
                self.fail(error)

        service = self.service
        is_long = size > SHORT_CONVERSION_BYTES
        converter = service.long_converter if is_long else service.short_converter
        future = asyncio.wrap_future(converter.submit(convert))
        future.add_done_callback(on_converted)
        self.withdraw = future.cancel

    def _abandon(self, code: str) -> None:
        """Ends the request without a result, under this status code, and stops any work on it."""
        withdraw, self.withdraw, self.is_waiting = self.withdraw, None, False
        if withdraw:
            withdraw()
        self.service.telemetry.requests_done(self.method, code, [time.monotonic() - self.started])
        self.release()


def as_refusal(error: Exception, method: str) -> BoxScoreError:
    """Returns the error that callers are told. One that is unexpected is logged under `method`."""
    if isinstance(error, BoxScoreError):
        refusal = error
    elif isinstance(error, MemoryError):
        refusal = OverloadedError("the server is out of memory; try again", 1.0)
    else:
        log.error("%s failed unexpectedly", method, exc_info=error)
        refusal = BoxScoreError("internal error; the server's log has the cause")
    # A traceback holds the request, often in a cycle that only a collection would free.
    error.__traceback__ = error.__context__ = None
    return refusal
