"""Turns a labeling tool's HTTP replies into values, or into errors that never hold the token."""

from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
import urllib3

from boxscore.errors import AuthenticationError, InvalidRequestError, UnavailableError
from boxscore.watch.errors import NotFoundError, RefusedError

Reply = TypeVar("Reply")

TIMEOUTS = (10, 60)
"""The seconds to wait for a connection, and for each part of a reply."""
_RATE_LIMIT_SECONDS = 5
"""How long to wait after a 429 that does not say."""
_LONGEST_WAIT_SECONDS = 3600
_QUOTED_CHARACTERS = 200


class Replies:
    """The address of a labeling tool, the token for it, and the meaning of its replies."""

    def __init__(self, tool: str, url: str, token: str, variable: str) -> None:
        """Checks the URL and the token. Errors name the `tool`, and the token's `variable`."""
        self.url, self.token = url.strip().rstrip("/"), token.strip()
        self._tool, self._variable = tool, variable
        self.secrets = [self.token]
        """The texts that are cut out of whatever the tool says."""
        if not self.token:
            raise InvalidRequestError(f"set the variable {variable} to a token of {tool}")
        if not all("!" <= one <= "~" for one in self.token):
            raise InvalidRequestError(f"{variable} holds a space or another stray character")
        if not _is_plain_address(self.url):
            raise InvalidRequestError(
                f"--url must be the address of {tool}, such as http://localhost:8080, with no "
                "user, password or query"
            )

    def read(self, send: Callable[[], urllib3.BaseHTTPResponse], kind: type[Reply]) -> Reply:
        """Sends a request, and decodes the JSON of its reply as `kind`.

        Raises:
            UnavailableError: If the same request may work later.
            AuthenticationError: If the token is wrong or has expired.
            RefusedError: For any other refusal, and for a redirect, which is never followed.
        """
        where = f"{self._tool} at {self.url}"
        try:
            reply = send()
            body = reply.data
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise UnavailableError(f"cannot reach {where}: {self._quote(str(error))}") from None
        if 200 <= reply.status < 300:
            try:
                return msgspec.json.decode(body, type=kind)
            except (ValueError, RecursionError) as error:
                cause = self._quote(str(error))
                raise UnavailableError(f"{where} did not answer as its API does: {cause}") from None
        detail = _detail(body)
        said = f"{reply.status} {self._quote(detail)}".strip()
        if reply.status == 401:
            raise AuthenticationError(f"{where} refused the token in {self._variable}: {said}")
        if reply.status in (408, 429) or reply.status >= 500:
            raise UnavailableError(f"{where} answered {said}", _retry_after(reply))
        if reply.status < 400:
            target = self._quote(reply.headers.get("Location", "").partition("?")[0])
            raise RefusedError(
                f"{where} redirects to {target}. The token goes only to --url, so give the "
                "tool's final address there."
            )
        # A proxy also answers 404 while the tool restarts, but not in JSON.
        is_gone = reply.status == 404 and detail
        raise (NotFoundError if is_gone else RefusedError)(f"{where} answered {said}")

    def _quote(self, text: str) -> str:
        """Returns the start of a text that came from the tool, without any token."""
        for secret in self.secrets:
            text = text.replace(secret, "[token]")
        return text[:_QUOTED_CHARACTERS]


def _is_plain_address(url: str) -> bool:
    """Tells whether a URL is HTTP or HTTPS, and has no part in which a secret could be."""
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and has_host and not set("@?# ") & set(url)


def _detail(body: bytes) -> str:
    """Returns the cause that an error's JSON gives, or nothing for a proxy's HTML page."""
    try:
        said = msgspec.json.decode(body)
    except (ValueError, RecursionError):
        return ""
    return str(said.get("detail", said) if isinstance(said, dict) else said)


def _retry_after(reply: urllib3.BaseHTTPResponse) -> float:
    """Returns the seconds that the tool asks its callers to wait."""
    try:
        asked = urllib3.Retry().get_retry_after(reply)
    except urllib3.exceptions.InvalidHeader:
        asked = None
    if asked is None:
        return _RATE_LIMIT_SECONDS if reply.status == 429 else 0
    return min(asked, _LONGEST_WAIT_SECONDS)
