"""Spreads a range of work over the cores."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(available_cores(), "boxscore-cpu")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def spread(work: Callable[[int, int], object], count: int, grain: int, threads: int) -> None:
    """Calls `work(start, stop)` on each grain of the range. The caller's thread takes part."""
    grains = -(-count // grain)
    grain = -(-count // grains) if grains else grain  # evened out
    starts = iter(range(0, count, grain))

    def take_grains() -> None:
        for start in starts:
            work(start, min(start + grain, count))

    helpers: list[Future[None]] = []
    with suppress(RuntimeError):  # no thread can start once the main thread has ended
        helpers.extend(_pool().submit(take_grains) for _ in range(min(threads, grains) - 1))
    take_grains()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
