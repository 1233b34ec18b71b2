"""The head of an HTTP request, and the rules of RFC 9110 and 9112 that it must meet."""

from boxscore.errors import InvalidRequestError, TooLargeError

HEAD_BYTES = 1 << 16
"""The most bytes in a request's path and in the names and values of its headers."""


class HeadTooLargeError(TooLargeError):
    """A request's path and headers are longer than HEAD_BYTES."""

    http_status = 431

    def __init__(self) -> None:
        super().__init__(
            f"the request is over the limit of {HEAD_BYTES:,} bytes of headers; "
            "send fewer or shorter headers"
        )


class RequestHead:
    """A request's method, path and headers. The headers' names are in lower case."""

    __slots__ = ("headers", "is_http_1_0", "keeps_alive", "method", "path", "size")

    method: bytes
    is_http_1_0: bool
    keeps_alive: bool
    """Whether the connection stays open after the reply."""

    def __init__(self) -> None:
        self.path = b""
        self.headers: dict[bytes, bytes] = {}
        """The value of each header. The values of a repeated header are joined with commas."""
        self.size = 0
        """The bytes of the path and of the headers that have arrived."""

    def text(self, name: bytes) -> str:
        """Returns the value of the header with this lower-case name, or "" if it is absent."""
        return self.headers.get(name, b"").decode("latin-1").rstrip(" \t")

    def check(self) -> None:
        """Raises unless the whole head is within the limit and names one host.

        It also ends the connection after a chunked body from HTTP/1.0, where a proxy on the way may
        have seen another end of the request.
        """
        if self.size > HEAD_BYTES:
            raise HeadTooLargeError
        host = self.headers.get(b"host")
        if (host is None and not self.is_http_1_0) or (host and b"," in host):
            raise InvalidRequestError("the request must have exactly one Host header")
        if self.is_http_1_0 and b"transfer-encoding" in self.headers:
            self.keeps_alive = False

    @property
    def expects_continue(self) -> bool:
        """Whether the caller waits for 100 Continue, which HTTP/1.0 does not have."""
        return not self.is_http_1_0 and "100-continue" in self.text(b"expect").lower()
