"""Fails the waiting calls of an event loop at their deadlines."""

import asyncio
import time
from typing import TypeAlias

from boxscore.core.results import ScoreResult
from boxscore.sdk.coalescer import Waiter, settle

LoopWaiter: TypeAlias = Waiter[asyncio.Future[ScoreResult]]

UNTIMED_SECONDS = 0.02


class Timeouts:
    """A timer is dear beside a small call, so only the calls that outlast a moment get one."""

    def __init__(self) -> None:
        self._untimed: dict[asyncio.AbstractEventLoop, list[LoopWaiter]] = {}

    def add(self, waiter: LoopWaiter, loop: asyncio.AbstractEventLoop) -> None:
        if waiter.call.timeout < UNTIMED_SECONDS:
            _start_timer(waiter, loop)
        elif loop in self._untimed:
            self._untimed[loop].append(waiter)
        else:
            for closed in [each for each in list(self._untimed) if each.is_closed()]:
                self._untimed.pop(closed, None)
            self._untimed[loop] = [waiter]
            loop.call_later(UNTIMED_SECONDS, self._start_timers, loop)

    def _start_timers(self, loop: asyncio.AbstractEventLoop) -> None:
        for waiter in self._untimed.pop(loop):
            if not waiter.future.done():
                _start_timer(waiter, loop)


def _start_timer(waiter: LoopWaiter, loop: asyncio.AbstractEventLoop) -> None:
    seconds = waiter.deadline - time.monotonic()
    timer = loop.call_later(seconds, lambda: settle([(waiter, waiter.call.expired())]))
    waiter.future.add_done_callback(lambda _: timer.cancel())
