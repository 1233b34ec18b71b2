"""Which web pages may call the JSON API."""

import logging
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from boxscore.errors import BoxScoreError
from boxscore_server.fronts.http.connection import Head
from boxscore_server.service.settings import Settings

MOST_LOGGED = 100
PRIVATE_DOMAINS = (".localhost", ".local", ".internal")

log = logging.getLogger(__name__)


class OriginError(BoxScoreError):
    code = "PERMISSION_DENIED"
    http_status = 403
    reason = "forbidden_origin"


class Origins:
    def __init__(self, settings: Settings) -> None:
        self._listed, self._has_token = settings.origins, bool(settings.token)
        self._logged: set[str] = set()

    def headers_for(self, head: Head) -> dict[str, str]:
        """The CORS headers of the reply. Raises for a page that may not call."""
        if b"origin" not in head.headers:
            return {}
        origin = head.text(b"origin")
        if origin.lower() in self._listed or "*" in self._listed:
            return {
                "Access-Control-Allow-Origin": origin if "*" not in self._listed else "*",
                "Access-Control-Allow-Headers": "Authorization, Content-Type",
                "Access-Control-Allow-Methods": "POST",
                "Access-Control-Expose-Headers": "Retry-After",
                "Access-Control-Max-Age": "600",
                "Vary": "Origin",
            }
        # A proxy may rewrite Host, but the browser says whether the page is ours.
        is_ours = head.text(b"sec-fetch-site") == "same-origin"
        is_ours |= origin.partition("://")[2] == head.text(b"host")
        if is_ours and (self._has_token or not _could_be_rebound(origin)):
            return {}
        if origin not in self._logged and len(self._logged) < MOST_LOGGED:
            self._logged.add(origin)
            log.warning("refused a page from %.200a, which --cors-origins does not list", origin)
        raise OriginError("this page's origin may not call the service; list it in --cors-origins")


def _could_be_rebound(origin: str) -> bool:
    """A stranger can point a name of theirs at this machine, which makes their page seem ours.

    That fails for an address, for a name that nobody can buy, and under TLS.
    """
    with suppress(ValueError):
        parts = urlsplit(origin)
        host = parts.hostname or ""
        if parts.scheme == "https" or "." not in host or host.endswith(PRIVATE_DOMAINS):
            return False
        ip_address(host)
        return False
    return True
