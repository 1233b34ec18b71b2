"""The HTTP server and its routes."""

import asyncio
import math
import ssl
import time
from functools import partial
from pathlib import Path

import msgspec
import prometheus_client
from aiohttp import web

from boxscore import errors
from boxscore.core import limits
from boxscore.wire import framing
from boxscore.wire.codec import Codec, JobResult
from boxscore_server.fronts.access import require_token
from boxscore_server.fronts.http import bodies, openapi, operations
from boxscore_server.fronts.http.origins import Origins
from boxscore_server.service.budget import Claim
from boxscore_server.service.exchange import FrontTuning
from boxscore_server.service.health import READY
from boxscore_server.service.service import Service

PAGE = Path(__file__).with_name("page")
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

TIMEOUT_SECONDS = 30.0
TUNING = FrontTuning(loop_request_bytes=1 << 16, loop_reply_bytes=1 << 17)


class HttpFront:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._origins = Origins(service.settings.cors_origins)
        description = msgspec.json.encode(openapi.describe(bool(service.settings.token)))

        app = web.Application()
        self._route(app, "/v1/score", operations.read_score)
        self._route(app, "/v1/score-matrix", operations.read_matrix)
        self._route(app, "/v1/compare", operations.read_compare)
        app.router.add_get("/healthz", self._health)
        app.router.add_get("/metrics", self._metrics)
        app.router.add_get("/openapi.json", partial(_constant, description))
        for file in PAGE.iterdir():
            app.router.add_get(f"/{file.name}".removesuffix("index.html"), partial(_file, file))
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=2.0
        )

    async def start(self) -> int:
        """Starts to listen, and gives the port."""
        settings, tls = self._service.settings, None
        if settings.tls_cert:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            try:
                tls.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
            except ssl.SSLError as error:
                raise OSError(f"--tls-cert and --tls-key are not a PEM pair: {error}") from None
        await self._runner.setup()
        host, port = settings.host, settings.http_port
        try:
            await web.TCPSite(self._runner, host, port, ssl_context=tls, backlog=4096).start()
        except OSError as error:
            raise OSError(f"cannot listen on {settings.address(port)}: {error.strerror}") from None
        return int(self._runner.addresses[0][1])

    async def stop(self) -> None:
        await self._runner.cleanup()

    def _route(self, app: web.Application, path: str, codec: Codec[JobResult]) -> None:
        app.router.add_post(path, partial(self._operate, path, codec))
        app.router.add_route("OPTIONS", path, self._preflight)

    async def _operate(
        self, path: str, codec: Codec[JobResult], request: web.Request
    ) -> web.Response:
        headers: dict[str, str] = {}
        with Claim(self._service.budget) as claim:
            try:
                with self._service.accounting(path):
                    headers = self._origins.headers_for(request)
                    if token := self._service.settings.token:
                        require_token(token, request.headers.get("Authorization", ""))
                    reply = _json(await self._answer(codec, request, claim), 200, headers)
            except errors.BoxScoreError as error:
                return _failure(error, headers)
            if claim:
                await _send_in_time(reply, request)
            return reply

    async def _answer(self, codec: Codec[JobResult], request: web.Request, claim: Claim) -> bytes:
        exchange, deadline = self._service.exchange, time.monotonic() + TIMEOUT_SECONDS
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                body = await _read_body(request, claim)
                reply = await exchange.answer(codec, body, len(body), deadline, claim, TUNING)
        except TimeoutError:
            raise errors.DeadlineExceededError(f"not done in {TIMEOUT_SECONDS:g} s") from None
        return framing.join(reply)

    async def _preflight(self, request: web.Request) -> web.Response:
        try:
            return web.Response(status=204, headers=self._origins.headers_for(request))
        except errors.BoxScoreError as error:
            return _failure(error, {})

    async def _health(self, _: web.Request) -> web.Response:
        state = self._service.health.state
        return web.Response(text=f"{state}\n", status=200 if state == READY else 503)

    async def _metrics(self, _: web.Request) -> web.Response:
        text = prometheus_client.generate_latest(self._service.telemetry.registry)
        return web.Response(body=text, headers={"Content-Type": "text/plain; version=0.0.4"})


async def _read_body(request: web.Request, claim: Claim) -> bytes:
    _check_size(request.content_length or 0)
    body = bytearray()
    try:
        while chunk := await request.content.readany():
            body += chunk
            _check_size(len(body))
            claim.add(2 * len(chunk))
    except (web.RequestPayloadError, ConnectionError):
        raise errors.InvalidRequestError("the body is cut short or wrongly encoded") from None
    return bytes(body)


async def _send_in_time(reply: web.Response, request: web.Request) -> None:
    """Holds the caller's claim until the reply has left, or the client is cut off."""
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await reply.prepare(request)
            await reply.write_eof()
    except (TimeoutError, ConnectionError):
        if request.transport:
            request.transport.abort()


def _check_size(size: int) -> None:
    advice = "send fewer boxes in a request, or use gRPC"
    limits.require_within(limits.JSON_BYTES, size, "bytes of JSON", advice)


async def _constant(body: bytes, _: web.Request) -> web.Response:
    return _json(body, 200, {})


async def _file(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path, headers=PAGE_HEADERS)


def _json(body: bytes, status: int, headers: dict[str, str]) -> web.Response:
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")


def _failure(error: errors.BoxScoreError, headers: dict[str, str]) -> web.Response:
    body = bodies.Error(error.reason, str(error))
    if isinstance(error, errors.InvalidBoxError):
        body.side, body.index = error.side, error.index
    if isinstance(error, errors.UnavailableError):
        headers["Retry-After"] = str(max(1, math.ceil(error.retry_after)))
    if isinstance(error, errors.AuthenticationError):
        headers["WWW-Authenticate"] = "Bearer"
    return _json(msgspec.json.encode(bodies.ErrorResponse(body)), error.http_status, headers)
