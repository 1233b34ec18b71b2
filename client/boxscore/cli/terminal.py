"""Progress bars, and text that is safe to print."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from boxscore.core.types import Progress

QUIET_SECONDS = 0.3
"""How long the work must last before a progress bar appears."""


def printable(text: str) -> str:
    """Returns the text with control characters escaped, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Draws a bar on stderr, if that is a terminal and the work takes a while.

    Until the work first reports, as while a kernel compiles, the bar pulses.
    """
    finished = threading.Event()
    latest: list[int | None] = [0, None]

    def draw() -> None:
        """Redraws the bar until the work has finished. It runs in a thread of its own."""
        if not sys.stderr.isatty() or finished.wait(QUIET_SECONDS):
            return
        from rich import console, markup, progress

        stderr = console.Console(stderr=True)
        with progress.Progress(console=stderr, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(markup.escape(printable(description)), total=None)
            while not finished.wait(0.1):
                bar.update(task, completed=latest[0], total=latest[1])

    def advance(done: int, total: int) -> None:
        """Records how much of the work is done, for the next redraw."""
        latest[:] = done, total

    thread = threading.Thread(target=draw)
    thread.start()
    try:
        yield advance
    finally:
        finished.set()
        thread.join()
