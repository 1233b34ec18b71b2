"""The connections to one address, and single attempts to exchange bytes over them."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import grpc

from boxscore import errors
from boxscore.sdk.backends.interpreter_exit import never_finalized_at_exit
from boxscore.sdk.backends.streams import Lanes
from boxscore.sdk.call import Call
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire.channel import SERVICE, SHARED_OPTIONS
from boxscore.wire.errors import TRAILER, read_error
from boxscore.wire.framing import Data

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
_STAY_CONNECTED = ("grpc.client_idle_timeout_ms", 2**31 - 1)
_CHECK = "/grpc.health.v1.Health/Check"

SILENT_SECONDS = 1.0
"""A request that has had no answer for so long makes the client look for a frozen replica."""
GLANCE_SECONDS = 0.05
"""How often a thread that waits for an answer checks that it is still wanted."""
CLOSE_SECONDS = 0.25
TINY_BYTES = 1 << 16


class Credentials(NamedTuple):
    token: str | None
    tls: bool | bytes
    """A CA certificate, or True to trust the public authorities."""


class UnreachableError(errors.UnavailableError):
    """No service answered."""


class Endpoint:
    def __init__(
        self, address: str, credentials: Credentials, on_silence: Callable[["Endpoint"], object]
    ) -> None:
        self.address, self._on_silence = address, on_silence
        token = credentials.token
        self._metadata = (("authorization", f"Bearer {token}"),) if token else None
        # Small requests and probes have connections of their own, so never wait behind megabytes.
        small, large = (_channel(address, credentials.tls) for _ in range(2))
        probes = _channel(address, credentials.tls, _STAY_CONNECTED)
        self._channels = small, large, probes
        self._methods: dict[tuple[str, bool], Any] = {
            (method.name, channel is small): channel.unary_unary(
                f"/{SERVICE.full_name}/{method.name}"
            )
            for method in SERVICE.methods
            for channel in (small, large)
        }
        stream: Any = small.stream_stream(f"/{SERVICE.full_name}/ScoreStream")
        self._lanes = Lanes(partial(stream, metadata=self._metadata))
        self._probe: Any = probes.unary_unary(_CHECK)
        self.greeting = never_finalized_at_exit(self._probe.future(b"", wait_for_ready=True))
        """Done once any replica at the address has answered."""
        self._is_prompt, self._is_closed = True, False

    def probe(self, seconds: float) -> "grpc.Future[bytes]":
        """Asks the next of the address's replicas for a sign of life."""
        future: grpc.Future[bytes] = never_finalized_at_exit(self._probe.future(b"", seconds))
        return future

    def call(self, method: str, request: bytes, small: bool, call: Call, deadline: float) -> Data:
        send, seconds = self._methods[method, small], call.time_left(deadline)
        try:
            if small and self._is_prompt and len(request) <= TINY_BYTES:
                # These ways are the fastest, but cannot be cancelled. So they have short deadlines,
                # after which the request goes again.
                try:
                    reply = self._lanes.score(request, seconds) if method == "Score" else None
                    return reply or send(request, min(seconds, SILENT_SECONDS), self._metadata)
                except grpc.RpcError as failure:
                    if failure.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
                        raise
                    self._notice_silence()
            return self._call_patiently(send, request, call, deadline)
        except grpc.RpcError as failure:
            raise self._translate(failure, call) from None
        except ValueError:
            if not self._is_closed:
                raise
            raise UnreachableError("the connection was closed") from None

    def pause(self, seconds: float, small: bool) -> None:
        """Sleeps. Older releases of gRPC go on connecting only while a call waits for them."""
        ends_at = time.monotonic() + seconds
        with suppress(grpc.RpcError, ValueError):
            check: Any = self._channels[not small].unary_unary(_CHECK)
            check(b"", seconds, wait_for_ready=True)
        time.sleep(max(0.0, ends_at - time.monotonic()))

    def close(self) -> None:
        self._is_closed = True
        self.greeting.cancel()
        # A channel closes only once its last write has ended, which a dead link holds up.
        closers = [Thread(target=channel.close, daemon=True) for channel in self._channels]
        with suppress(RuntimeError):  # No thread can start once the main thread has ended.
            for closer in closers:
                closer.start()
                closer.join(CLOSE_SECONDS)

    def _call_patiently(self, send: Any, request: bytes, call: Call, deadline: float) -> bytes:
        rpc = never_finalized_at_exit(
            send.future(request, call.time_left(deadline), self._metadata)
        )
        silent_at = time.monotonic() + SILENT_SECONDS
        try:
            # gRPC's own deadline does not end a write that a frozen server has blocked.
            while not self._is_closed:
                with suppress(grpc.FutureTimeoutError):
                    reply: bytes = rpc.result(min(call.time_left(deadline), GLANCE_SECONDS))
                    self._is_prompt |= time.monotonic() < silent_at
                    return reply
                if time.monotonic() > silent_at:
                    self._notice_silence()
            raise UnreachableError("it stopped answering")
        finally:
            rpc.cancel()

    def _notice_silence(self) -> None:
        self._is_prompt = False
        self._on_silence(self)

    def _translate(self, failure: Any, call: Call) -> errors.BoxScoreError:
        for key, value in failure.trailing_metadata() or ():
            if key == TRAILER:
                return read_error(pb.Error.FromString(value))
        # The service explains each of its own errors, so this one came from the way there.
        code, details = failure.code(), failure.details()
        said = f"{code.name}: {details}"
        match code:
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return call.expired()
            case grpc.StatusCode.RESOURCE_EXHAUSTED if "larger than max" in details:
                return errors.TooLargeError(details)
            case grpc.StatusCode.UNIMPLEMENTED:
                return errors.BoxScoreError(
                    f"{self.address} is not a boxscore service, or an older one: {details}"
                )
            case grpc.StatusCode.UNAUTHENTICATED | grpc.StatusCode.PERMISSION_DENIED:
                return errors.AuthenticationError(f"a gateway at {self.address} answered {said}")
            case grpc.StatusCode.RESOURCE_EXHAUSTED:
                return errors.OverloadedError(f"{self.address} answered {said}")
            case _ if code in _PASSING:
                return UnreachableError(said)
        return errors.BoxScoreError(f"a gateway at {self.address} answered {said}")


# What a broken connection, or a proxy that lost its server, comes back as.
_PASSING = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.ABORTED,
)


def _channel(address: str, tls: bool | bytes, *more: tuple[str, int]) -> grpc.Channel:
    options = (*_CHANNEL_OPTIONS, *more, ("grpc.enable_http_proxy", int(not _is_local(address))))
    if tls is False:
        return grpc.insecure_channel(address, options)
    trust = grpc.ssl_channel_credentials(None if tls is True else tls)
    return grpc.secure_channel(address, trust, options)


def _is_local(address: str) -> bool:
    """Whether it names this machine, for which a proxy would call itself."""
    with suppress(ValueError):
        host = urlsplit("//" + address.rpartition("/")[2]).hostname or ""
        if host.rpartition(".")[2] == "localhost":
            return True
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return False
