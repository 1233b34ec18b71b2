"""One connection to the service, and single attempts to exchange bytes with it."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import grpc

from boxscore import errors
from boxscore.sdk.call import Call
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire.channel import SERVICE, SHARED_OPTIONS
from boxscore.wire.errors import TRAILER, read_error

_CHANNEL_OPTIONS = (
    *SHARED_OPTIONS,
    ("grpc.lb_policy_name", "round_robin"),
    # gRPC's own retries skip large messages, so the SDK does its own.
    ("grpc.enable_retries", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
)

LANE_SECONDS = 0.5
LANE_SMALL_MESSAGES, LANE_LARGE_MESSAGES = 200, 8


class _Lane:
    """A short-lived `ScoreStream` that carries one request at a time.

    A message on an open stream costs less than a unary call. A stream stays on one replica, so a
    lane closes after a few messages, to keep load balanced. Its deadline is that of its first
    request. If that cuts a later request short, the request is sent again as a unary call.
    """

    def __init__(self, open_stream: Any, metadata: Any, seconds: float, messages: int) -> None:
        now = time.monotonic()
        self.ends_at, self.closes_at = now + seconds, now + min(seconds / 2, LANE_SECONDS)
        self.messages_left = messages
        self.outbox: SimpleQueue[bytes | None] = SimpleQueue()
        requests = self._drain(self.outbox, self.closes_at)
        self.stream = open_stream(requests, timeout=seconds, metadata=metadata)

    @staticmethod
    def _drain(outbox: "SimpleQueue[bytes | None]", closes_at: float) -> Iterator[bytes]:
        with suppress(Empty):
            while request := outbox.get(timeout=max(0.0, closes_at - time.monotonic())):
                yield request


class Endpoint:
    def __init__(self, address: str, token: str | None, tls: bool | bytes, for_small: bool) -> None:
        """`tls` is a CA certificate, or True to trust the public authorities."""
        self.address = address
        self._lane_messages = LANE_SMALL_MESSAGES if for_small else LANE_LARGE_MESSAGES
        self._metadata = (("authorization", f"Bearer {token}"),) if token else None
        if tls is False:
            self._channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        else:
            trust = grpc.ssl_channel_credentials(None if tls is True else tls)
            self._channel = grpc.secure_channel(address, trust, _CHANNEL_OPTIONS)
        self._methods: dict[str, Any] = {
            method.name: (
                self._channel.stream_stream
                if method.client_streaming
                else self._channel.unary_unary
            )(f"/{SERVICE.full_name}/{method.name}")
            for method in SERVICE.methods
        }
        self._idle_lanes: deque[_Lane] = deque()

    def call(self, method: str, request: bytes, call: Call, deadline: float) -> bytes:
        rpc = self._methods[method].future(request, call.time_left(deadline), self._metadata)
        try:
            with call.sending(rpc):
                # gRPC's own deadline does not end a write that a frozen server has blocked.
                reply: bytes = rpc.result(deadline - time.monotonic())
        except grpc.FutureTimeoutError:
            rpc.cancel()
            raise call.expired() from None
        except grpc.FutureCancelledError:
            raise errors.UnavailableError("the call was cancelled") from None
        except grpc.RpcError as failure:
            raise self._translate(failure, call) from None
        return reply

    def call_on_lane(self, request: bytes, call: Call, deadline: float) -> bytes | None:
        """The reply, or None if the lane ended first."""
        lane = self._lane_within(call, deadline)
        lane.outbox.put(request)
        try:
            with call.sending(lane.stream):
                reply: bytes = next(lane.stream)
        except StopIteration:
            return None
        except grpc.RpcError as failure:
            if failure.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                return None
            raise self._translate(failure, call) from None
        lane.messages_left -= 1
        self._idle_lanes.append(lane)
        return reply

    def close(self) -> None:
        self._channel.close()
        while self._idle_lanes:
            self._idle_lanes.pop().outbox.put(None)

    def _lane_within(self, call: Call, deadline: float) -> _Lane:
        seconds = call.time_left(deadline)
        with suppress(IndexError):
            while True:
                lane = self._idle_lanes.pop()
                fresh = lane.messages_left and time.monotonic() < lane.closes_at
                if fresh and lane.ends_at <= deadline:
                    return lane
                lane.outbox.put(None)
        return _Lane(self._methods["ScoreStream"], self._metadata, seconds, self._lane_messages)

    def _translate(self, failure: Any, call: Call) -> errors.BoxScoreError:
        for key, value in failure.trailing_metadata() or ():
            if key == TRAILER:
                return read_error(pb.Error.FromString(value))
        code, details = failure.code(), failure.details()
        if code == grpc.StatusCode.DEADLINE_EXCEEDED:
            return call.expired()
        if code == grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" in details:
            return errors.TooLargeError(details)
        if code == grpc.StatusCode.UNIMPLEMENTED:
            return errors.BoxScoreError(f"{self.address} is not a boxscore service: {details}")
        # The service explains each of its own errors, so this one came from the way there.
        return UnreachableError(f"{code.name}: {details}")


class UnreachableError(errors.UnavailableError):
    """No service answered."""
