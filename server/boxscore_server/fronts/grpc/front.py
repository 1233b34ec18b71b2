"""The gRPC front. Its handlers take and give bytes, which `boxscore.wire` reads in place."""

import asyncio
import math
import time
from collections.abc import Awaitable
from dataclasses import asdict
from functools import partial

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from boxscore.errors import BoxScoreError, UnavailableError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import compare, framing, matrix, score
from boxscore.wire.channel import SERVICE, SHARED_OPTIONS
from boxscore.wire.codec import Codec, JobResult
from boxscore.wire.errors import write_error
from boxscore.wire.framing import Data, Parts
from boxscore_server.fronts.grpc.guard import TokenGuard
from boxscore_server.fronts.grpc.status import Context, abort
from boxscore_server.service.budget import Claim
from boxscore_server.service.exchange import FrontTuning
from boxscore_server.service.health import READY
from boxscore_server.service.service import Service

OPTIONS = (
    *SHARED_OPTIONS,
    # By default a second server on the port would silently take half the calls.
    ("grpc.so_reuseport", 0),
    # By default the core cancels a burst of calls before any handler can count or answer them.
    ("grpc.server.max_pending_requests", 1 << 16),
    ("grpc.server.max_pending_requests_hard_limit", 1 << 17),
    # Clients read DNS again only when a connection ends, so this is how they find new replicas.
    ("grpc.max_connection_age_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
)

STREAM_TUNING = FrontTuning(loop_request_bytes=1 << 13, loop_reply_bytes=1 << 15)
UNARY_TUNING = STREAM_TUNING._replace(poll_for_more=True)
MOST_PACKED_FIELDS = 8


class GrpcFront:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._health = health.aio.HealthServicer()
        self._health_updates: set[asyncio.Task[None]] = set()
        guards = [TokenGuard(service)] if service.settings.token else []
        self._server = server = grpc.aio.server(options=OPTIONS, interceptors=guards)

        unary = grpc.unary_unary_rpc_method_handler
        handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
            score.METHOD: unary(partial(self._unary, score.METHOD, score.read_request)),
            matrix.METHOD: unary(partial(self._unary, matrix.METHOD, matrix.read_request)),
            compare.METHOD: unary(partial(self._unary, compare.METHOD, compare.read_request)),
            "ScoreStream": grpc.stream_stream_rpc_method_handler(self._stream),
            "GetInfo": unary(self._info),
        }
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)]
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        names = [SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, server)

    async def start(self) -> int:
        """Starts to listen, and gives the port."""
        settings = self._service.settings
        address = settings.address(settings.port)
        try:
            if settings.tls_key and settings.tls_cert:
                identity = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
                port = self._server.add_secure_port(
                    address, grpc.ssl_server_credentials([identity])
                )
            else:
                port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise OSError(f"cannot listen on {address}; is the port in use?") from None
        await self._publish_health()
        self._service.health.on_change = self._on_change
        await self._server.start()
        return port

    async def stop(self, grace: float) -> None:
        await self._server.stop(grace)

    def _on_change(self) -> None:
        update = asyncio.create_task(self._publish_health())
        self._health_updates.add(update)
        update.add_done_callback(self._health_updates.discard)

    async def _publish_health(self) -> None:
        status = health_pb2.HealthCheckResponse
        for name in ("", SERVICE.full_name):
            serving = self._service.health.state == READY
            await self._health.set(name, status.SERVING if serving else status.NOT_SERVING)

    async def _unary(
        self, method: str, codec: Codec[JobResult], request: bytes, context: Context
    ) -> bytes:
        claim = Claim(self._service.budget)
        try:
            with self._service.accounting(method):
                parts = await self._answer(codec, request, context, claim, UNARY_TUNING)
        except BaseException as error:
            claim.release()
            if isinstance(error, BoxScoreError):
                await abort(context, error)
            raise
        if claim:
            context.add_done_callback(claim.release)  # type: ignore[arg-type]  # a wrong stub
        return framing.join(parts)

    async def _stream(self, _: object, context: Context) -> None:
        while isinstance(request := await context.read(), bytes):
            with Claim(self._service.budget) as claim:
                await context.write(await self._stream_reply(request, context, claim))

    async def _stream_reply(self, request: bytes, context: Context, claim: Claim) -> bytes:
        try:
            with self._service.accounting("ScoreStream"):
                parts = await self._answer(
                    score.read_request, _unwrap(request), context, claim, STREAM_TUNING
                )
                return framing.join(framing.nest(parts))
        except BoxScoreError as error:
            if type(error) is UnavailableError:  # the caller should move to another server
                await abort(context, error)
            return pb.ScoreStreamResponse(error=write_error(error)).SerializeToString()

    async def _info(self, _: bytes, context: Context) -> bytes:
        try:
            with self._service.accounting("GetInfo"):
                return pb.GetInfoResponse(**asdict(self._service.info())).SerializeToString()
        except BoxScoreError as error:
            await abort(context, error)

    def _answer(
        self,
        codec: Codec[JobResult],
        data: Data,
        context: Context,
        claim: Claim,
        tuning: FrontTuning,
    ) -> Awaitable[Parts]:
        claim.add(unpacked := len(data))
        if unpacked > tuning.loop_request_bytes:
            unpacked = len(framing.split_leading(data, MOST_PACKED_FIELDS)[1])
        remaining = context.time_remaining()
        deadline = math.inf if remaining is None else time.monotonic() + remaining
        return self._service.exchange.answer(codec, data, unpacked, deadline, claim, tuning)


def _unwrap(message: bytes) -> Data:
    """The ScoreRequest in a ScoreStreamRequest."""
    (request,), rest = framing.split_leading(message, 1)
    if rest:
        return framing.parse(pb.ScoreStreamRequest, message).request.SerializeToString()
    return request
