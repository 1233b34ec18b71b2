"""A gRPC server on grpcio's core, with callbacks on the event loop. It knows nothing of boxscore.

`cygrpc` is private to grpcio, so only this module uses it, and `[server]` bounds its version.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, TypeAlias

import grpc

cygrpc: Any = import_module("grpc._cython.cygrpc")

Metadata: TypeAlias = Sequence[tuple[str, str | bytes]]
Options: TypeAlias = Sequence[tuple[str, int]]

CALLS_AHEAD = 64
"""Requests for a new call that the core holds, so that a burst needs no round trip for each."""
EVENTS_A_TURN = 512

_METADATA = cygrpc.SendInitialMetadataOperation
_RECEIVE, _SEND = cygrpc.ReceiveMessageOperation, cygrpc.SendMessageOperation
_STATUS, _CLOSE = cygrpc.SendStatusFromServerOperation, cygrpc.ReceiveCloseOnServerOperation
_OK = cygrpc.StatusCode.ok

log = logging.getLogger(__name__)


class Call:
    """One call, of any kind. One `receive` and one `send` or `finish` may be pending at a time."""

    __slots__ = ("_call", "_has_sent", "_is_watched", "deadline", "metadata", "method")

    def __init__(self, event: Any) -> None:
        self._call, details = event.call, event.call_details
        self.method: bytes = details.method
        self.deadline: float = details.deadline
        """In the seconds of `time.time`."""
        self.metadata: Metadata = event.invocation_metadata
        self._has_sent = self._is_watched = False

    def receive(self, then: Callable[[bytes | None], object]) -> None:
        """`then` gets the next message, or None if there are no more."""
        operation = _RECEIVE(0)
        self._call.start_server_batch((operation,), lambda _: then(operation.message()))

    def send(self, message: bytes, then: Callable[[bool], object]) -> None:
        """`then` is told whether the message left."""
        operations = [_SEND(message, 0), *self._first_operations()]
        self._call.start_server_batch(operations, lambda event: then(event.success))

    def send_and_receive(self, message: bytes, then: Callable[[bytes | None], object]) -> None:
        """Both, for the price of one event."""
        receiving = _RECEIVE(0)
        operations = [receiving, _SEND(message, 0), *self._first_operations()]
        self._call.start_server_batch(operations, lambda _: then(receiving.message()))

    def finish(
        self,
        then: Callable[[object], object],
        message: bytes | None = None,
        code: grpc.StatusCode | None = None,
        details: str = "",
        trailers: Metadata | None = None,
    ) -> None:
        operations = [_STATUS(trailers, _OK if code is None else code.value[0], details, 0)]
        if message is not None:
            operations.append(_SEND(message, 0))
        operations += self._first_operations()
        if not self._is_watched:
            operations.append(_CLOSE(0))
        self._call.start_server_batch(operations, then)
        self._is_watched = True

    def watch(self, on_end: Callable[[object], object]) -> None:
        """Tells when the call ends, as by its deadline or a cancellation. It costs an event."""
        if not self._is_watched:
            self._is_watched = True
            self._call.start_server_batch((_CLOSE(0),), on_end)

    def cancel(self, code: grpc.StatusCode, details: str) -> None:
        """Ends the call at once, and drops what has not been sent."""
        self._call.cancel(code.value[0], details)

    def _first_operations(self) -> tuple[object, ...]:
        has_sent, self._has_sent = self._has_sent, True
        return () if has_sent else (_METADATA(None, 0),)


class Server:
    def __init__(self, options: Options, on_call: Callable[[Call], object]) -> None:
        self._on_call = on_call
        self._loop = asyncio.get_running_loop()
        self._queue = cygrpc.CompletionQueue()
        self._server = cygrpc.Server(tuple(options), False)
        self._server.register_completion_queue(self._queue)
        self._is_stopping = False
        self._drained = threading.Lock()

    def listen(self, address: str, key_and_chain: tuple[bytes, bytes] | None) -> int:
        """The port, or 0 if the address cannot be bound."""
        if not key_and_chain:
            return int(self._server.add_http2_port(address.encode()))
        credentials: Any = grpc.ssl_server_credentials([key_and_chain])
        return int(self._server.add_http2_port(address.encode(), credentials._credentials))

    def start(self) -> None:
        self._server.start()
        for _ in range(CALLS_AHEAD):
            self._server.request_call(self._queue, self._queue, self._accept)
        threading.Thread(target=self._wait_for_events, name="boxscore-grpc", daemon=True).start()

    async def stop(self, grace: float) -> None:
        """Takes no more calls, and ends those that are still open after the grace."""
        self._is_stopping, stopped = True, asyncio.Event()
        self._server.shutdown(self._queue, lambda _: stopped.set())
        waiting = [asyncio.create_task(stopped.wait())]
        if not (await asyncio.wait(waiting, timeout=grace))[0]:
            self._server.cancel_all_calls()
            await asyncio.wait(waiting, timeout=grace / 3)

    def _accept(self, event: Any) -> None:
        if not self._is_stopping:
            self._server.request_call(self._queue, self._queue, self._accept)
        if event.success:
            self._on_call(Call(event))

    def _wait_for_events(self) -> None:
        """The queue has no file that the loop could watch. So this thread waits while it is empty,
        and the loop takes the events for as long as they keep coming.
        """
        self._drained.acquire()
        while True:
            try:
                self._loop.call_soon_threadsafe(self._drain, self._queue.poll())
            except MemoryError:
                log.error("no memory for a gRPC message")
                time.sleep(0.1)
            except RuntimeError:  # The loop has closed.
                return
            else:
                self._drained.acquire()

    def _drain(self, event: Any = None) -> None:
        handled, poll = 0, self._queue.poll
        try:
            event = event or poll(0)
            while event.tag is not None:
                handled += 1
                event.tag(event)
                if handled == EVENTS_A_TURN:
                    break
                event = poll(0)
        finally:
            if handled:
                # After whatever the events have scheduled, which may cause more.
                self._loop.call_soon(self._drain)
            else:
                self._drained.release()
