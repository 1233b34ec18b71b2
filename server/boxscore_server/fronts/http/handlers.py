"""The handlers of HTTP requests: one for the JSON API, and one for requests that need no body."""

import math
import time
import zlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

import msgspec

from boxscore import errors
from boxscore.core import limits
from boxscore_server.fronts.http import bodies
from boxscore_server.fronts.http.connection import Connection
from boxscore_server.fronts.http.head import RequestHead
from boxscore_server.fronts.http.operations import OPERATIONS
from boxscore_server.service.caller import Caller
from boxscore_server.service.intake import Intake
from boxscore_server.service.service import Service

JSON = {"Content-Type": "application/json"}
"""The headers of a JSON reply."""
QUEUE_SECONDS = 30.0
"""How long a JSON request, which has no deadline of its own, may wait in its queue."""

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
"""The `wbits` value that makes zlib accept either a gzip header or a zlib header."""


class Reply(NamedTuple):
    """An HTTP reply: its status code, body and headers."""

    status: int
    body: bytes
    headers: Mapping[str, str]


class PlainHandler:
    """The handler of a request that runs no job, such as a GET. It ignores any body."""

    def __init__(self, connection: Connection, reply: Callable[[], Reply]) -> None:
        """Takes the connection, and the function that makes the reply once the request is whole."""
        self._connection, self._reply = connection, reply

    def add_body(self, chunk: bytes) -> None:
        """Discards a chunk of the body."""

    def finish(self) -> None:
        """Makes the reply and sends it, or sends the error that making it raised."""
        try:
            self._connection.respond(*self._reply())
        except errors.BoxScoreError as error:
            self.fail(error)

    def fail(self, error: errors.BoxScoreError) -> None:
        """Sends the error as JSON."""
        self._connection.respond(*failure(error, JSON))

    def leave(self) -> None:
        """Does nothing, because this handler holds nothing to release."""


class UnknownCodingError(errors.InvalidRequestError):
    """A request's body is compressed in a way that the server cannot undo."""

    http_status = 415


class JsonHandler(Caller):
    """The handler of one POST to the JSON API, which gathers its body and then runs it as a job."""

    LOOP_REQUEST_BYTES, LOOP_REPLY_BYTES = 1 << 16, 1 << 17

    headers: Mapping[str, str] = JSON
    """The headers of the reply, to which the front adds those for CORS."""
    _decompressor: "zlib._Decompress | None" = None

    def __init__(self, path: str, service: Service, intake: Intake, connection: Connection) -> None:
        self.service, self.budget = service, service.budget
        self.method, self.started, self.is_waiting = path, time.monotonic(), True
        self._intake, self._connection = intake, connection
        self._body: list[bytes] = []
        self._size = 0
        """The bytes of the body so far, after decompression."""

    def expect(self, head: RequestHead) -> None:
        """Prepares for the body.

        Raises if the headers give too large a size or an unknown encoding.
        """
        if (size := int(head.headers.get(b"content-length", 0))) > limits.JSON_BYTES:
            _refuse_size(size)
        if b"content-encoding" in head.headers:
            encoding = head.text(b"content-encoding").lower()
            if encoding in ("gzip", "x-gzip", "deflate"):
                self._decompressor = zlib.decompressobj(_GZIP_OR_ZLIB)
            elif encoding not in ("identity", ""):
                raise UnknownCodingError("Content-Encoding must be gzip, deflate or absent")

    def add_body(self, chunk: bytes) -> None:
        """Decompresses and keeps a chunk of the body, or refuses the request if it is too large."""
        try:
            if self._decompressor:
                chunk = self._decompressor.decompress(chunk, limits.JSON_BYTES + 1 - self._size)
                if self._decompressor.unused_data:
                    raise zlib.error("more follows its end")
            self._body.append(chunk)
            self._size += len(chunk)
            if self._size > limits.JSON_BYTES:
                _refuse_size(self._size)
            self.reserve(len(chunk))
            if self.held:
                self.wait_for_transfer()
        except zlib.error as error:
            self.fail(errors.InvalidRequestError(f"the body cannot be decompressed: {error}"))
        except errors.BoxScoreError as error:
            self.fail(error)

    def finish(self) -> None:
        """Passes the whole body on, to be decoded and run."""
        if self._decompressor and not self._decompressor.eof:
            self.fail(errors.InvalidRequestError("the body cannot be decompressed: it is cut off"))
            return
        body, self._body = b"".join(self._body), []
        if self.held:
            self.stop_waiting()
        self.deadline = time.monotonic() + QUEUE_SECONDS
        self._intake.take(self, OPERATIONS[self.method].read_request, body, len(body))

    def reply(self, message: bytes) -> None:
        """Starts to send the JSON reply, with the status 200."""
        if self.held:
            self.wait_for_transfer()
        self._connection.respond(200, message, self.headers)

    def refuse(self, error: errors.BoxScoreError) -> None:
        """Sends the error as JSON."""
        self._body = []
        self._connection.respond(*failure(error, self.headers))

    def hang_up(self) -> None:
        """Cuts off a caller that is too slow to send or to read, and counts that in the metrics."""
        self.service.telemetry.hang_ups.labels("http").inc()
        self._connection.hang_up()


def failure(error: errors.BoxScoreError, headers: Mapping[str, str]) -> Reply:
    """Returns the JSON reply for an error, with these headers and any that the error calls for."""
    body, headers = bodies.Error(error.reason, str(error)), dict(headers)
    if isinstance(error, errors.InvalidBoxError):
        body.side, body.index = error.side, error.index
    if isinstance(error, errors.UnavailableError):
        headers["Retry-After"] = str(max(1, math.ceil(error.retry_after)))
    if isinstance(error, errors.AuthenticationError):
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, UnknownCodingError):
        headers["Accept-Encoding"] = "gzip, deflate"
    return Reply(error.http_status, msgspec.json.encode(bodies.ErrorResponse(body)), headers)


def _refuse_size(size: int) -> None:
    """Raises `TooLargeError` for a JSON body of `size` bytes, which is over the limit."""
    advice = "send fewer boxes in a request, or use gRPC"
    limits.require_within(limits.JSON_BYTES, size, "bytes of JSON", advice)
