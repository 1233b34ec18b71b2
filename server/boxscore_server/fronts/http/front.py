"""The HTTP front and its routes."""

import mimetypes
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec

from boxscore.errors import BoxScoreError, InvalidRequestError
from boxscore_server.fronts.access import require_token
from boxscore_server.fronts.http import openapi
from boxscore_server.fronts.http.connection import Connection, Handler
from boxscore_server.fronts.http.handlers import JSON, JsonHandler, PlainHandler, Reply, failure
from boxscore_server.fronts.http.head import RequestHead
from boxscore_server.fronts.http.listener import Listener
from boxscore_server.fronts.http.operations import OPERATIONS
from boxscore_server.fronts.http.origins import Origins
from boxscore_server.service.health import READY
from boxscore_server.service.intake import Intake
from boxscore_server.service.service import Service

PAGE = Path(__file__).with_name("page")
"""The folder of the web page on which users try the scores by hand."""
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
"""The security and caching headers of the page's files."""


class HttpFront:
    """The HTTP port: it routes each request to the JSON API, the page, /metrics or /healthz."""

    def __init__(
        self, service: Service, intake: Intake, max_connections: int, metrics: Callable[[], bytes]
    ) -> None:
        """Loads the page and sets up the routes. `metrics` returns the body of /metrics."""
        self._service, self._intake = service, intake
        self._origins = Origins(service.settings)
        description = msgspec.json.encode(openapi.describe(bool(service.settings.token)))
        self._resources: dict[str, Callable[[], Reply]] = {
            "/healthz": self._health,
            "/metrics": lambda: Reply(
                200, metrics(), {"Content-Type": "text/plain; version=0.0.4"}
            ),
            "/openapi.json": partial(Reply, 200, description, JSON),
        }
        """The function that makes the reply, for each path that takes GET."""
        types = mimetypes.MimeTypes().types_map[True]
        for file in PAGE.iterdir():
            path = f"/{file.name}".removesuffix("index.html")
            headers = PAGE_HEADERS | {"Content-Type": types[file.suffix]}
            self._resources[path] = partial(Reply, 200, file.read_bytes(), headers)
        listener = Listener(service, max_connections, self._open)
        self.start, self.drain, self.stop = listener.start, listener.drain, listener.stop
        service.telemetry.add_front("http", OPERATIONS, listener.connections.__len__)

    def announce_grpc(self, port: int) -> None:
        """Publishes the gRPC port at /grpc.json, from which the page writes its Python example."""
        settings = self._service.settings
        facts = {"port": port, "tls": bool(settings.tls_cert), "token": bool(settings.token)}
        body = msgspec.json.encode(facts)
        self._resources["/grpc.json"] = partial(Reply, 200, body, JSON)

    def _open(self, connection: Connection, head: RequestHead) -> Handler:
        """Returns the handler for a request. For the JSON API, it checks origin, token and size."""
        path = head.path.decode("latin-1").partition("?")[0]
        if not path.startswith("/"):  # The target is a whole URL, as sent to a proxy.
            path = "/" + "".join(path.split("/", 3)[3:])
        if head.method != b"POST" or path not in OPERATIONS:
            return PlainHandler(connection, partial(self._get, path, head))
        handler = JsonHandler(path, self._service, self._intake, connection)
        try:
            if b"origin" in head.headers:
                handler.headers = JSON | self._origins.headers_for(head)
            if token := self._service.settings.token:
                require_token(token, head.text(b"authorization"))
            handler.expect(head)
        except BoxScoreError as error:
            handler.fail(error)
        return handler

    def _get(self, path: str, head: RequestHead) -> Reply:
        """Returns the reply to a request that runs no job: a resource, a preflight, 404 or 405."""
        if path in self._resources and head.method in (b"GET", b"HEAD"):
            return self._resources[path]()
        if path in OPERATIONS and head.method == b"OPTIONS":
            return Reply(204, b"", self._origins.headers_for(head))
        if path not in OPERATIONS and path not in self._resources:
            error = InvalidRequestError("no such path; /openapi.json describes the API")
            return failure(error, JSON)._replace(status=404)
        allowed = "POST, OPTIONS" if path in OPERATIONS else "GET, HEAD"
        error = InvalidRequestError(f"this path takes {allowed}")
        return failure(error, JSON | {"Allow": allowed})._replace(status=405)

    def _health(self) -> Reply:
        """Returns the reply of /healthz: the state as text, with 200 if ready and otherwise 503."""
        state, text = self._service.health.reported, {"Content-Type": "text/plain; charset=utf-8"}
        return Reply(200 if state == READY else 503, f"{state}\n".encode(), text)
