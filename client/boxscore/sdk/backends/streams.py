"""Short-lived `ScoreStream`s that carry one small request at a time.

A message on an open stream takes a fifth less time than a unary call. A stream stays on one
replica, so a lane soon closes, to keep load balanced.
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

OPEN_SECONDS, MESSAGES = 0.25, 200
LIFE_SECONDS = 1.25
"""A lane's deadline. It bounds a wait for a reply, which cannot be cancelled."""
BUSY_SECONDS = 0.01
"""A lane is opened only for a request that follows another so closely."""


class _Lane:
    def __init__(self, open_stream: OpenStream) -> None:
        self.closes_at, self.messages_left = time.monotonic() + OPEN_SECONDS, MESSAGES
        self.outbox: SimpleQueue[bytes | None] = SimpleQueue()
        requests = _until(self.closes_at, self.outbox)
        self.replies = never_finalized_at_exit(open_stream(requests, LIFE_SECONDS))


def _until(closes_at: float, outbox: "SimpleQueue[bytes | None]") -> Iterator[bytes]:
    with suppress(Empty):
        while request := outbox.get(timeout=max(0.0, closes_at - time.monotonic())):
            yield request


class Lanes:
    def __init__(self, open_stream: OpenStream) -> None:
        self._open_stream = open_stream
        self._idle: deque[_Lane] = deque()
        self._last_call = 0.0

    def score(self, request: bytes, seconds: float) -> Data | None:
        """The reply, or None if the request must go as a unary call."""
        now = time.monotonic()
        is_busy, self._last_call = now - self._last_call < BUSY_SECONDS, now
        if seconds < LIFE_SECONDS or not (lane := self._take(now, is_busy)):
            return None
        lane.outbox.put(framing.join(framing.nest([request])))
        if (reply := next(lane.replies, None)) is None:
            return None
        lane.messages_left -= 1
        self._idle.append(lane)
        (response, failure), _ = framing.split_leading(reply, 2)
        if not failure:
            return response
        if isinstance(error := read_error(framing.parse(pb.Error, failure)), DeadlineExceededError):
            return None  # That is the lane's deadline.
        raise error

    def _take(self, now: float, may_open: bool) -> _Lane | None:
        while self._idle:
            with suppress(IndexError):  # Another thread took it.
                lane = self._idle.pop()
                if lane.messages_left and now < lane.closes_at:
                    return lane
                lane.outbox.put(None)
        return _Lane(self._open_stream) if may_open else None
