"""Decides which web pages may call the JSON API."""

import logging
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from boxscore.errors import BoxScoreError
from boxscore_server.fronts.http.head import RequestHead
from boxscore_server.service.settings import Settings

MAX_LOGGED = 100
"""The most refused origins that are logged, each once."""
PRIVATE_DOMAINS = (".localhost", ".local", ".internal")
"""The endings of host names that nobody can register on the internet."""

log = logging.getLogger(__name__)


class OriginError(BoxScoreError):
    """A browser called from a page whose origin is not allowed."""

    code = "PERMISSION_DENIED"
    http_status = 403
    reason = "forbidden_origin"


class Origins:
    """The CORS policy: the server's own page may call, and so may the origins in the settings."""

    def __init__(self, settings: Settings) -> None:
        self._listed, self._has_token = settings.origins, bool(settings.token)
        self._logged: set[str] = set()

    def headers_for(self, head: RequestHead) -> dict[str, str]:
        """Returns the CORS headers for a request's reply, or raises `OriginError` to refuse it."""
        if b"origin" not in head.headers:
            return {}
        origin = head.text(b"origin")
        if origin.lower() in self._listed or "*" in self._listed:
            return {
                "Access-Control-Allow-Origin": origin if "*" not in self._listed else "*",
                # A listed page may send any header, such as Content-Encoding or traceparent.
                "Access-Control-Allow-Headers": head.text(b"access-control-request-headers"),
                "Access-Control-Allow-Methods": "POST",
                "Access-Control-Expose-Headers": "Retry-After",
                "Access-Control-Max-Age": "600",
                "Vary": "Origin",
            }
        # A proxy may rewrite Host, but the browser also says whether this server sent the page.
        has_own_host = origin.partition("://")[2] == head.text(b"host")
        is_same_origin = has_own_host or head.text(b"sec-fetch-site") == "same-origin"
        if is_same_origin and (self._has_token or not _could_be_rebound(origin)):
            return {}
        if origin not in self._logged and len(self._logged) < MAX_LOGGED:
            self._logged.add(origin)
            log.warning("refused a page from %.200a, which --cors-origins does not list", origin)
        raise OriginError("this page's origin may not call the service; list it in --cors-origins")


def _could_be_rebound(origin: str) -> bool:
    """Says whether an attacker's page could have this origin, through DNS rebinding.

    An attacker can point a name that they own at this machine, which makes their page look like the
    server's. That cannot be done with an IP address, with a name that nobody can register, or under
    TLS.
    """
    with suppress(ValueError):
        parts = urlsplit(origin)
        host = parts.hostname or ""
        if parts.scheme == "https" or "." not in host or host.endswith(PRIVATE_DOMAINS):
            return False
        ip_address(host)
        return False
    return True
