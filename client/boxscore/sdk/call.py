"""The deadline and the cancellation of one call, shared by all the requests that it makes."""

import math
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import TypeVar

from boxscore.core.options import number_between
from boxscore.core.types import Progress
from boxscore.errors import DeadlineExceededError

Value = TypeVar("Value")

LONGEST_TIMEOUT = 1e6


def checked_timeout(seconds: float) -> float:
    return number_between(0, LONGEST_TIMEOUT, seconds, "timeout")


def seconds_until(deadline: float) -> float | None:
    return None if deadline == math.inf else deadline - time.monotonic()


class Call:
    __slots__ = (
        "cancelled",
        "ends_at",
        "is_patient",
        "progress",
        "timeout",
        "wanted",
    )

    def __init__(
        self, default_timeout: float, timeout: float | None, progress: Progress | None = None
    ) -> None:
        """`timeout` bounds the whole call. Without it, each request has `default_timeout`."""
        self.timeout = default_timeout if timeout is None else checked_timeout(timeout)
        self.ends_at = math.inf if timeout is None else time.monotonic() + timeout
        self.is_patient = timeout is not None
        """Whether to keep trying a service that has never answered."""
        self.progress = progress
        self.cancelled = False
        self.wanted: Callable[[], bool] | None = None

    def shared(self, deadline: float, wanted: Callable[[], bool]) -> "Call":
        """A copy for a merged request, which goes on as long as `wanted` returns True."""
        call = Call(self.timeout, None)
        call.ends_at, call.is_patient, call.wanted = deadline, self.is_patient, wanted
        return call

    def deadline(self) -> float:
        """When a request that starts now must end."""
        return self.ends_at if self.ends_at < math.inf else time.monotonic() + self.timeout

    def time_left(self, deadline: float) -> float:
        """The seconds until the deadline. Raises if it has passed, or the call was cancelled."""
        if self.cancelled or (self.wanted and not self.wanted()):
            raise CancelledError
        if (seconds := deadline - time.monotonic()) <= 0:
            raise self.expired()
        return seconds

    def wait(self, future: "Future[Value]", deadline: float) -> Value:
        try:
            future.exception(seconds_until(deadline))
        except TimeoutError:
            raise self.expired() from None
        return future.result()

    def expired(self) -> DeadlineExceededError:
        return DeadlineExceededError(
            f"no answer within {self.timeout:.3g} s; raise timeout, or check the service's load"
        )

    def cancel(self) -> None:
        self.cancelled = True
