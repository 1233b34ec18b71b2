"""The token check of the gRPC front."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health

from boxscore.errors import BoxScoreError
from boxscore.wire.channel import SERVICE
from boxscore_server.fronts.access import require_token
from boxscore_server.fronts.grpc.status import Context, abort
from boxscore_server.service.service import Service


class TokenGuard(grpc.aio.ServerInterceptor):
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


async def _refuse(error: BoxScoreError, _: object, context: Context) -> None:
    await abort(context, error)
