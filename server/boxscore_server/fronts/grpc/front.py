"""The gRPC front. Its handlers take and return bytes, which `boxscore.wire` decodes and encodes."""

import asyncio
import math
import time
from dataclasses import asdict
from functools import partial

import grpc

from boxscore.errors import AuthenticationError, BoxScoreError, UnavailableError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing, score
from boxscore.wire.channel import SERVICE, SHARED_OPTIONS
from boxscore.wire.codec import Rpc, SomeJob, SomeResult
from boxscore.wire.errors import write_error
from boxscore.wire.framing import Data, Parts
from boxscore.wire.rpcs import RPCS
from boxscore_server.fronts import timeouts
from boxscore_server.fronts.access import require_token
from boxscore_server.fronts.grpc import cygrpc_server, standard
from boxscore_server.fronts.grpc.calls import OnMessage, OpenCall, OpenCalls
from boxscore_server.service.intake import Intake
from boxscore_server.service.service import Service

OPTIONS = (
    *SHARED_OPTIONS,
    # By default gRPC cancels a burst of calls before any handler can count or answer them.
    ("grpc.server.max_pending_requests", 1 << 16),
    ("grpc.server.max_pending_requests_hard_limit", 1 << 17),
    # Clients read DNS again only when a connection ends, so this is how they find new replicas.
    # It is also how busy clients leave a server that stops, so it must be under DRAIN_SECONDS.
    ("grpc.max_connection_age_ms", 15_000),
    ("grpc.server_handshake_timeout_ms", round(1000 * timeouts.HANDSHAKE_SECONDS)),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
)
"""The gRPC server's options that do not depend on the settings."""
CHECK_SECONDS = 0.1
"""How often the open calls are checked for slow and idle callers."""
START_HOLD_SECONDS = 3.0
"""How long a starting server holds calls back, which covers a start from cached kernels.

Stock clients call any replica that accepts connections, and would otherwise get errors.
"""
LULL_SECONDS = 0.25
"""How long no call must arrive before a stopping server tells its clients to go away."""
STOP_HOLD_SECONDS = 0.75
"""How long a stopping server holds calls back, to bring about a lull.

Many callers send their next call only when the last has been answered.
"""

_HEALTH_METHODS = f"/{standard.HEALTH}/".encode()
_SCORE_STREAM = f"/{SERVICE.full_name}/ScoreStream".encode()


class GrpcFront:
    """The gRPC port: it checks each call's token, and routes the call to its method's handler."""

    def __init__(self, service: Service, intake: Intake, max_connections: int) -> None:
        # An open call keeps its connection from expiring, so idle calls may hold only half of them.
        self._service, self._calls = service, OpenCalls(service, max_connections // 2)
        self._health = health = standard.HealthService(service.health)
        own = SERVICE.full_name
        routes: dict[str, tuple[OnMessage, bool]] = {
            **{
                f"{own}/{rpc.method}": (partial(_unary, intake, rpc), False)
                for rpc in RPCS.values()
            },
            f"{own}/ScoreStream": (partial(_streamed, intake), True),
            f"{own}/GetInfo": (_info, False),
            f"{standard.HEALTH}/Check": (health.check, False),
            f"{standard.HEALTH}/List": (health.list, False),
            f"{standard.HEALTH}/Watch": (health.watch, True),
            **{
                f"{name}/ServerReflectionInfo": (standard.reflect, True)
                for name in standard.REFLECTIONS
            },
        }
        self._routes = {f"/{path}".encode(): route for path, route in routes.items()}
        """The handler of each method's path, and whether the method is a stream."""
        limits = (
            ("grpc.max_allowed_incoming_connections", max_connections),
            # By default a second server on the port would silently take half the calls.
            ("grpc.so_reuseport", int(service.settings.workers > 1)),
        )
        self._held: list[cygrpc_server.ServerCall] = []
        self._last_call_at = -math.inf
        self._hold_until = 0.0
        """The `time.time` time until which new calls are held back, or 0 if they are not."""
        self._server = cygrpc_server.Server((*OPTIONS, *limits), self._accept)
        service.telemetry.add_front("grpc", SERVICE.methods_by_name, self._calls.open.__len__)

    def start(self) -> int:
        """Starts to listen, and returns the port. Raises `OSError` if the port cannot be bound."""
        settings, identity = self._service.settings, None
        address = settings.address(settings.port)
        if settings.tls_key and settings.tls_cert:
            identity = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
        if not (port := self._server.listen(address, identity)):
            raise OSError(f"cannot listen on {address}; is the port in use?")
        self._hold_until = time.time() + START_HOLD_SECONDS
        self._server.start()
        self._check()
        return port

    def release_held_calls(self) -> None:
        """Serves the calls that were held back, and holds no more. Call it once ready."""
        held, self._held, self._hold_until = self._held, [], 0.0
        for call in held:
            self._accept(call)

    async def drain(self) -> None:
        """Sends callers elsewhere, ends the streams, and returns when every call has ended.

        Shutting the core down fails the calls that are on their way, so it waits for a lull.
        Callers that keep sending leave when their connections reach the age limit, since they
        cannot connect again.
        """
        self._server.stop_listening()
        self._hold_until = time.time() + STOP_HOLD_SECONDS
        while time.monotonic() < self._last_call_at + LULL_SECONDS:
            await asyncio.sleep(0.01)
        # Callers must hear that the server is going away before an answer sets them off again.
        self._hold_until = time.time() + CHECK_SECONDS
        self._calls.is_closing = True
        await self._server.shut_down()

    async def stop(self, grace: float) -> None:
        """Takes no more calls, and cancels those that are still open after `grace` seconds."""
        await self._server.stop(grace)

    def _check(self) -> None:
        """Hangs up on slow callers, forgets ended health watches, and schedules its next run."""
        asyncio.get_running_loop().call_later(CHECK_SECONDS, self._check)
        if 0 < self._hold_until < time.time():
            self.release_held_calls()
        self._calls.check()
        self._health.forget_ended()

    def _accept(self, call: cygrpc_server.ServerCall) -> None:
        """Checks a new call's token and starts its handler, or holds it back, or refuses it."""
        self._last_call_at = time.monotonic()
        can_wait = self._hold_until and call.deadline > self._hold_until + 1
        if can_wait and not call.method.startswith(_HEALTH_METHODS):
            self._held.append(call)
            return
        opened = (_ScoreStream if call.method == _SCORE_STREAM else OpenCall)(self._calls, call)
        token = self._service.settings.token
        # A call without the token is refused before its message is read. Health needs no token.
        if token and not call.method.startswith(_HEALTH_METHODS):
            try:
                require_token(token, str(dict(call.metadata).get("authorization", "")))
            except BoxScoreError as error:
                name = call.method.rpartition(b"/")[2].decode(errors="replace")
                opened.begin(name if name in SERVICE.methods_by_name else "other")
                opened.fail(error)
                return
        if route := self._routes.get(call.method):
            opened.serve(*route)
        else:
            opened.end(grpc.StatusCode.UNIMPLEMENTED, "no such method")


class _ScoreStream(OpenCall):
    """A call of ScoreStream, which wraps each answer, and stays open after a request has failed."""

    def answer(self, reply: Parts) -> None:
        """Ends the request with an encoded ScoreResponse inside a ScoreStreamResponse."""
        super().answer(framing.nest(reply))

    def refuse(self, error: BoxScoreError) -> None:
        """Sends the error as a message, or ends the stream with it if this server cannot go on."""
        if type(error) in (UnavailableError, AuthenticationError):
            super().refuse(error)
        else:
            self.reply(pb.ScoreStreamResponse(error=write_error(error)).SerializeToString())


def _unary(intake: Intake, rpc: Rpc[SomeJob, SomeResult], call: OpenCall, message: bytes) -> None:
    """Starts to serve the request message of a unary method that carries a job."""
    call.begin(rpc.method)
    intake.take(call, rpc.read_request, message, _unpacked_bytes(message, rpc.packed_fields))


def _streamed(intake: Intake, call: OpenCall, message: bytes) -> None:
    """Starts to serve one message of a ScoreStream."""
    call.begin("ScoreStream")
    try:
        request = framing.unnest(pb.ScoreStreamRequest, message)
    except Exception as error:
        call.fail(error)
    else:
        unpacked_bytes = _unpacked_bytes(request, score.RPC.packed_fields)
        intake.take(call, score.read_request, request, unpacked_bytes)


def _info(call: OpenCall, _: bytes) -> None:
    """Answers a GetInfo call with the server's version, device and limits."""
    call.begin("GetInfo")
    try:
        call.answer([pb.GetInfoResponse(**asdict(call.service.info())).SerializeToString()])
    except Exception as error:
        call.fail(error)
    else:
        call.service.telemetry.requests_done(call.method, "OK", [time.monotonic() - call.started])


def _unpacked_bytes(message: Data, packed_fields: int) -> int:
    """Returns how many of a message's bytes lie outside its fields 1 to `packed_fields`.

    For a short message it returns the whole length, which is not worth refining.
    """
    if len(message) <= OpenCall.LOOP_REQUEST_BYTES:
        return len(message)
    return sum(map(len, framing.split(message, packed_fields)[1]))
