"""One HTTP/1.1 connection: it reads requests with httptools, and writes their replies in order."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import lru_cache
from http import HTTPStatus
from typing import Protocol, cast

import httptools

from boxscore.core import limits
from boxscore.errors import BoxScoreError, InvalidRequestError
from boxscore_server.fronts import timeouts

HEAD_BYTES = 1 << 16
SLICE_BYTES = 1 << 16
"""TLS would take a whole reply at once, and so hide that the caller has yet to read it."""


class Head:
    """A request's method, path and headers, whose names are in lower case."""

    __slots__ = ("headers", "keeps_alive", "method", "path")

    method: bytes
    keeps_alive: bool

    def __init__(self) -> None:
        self.path = b""
        self.headers: dict[bytes, bytes] = {}

    def text(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")


class Handler(Protocol):
    """Takes one request, and must lead to one `respond`, which may come before the body has."""

    def add_body(self, chunk: bytes) -> None: ...

    def finish(self) -> None: ...

    def fail(self, error: BoxScoreError) -> None: ...

    def cancel(self) -> None:
        """The reply has left, or the caller has."""


class Site(Protocol):
    def open(self, connection: "Connection", head: Head) -> Handler: ...

    def forget(self, connection: "Connection") -> None: ...


class Connection(asyncio.Protocol):
    def __init__(self, site: Site) -> None:
        self._site = site
        self._parser = httptools.HttpRequestParser(self)
        self._incoming, self._head_bytes = Head(), 0
        self._head, self._handler = Head(), cast("Handler | None", None)
        self._has_body = self._has_replied = self._is_blocked = self._is_upgrading = False
        self._unsent: deque[memoryview] = deque()
        self._backlog: deque[Callable[[], object]] = deque()
        """What a caller sent ahead of the current reply."""
        self._transport: asyncio.Transport | None = None
        self.wait_ends = time.monotonic() + timeouts.GREETING_SECONDS
        """When to hang up, while it is the caller's turn."""

    @property
    def is_busy(self) -> bool:
        return self._handler is not None

    def respond(self, status: int, body: bytes, headers: Mapping[str, str]) -> None:
        assert self._transport
        start = _start_of_reply(status, self._head.keeps_alive, *headers.items())
        start += b"\r\n" if status == 204 else b"Content-Length: %d\r\n\r\n" % len(body)
        self._has_replied = True
        self.wait_ends = time.monotonic() + timeouts.seconds_to_move(len(body))
        rest = memoryview(b"" if self._head.method == b"HEAD" else body)
        if len(rest) > SLICE_BYTES:
            self._unsent += (rest[at : at + SLICE_BYTES] for at in range(0, len(rest), SLICE_BYTES))
            rest = self._unsent.popleft()
        if not self._transport.is_closing():
            self._transport.write(start + rest)

    def go_on(self) -> None:
        """Call it after `respond`. The next request starts once this one is read and answered."""
        if not self._transport or self._transport.is_closing():
            return
        while self._unsent and not self._is_blocked and not self._transport.is_closing():
            self._transport.write(self._unsent.popleft())
        if self._handler and self._has_replied and self._has_body and not self._is_blocked:
            self._drop_handler()
            self.wait_ends = time.monotonic() + timeouts.IDLE_SECONDS
            if not self._head.keeps_alive:
                self._backlog.clear()
                self._transport.close()
            elif self._backlog:
                asyncio.get_running_loop().call_soon(self._catch_up)

    def hang_up(self) -> None:
        if self._transport:
            self._transport.abort()
        self.connection_lost(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        # So `resume_writing` says when all of a reply has left.
        self._transport.set_write_buffer_limits(1, 0)

    def connection_lost(self, _: Exception | None) -> None:
        self._site.forget(self)
        self._drop_handler()
        self._backlog.clear()
        self._unsent.clear()
        vars(self).pop("_parser", None)  # It refers back to this.

    def pause_writing(self) -> None:
        self._is_blocked = True

    def resume_writing(self) -> None:
        self._is_blocked = False
        # Not at once, since this may be called from within a write.
        asyncio.get_running_loop().call_soon(self.go_on)

    def data_received(self, data: bytes) -> None:
        try:
            while data:
                data = self._feed(data)
        except httptools.HttpParserCallbackError as error:
            if not isinstance(error.__context__, BoxScoreError):
                raise
            self._give_up(error.__context__)
        except httptools.HttpParserError as error:
            self._give_up(InvalidRequestError(f"this is not a request of HTTP/1.1: {error}"))
        except BoxScoreError as error:
            self._give_up(error)

    # The parser's callbacks.

    def on_url(self, part: bytes) -> None:
        self._incoming.path += part

    def on_header(self, name: bytes, value: bytes) -> None:
        self._incoming.headers[name.lower()] = value

    def on_headers_complete(self) -> None:
        head, parser, self._head_bytes = self._incoming, self._parser, 0
        head.method, head.keeps_alive = parser.get_method(), parser.should_keep_alive()
        _check_head(len(head.path) + sum(map(len, head.headers.values())))
        self._is_upgrading = parser.should_upgrade()
        if self._is_upgrading:
            return
        self._incoming = Head()
        if self._handler or self._backlog:
            self._postpone(lambda: self._begin(head))
        else:
            self._begin(head)

    def on_body(self, chunk: bytes) -> None:
        self._head_bytes = 0
        if self._backlog:
            self._postpone(lambda: self._add_body(chunk))
        else:
            self._add_body(chunk)

    def on_message_complete(self) -> None:
        if self._is_upgrading:
            return
        self._incoming.headers.clear()  # Trailers are no part of the next request.
        if self._backlog:
            self._postpone(self._finish)
        else:
            self._finish()

    def _feed(self, data: bytes) -> bytes:
        """Gives what is left to parse."""
        if self._head_bytes > 8 * HEAD_BYTES:  # The parser would gather a header without end.
            _check_head(self._head_bytes)
        self._head_bytes += len(data)
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            return self._without_upgrade() + data[upgrade.args[0] :]
        return b""

    def _begin(self, head: Head) -> None:
        self._head, self._has_body, self._has_replied = head, False, False
        self.wait_ends = time.monotonic() + timeouts.TRANSFER_SECONDS
        if b"expect" not in head.headers:
            self._handler = self._site.open(self, head)
            return
        # After an early refusal, there is no telling whether the body will come.
        keeps_alive, head.keeps_alive = head.keeps_alive, False
        self._handler = self._site.open(self, head)
        if not self._has_replied and self._transport:
            head.keeps_alive = keeps_alive
            self._transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def _add_body(self, chunk: bytes) -> None:
        if self._handler and not self._has_replied:
            self.wait_ends += len(chunk) / timeouts.SLOWEST_BYTES_A_SECOND
            self._handler.add_body(chunk)

    def _finish(self) -> None:
        self._has_body = True
        if self._has_replied:
            self.go_on()
        elif self._handler:
            self.wait_ends = math.inf
            self._handler.finish()

    def _postpone(self, step: Callable[[], object]) -> None:
        self._backlog.append(step)
        if self._transport:
            self._transport.pause_reading()

    def _catch_up(self) -> None:
        if self._backlog and not self._handler:
            self._backlog.popleft()()
            while self._backlog and not self._has_body:
                self._backlog.popleft()()
        if not self._backlog and self._transport and not self._transport.is_closing():
            self._transport.resume_reading()

    def _drop_handler(self) -> None:
        handler, self._handler = self._handler, None
        if handler:
            handler.cancel()

    def _without_upgrade(self) -> bytes:
        """Java's client offers HTTP/2 with every first request. The parser then skips the body, so
        a new one reads the request again without the offer.
        """
        head, self._incoming = self._incoming, Head()
        if head.method == b"CONNECT":
            raise InvalidRequestError("this server is no proxy")
        kept = [b"%s: %s" % item for item in head.headers.items() if item[0] != b"upgrade"]
        self._parser = httptools.HttpRequestParser(self)
        start = b"%s %s HTTP/1.1" % (head.method, head.path)
        return b"\r\n".join([start, *kept, b"", b""])

    def _give_up(self, error: BoxScoreError) -> None:
        """After bytes that cannot be read, there is no telling where the next request starts."""
        assert self._transport
        self._transport.pause_reading()
        if self._backlog:
            self._postpone(lambda: self._give_up(error))
            return
        if not self._handler:
            head = Head()
            head.method = b"GET"
            self._begin(head)
        self._head.keeps_alive = False
        if self._handler and not self._has_body and not self._has_replied:
            self._handler.fail(error)
        self._has_body = True
        self.go_on()


def _check_head(size: int) -> None:
    limits.require_within(HEAD_BYTES, size, "bytes of headers", "send fewer or shorter headers")


@lru_cache
def _start_of_reply(status: int, keeps_alive: bool, *headers: tuple[str, str]) -> bytes:
    connection = "Connection", "keep-alive" if keeps_alive else "close"
    lines = "".join(f"{name}: {value}\r\n" for name, value in (connection, *headers))
    return f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{lines}".encode("latin-1")
