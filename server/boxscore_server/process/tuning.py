"""Tunes the interpreter and the memory allocator for serving.

These settings affect the whole process, so the embedded engine never makes them.
"""

import asyncio
import ctypes
import gc
import platform
import resource
import sys
from collections.abc import Callable
from contextlib import suppress

MAX_FILES = 1 << 15
"""The highest limit on open files that the server asks for."""
OWN_FILES = 128
"""How many open files are kept for the server's own use, and not for connections."""

_M_TRIM_THRESHOLD = -1
"""The number of glibc's `mallopt` parameter of this name, as are the next two."""
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
"""The C library if it is glibc, and otherwise None."""


def tune_process() -> None:
    """Sets the GIL's switch interval, the garbage collector's threshold and malloc's limits."""
    # A busy thread otherwise keeps the event loop from the GIL for 5 ms at a time.
    sys.setswitchinterval(0.0002)
    # At the default threshold, the requests in flight would keep starting garbage collections.
    gc.set_threshold(20_000)
    if _GLIBC:
        # Each message would otherwise be mapped, faulted in page by page, and unmapped.
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        _GLIBC.mallopt(_M_ARENA_MAX, 2)


def connections_per_front() -> int:
    """Raises the limit on open files, and returns how many connections each front may accept."""
    allowed, highest = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_FILES if highest == resource.RLIM_INFINITY else min(highest, MAX_FILES)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), highest))
    allowed = min(resource.getrlimit(resource.RLIMIT_NOFILE)[0], MAX_FILES)
    return max(1, (allowed - OWN_FILES) // 2)


def freeze_heap() -> None:
    """Exempts all live objects, such as torch's and numba's, from later garbage collections.

    It also turns the collector back on, which is off during start-up.
    """
    gc.collect()
    gc.freeze()
    gc.enable()


async def return_free_memory(seconds_quiet: Callable[[], float]) -> None:
    """Hands freed memory back to the operating system every few seconds, until cancelled.

    It does so only while `seconds_quiet`, the time since the last large request, is long.
    """
    while True:
        await asyncio.sleep(2)
        # Between bursts of large requests, trimmed pages would only be faulted in again.
        if _GLIBC and seconds_quiet() > 8:
            await asyncio.to_thread(_GLIBC.malloc_trim, 0)
