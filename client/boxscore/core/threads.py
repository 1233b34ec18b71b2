"""Runs a range of work on several cores, through one shared pool of threads."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any


def available_cores() -> int:
    """Counts the CPU cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    """Returns the process's pool of helper threads, which is made on first use."""
    return ThreadPoolExecutor(available_cores(), "boxscore-cpu")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def parallel_for(
    work: Callable[[int, int], object], count: int, chunk_size: int, threads: int
) -> None:
    """Splits range(count) into chunks, calls `work(start, stop)` on each, and waits for them all.

    A chunk has at most `chunk_size` items. Up to `threads` threads take chunks. The caller's is one
    of them, and takes the first.
    """
    chunks = -(-count // chunk_size)
    if chunks <= 1:
        if count:
            work(0, count)
        return
    chunk_size = -(-count // chunks)  # Chunks of equal size keep the threads equally busy.
    starts = iter(range(chunk_size, count, chunk_size))

    def take_chunks() -> None:
        """Works on the chunks that no other thread has taken, until none is left."""
        for start in starts:
            work(start, min(start + chunk_size, count))

    helpers: list[Future[None]] = []
    with suppress(RuntimeError):  # No thread can start once the main thread has ended.
        helpers.extend(_pool().submit(take_chunks) for _ in range(min(threads, chunks) - 1))
    work(0, chunk_size)
    take_chunks()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


def in_parallel(*calls: Callable[[], Any]) -> list[Any]:
    """Makes the calls on several cores, and returns their results in order.

    That gains time only where they release the GIL, as NumPy does for large arrays. The first
    call runs in the caller's thread, so it is the place for one that waits and may be interrupted.
    """
    results: list[Any] = [None] * len(calls)

    def call(at: int, _: int) -> None:
        """Makes one of the calls, and keeps its result."""
        results[at] = calls[at]()

    parallel_for(call, len(calls), 1, available_cores())
    return results
