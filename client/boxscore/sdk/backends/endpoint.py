"""The gRPC connections to one address, and single attempts to send a request over them."""

import time
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from threading import Event, Thread
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

import grpc

from boxscore import errors
from boxscore.core.threads import shielded
from boxscore.sdk.backends.interpreter_exit import never_finalized_at_exit
from boxscore.sdk.backends.streams import SmallRequestStreams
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
"""The channel option that keeps gRPC from closing a connection that is idle."""
_CHECK = "/grpc.health.v1.Health/Check"
"""The path of the standard health check, which the SDK uses as a probe."""

SILENT_SECONDS = 1.0
"""How long a request may go unanswered before the client looks for a frozen replica."""
POLL_SECONDS = 0.05
"""How often a thread that waits for an answer checks whether its call was cancelled."""
CLOSE_SECONDS = 0.25
"""How long `close` waits for each channel to close."""
TINY_BYTES = 1 << 16
"""The size up to which a request is sent in the fastest way, which cannot be cancelled."""


class Credentials(NamedTuple):
    """How a client proves who it is, and how it checks the server."""

    token: str | None
    """The bearer token to send, if any."""
    tls: bool | bytes
    """A CA certificate in PEM, or True to trust the public authorities, or False for no TLS."""


class UnreachableError(errors.UnavailableError):
    """No service answered, as opposed to one that answered that it is unavailable."""


class Endpoint:
    """The gRPC channels to one address, which may resolve to several replicas.

    Ctrl-C inside gRPC's Python code can leave a whole channel locked. So `call` is the only method
    that the main thread may use directly, and the others must run `shielded`.
    """

    def __init__(
        self, address: str, credentials: Credentials, on_silence: Callable[["Endpoint"], object]
    ) -> None:
        """Starts to connect. `on_silence` is called when a request goes long without an answer."""
        self.address, self._on_silence = address, on_silence
        token = credentials.token
        self._metadata = (("authorization", f"Bearer {token}"),) if token else None
        # Small requests and probes have their own connections, so that no upload delays them.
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
        """The gRPC stub for each method's name, and for whether the request is small."""
        self._streams = SmallRequestStreams(small, self._metadata, self._notice_silence)
        self._probe: Any = probes.unary_unary(_CHECK)
        self.first_answer = never_finalized_at_exit(self._probe.future(b"", wait_for_ready=True))
        """A health check that is done once any replica at the address has answered."""
        self.has_answered = Event()
        """An event that is set once `first_answer` is done, and can be read without a lock."""
        # `add_done_callback` would keep the check going after the client has been freed.
        if not self.first_answer.add_callback(self.has_answered.set):
            self.has_answered.set()
        self._answers_quickly = True
        """Whether tiny requests may take the fast way.

        It is False after a request went unanswered.
        """
        self._is_closed = False

    def probe(self, seconds: float) -> "grpc.Future[bytes]":
        """Starts a health check of the address's next replica, with a timeout of `seconds`."""
        future: grpc.Future[bytes] = never_finalized_at_exit(self._probe.future(b"", seconds))
        return future

    def call(self, method: str, request: bytes, small: bool, call: Call, deadline: float) -> Data:
        """Sends a request to the gRPC method once, and returns the reply's bytes.

        `small` picks the connection for small requests. A gRPC failure is raised as one of
        boxscore's errors.
        """
        is_tiny = small and len(request) <= TINY_BYTES
        may_stream = is_tiny and self._answers_quickly and method == "Score"
        if may_stream and (reply := self._streams.score(request, call.time_left(deadline))):
            return reply
        send = self._methods[method, small]
        try:
            return shielded(self._call_unary, send, request, is_tiny, call, deadline)
        except BaseException as error:
            if not isinstance(error, Exception):  # After Ctrl-C, nobody waits for the reply.
                call.cancel()
            raise

    def wait_before_retry(self, seconds: float, small: bool) -> None:
        """Sleeps for `seconds`, while the channel for small or large requests tries to connect.

        Older releases of gRPC go on connecting only while a call waits for them.
        """
        ends_at = time.monotonic() + seconds
        with suppress(grpc.RpcError, ValueError):
            channel = self._channels[0 if small else 1]
            check: Any = channel.unary_unary(_CHECK)
            check(b"", seconds, wait_for_ready=True)
        time.sleep(max(0.0, ends_at - time.monotonic()))

    def close(self) -> None:
        """Closes the channels, which ends their calls. It waits only briefly for each."""
        self._is_closed = True
        self.first_answer.cancel()
        # A channel closes only once its last write has ended, which a dead link holds up.
        closers = [Thread(target=channel.close, daemon=True) for channel in self._channels]
        with suppress(RuntimeError):  # No thread can start once the main thread has ended.
            for closer in closers:
                closer.start()
                closer.join(CLOSE_SECONDS)

    def _call_unary(
        self, send: Any, request: bytes, is_tiny: bool, call: Call, deadline: float
    ) -> bytes:
        """Sends a request through the stub `send`, and returns the reply, as `call` does."""
        seconds = call.time_left(deadline)
        try:
            if is_tiny and self._answers_quickly:
                # A blocking call is faster, but cannot be cancelled. So it gets a short deadline,
                # after which the request is sent again below.
                try:
                    return cast(bytes, send(request, min(seconds, SILENT_SECONDS), self._metadata))
                except grpc.RpcError as failure:
                    if failure.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
                        raise
                    self._notice_silence()
            return self._call_cancellably(send, request, call, deadline)
        except grpc.RpcError as failure:
            error = self._translate(failure, call)
        except ValueError:
            if not self._is_closed:
                raise
            error = UnreachableError("the connection was closed")
        # Dask pickles an error with its context, and gRPC's errors cannot be pickled.
        raise error

    def _call_cancellably(self, send: Any, request: bytes, call: Call, deadline: float) -> bytes:
        """Sends a request through the stub `send`, and polls for the reply's bytes.

        The wait ends at the deadline, when the call is cancelled, or when this endpoint is closed.
        """
        rpc = never_finalized_at_exit(
            send.future(request, call.time_left(deadline), self._metadata)
        )
        silent_at = time.monotonic() + SILENT_SECONDS
        try:
            # gRPC's own deadline does not end a write that a frozen server has blocked.
            while not self._is_closed:
                with suppress(grpc.FutureTimeoutError):
                    reply: bytes = rpc.result(min(call.time_left(deadline), POLL_SECONDS))
                    if time.monotonic() < silent_at:
                        self._answers_quickly = True
                    return reply
                if time.monotonic() > silent_at:
                    self._notice_silence()
            raise UnreachableError("it stopped answering")
        finally:
            rpc.cancel()

    def _notice_silence(self) -> None:
        """Records that a request has gone unanswered for long, and has the replicas probed."""
        self._answers_quickly = False
        self._on_silence(self)

    def _translate(self, failure: Any, call: Call) -> errors.BoxScoreError:
        """Returns the boxscore error that stands for a failed gRPC call."""
        for key, value in failure.trailing_metadata() or ():
            if key == TRAILER:
                return read_error(pb.Error.FromString(value))
        # The service sends a trailer with every error, so this one is the network's or a proxy's.
        code, details = failure.code(), failure.details()
        status = f"{code.name}: {details}"
        match code:
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return call.timeout_error()
            case grpc.StatusCode.RESOURCE_EXHAUSTED if "larger than max" in details:
                return errors.TooLargeError(details)
            case grpc.StatusCode.UNIMPLEMENTED:
                return errors.BoxScoreError(
                    f"{self.address} is not a boxscore service, or an older one: {details}"
                )
            case grpc.StatusCode.UNAUTHENTICATED | grpc.StatusCode.PERMISSION_DENIED:
                return errors.AuthenticationError(f"a gateway at {self.address} answered {status}")
            case grpc.StatusCode.RESOURCE_EXHAUSTED:
                return errors.OverloadedError(f"{self.address} answered {status}")
            case _ if code in _TRANSIENT_CODES:
                return UnreachableError(status)
        return errors.BoxScoreError(f"a gateway at {self.address} answered {status}")


_TRANSIENT_CODES = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.ABORTED,
)
"""The status codes of a broken connection, or of a proxy that has lost its server."""


def _channel(address: str, tls: bool | bytes, *more: tuple[str, int]) -> grpc.Channel:
    """Opens a gRPC channel with the SDK's options and `more`. `tls` is as in `Credentials`."""
    options = (
        *_CHANNEL_OPTIONS,
        *more,
        ("grpc.enable_http_proxy", int(not _is_this_machine(address))),
    )
    if tls is False:
        return grpc.insecure_channel(address, options)
    trust = grpc.ssl_channel_credentials(None if tls is True else tls)
    return grpc.secure_channel(address, trust, options)


def _is_this_machine(address: str) -> bool:
    """Says whether the address is a loopback one, which must not be sent through a proxy."""
    with suppress(ValueError):
        host = urlsplit("//" + address.rpartition("/")[2]).hostname or ""
        if host.rpartition(".")[2] == "localhost":
            return True
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return False
