"""What answers one HTTP request: an operation of the JSON API, or a reply that needs no body."""

import math
import time
import zlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

import msgspec

from boxscore import errors
from boxscore.core import limits
from boxscore.wire import framing
from boxscore.wire.codec import ReadRequest, SomeResult
from boxscore_server.fronts.http import bodies
from boxscore_server.fronts.http.connection import Connection, Head
from boxscore_server.service.exchange import Exchange
from boxscore_server.service.service import Service

JSON = {"Content-Type": "application/json"}
QUEUE_SECONDS = 30.0

_EITHER_HEADER = 32 + zlib.MAX_WBITS


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: Mapping[str, str]


class PlainHandler:
    def __init__(self, connection: Connection, reply: Callable[[], Reply]) -> None:
        self._connection, self._reply = connection, reply

    def add_body(self, chunk: bytes) -> None:
        pass

    def finish(self) -> None:
        try:
            self._connection.respond(*self._reply())
            self._connection.go_on()
        except errors.BoxScoreError as error:
            self.fail(error)

    def fail(self, error: errors.BoxScoreError) -> None:
        self._connection.respond(*failure(error, JSON))
        self._connection.go_on()

    def cancel(self) -> None:
        pass


class JsonExchange(Exchange):
    __slots__ = ("_body", "_connection", "_inflater", "_read_request", "_size", "headers")

    LOOP_REQUEST_BYTES, LOOP_REPLY_BYTES = 1 << 16, 1 << 17

    def __init__(
        self,
        path: str,
        read_request: ReadRequest[SomeResult],
        service: Service,
        connection: Connection,
    ) -> None:
        super().__init__(service, path, math.inf)
        self._read_request, self._connection = read_request, connection
        self._body: list[bytes] = []
        self._size = 0
        self._inflater: zlib._Decompress | None = None
        self.headers: Mapping[str, str] = JSON

    def expect(self, head: Head) -> None:
        """Raises if the headers rule the body out."""
        _check_size(int(head.headers.get(b"content-length", 0)))
        encoding = head.headers.get(b"content-encoding", b"identity").lower()
        if encoding in (b"gzip", b"deflate"):
            self._inflater = zlib.decompressobj(_EITHER_HEADER)
        elif encoding != b"identity":
            raise errors.InvalidRequestError("Content-Encoding must be gzip, deflate or absent")

    def add_body(self, chunk: bytes) -> None:
        try:
            if self._inflater:
                chunk = self._inflater.decompress(chunk, limits.JSON_BYTES + 1 - self._size)
                if self._inflater.unused_data:
                    raise zlib.error("more follows its end")
            self._body.append(chunk)
            self._size += len(chunk)
            _check_size(self._size)
            self.claim.add(len(chunk))
            self.claim.wait_for_caller(self._hang_up)
        except zlib.error as error:
            self.fail(errors.InvalidRequestError(f"the body cannot be decompressed: {error}"))
        except errors.BoxScoreError as error:
            self.fail(error)

    def finish(self) -> None:
        body, self._body = b"".join(self._body), []
        self.claim.stop_waiting()
        self.deadline = time.monotonic() + QUEUE_SECONDS
        self.start(self._read_request, body, len(body))

    def send(self, reply: framing.Parts) -> None:
        self._connection.respond(200, framing.join(reply), self.headers)
        self.claim.wait_for_caller(self._hang_up)

    def succeed(self, reply: framing.Parts) -> None:
        super().succeed(reply)
        self._connection.go_on()

    def send_error(self, error: errors.BoxScoreError) -> None:
        self._body = []
        self._connection.respond(*failure(error, self.headers))
        self._connection.go_on()

    def _hang_up(self) -> None:
        self._service.telemetry.hang_ups.labels("http").inc()
        self._connection.hang_up()


def failure(error: errors.BoxScoreError, headers: Mapping[str, str]) -> Reply:
    body, headers = bodies.Error(error.reason, str(error)), dict(headers)
    if isinstance(error, errors.InvalidBoxError):
        body.side, body.index = error.side, error.index
    if isinstance(error, errors.UnavailableError):
        headers["Retry-After"] = str(max(1, math.ceil(error.retry_after)))
    if isinstance(error, errors.AuthenticationError):
        headers["WWW-Authenticate"] = "Bearer"
    return Reply(error.http_status, msgspec.json.encode(bodies.ErrorResponse(body)), headers)


def _check_size(size: int) -> None:
    advice = "send fewer boxes in a request, or use gRPC"
    limits.require_within(limits.JSON_BYTES, size, "bytes of JSON", advice)
