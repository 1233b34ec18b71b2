"""Lets a second core fill a cache while the caller does other work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from boxscore.core.threads import ThreadPool

_pool = ThreadPool(2, "boxscore-warm-up")


@contextmanager
def warming_up(read: Callable[[], object]) -> Iterator[None]:
    """Calls `read` in another thread while the block runs, and waits for it at the block's end.

    `read` must only fill caches, such as cached properties, that the caller reads after the block.
    If it fails or does not start in time, that later reading does the work and raises any error. It
    saves time only where NumPy or the engine releases the GIL.
    """
    reading = _pool.submit(read)
    yield
    if reading.has_started:
        reading.wait()
    reading.cancel()
