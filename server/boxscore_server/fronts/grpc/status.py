"""Ends a call with an error."""

from typing import NoReturn, TypeAlias

import grpc

from boxscore.errors import BoxScoreError, UnavailableError
from boxscore.wire.errors import TRAILER, write_error

Context: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"


async def abort(context: Context, error: BoxScoreError) -> NoReturn:
    trailers: list[tuple[str, str | bytes]] = [(TRAILER, write_error(error).SerializeToString())]
    if isinstance(error, UnavailableError) and error.retry_after:
        trailers.append(("grpc-retry-pushback-ms", str(round(1000 * error.retry_after))))
    await context.abort(grpc.StatusCode[error.code], str(error), tuple(trailers))
