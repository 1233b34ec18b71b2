"""The path of every request, from either front: read, admit, run and answer.

It is made of callbacks on the event loop. A task and a future for each request would cost more than
the rest of a small call.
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
from boxscore_server.service.budget import Claim
from boxscore_server.service.service import Service

Value = TypeVar("Value")

SHORT_CONVERSION_BYTES = 1 << 21

log = logging.getLogger(__name__)


class Exchange(Task[AnyJob, Result]):
    """One request. Each front has a subclass, which says how the answer leaves.

    The front releases `claim` once the reply has left.
    """

    __slots__ = ("_cancel_conversion", "_method", "_request", "_service", "_started", "claim")

    LOOP_REQUEST_BYTES: ClassVar[int]
    """More unpacked bytes than this are read in a thread, as they would hold up the event loop."""
    LOOP_REPLY_BYTES: ClassVar[int]

    def __init__(self, service: Service, method: str, deadline: float) -> None:
        super().__init__(deadline)
        self._service, self._method, self._started = service, method, time.monotonic()
        self._cancel_conversion: Callable[[], object] | None = None
        self._request: Request[Result] | None = None
        self.claim = Claim(service.budget)

    @abstractmethod
    def send(self, reply: Parts) -> None: ...

    @abstractmethod
    def send_error(self, error: BoxScoreError) -> None: ...

    def start(self, read_request: ReadRequest[SomeResult], data: Data, unpacked_bytes: int) -> None:
        """`unpacked_bytes` is how much of `data` must be parsed value by value."""
        # The queues hold jobs of every kind. Each request's writer knows its own result.
        read: ReadRequest[Result] = read_request  # type: ignore[assignment]
        try:
            self._service.health.require_admitting()
            self.claim.add(len(data))
            if unpacked_bytes <= self.LOOP_REQUEST_BYTES:
                self._submit(read(data))
            else:
                self._in_thread(len(data), partial(read, data), self._submit)
        except Exception as error:
            self.fail(error)

    def settle(self, outcome: Result | Exception) -> None:
        if isinstance(outcome, Exception):
            self.fail(outcome)
            return
        try:
            assert self._request
            _, write_reply, is_packed, is_slow = self._request
            # The result, and the copies that are made to send it.
            size = (3 if is_packed else 8) * bytes_of(outcome)
            self.claim.add(size)
            if not is_slow and (is_packed or size <= self.LOOP_REPLY_BYTES):
                self.succeed(write_reply(outcome))
            else:
                self._in_thread(size, partial(write_reply, outcome), self.succeed)
        except Exception as error:
            self.fail(error)

    def succeed(self, reply: Parts) -> None:
        self.send(reply)
        self._end("OK")

    def fail(self, error: Exception) -> None:
        """Refuses the request. The cause of an unexpected error is hidden from the caller."""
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
        """The caller has gone."""
        if not self.is_done:
            self._abandon("CANCELLED")
        self.claim.release()

    def _abandon(self, code: str) -> None:
        if self._request:
            self._request.job.stop_check = _raise_abandoned
        if self._cancel_conversion:
            self._cancel_conversion()
        self._end(code)
        self.claim.release()

    def _end(self, code: str) -> None:
        self.is_done = True
        if self._request:
            del self.item
        self._request = self._cancel_conversion = None
        self._service.telemetry.request_done(self._method, code, time.monotonic() - self._started)

    def _submit(self, request: Request[Result]) -> None:
        self._request, self.item = request, request.job
        request.job.check_limits()
        self._service.queues.submit(self)

    def _in_thread(
        self, size: int, convert: Callable[[], Value], then: Callable[[Value], None]
    ) -> None:
        def go_on(converted: asyncio.Future[Value]) -> None:
            try:
                if not converted.cancelled():
                    value = converted.result()
                    if not self.is_done:
                        then(value)
            except Exception as error:
                self.fail(error)

        converter = self._service.converters[size > SHORT_CONVERSION_BYTES]
        future = asyncio.wrap_future(converter.submit(convert))
        future.add_done_callback(go_on)
        self._cancel_conversion = future.cancel


def _raise_abandoned() -> None:
    """Stops a running job whose caller has gone. Nobody receives the error."""
    raise UnavailableError("the request was abandoned")
