"""Records each request in the metrics, whether it succeeds, fails or is cancelled."""

import logging
import time

from boxscore.errors import BoxScoreError
from boxscore_server.service.telemetry import Telemetry

log = logging.getLogger(__name__)


class Accounting:
    """Counts and times a request, and hides the cause of an unexpected error from its caller."""

    __slots__ = ("_method", "_started", "_telemetry")

    def __init__(self, telemetry: Telemetry, method: str) -> None:
        self._telemetry, self._method = telemetry, method

    def __enter__(self) -> None:
        self._started = time.monotonic()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        seconds = time.monotonic() - self._started
        if not isinstance(error, Exception):
            self._telemetry.request_done(self._method, "CANCELLED" if error else "OK", seconds)
        elif isinstance(error, BoxScoreError):
            self._telemetry.request_failed(self._method, error, seconds)
        else:
            log.error("%s failed unexpectedly", self._method, exc_info=error)
            self._telemetry.request_done(self._method, BoxScoreError.code, seconds)
            raise BoxScoreError("internal error; the server's log has the cause") from None
