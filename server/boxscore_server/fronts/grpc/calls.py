"""The life of a gRPC call: its messages, its answers, and the limits on how long it may wait."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import grpc

from boxscore.errors import BoxScoreError, InvalidRequestError, UnavailableError
from boxscore.wire.errors import TRAILER, write_error
from boxscore_server.fronts import timeouts
from boxscore_server.fronts.grpc.cygrpc_server import ServerCall
from boxscore_server.service.budget import GRACE_SECONDS, TOTAL_BYTES
from boxscore_server.service.caller import Caller
from boxscore_server.service.service import Service

OnMessage: TypeAlias = Callable[["OpenCall", bytes], object]
"""A function that handles one message of a call, and must lead to one `reply` or `refuse`."""

STOPPING = "the server is stopping"
LAST_MESSAGE_SECONDS = 0.2
"""How long a stopping server leaves an idle stream open, so that its last message goes out."""


class OpenCall(Caller):
    """A gRPC call that has not ended, unary or streaming, with its timeouts."""

    LOOP_REQUEST_BYTES, LOOP_REPLY_BYTES = 1 << 13, 1 << 15

    def __init__(self, calls: "OpenCalls", call: ServerCall) -> None:
        """Wraps a new call, and adds it to the open calls."""
        self._calls, self._call = calls, call
        self.service, self.budget = calls.service, calls.service.budget
        self.is_stream = False
        """Whether the call stays open after an answer."""
        self.idle_since = math.inf
        """The `time.monotonic` time since which the call has waited for a whole message, if so."""
        self._sending_since = math.inf
        """The time since which the call has waited for its caller to read an answer, if so."""
        self._sending_bytes = 0
        calls.open[self] = None

    @property
    def is_open(self) -> bool:
        """Whether the call has not yet ended."""
        return self in self._calls.open

    def serve(self, on_message: OnMessage, is_stream: bool) -> None:
        """Starts to receive. `on_message` gets the only message, or each message of a stream."""
        self._on_message, self.is_stream = on_message, is_stream
        self._receive()

    def begin(self, method: str) -> None:
        """Starts to time a request that the metrics count under this method's name."""
        self.method, self.is_waiting = method, True
        self.started = now = time.monotonic()
        self.deadline = self._call.deadline - time.time() + now

    def reply(self, message: bytes) -> None:
        """Sends the answer to a message.

        A unary call then ends, and a stream takes its next message.
        """
        if not self.is_stream:
            self._call.finish(self._close, message)
            self._wait_to_send(len(message))
        elif self.held:
            self.send(message, self._receive)
        else:
            self.release()
            self.mark_idle()
            self._call.send_and_receive(message, self._received)

    def send(self, message: bytes, then: Callable[[], object]) -> None:
        """Sends a message without ending the call, and calls `then` once it has been sent."""

        def on_sent(succeeded: bool) -> None:
            """Frees the request and goes on with `then`, or closes the call if sending failed."""
            if not succeeded:
                self._close()
            elif self.is_open:
                self.release()
                self._sending_since = math.inf
                then()

        self._call.send(message, on_sent)
        self._wait_to_send(len(message))

    def mark_idle(self) -> None:
        """Starts the idle timeout, as the call now waits for its caller's next message."""
        self.idle_since = time.monotonic()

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
        self.cut_off("the caller took too long to send or to read; call again")

    def cut_off(self, details: str) -> None:
        """Ends the call at once with UNAVAILABLE, and drops whatever has not been sent."""
        self._call.cancel(grpc.StatusCode.UNAVAILABLE, details)
        self._close()

    def check(self, now: float) -> None:
        """Hangs up if the caller is overdue, and otherwise asks to be told when the call ends."""
        read_by = self._sending_since + timeouts.seconds_to_transfer(self._sending_bytes)
        if min(read_by, self.idle_since + timeouts.IDLE_SECONDS) < now:
            self.hang_up()
        else:
            self._call.watch(self._close)

    def _receive(self) -> None:
        """Starts to wait for the caller's next message."""
        self.idle_since = time.monotonic()
        self._call.receive(self._received)

    def _received(self, message: bytes | None) -> None:
        """Handles a message that has arrived. None means that the caller sends no more."""
        self.idle_since = math.inf
        if self not in self._calls.open:
            return
        if message is None and self.is_stream:
            self.end()
        elif message is None:
            self.refuse(InvalidRequestError("the call has no request message"))
        elif self.is_stream and self._calls.is_closing:
            self.refuse(UnavailableError(STOPPING))
        else:
            try:
                self._on_message(self, message)
            except BoxScoreError as error:
                self.refuse(error)

    def _wait_to_send(self, size: int) -> None:
        """Starts the timeout within which the caller must read a reply of `size` bytes."""
        self.idle_since, self._sending_since = math.inf, time.monotonic()
        self._sending_bytes = size
        if self.held:
            self.wait_for_transfer()

    def _close(self, _: object = None) -> None:
        """Forgets a call that has ended, and releases its request."""
        self._calls.open.pop(self, None)
        self.leave()


class OpenCalls:
    """All the open gRPC calls of the server, and the limits on those that are idle."""

    def __init__(self, service: Service, max_idle: int) -> None:
        """Takes the service, and the number of idle calls that may stay open."""
        self.service, self._max_idle = service, max_idle
        self.open: dict[OpenCall, None] = {}
        """The open calls, oldest first. The dict serves as an ordered set."""
        self.is_closing = False
        """Whether streams are to end, because the server stops. Unary calls end by themselves."""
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
            if self.is_closing and call.is_stream and call.idle_since + LAST_MESSAGE_SECONDS < now:
                call.cut_off(STOPPING)
            else:
                call.check(now)
        idle = [call for call in self.open if call.idle_since + GRACE_SECONDS < now]
        spared = 0 if self._hold_too_much(idle) else self._max_idle
        for call in idle[: max(0, len(idle) - spared)]:
            call.hang_up()

    def _hold_too_much(self, idle: list[OpenCall]) -> bool:
        """Says whether the idle calls seem to hold more memory than the whole budget.

        gRPC hides a message until it is whole, so a stalled upload reserves nothing. It shows
        only as growth of the process since the last time that no call was idle.
        """
        unreserved = self.service.budget.unreserved_bytes()
        if not idle:
            self._usual_bytes.append(unreserved)
        return unreserved > min(self._usual_bytes) + TOTAL_BYTES
