"""The gRPC front. Its handlers take and give bytes, which `boxscore.wire` reads in place."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from typing import Any, NoReturn, TypeAlias

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from boxscore.errors import BoxScoreError, UnavailableError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import compare, framing, matrix, score
from boxscore.wire.channel import SHARED_OPTIONS
from boxscore.wire.errors import TRAILER, write_error
from boxscore.wire.framing import Data, Parts
from boxscore_server.fronts.access import require_token
from boxscore_server.service.budget import Claim
from boxscore_server.service.service import READY, Service

Context: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"

SERVICE = pb.DESCRIPTOR.services_by_name["BoxScoreService"]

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

# Readable messages larger than this would hold up the event loop.
LOOP_BYTES, LOOP_REPLY_BYTES = 1 << 13, 1 << 15


class GrpcFront:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._health = health.aio.HealthServicer()
        self._health_updates: set[asyncio.Task[None]] = set()
        guards = [_TokenGuard(service)] if service.settings.token else []
        self._server = server = grpc.aio.server(options=OPTIONS, interceptors=guards)

        unary = grpc.unary_unary_rpc_method_handler
        handlers: dict[str, Any] = {
            "Score": unary(partial(self._unary, score)),
            "ScoreMatrix": unary(partial(self._unary, matrix)),
            "Compare": unary(partial(self._unary, compare)),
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
        self._service.on_state = self._on_state
        await self._server.start()
        return port

    async def stop(self, grace: float) -> None:
        await self._server.stop(grace)

    def _on_state(self, _: str) -> None:
        update = asyncio.create_task(self._publish_health())
        self._health_updates.add(update)
        update.add_done_callback(self._health_updates.discard)

    async def _publish_health(self) -> None:
        status = health_pb2.HealthCheckResponse
        for name in ("", SERVICE.full_name):
            serving = self._service.state == READY
            await self._health.set(name, status.SERVING if serving else status.NOT_SERVING)

    async def _unary(self, codec: Any, request: bytes, context: Context) -> bytes:
        claim = Claim(self._service.budget)
        try:
            with self._service.accounting(codec.METHOD):
                parts = await self._answer(codec, request, context, claim, is_call=True)
        except BaseException as error:
            claim.release()
            if isinstance(error, BoxScoreError):
                await _abort(context, error)
            raise
        if claim:
            once_sent: Any = claim.release
            context.add_done_callback(once_sent)
        return b"".join(parts)

    async def _stream(self, _: Any, context: Context) -> None:
        while isinstance(request := await context.read(), bytes):
            with Claim(self._service.budget) as claim:
                await context.write(await self._stream_reply(request, context, claim))

    async def _stream_reply(self, request: bytes, context: Context, claim: Claim) -> bytes:
        try:
            with self._service.accounting("ScoreStream"):
                parts = await self._answer(score, _unwrap(request), context, claim, is_call=False)
                return b"".join(framing.nest(parts))
        except BoxScoreError as error:
            if type(error) is UnavailableError:  # the caller should move to another server
                await _abort(context, error)
            return pb.ScoreStreamResponse(error=write_error(error)).SerializeToString()

    async def _info(self, _: bytes, context: Context) -> bytes:
        try:
            with self._service.accounting("GetInfo"):
                return pb.GetInfoResponse(**asdict(self._service.info())).SerializeToString()
        except BoxScoreError as error:
            await _abort(context, error)

    async def _answer(
        self, codec: Any, request: Data, context: Context, claim: Claim, is_call: bool
    ) -> Parts:
        claim.add(len(request))
        remaining = context.time_remaining()
        deadline = math.inf if remaining is None else time.monotonic() + remaining
        if len(request) > LOOP_BYTES and len(framing.peel(request, 8)[1]) > LOOP_BYTES:
            job, packed = await self._service.convert(len(request), codec.read_request, request)
        else:
            job, packed = codec.read_request(request)
        # grpcio accepts waiting calls one by one, which would make a batch of each.
        result = await self._service.submit(job, deadline, look_behind=is_call)
        write: Callable[..., Parts] = codec.write_response
        size = claim.add_reply(result, is_readable=not packed)
        if packed or size <= LOOP_REPLY_BYTES:
            return write(job, result, packed)
        return await self._service.convert(size, write, job, result, packed)


def _unwrap(message: bytes) -> Data:
    """The ScoreRequest in a ScoreStreamRequest."""
    (request,), rest = framing.peel(message, 1)
    if rest:
        return framing.parse(pb.ScoreStreamRequest, message).request.SerializeToString()
    return request


class _TokenGuard(grpc.aio.ServerInterceptor):
    """Refuses a call without the token before its message is read. Health stays open."""

    def __init__(self, service: Service) -> None:
        self._service = service

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], details: Any
    ) -> Any:
        service, _, method = details.method.lstrip("/").partition("/")
        if service != health.SERVICE_NAME:
            offered = dict(details.invocation_metadata).get("authorization", "")
            try:
                require_token(self._service.settings.token or "", offered)
            except BoxScoreError as error:
                label = method if method in SERVICE.methods_by_name else "other"
                self._service.telemetry.request_failed(label, error, 0.0)
                return grpc.stream_stream_rpc_method_handler(partial(_refuse, error))
        return await continuation(details)


async def _refuse(error: BoxScoreError, _: Any, context: Context) -> None:
    await _abort(context, error)


async def _abort(context: Context, error: BoxScoreError) -> NoReturn:
    trailers: list[tuple[str, Any]] = [(TRAILER, write_error(error).SerializeToString())]
    if isinstance(error, UnavailableError) and error.retry_after:
        trailers.append(("grpc-retry-pushback-ms", str(round(1000 * error.retry_after))))
    await context.abort(grpc.StatusCode[error.code], str(error), tuple(trailers))
