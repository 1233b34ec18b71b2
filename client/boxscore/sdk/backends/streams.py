"""Sends small Score requests over short-lived `ScoreStream` calls, one request at a time.

A message on an open stream takes a fifth less time than a unary call. A stream stays on one
replica, so each is soon closed, to keep the load balanced.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeAlias

from boxscore.errors import DeadlineExceededError
from boxscore.sdk.backends.interpreter_exit import never_finalized_at_exit
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.errors import read_error
from boxscore.wire.framing import Data

OpenStream: TypeAlias = Callable[[Iterator[bytes], float], Iterator[bytes]]
"""A function that opens a gRPC stream from its requests and timeout, and returns its replies."""

OPEN_SECONDS = 0.25
"""How long a stream takes new requests after it was opened."""
MAX_MESSAGES = 200
"""The most requests that one stream carries."""
DEADLINE_SECONDS = 1.25
"""A stream's gRPC timeout. It bounds the wait for a reply, which cannot be cancelled."""
BUSY_SECONDS = 0.01
"""The longest gap between two requests at which a stream is opened for the second."""


class _Stream:
    """One open `ScoreStream` call, which one thread uses at a time."""

    def __init__(self, open_stream: OpenStream) -> None:
        self.closes_at = time.monotonic() + OPEN_SECONDS
        """The `time.monotonic` time from which the stream takes no more requests."""
        self.messages_left = MAX_MESSAGES
        self.outbox: SimpleQueue[bytes | None] = SimpleQueue()
        """The requests for gRPC to send. None ends the stream."""
        requests = _requests_until(self.closes_at, self.outbox)
        self.replies = never_finalized_at_exit(open_stream(requests, DEADLINE_SECONDS))
        """The iterator of the replies, which is also gRPC's object for the call."""


def _requests_until(closes_at: float, outbox: "SimpleQueue[bytes | None]") -> Iterator[bytes]:
    """Yields the requests that are put in the outbox, until None arrives or `closes_at` passes."""
    with suppress(Empty):
        while request := outbox.get(timeout=max(0.0, closes_at - time.monotonic())):
            yield request


class SmallRequestStreams:
    """A pool of open streams to one address, for small Score requests in quick succession."""

    def __init__(self, open_stream: OpenStream) -> None:
        self._open_stream = open_stream
        self._idle: deque[_Stream] = deque()
        """The open streams that no thread is using."""
        self._last_call = 0.0
        """The `time.monotonic` time of the latest request."""

    def score(self, request: bytes, seconds: float) -> Data | None:
        """Sends a ScoreRequest's bytes on a stream, and returns the ScoreResponse's bytes.

        It returns None if the request must go as a unary call instead: if no stream is worth
        opening, the stream has ended, or `seconds`, the time left, is less than a stream's timeout.
        """
        now = time.monotonic()
        is_busy, self._last_call = now - self._last_call < BUSY_SECONDS, now
        if seconds < DEADLINE_SECONDS or not (stream := self._take(now, is_busy)):
            return None
        stream.outbox.put(framing.join(framing.nest([request])))
        if (reply := next(stream.replies, None)) is None:
            return None
        stream.messages_left -= 1
        self._idle.append(stream)
        (response, failure), _ = framing.split_leading(reply, 2)
        if not failure:
            return response
        if isinstance(error := read_error(framing.parse(pb.Error, failure)), DeadlineExceededError):
            return None  # The stream's deadline has passed, and not the request's.
        raise error

    def _take(self, now: float, may_open: bool) -> _Stream | None:
        """Returns an idle stream that is still usable, or a new one if `may_open`, or None."""
        while self._idle:
            with suppress(IndexError):  # Another thread took it.
                stream = self._idle.pop()
                if stream.messages_left and now < stream.closes_at:
                    return stream
                stream.outbox.put(None)
        return _Stream(self._open_stream) if may_open else None
