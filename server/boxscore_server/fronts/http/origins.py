"""Which web pages may call the JSON API."""

from aiohttp import web

from boxscore.errors import BoxScoreError


class OriginError(BoxScoreError):
    code = "PERMISSION_DENIED"
    http_status = 403
    reason = "forbidden_origin"


class Origins:
    def __init__(self, listed: str) -> None:
        self._listed = {origin.strip().rstrip("/").lower() for origin in listed.split(",")} - {""}

    def headers_for(self, request: web.Request) -> dict[str, str]:
        """The CORS headers of the reply. Raises for a page that may not call."""
        origin = request.headers.get("Origin")
        if origin is None:
            return {}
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
        is_ours = request.headers.get("Sec-Fetch-Site") == "same-origin"
        if is_ours or origin.partition("://")[2] == request.host:
            return {}
        raise OriginError("this page's origin may not call the service; list it in --cors-origins")
