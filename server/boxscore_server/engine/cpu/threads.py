"""Runs a range of work on several cores, through one shared pool of threads."""

import os
from collections import deque
from collections.abc import Callable

from boxscore.core.threads import ThreadPool


def available_cores() -> int:
    """Counts the CPU cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_pool = ThreadPool(available_cores(), "boxscore-cpu")
"""The process's helper threads. Ctrl-C in an embedded client's call leaves this pool usable."""


def parallel_for(
    work: Callable[[int, int], object], count: int, chunk_size: int, threads: int
) -> None:
    """Splits range(count) into chunks, calls `work(start, stop)` on each, and waits for them all.

    A chunk has at most `chunk_size` items. Up to `threads` threads take chunks, the caller's too.
    """
    chunks = -(-count // chunk_size)
    if chunks <= 1:
        if count:
            work(0, count)
        return
    chunk_size = -(-count // chunks)  # Chunks of equal size keep the threads equally busy.
    starts = iter(range(0, count, chunk_size))

    def take_chunks() -> None:
        """Works on the chunks that no other thread has taken, until none is left."""
        for start in starts:
            work(start, min(start + chunk_size, count))

    helpers = [_pool.submit(take_chunks) for _ in range(min(threads, chunks) - 1)]
    try:
        take_chunks()
    finally:
        deque(starts, maxlen=0)  # After an error or Ctrl-C, the helpers take no more chunks.
    for helper in helpers:
        if helper.has_started:  # One that starts later finds no chunk.
            helper.result()
