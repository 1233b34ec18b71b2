"""The deadline and the cancellation of one SDK call, which all of its requests share."""

import math
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import TypeVar

from boxscore.core.options import number_between
from boxscore.core.threads import SafeFuture
from boxscore.core.types import Progress
from boxscore.errors import DeadlineExceededError

Value = TypeVar("Value")

MAX_TIMEOUT = 1e6
"""The longest timeout that is accepted, in seconds."""


def checked_timeout(seconds: float) -> float:
    """Returns the timeout as a float, or raises if it is not a number from 0 to MAX_TIMEOUT."""
    return number_between(0, MAX_TIMEOUT, seconds, "timeout")


def seconds_until(deadline: float) -> float | None:
    """Returns the seconds left until a `time.monotonic` deadline, or None if it is infinite."""
    return None if deadline == math.inf else deadline - time.monotonic()


class Call:
    """The state of one call of a client's method, which may make many requests.

    All deadlines are times of `time.monotonic`.
    """

    __slots__ = (
        "cancelled",
        "ends_at",
        "has_own_timeout",
        "is_wanted",
        "progress",
        "timeout",
    )

    def __init__(
        self, default_timeout: float, timeout: float | None, progress: Progress | None = None
    ) -> None:
        """Starts the clock.

        `timeout` is the seconds for the whole call. If it is None, the call has no deadline, and
        each of its requests gets `default_timeout` seconds.
        """
        self.timeout = default_timeout if timeout is None else checked_timeout(timeout)
        """The seconds for the whole call if `has_own_timeout`, and otherwise for each request."""
        self.ends_at = math.inf if timeout is None else time.monotonic() + timeout
        """The deadline of the whole call, which is infinite if only its requests have deadlines."""
        self.has_own_timeout = timeout is not None
        """Whether the caller gave a timeout.

        If so, even a service that never answered is retried.
        """
        self.progress = progress
        self.cancelled = False
        self.is_wanted: Callable[[], bool] | None = None
        """A test of whether any caller still waits. Only a merged request has one."""

    def for_merged_request(self, deadline: float, is_wanted: Callable[[], bool]) -> "Call":
        """Returns a call for a request that several callers share.

        It ends at `deadline`, or as soon as `is_wanted` returns False.
        """
        call = Call(self.timeout, None)
        call.ends_at, call.is_wanted = deadline, is_wanted
        call.has_own_timeout = self.has_own_timeout
        return call

    def deadline(self) -> float:
        """Returns the time by which a request that starts now must end."""
        return self.ends_at if self.ends_at < math.inf else time.monotonic() + self.timeout

    def time_left(self, deadline: float) -> float:
        """Returns the seconds until the deadline.

        Raises if it has passed or the call is cancelled.
        """
        if self.cancelled or (self.is_wanted and not self.is_wanted()):
            raise CancelledError
        if (seconds := deadline - time.monotonic()) <= 0:
            raise self.timeout_error()
        return seconds

    def wait(self, future: SafeFuture[Value], deadline: float) -> Value:
        """Returns the future's result, or raises `DeadlineExceededError` at the deadline."""
        if not future.wait(seconds_until(deadline)):
            raise self.timeout_error()
        return future.result()

    def timeout_error(self) -> DeadlineExceededError:
        """Returns the error to raise when this call has run out of time."""
        return DeadlineExceededError(
            f"no answer within {self.timeout:.3g} s; give a longer timeout, or check the load"
        )

    def cancel(self) -> None:
        """Marks the call as cancelled, so that its requests stop at their next check."""
        self.cancelled = True
