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
from boxscore_server.fronts.grpc.core import Call
from boxscore_server.service.budget import GRACE_SECONDS, TOTAL_BYTES
from boxscore_server.service.exchange import Exchange
from boxscore_server.service.service import Service

OnMessage: TypeAlias = Callable[["OpenCall", bytes], object]


class OpenCall:
    """Gives each message to `on_message`, which must lead to one `reply` or `refuse`."""

    __slots__ = ("_call", "_calls", "_is_stream", "_on_message", "exchange", "service", "wait_ends")

    def __init__(self, calls: "OpenCalls", call: Call) -> None:
        self._calls, self._call, self.service = calls, call, calls.service
        self.exchange: Exchange | None = None
        self.wait_ends = math.inf
        """When to hang up, while it is the caller's turn."""
        calls.open[self] = None

    @property
    def deadline(self) -> float:
        return self._call.deadline - time.time() + time.monotonic()

    @property
    def is_open(self) -> bool:
        return self in self._calls.open

    def serve(self, on_message: OnMessage, is_stream: bool) -> None:
        self._on_message, self._is_stream = on_message, is_stream
        self._receive()

    def reply(self, message: bytes) -> None:
        if not self._is_stream:
            self._call.finish(self._close, message)
            self._wait_to_send(len(message))
        elif self.exchange and self.exchange.claim.held:
            self.send(message, self._receive)
        else:
            self.exchange = None
            self.rest()
            self._call.send_and_receive(message, self._received)

    def send(self, message: bytes, then: Callable[[], object]) -> None:
        def sent(has_left: bool) -> None:
            if not has_left:
                self._close()
            elif self.is_open:
                self._release()
                self.wait_ends = math.inf
                then()

        self._call.send(message, sent)
        self._wait_to_send(len(message))

    def rest(self) -> None:
        """Leaves the call open with nothing to do."""
        self.wait_ends = time.monotonic() + timeouts.IDLE_SECONDS

    def refuse(self, error: BoxScoreError) -> None:
        trailers: list[tuple[str, str | bytes]] = [
            (TRAILER, write_error(error).SerializeToString())
        ]
        if isinstance(error, UnavailableError) and error.retry_after:
            trailers.append(("grpc-retry-pushback-ms", str(round(1000 * error.retry_after))))
        self._call.finish(self._close, None, grpc.StatusCode[error.code], str(error), trailers)
        self._wait_to_send(0)

    def end(self, code: grpc.StatusCode | None = None, details: str = "") -> None:
        self._call.finish(self._close, None, code, details)
        self._wait_to_send(0)

    def hang_up(self) -> None:
        self.service.telemetry.hang_ups.labels("grpc").inc()
        details = "the caller took too long to send or to read; call again"
        self._call.cancel(grpc.StatusCode.UNAVAILABLE, details)
        self._close()

    def has_rested(self, seconds: float, now: float) -> bool:
        """Whether it has been idle for so long, or else is still being sent a message."""
        return not self.exchange and self.wait_ends - timeouts.IDLE_SECONDS + seconds < now

    def check(self, now: float) -> None:
        if self.wait_ends < now:
            self.hang_up()
        else:
            self._call.watch(self._close)

    def _receive(self) -> None:
        self.rest()
        self._call.receive(self._received)

    def _received(self, message: bytes | None) -> None:
        self.wait_ends = math.inf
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
        self.wait_ends = time.monotonic() + timeouts.seconds_to_move(size)
        if self.exchange and self.exchange.claim.held:
            self.exchange.claim.wait_for_caller(self.hang_up)

    def _release(self) -> None:
        if self.exchange:
            self.exchange.cancel()
            self.exchange = None

    def _close(self, _: object = None) -> None:
        self._calls.open.pop(self, None)
        self._release()


class OpenCalls:
    def __init__(self, service: Service, most_resting: int) -> None:
        self.service, self._most_resting = service, most_resting
        self.open: dict[OpenCall, None] = {}
        self._usual_bytes = deque([service.budget.unclaimed_bytes()], maxlen=50)
        """At the last checks that found no call at rest. They reach back past the grace."""

    def check(self) -> None:
        """Most calls end before they are ever checked, and so need no watching."""
        now = time.monotonic()
        for call in list(self.open):
            call.check(now)
        resting = [call for call in self.open if call.has_rested(GRACE_SECONDS, now)]
        spared = 0 if self._hold_too_much(resting) else self._most_resting
        for call in resting[: max(0, len(resting) - spared)]:
            call.hang_up()

    def _hold_too_much(self, resting: list[OpenCall]) -> bool:
        """The core does not show a message until it is whole, so half-sent ones have no claim.
        They show as memory that has grown since no call was waiting.
        """
        unclaimed = self.service.budget.unclaimed_bytes()
        if not resting:
            self._usual_bytes.append(unclaimed)
        return unclaimed > min(self._usual_bytes) + TOTAL_BYTES


class GrpcExchange(Exchange):
    __slots__ = ("_call",)

    LOOP_REQUEST_BYTES, LOOP_REPLY_BYTES = 1 << 13, 1 << 15

    def __init__(self, call: OpenCall, method: str) -> None:
        super().__init__(call.service, method, call.deadline)
        self._call, call.exchange = call, self

    def send(self, reply: framing.Parts) -> None:
        self._call.reply(framing.join(reply))

    def send_error(self, error: BoxScoreError) -> None:
        self._call.refuse(error)
