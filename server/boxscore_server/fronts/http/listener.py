"""Accepts HTTP connections, and keeps their number and their waiting times within limits."""

import asyncio
import errno
import math
import socket
import ssl
import time
from collections.abc import Callable
from itertools import chain

from boxscore_server.fronts.http.connection import Connection, Handler
from boxscore_server.fronts.http.head import RequestHead
from boxscore_server.service.service import Service
from boxscore_server.service.settings import Settings

CHECK_SECONDS = 0.5
"""How often the connections are checked for slow and idle callers."""
LINGER_SECONDS = 0.5
"""How long a stopping server keeps idle connections, in case a request is already on its way."""


class Listener:
    """The listening sockets of the HTTP port, and the connections that they have accepted.

    It does its own accepting, so that a connection counts before its TLS handshake has ended.
    """

    def __init__(
        self,
        service: Service,
        max_connections: int,
        open: Callable[[Connection, RequestHead], Handler],
    ) -> None:
        """Takes the limit on connections, and `open`, which returns the handler for a request."""
        self._service, self._open = service, open
        self._max_connections = max_connections
        self._loop = asyncio.get_running_loop()
        self._tls = _tls_of(service.settings)
        self._sockets: list[socket.socket] = []
        self.connections: dict[Connection, asyncio.Task[None]] = {}
        """The open connections, the longest idle first, each with the task that sets it up."""
        self.is_closing = False

    def start(self) -> int:
        """Starts to listen, and returns the port."""
        settings = self._service.settings
        self._sockets = listening_sockets(settings, settings.http_port, settings.workers > 1)
        self._check()
        return int(self._sockets[0].getsockname()[1])

    async def drain(self) -> None:
        """Sends callers elsewhere, and returns when every request has been answered."""
        self._stop_listening()
        linger_until = time.monotonic() + LINGER_SECONDS
        while self._is_busy() or (self.connections and time.monotonic() < linger_until):
            await asyncio.sleep(0.01)

    async def stop(self, grace: float) -> None:
        """Stops listening, and waits up to `grace` seconds for the requests in progress."""
        self._stop_listening()
        deadline = time.monotonic() + grace
        while self._is_busy() and time.monotonic() < deadline:
            await asyncio.sleep(0.01)

    def open(self, connection: Connection, head: RequestHead) -> Handler:
        """Marks the connection as the most recently used, and returns its new request's handler."""
        if set_up := self.connections.pop(connection, None):
            self.connections[connection] = set_up
        return self._open(connection, head)

    def forget(self, connection: Connection) -> None:
        """Drops a connection that has closed."""
        self.connections.pop(connection, None)

    def _is_busy(self) -> bool:
        """Says whether any connection has a request in progress."""
        return any(connection.is_busy for connection in self.connections)

    def _stop_listening(self) -> None:
        """Closes the port, and has each connection end after its next reply."""
        self.is_closing = True
        while self._sockets:
            with self._sockets.pop() as listening:
                self._loop.remove_reader(listening)
                # Closing would reset the connections that wait to be accepted.
                while self._accept(listening):
                    pass

    def _accept(self, listening: socket.socket) -> bool:
        """Accepts one connection, and says whether there was one.

        At the limit, it hangs up on the idlest, or else refuses the new.
        """
        try:
            accepted, _ = listening.accept()
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE):  # `_check` resumes accepting.
                self._loop.remove_reader(listening)
            return False
        if len(self.connections) >= self._max_connections:
            idle = (each for each in self.connections if not each.is_busy)
            slow = (each for each in self.connections if each.hang_up_at < math.inf)
            if (idlest := next(chain(idle, slow), None)) is None:
                accepted.close()
                return True
            self._hang_up(idlest)
        connection = Connection(self)
        self.connections[connection] = self._loop.create_task(self._set_up(connection, accepted))
        return True

    async def _set_up(self, connection: Connection, accepted: socket.socket) -> None:
        """Attaches the connection to its socket, with a TLS handshake if the server uses TLS."""
        try:
            accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await self._loop.connect_accepted_socket(lambda: connection, accepted, ssl=self._tls)
        except OSError:
            connection.hang_up()

    def _hang_up(self, connection: Connection) -> None:
        """Cuts off a slow or idle connection, and counts that in the metrics."""
        self._service.telemetry.hang_ups.labels("http").inc()
        self.connections[connection].cancel()
        connection.hang_up()

    def _check(self) -> None:
        """Resumes accepting, hangs up on overdue callers, and schedules its next run."""
        self._loop.call_later(CHECK_SECONDS, self._check)
        for listening in self._sockets:
            self._loop.add_reader(listening, self._accept, listening)
        now = time.monotonic()
        for connection in [each for each in self.connections if each.hang_up_at < now]:
            self._hang_up(connection)


def listening_sockets(settings: Settings, port: int, is_shared: bool) -> list[socket.socket]:
    """Returns a listening socket on the port for each address of the settings' host.

    With `is_shared`, other processes may bind the port too. The host `::` also takes IPv4.
    """
    sockets: list[socket.socket] = []
    try:
        found = socket.getaddrinfo(settings.host, port, type=socket.SOCK_STREAM)
        for family, host in dict.fromkeys((each[0], str(each[4][0])) for each in found):
            try:
                listening = socket.create_server(
                    (host, port),
                    family=family,
                    backlog=4096,
                    reuse_port=is_shared,
                    dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6(),
                )
            except OSError:
                # "localhost" names ::1 even where IPv6 is off.
                if family == socket.AF_INET6 and len(found) > 1:
                    continue
                raise
            listening.setblocking(False)
            sockets.append(listening)
            port = listening.getsockname()[1]
    except OSError as error:
        raise OSError(f"cannot listen on {settings.address(port)}: {error.strerror}") from None
    return sockets


def _tls_of(settings: Settings) -> ssl.SSLContext | None:
    """Returns the TLS context for the settings' certificate and key, or None if there are none."""
    if not settings.tls_cert:
        return None
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        tls.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except ssl.SSLError as error:
        raise OSError(f"--tls-cert and --tls-key are not a PEM pair: {error}") from None
    return tls
