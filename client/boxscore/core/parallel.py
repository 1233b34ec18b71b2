"""Spreads work over the cores, through one shared pool of threads.

That gains time only where the work releases the GIL, as the kernels do, and NumPy on large arrays.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from boxscore.core.threads import ThreadPool


def available_cores() -> int:
    """Counts the CPU cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_pool = ThreadPool(available_cores(), "boxscore-cpu")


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

    helpers = [_pool.submit(take_chunks) for _ in range(min(threads, chunks) - 1)]
    try:
        work(0, chunk_size)
        take_chunks()
    finally:
        deque(starts, maxlen=0)  # After an error or Ctrl-C, the helpers take no more chunks.
    for helper in helpers:
        if helper.has_started:  # One that starts later finds no chunk.
            helper.result()


def in_parallel(*calls: Callable[[], Any]) -> list[Any]:
    """Makes the calls on several cores, and returns their results in order.

    The first call runs in the caller's thread, so it is the place for one that waits and may be
    interrupted.
    """
    results: list[Any] = [None] * len(calls)

    def call(at: int, _: int) -> None:
        """Makes one of the calls, and keeps its result."""
        results[at] = calls[at]()

    parallel_for(call, len(calls), 1, available_cores())
    return results


@contextmanager
def warming_up(read: Callable[[], object]) -> Iterator[None]:
    """Calls `read` in another thread while the block runs, and waits for it at the block's end.

    `read` must only fill caches, such as cached properties, that the caller reads after the block.
    If it fails or does not start in time, that later reading does the work and raises any error.
    """
    reading = _pool.submit(read)
    yield
    if reading.has_started:
        reading.wait()
    reading.cancel()
