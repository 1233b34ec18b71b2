"""Sends small Score requests over short-lived `ScoreStream` calls, one request at a time.

A message on an open stream takes less time than a unary call. A stream stays on one replica, so
each is soon closed, to keep the load balanced.

The caller's thread touches only a stream's two queues, and gRPC's own threads do the rest. So
Ctrl-C cannot land inside gRPC. An interrupted caller abandons its stream, which soon closes itself.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import grpc

from boxscore.core.threads import shielded
from boxscore.errors import DeadlineExceededError
from boxscore.sdk.backends.interpreter_exit import never_finalized_at_exit
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.channel import SERVICE
from boxscore.wire.errors import read_error
from boxscore.wire.framing import Data

Metadata = tuple[tuple[str, str], ...] | None
"""The headers that are sent with each gRPC call."""

OPEN_SECONDS = 0.25
"""How long a stream takes new requests after it was opened."""
MAX_MESSAGES = 200
"""The most requests that one stream carries."""
DEADLINE_SECONDS = 1.25
"""A stream's gRPC timeout. It bounds the wait for a reply, which cannot be cancelled."""
BUSY_SECONDS = 0.01
"""The longest gap between two requests at which a stream is opened for the second."""

_PATH = f"/{SERVICE.full_name}/ScoreStream"


class _Stream:
    """One open `ScoreStream` call, which one thread uses at a time."""

    def __init__(self, channel: grpc.Channel, metadata: Metadata) -> None:
        """Opens the stream. It calls gRPC, so it must run `shielded`."""
        self.closes_at = time.monotonic() + OPEN_SECONDS
        """The `time.monotonic` time from which the stream takes no more requests."""
        self.messages_left = MAX_MESSAGES
        self.outbox: SimpleQueue[bytes | None] = SimpleQueue()
        """The requests for gRPC to send. None ends the stream."""
        self.inbox: SimpleQueue[bytes | grpc.StatusCode] = SimpleQueue()
        """The replies, and then the status with which the stream ended."""
        opened: SimpleQueue[Iterator[bytes]] = SimpleQueue()
        # gRPC deserializes a reply in the thread that receives it, which is the earliest moment to
        # wake the caller.
        stub: Any = channel.stream_stream(_PATH, response_deserializer=self._deliver)
        rpc = stub(self._requests(opened), DEADLINE_SECONDS, metadata)
        opened.put(never_finalized_at_exit(rpc))
        rpc.add_done_callback(lambda ended: self.inbox.put(ended.code()))

    def _deliver(self, reply: bytes) -> bytes:
        """Hands a reply to the caller, and returns it to gRPC unchanged."""
        self.inbox.put(reply)
        return reply

    def _requests(self, opened: "SimpleQueue[Iterator[bytes]]") -> Iterator[bytes]:
        """Yields the outbox's requests, until None arrives or the stream's time is up.

        gRPC runs this in a thread of its own. After each request that thread also asks for the
        reply, which saves waking yet another. `opened` gives it the iterator of the replies.
        """
        replies = opened.get()
        with suppress(Empty, grpc.RpcError):
            while request := self.outbox.get(timeout=max(0.0, self.closes_at - time.monotonic())):
                yield request
                next(replies, None)


class SmallRequestStreams:
    """A pool of open streams to one address, for small Score requests in quick succession."""

    def __init__(
        self, channel: grpc.Channel, metadata: Metadata, on_silence: Callable[[], object]
    ) -> None:
        """Takes the channel to use. `on_silence` is called when a request gets no reply in time."""
        self._channel, self._metadata, self._on_silence = channel, metadata, on_silence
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
        try:
            reply = stream.inbox.get(timeout=DEADLINE_SECONDS)
        except Empty:
            reply = grpc.StatusCode.DEADLINE_EXCEEDED
        if not isinstance(reply, bytes):
            if reply == grpc.StatusCode.DEADLINE_EXCEEDED:
                shielded(self._on_silence)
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
            try:
                stream = self._idle.pop()
            except IndexError:  # Another thread took it.
                break
            if stream.messages_left and now < stream.closes_at:
                return stream
            stream.outbox.put(None)
        if may_open:
            with suppress(ValueError):  # The channel is closed, which the unary call will report.
                return shielded(_Stream, self._channel, self._metadata)
        return None
