"""One HTTP/1.1 connection: it reads requests with httptools, and writes their replies in order."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus
from typing import Protocol, cast

import httptools

from boxscore.errors import BoxScoreError, InvalidRequestError
from boxscore_server.fronts import timeouts
from boxscore_server.fronts.http.head import HEAD_BYTES, HeadTooLargeError, RequestHead

SLICE_BYTES = 1 << 16
"""How much of a reply is written at a time.

TLS would take a whole reply at once, and so hide that the caller has yet to read it.
"""


class Handler(Protocol):
    """Something that serves one HTTP request.

    It must call the connection's `respond` once, and may do so before the whole body has arrived.
    """

    def add_body(self, chunk: bytes) -> None:
        """Receives the next chunk of the request's body."""

    def finish(self) -> None:
        """Serves the request, now that all of its body has arrived."""

    def fail(self, error: BoxScoreError) -> None:
        """Answers the request with this error."""

    def leave(self) -> None:
        """Releases the request, because its reply has been sent or its caller has gone."""


class ConnectionOwner(Protocol):
    """The listener that a connection belongs to, as the connection sees it."""

    is_closing: bool
    """Whether the server is stopping, so that each connection ends after its next reply."""

    def open(self, connection: "Connection", head: RequestHead) -> Handler:
        """Returns the handler for a request whose headers have just arrived."""

    def forget(self, connection: "Connection") -> None:
        """Drops a connection that has closed."""


class Connection(asyncio.Protocol):
    """One HTTP/1.1 connection, which serves its requests one at a time, in order."""

    def __init__(self, owner: ConnectionOwner) -> None:
        self._owner = owner
        self._parser = httptools.HttpRequestParser(self)
        self._incoming = RequestHead()
        """The head that the parser is filling in."""
        self._head_bytes = 0
        """The bytes received since the parser last finished a head or gave a chunk of a body."""
        self._head = RequestHead()
        """The head of the request that is being served."""
        self._handler = cast("Handler | None", None)
        """The handler of the request that is being served, if there is one."""
        self._has_body = self._has_replied = self._is_blocked = self._is_upgrading = False
        self._unsent: deque[memoryview] = deque()
        """The slices of the reply that wait for the caller to read the earlier ones."""
        self._backlog: deque[Callable[[], object]] = deque()
        """The postponed steps of requests that arrived before the current one was answered."""
        self._transport: asyncio.Transport | None = None
        self.hang_up_at = time.monotonic() + timeouts.HANDSHAKE_SECONDS
        """The `time.monotonic` time at which to give up on the caller.

        It is infinite while the server works.
        """

    @property
    def is_busy(self) -> bool:
        """Whether a request is being received, served or answered."""
        return self._handler is not None

    def respond(self, status: int, body: bytes, headers: Mapping[str, str]) -> None:
        """Starts to write the reply to the current request."""
        assert self._transport
        if self._owner.is_closing:
            self._head.keeps_alive = False
        start = _start_of_reply(status, self._head.keeps_alive, int(time.time()), *headers.items())
        start += b"\r\n" if status == 204 else b"Content-Length: %d\r\n\r\n" % len(body)
        self._has_replied = True
        self.hang_up_at = time.monotonic() + timeouts.seconds_to_transfer(len(body))
        if self._head.method == b"HEAD":
            body = b""
        elif len(body) > SLICE_BYTES:
            view, cuts = memoryview(body), range(SLICE_BYTES, len(body), SLICE_BYTES)
            self._unsent += (view[at : at + SLICE_BYTES] for at in cuts)
            body = body[:SLICE_BYTES]
        if not self._transport.is_closing():
            self._transport.write(start + body)
        self._advance()

    def _advance(self) -> None:
        """Writes more of the reply, and moves on to the next request once this one is finished.

        A request is finished when its body has been read and its reply has been sent.
        """
        if not self._transport or self._transport.is_closing():
            return
        while self._unsent and not self._is_blocked and not self._transport.is_closing():
            self._transport.write(self._unsent.popleft())
        if self._handler and self._has_replied and self._has_body and not self._is_blocked:
            self._drop_handler()
            self.hang_up_at = time.monotonic() + timeouts.IDLE_SECONDS
            if not self._head.keeps_alive:
                self._backlog.clear()
                self._transport.close()
            elif self._backlog:
                asyncio.get_running_loop().call_soon(self._run_backlog)

    def hang_up(self) -> None:
        """Closes the connection at once, and drops its request and any unsent reply."""
        if self._transport:
            self._transport.abort()
        self.connection_lost(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        """Keeps the transport of the new connection. asyncio calls it."""
        self._transport = cast(asyncio.Transport, transport)
        # With these limits, `resume_writing` is called once all of a reply has been sent.
        self._transport.set_write_buffer_limits(1, 0)

    def connection_lost(self, _: Exception | None) -> None:
        """Drops the request and the unsent data of the closed connection. asyncio calls it."""
        self._owner.forget(self)
        self._drop_handler()
        self._backlog.clear()
        self._unsent.clear()
        vars(self).pop("_parser", None)  # The parser refers to this object, in a cycle.

    def pause_writing(self) -> None:
        """Notes that the caller is not reading fast enough. asyncio calls it."""
        self._is_blocked = True

    def resume_writing(self) -> None:
        """Goes on with the reply, now that what was written has been sent. asyncio calls it."""
        self._is_blocked = False
        # This may be called from within a write, so the next write must wait.
        asyncio.get_running_loop().call_soon(self._advance)

    def data_received(self, data: bytes) -> None:
        """Parses the bytes that have arrived, and refuses them if they are not valid HTTP."""
        try:
            while data:
                data = self._feed(data)
        except httptools.HttpParserCallbackError as error:
            if not isinstance(error.__context__, BoxScoreError):
                raise
            self._refuse_and_close(error.__context__)
        except httptools.HttpParserError as error:
            self._refuse_and_close(
                InvalidRequestError(f"this is not a request of HTTP/1.1: {error}")
            )
        except BoxScoreError as error:
            self._refuse_and_close(error)

    # The parser's callbacks.

    def on_url(self, part: bytes) -> None:
        """Collects a part of the request's path."""
        self._incoming.path += part
        self._incoming.size += len(part)

    def on_header(self, name: bytes, value: bytes) -> None:
        """Collects one of the request's headers."""
        head, name = self._incoming, name.lower()
        head.size += len(name) + len(value)
        if name not in head.headers:
            head.headers[name] = value
        elif head.size <= HEAD_BYTES:  # Past the limit, joining would take quadratic time.
            head.headers[name] += b", " + value

    def on_headers_complete(self) -> None:
        """Checks the head's size, and begins its request, or queues it behind the current one."""
        head, parser, self._head_bytes = self._incoming, self._parser, 0
        head.method, head.keeps_alive = parser.get_method(), parser.should_keep_alive()
        head.is_http_1_0 = parser.get_http_version() == "1.0"
        head.check()
        self._is_upgrading = parser.should_upgrade()
        if self._is_upgrading:
            return
        self._incoming = RequestHead()
        if self._handler or self._backlog:
            self._postpone(lambda: self._begin(head))
        else:
            self._begin(head)

    def on_body(self, chunk: bytes) -> None:
        """Passes a chunk of the body to the handler, or postpones it with its request."""
        self._head_bytes = 0
        if self._backlog:
            self._postpone(lambda: self._add_body(chunk))
        else:
            self._add_body(chunk)

    def on_message_complete(self) -> None:
        """Tells the handler that the body is whole, or postpones that with its request."""
        if self._is_upgrading:
            return
        if self._incoming.size:  # Trailers are no part of the next request.
            self._incoming = RequestHead()
        if self._backlog:
            self._postpone(self._finish)
        else:
            self._finish()

    def _feed(self, data: bytes) -> bytes:
        """Gives bytes to the parser.

        After an offer to upgrade, it returns the bytes to parse again.
        """
        if self._head_bytes > 8 * HEAD_BYTES:  # The parser would gather a header without end.
            raise HeadTooLargeError
        self._head_bytes += len(data)
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            return self._without_upgrade() + data[upgrade.args[0] :]
        return b""

    def _begin(self, head: RequestHead) -> None:
        """Makes this the current request and gets its handler.

        It sends 100 Continue if asked to.
        """
        self._head, self._has_body, self._has_replied = head, False, False
        self.hang_up_at = time.monotonic() + timeouts.TRANSFER_SECONDS
        if b"expect" not in head.headers or not head.expects_continue:
            self._handler = self._owner.open(self, head)
            return
        # After an early refusal, there is no telling whether the body will come.
        keeps_alive, head.keeps_alive = head.keeps_alive, False
        self._handler = self._owner.open(self, head)
        if not self._has_replied and self._transport:
            head.keeps_alive = keeps_alive
            self._transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def _add_body(self, chunk: bytes) -> None:
        """Gives the handler a chunk of the body, and gives the caller more time for the rest."""
        if self._handler and not self._has_replied:
            self.hang_up_at += len(chunk) / timeouts.MIN_BYTES_PER_SECOND
            self._handler.add_body(chunk)

    def _finish(self) -> None:
        """Marks the current request's body as whole, and has the handler serve it if it has not."""
        self._has_body = True
        if self._has_replied:
            self._advance()
        elif self._handler:
            self.hang_up_at = math.inf
            self._handler.finish()

    def _postpone(self, step: Callable[[], object]) -> None:
        """Keeps a step for after the current request, and stops reading until then."""
        self._backlog.append(step)
        if self._transport:
            self._transport.pause_reading()

    def _run_backlog(self) -> None:
        """Runs the postponed steps of the next request, and reads again once none is left."""
        if self._backlog and not self._handler:
            self._backlog.popleft()()
            while self._backlog and not self._has_body:
                self._backlog.popleft()()
        if not self._backlog and self._transport and not self._transport.is_closing():
            self._transport.resume_reading()

    def _drop_handler(self) -> None:
        """Releases the current request's handler, if there is one."""
        handler, self._handler = self._handler, None
        if handler:
            handler.leave()

    def _without_upgrade(self) -> bytes:
        """Starts a new parser, and returns the request's head without its Upgrade header.

        Java's client offers HTTP/2 with every first request. The parser then skips the body, so the
        request must be parsed again without the offer.
        """
        head, self._incoming = self._incoming, RequestHead()
        if head.method == b"CONNECT":
            raise InvalidRequestError("this server is no proxy, so it refuses CONNECT")
        kept = [b"%s: %s" % item for item in head.headers.items() if item[0] != b"upgrade"]
        self._parser = httptools.HttpRequestParser(self)
        start = b"%s %s HTTP/1.%d" % (head.method, head.path, not head.is_http_1_0)
        return b"\r\n".join([start, *kept, b"", b""])

    def _refuse_and_close(self, error: BoxScoreError) -> None:
        """Answers bytes that are not valid HTTP with the error, and closes the connection.

        It closes because there is no telling where the next request starts.
        """
        assert self._transport
        self._transport.pause_reading()
        if self._backlog:
            self._postpone(lambda: self._refuse_and_close(error))
            return
        if not self._handler:
            head = RequestHead()
            head.method = b"GET"
            self._begin(head)
        self._head.keeps_alive = False
        if self._handler and not self._has_body and not self._has_replied:
            self._handler.fail(error)
        self._has_body = True
        self._advance()


@lru_cache
def _start_of_reply(
    status: int, keeps_alive: bool, second: int, *headers: tuple[str, str]
) -> bytes:
    """Returns a reply's status line and headers, without Content-Length and the blank line.

    `second` is the Unix time for the header Date.
    """
    connection = "Connection", "keep-alive" if keeps_alive else "close"
    date = "Date", formatdate(second, usegmt=True)
    lines = "".join(f"{name}: {value}\r\n" for name, value in (connection, date, *headers))
    return f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{lines}".encode("latin-1")
