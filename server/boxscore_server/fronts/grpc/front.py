"""The gRPC front. Its handlers take and give bytes, which `boxscore.wire` reads in place."""

import asyncio
from dataclasses import asdict
from functools import partial

import grpc

from boxscore.errors import BoxScoreError, UnavailableError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing, score
from boxscore.wire.channel import SERVICE, SHARED_OPTIONS
from boxscore.wire.codec import Rpc, SomeJob, SomeResult
from boxscore.wire.errors import write_error
from boxscore.wire.framing import Data, Parts
from boxscore.wire.rpcs import RPCS
from boxscore_server.fronts import timeouts
from boxscore_server.fronts.access import require_token
from boxscore_server.fronts.grpc import core, standard
from boxscore_server.fronts.grpc.calls import GrpcExchange, OnMessage, OpenCall, OpenCalls
from boxscore_server.service.service import Service

OPTIONS = (
    *SHARED_OPTIONS,
    # By default the core cancels a burst of calls before any handler can count or answer them.
    ("grpc.server.max_pending_requests", 1 << 16),
    ("grpc.server.max_pending_requests_hard_limit", 1 << 17),
    # Clients read DNS again only when a connection ends, so this is how they find new replicas.
    ("grpc.max_connection_age_ms", 30_000),
    ("grpc.server_handshake_timeout_ms", round(1000 * timeouts.GREETING_SECONDS)),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
)
CHECK_SECONDS = 0.1


class GrpcFront:
    def __init__(self, service: Service, most_connections: int) -> None:
        # An open call keeps its connection from aging out, so only half may be kept that way.
        self._service, self._calls = service, OpenCalls(service, most_connections // 2)
        self._health = health = standard.HealthService(service.health)
        own = SERVICE.full_name
        routes: dict[str, tuple[OnMessage, bool]] = {
            **{f"{own}/{rpc.method}": (partial(_unary, rpc), False) for rpc in RPCS.values()},
            f"{own}/ScoreStream": (_streamed, True),
            f"{own}/GetInfo": (_info, False),
            f"{standard.HEALTH}/Check": (health.check, False),
            f"{standard.HEALTH}/List": (health.list, False),
            f"{standard.HEALTH}/Watch": (health.watch, True),
            f"{standard.REFLECTION}/ServerReflectionInfo": (standard.reflect, True),
        }
        self._routes = {f"/{path}".encode(): route for path, route in routes.items()}
        limits = (
            ("grpc.max_allowed_incoming_connections", most_connections),
            # By default a second server on the port would silently take half the calls.
            ("grpc.so_reuseport", int(service.settings.workers > 1)),
        )
        self._server = core.Server((*OPTIONS, *limits), self._accept)
        service.telemetry.add_front("grpc", SERVICE.methods_by_name, self._calls.open.__len__)

    def start(self) -> int:
        """Starts to listen, and gives the port."""
        settings, identity = self._service.settings, None
        address = settings.address(settings.port)
        if settings.tls_key and settings.tls_cert:
            identity = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
        if not (port := self._server.listen(address, identity)):
            raise OSError(f"cannot listen on {address}; is the port in use?")
        self._server.start()
        self._check()
        return port

    async def stop(self, grace: float) -> None:
        await self._server.stop(grace)

    def _check(self) -> None:
        asyncio.get_running_loop().call_later(CHECK_SECONDS, self._check)
        self._calls.check()
        self._health.forget_ended()

    def _accept(self, call: core.Call) -> None:
        opened, token = OpenCall(self._calls, call), self._service.settings.token
        # A call without the token is refused before its message is read. Health stays open.
        if token and not call.method.startswith(f"/{standard.HEALTH}/".encode()):
            try:
                require_token(token, str(dict(call.metadata).get("authorization", "")))
            except BoxScoreError as error:
                name = call.method.rpartition(b"/")[2].decode(errors="replace")
                GrpcExchange(opened, name if name in SERVICE.methods_by_name else "other").fail(
                    error
                )
                return
        if route := self._routes.get(call.method):
            opened.serve(*route)
        else:
            opened.end(grpc.StatusCode.UNIMPLEMENTED, "no such method")


class _StreamExchange(GrpcExchange):
    __slots__ = ()

    def send(self, reply: Parts) -> None:
        super().send(framing.nest(reply))

    def send_error(self, error: BoxScoreError) -> None:
        if type(error) is UnavailableError:  # The caller should move to another server.
            super().send_error(error)
        else:
            super().send([pb.ScoreStreamResponse(error=write_error(error)).SerializeToString()])


def _unary(rpc: Rpc[SomeJob, SomeResult], call: OpenCall, message: bytes) -> None:
    unpacked_bytes = _unpacked_bytes(message, rpc.packed_fields)
    GrpcExchange(call, rpc.method).start(rpc.read_request, message, unpacked_bytes)


def _streamed(call: OpenCall, message: bytes) -> None:
    exchange = _StreamExchange(call, "ScoreStream")
    try:
        request = framing.unnest(pb.ScoreStreamRequest, message)
    except Exception as error:
        exchange.fail(error)
    else:
        exchange.start(
            score.read_request, request, _unpacked_bytes(request, score.RPC.packed_fields)
        )


def _info(call: OpenCall, _: bytes) -> None:
    exchange = GrpcExchange(call, "GetInfo")
    try:
        exchange.succeed([pb.GetInfoResponse(**asdict(call.service.info())).SerializeToString()])
    except Exception as error:
        exchange.fail(error)


def _unpacked_bytes(message: Data, packed_fields: int) -> int:
    if len(message) <= GrpcExchange.LOOP_REQUEST_BYTES:
        return len(message)
    return sum(map(len, framing.split(message, packed_fields)[1]))
