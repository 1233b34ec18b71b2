"""Fails the small calls of an `AsyncClient` at their deadlines."""

import asyncio
import time
from typing import TypeAlias

from boxscore.core.results import ScoreResult
from boxscore.sdk.coalescer import Waiter, settle

LoopWaiter: TypeAlias = Waiter[asyncio.Future[ScoreResult]]
"""A small call that waits on an asyncio future."""

UNTIMED_SECONDS = 0.02
"""How long a call may wait before it is given a timer for its deadline."""


class Timeouts:
    """The deadlines of small asyncio calls.

    A timer costs much beside a small call, so only a call that is still waiting after
    UNTIMED_SECONDS gets one.
    """

    def __init__(self) -> None:
        self._untimed: dict[asyncio.AbstractEventLoop, list[LoopWaiter]] = {}
        """The calls of each event loop that have no timer yet."""

    def add(self, waiter: LoopWaiter, loop: asyncio.AbstractEventLoop) -> None:
        """Makes sure that the waiter fails with `DeadlineExceededError` at its deadline."""
        if waiter.call.timeout < UNTIMED_SECONDS:
            _start_timer(waiter, loop)
        elif loop in self._untimed:
            self._untimed[loop].append(waiter)
        else:
            for closed in [each for each in list(self._untimed) if each.is_closed()]:
                self._untimed.pop(closed, None)
            # In this order, Ctrl-C cannot leave a list that nothing will look at.
            loop.call_later(UNTIMED_SECONDS, self._start_timers, loop)
            self._untimed[loop] = [waiter]

    def _start_timers(self, loop: asyncio.AbstractEventLoop) -> None:
        """Gives a timer to each of the loop's calls that has none and is still waiting."""
        for waiter in self._untimed.pop(loop, ()):
            if not waiter.future.done():
                _start_timer(waiter, loop)


def _start_timer(waiter: LoopWaiter, loop: asyncio.AbstractEventLoop) -> None:
    """Starts a timer that fails the waiter at its deadline, unless it is done before."""
    seconds = waiter.deadline - time.monotonic()
    timer = loop.call_later(seconds, lambda: settle([(waiter, waiter.call.timeout_error())]))
    waiter.future.add_done_callback(lambda _: timer.cancel())
