"""A gRPC server on grpcio's C core, with callbacks on the event loop.

It knows nothing of boxscore.

`cygrpc` is private to grpcio, so only this module uses it, and the `server` extra bounds its
version.
"""

import asyncio
import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import grpc

cygrpc: Any = import_module("grpc._cython.cygrpc")

Metadata: TypeAlias = Sequence[tuple[str, str | bytes]]
"""The headers or trailers of a gRPC call, as (key, value) pairs."""
Options: TypeAlias = Sequence[tuple[str, int]]
"""The options of a gRPC server, as (name, value) pairs."""

CALLS_AHEAD = 64
"""How many new calls the core may accept before Python has seen any, so that bursts are fast."""
EVENTS_PER_ITERATION = 512
"""The most gRPC events that are handled before other work on the event loop may run."""

_METADATA = cygrpc.SendInitialMetadataOperation
_RECEIVE, _SEND = cygrpc.ReceiveMessageOperation, cygrpc.SendMessageOperation
_STATUS, _CLOSE = cygrpc.SendStatusFromServerOperation, cygrpc.ReceiveCloseOnServerOperation
_OK = cygrpc.StatusCode.ok

log = logging.getLogger(__name__)


class ServerCall:
    """The server's end of one gRPC call, unary or streaming.

    One `receive`, and one `send` or `finish`, may be pending at a time.
    """

    __slots__ = ("_call", "_has_sent", "_is_watched", "deadline", "metadata", "method")

    def __init__(self, event: Any) -> None:
        """Takes the core's event that announced the call."""
        self._call, details = event.call, event.call_details
        self.method: bytes = details.method
        """The method's full path, such as b"/boxscore.v1.BoxScoreService/Score"."""
        self.deadline: float = details.deadline
        """The deadline that the caller set, as a `time.time` time."""
        self.metadata: Metadata = event.invocation_metadata
        self._has_sent = self._is_watched = False

    def receive(self, then: Callable[[bytes | None], object]) -> None:
        """Calls `then` with the caller's next message, or with None if there are no more."""
        operation = _RECEIVE(0)
        self._call.start_server_batch((operation,), lambda _: then(operation.message()))

    def send(self, message: bytes, then: Callable[[bool], object]) -> None:
        """Sends a message, and then calls `then` with whether that succeeded."""
        operations = [_SEND(message, 0), *self._first_operations()]
        self._call.start_server_batch(operations, lambda event: then(event.success))

    def send_and_receive(self, message: bytes, then: Callable[[bytes | None], object]) -> None:
        """Sends a message, and calls `then` as `receive` does.

        This costs one event instead of two.
        """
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
        """Ends the call with a status, OK by default, and an optional last message.

        It calls `then` once that has been sent.
        """
        operations = [_STATUS(trailers, _OK if code is None else code.value[0], details, 0)]
        if message is not None:
            operations.append(_SEND(message, 0))
        operations += self._first_operations()
        if not self._is_watched:
            operations.append(_CLOSE(0))
        self._call.start_server_batch(operations, then)
        self._is_watched = True

    def watch(self, on_end: Callable[[object], object]) -> None:
        """Calls `on_end` when the call ends, as by its deadline or a cancellation.

        It costs one more event, and does nothing if the call is already watched or finished.
        """
        if not self._is_watched:
            self._is_watched = True
            self._call.start_server_batch((_CLOSE(0),), on_end)

    def cancel(self, code: grpc.StatusCode, details: str) -> None:
        """Ends the call at once with this status, and drops what has not been sent."""
        self._call.cancel(code.value[0], details)

    def _first_operations(self) -> tuple[object, ...]:
        """Returns the operation that sends the reply's headers, or none if they were sent."""
        has_sent, self._has_sent = self._has_sent, True
        return () if has_sent else (_METADATA(None, 0),)


class Server:
    """A gRPC server that passes each new call to a callback on the running event loop."""

    def __init__(self, options: Options, on_call: Callable[[ServerCall], object]) -> None:
        self._on_call = on_call
        self._loop = asyncio.get_running_loop()
        self._queue = cygrpc.CompletionQueue()
        self._server = cygrpc.Server(tuple(options), False)
        self._server.register_completion_queue(self._queue)
        self._is_stopping, self._has_stopped = False, asyncio.Event()
        self._drained = threading.Lock()
        """The lock that the polling thread waits on while the event loop is taking events."""

    def listen(self, address: str, key_and_chain: tuple[bytes, bytes] | None) -> int:
        """Binds "host:port", and returns the port, or 0 if that fails.

        `key_and_chain` is the PEM private key and certificate chain for TLS, or None for no TLS.
        """
        tls: Any = key_and_chain and grpc.ssl_server_credentials([key_and_chain])
        self._port = int(self._server.add_http2_port(address.encode(), tls and tls._credentials))
        return self._port

    def start(self) -> None:
        """Begins to accept calls, and starts the thread that waits for gRPC's events."""
        self._server.start()
        for _ in range(CALLS_AHEAD):
            self._server.request_call(self._queue, self._queue, self._accept)
        threading.Thread(target=self._wait_for_events, name="boxscore-grpc", daemon=True).start()

    def stop_listening(self) -> None:
        """Refuses new connections, and goes on serving those that are open.

        The core offers no way to do that, so this replaces its listening sockets with an unbound
        one. The core then still has descriptors of its own to close.
        """
        with socket.socket() as unbound:
            for entry in Path("/dev/fd").iterdir():
                with suppress(OSError):  # The descriptor has just been closed.
                    if entry.is_socket() and _listens_on(int(entry.name), self._port):
                        os.dup2(unbound.fileno(), int(entry.name), inheritable=False)

    async def shut_down(self) -> None:
        """Tells clients to send no more calls, and returns when all open calls have ended.

        The core fails any call that is still on its way with CANCELLED.
        """
        if not self._is_stopping:
            self._is_stopping = True
            self._server.shutdown(self._queue, lambda _: self._has_stopped.set())
        await self._has_stopped.wait()

    async def stop(self, grace: float) -> None:
        """Takes no more calls, and cancels those that are still open after `grace` seconds."""
        waiting = [asyncio.create_task(self.shut_down())]
        if not (await asyncio.wait(waiting, timeout=grace))[0]:
            self._server.cancel_all_calls()
            await asyncio.wait(waiting, timeout=grace / 3)

    def _accept(self, event: Any) -> None:
        """Passes a new call to `on_call`, and asks the core for another."""
        if not self._is_stopping:
            self._server.request_call(self._queue, self._queue, self._accept)
        if event.success:
            self._on_call(ServerCall(event))

    def _wait_for_events(self) -> None:
        """Waits in a thread for each first event, and hands it to the event loop.

        gRPC's queue has no file descriptor that the loop could watch. So this thread waits while
        the queue is empty, and the loop takes the events for as long as they keep coming.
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
        """Handles this event and those that are ready, on the event loop.

        It schedules itself again until there are none, and then lets the polling thread go on.
        """
        handled, poll = 0, self._queue.poll
        try:
            event = event or poll(0)
            while event.tag is not None:
                handled += 1
                event.tag(event)
                if handled == EVENTS_PER_ITERATION:
                    break
                event = poll(0)
        finally:
            if handled:
                # The events' callbacks may have scheduled work that causes more events.
                self._loop.call_soon(self._drain)
            else:
                self._drained.release()


def _listens_on(descriptor: int, port: int) -> bool:
    """Says whether the socket with this file descriptor accepts connections on the port."""
    with socket.socket(fileno=os.dup(descriptor)) as copy:
        accepts = copy.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
        return bool(accepts) and copy.getsockname()[1:2] == (port,)
