"""Lets a second core fill a cache while the caller does other work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread


@contextmanager
def warming_up(read: Callable[[], object]) -> Iterator[None]:
    """Calls `read` in another thread while the block runs, and waits for it at the block's end.

    `read` must only fill caches, such as cached properties, that the caller reads after the block.
    If it fails or no thread can start, that later reading does the work and raises any error. It
    saves time only where NumPy or the engine releases the GIL.
    """

    def try_to_read() -> None:
        """Calls `read`, and leaves any error for the caller to meet."""
        with suppress(Exception):
            read()

    thread = Thread(target=try_to_read, name="boxscore-warm-up")
    with suppress(RuntimeError):  # Python starts no thread while it exits.
        thread.start()
    yield
    if thread.is_alive():
        thread.join()
