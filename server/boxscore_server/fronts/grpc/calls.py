"""The life of a gRPC call: its messages, its answers, and the limits on how long it may wait."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import grpc

from boxscore.errors import BoxScoreError, InvalidRequestError, UnavailableError
from boxscore.wire import framing
from boxscore.wire.errors import TRAILER, write_error
from boxscore_server.fronts import timeouts
from boxscore_server.fronts.grpc.cygrpc_server import ServerCall
from boxscore_server.service.budget import GRACE_SECONDS, TOTAL_BYTES
from boxscore_server.service.exchange import Exchange
from boxscore_server.service.service import Service

OnMessage: TypeAlias = Callable[["OpenCall", bytes], object]
"""A function that handles one message of a call, and must lead to one `reply` or `refuse`."""


class OpenCall:
    """A gRPC call that has not ended, unary or streaming, with its timeouts and current request."""

    __slots__ = (
        "_call",
        "_calls",
        "_is_stream",
        "_on_message",
        "exchange",
        "hang_up_at",
        "service",
    )

    def __init__(self, calls: "OpenCalls", call: ServerCall) -> None:
        """Wraps a new call, and adds it to the open calls."""
        self._calls, self._call, self.service = calls, call, calls.service
        self.exchange: Exchange | None = None
        """The request that the call is now serving, if any."""
        self.hang_up_at = math.inf
        """The `time.monotonic` time at which to give up on the caller.

        It is infinite while the server works.
        """
        calls.open[self] = None

    @property
    def deadline(self) -> float:
        """The deadline that the caller set, as a `time.monotonic` time."""
        return self._call.deadline - time.time() + time.monotonic()

    @property
    def is_open(self) -> bool:
        """Whether the call has not yet ended."""
        return self in self._calls.open

    def serve(self, on_message: OnMessage, is_stream: bool) -> None:
        """Starts to receive. `on_message` gets the only message, or each message of a stream."""
        self._on_message, self._is_stream = on_message, is_stream
        self._receive()

    def reply(self, message: bytes) -> None:
        """Sends the answer to a message.

        A unary call then ends, and a stream takes its next message.
        """
        if not self._is_stream:
            self._call.finish(self._close, message)
            self._wait_to_send(len(message))
        elif self.exchange and self.exchange.reservation.held:
            self.send(message, self._receive)
        else:
            self.exchange = None
            self.mark_idle()
            self._call.send_and_receive(message, self._received)

    def send(self, message: bytes, then: Callable[[], object]) -> None:
        """Sends a message without ending the call, and calls `then` once it has been sent."""

        def on_sent(succeeded: bool) -> None:
            """Frees the request and goes on with `then`, or closes the call if sending failed."""
            if not succeeded:
                self._close()
            elif self.is_open:
                self._release()
                self.hang_up_at = math.inf
                then()

        self._call.send(message, on_sent)
        self._wait_to_send(len(message))

    def mark_idle(self) -> None:
        """Starts the idle timeout, as the call now waits for its caller's next message."""
        self.hang_up_at = time.monotonic() + timeouts.IDLE_SECONDS

    def refuse(self, error: BoxScoreError) -> None:
        """Ends the call with the error's status code, and with the error itself in a trailer."""
        trailers: list[tuple[str, str | bytes]] = [
            (TRAILER, write_error(error).SerializeToString())
        ]
        if isinstance(error, UnavailableError) and error.retry_after:
            trailers.append(("grpc-retry-pushback-ms", str(round(1000 * error.retry_after))))
        self._call.finish(self._close, None, grpc.StatusCode[error.code], str(error), trailers)
        self._wait_to_send(0)

    def end(self, code: grpc.StatusCode | None = None, details: str = "") -> None:
        """Ends the call without a message, with this status code, or with OK if there is none."""
        self._call.finish(self._close, None, code, details)
        self._wait_to_send(0)

    def hang_up(self) -> None:
        """Cuts off a slow or idle caller with UNAVAILABLE, and counts that in the metrics."""
        self.service.telemetry.hang_ups.labels("grpc").inc()
        details = "the caller took too long to send or to read; call again"
        self._call.cancel(grpc.StatusCode.UNAVAILABLE, details)
        self._close()

    def has_idled(self, seconds: float, now: float) -> bool:
        """Says whether the call has waited longer than `seconds` for a whole message to arrive."""
        return not self.exchange and self.hang_up_at - timeouts.IDLE_SECONDS + seconds < now

    def check(self, now: float) -> None:
        """Hangs up if the caller is overdue, and otherwise asks to be told when the call ends."""
        if self.hang_up_at < now:
            self.hang_up()
        else:
            self._call.watch(self._close)

    def _receive(self) -> None:
        """Starts to wait for the caller's next message."""
        self.mark_idle()
        self._call.receive(self._received)

    def _received(self, message: bytes | None) -> None:
        """Handles a message that has arrived. None means that the caller sends no more."""
        self.hang_up_at = math.inf
        if not self.is_open:
            return
        if message is not None:
            try:
                self._on_message(self, message)
            except BoxScoreError as error:
                self.refuse(error)
        elif self._is_stream:
            self.end()
        else:
            self.refuse(InvalidRequestError("the call has no request message"))

    def _wait_to_send(self, size: int) -> None:
        """Starts the timeout within which the caller must read a reply of `size` bytes."""
        self.hang_up_at = time.monotonic() + timeouts.seconds_to_transfer(size)
        if self.exchange and self.exchange.reservation.held:
            self.exchange.reservation.wait_for_caller(self.hang_up)

    def _release(self) -> None:
        """Frees the memory of the current request, and abandons it if it is still unanswered."""
        if self.exchange:
            self.exchange.cancel()
            self.exchange = None

    def _close(self, _: object = None) -> None:
        """Forgets a call that has ended, and releases its request."""
        self._calls.open.pop(self, None)
        self._release()


class OpenCalls:
    """All the open gRPC calls of the server, and the limits on those that are idle."""

    def __init__(self, service: Service, max_idle: int) -> None:
        """Takes the service, and the number of idle calls that may stay open."""
        self.service, self._max_idle = service, max_idle
        self.open: dict[OpenCall, None] = {}
        """The open calls, oldest first. The dict serves as an ordered set."""
        self._usual_bytes = deque([service.budget.unreserved_bytes()], maxlen=50)
        """The process's unreserved memory at the latest checks that found no idle call.

        They reach back further than GRACE_SECONDS, to before any stalled upload began.
        """

    def check(self) -> None:
        """Hangs up on overdue callers, and on idle ones that are too many or too large.

        A timer calls it. Most calls end before their first check, and so cost no timer of their
        own.
        """
        now = time.monotonic()
        for call in list(self.open):
            call.check(now)
        idle = [call for call in self.open if call.has_idled(GRACE_SECONDS, now)]
        spared = 0 if self._hold_too_much(idle) else self._max_idle
        for call in idle[: max(0, len(idle) - spared)]:
            call.hang_up()

    def _hold_too_much(self, idle: list[OpenCall]) -> bool:
        """Says whether the idle calls seem to hold more memory than the whole budget.

        gRPC hides a message until it is whole, so a stalled upload has no reservation. It shows
        only as growth of the process since the last time that no call was idle.
        """
        unreserved = self.service.budget.unreserved_bytes()
        if not idle:
            self._usual_bytes.append(unreserved)
        return unreserved > min(self._usual_bytes) + TOTAL_BYTES


class GrpcExchange(Exchange):
    """One request of a gRPC call, which is answered on that call."""

    __slots__ = ("_call",)

    LOOP_REQUEST_BYTES, LOOP_REPLY_BYTES = 1 << 13, 1 << 15

    def __init__(self, call: OpenCall, method: str) -> None:
        super().__init__(call.service, method, call.deadline)
        self._call, call.exchange = call, self

    def send(self, reply: framing.Parts) -> None:
        """Sends the encoded reply on the call."""
        self._call.reply(framing.join(reply))

    def send_error(self, error: BoxScoreError) -> None:
        """Ends the call with the error's status code and trailer."""
        self._call.refuse(error)
