"""Settings of the interpreter and the allocator. They affect the whole process, so only the server
sets them, never the embedded engine.
"""

import asyncio
import ctypes
import gc
import platform
import resource
import sys
from collections.abc import Callable
from contextlib import suppress

MOST_FILES, OWN_FILES = 1 << 15, 128

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune_process() -> None:
    # A busy thread otherwise keeps the event loop from the GIL for 5 ms at every turn.
    sys.setswitchinterval(0.0002)
    # By default the requests in flight are alone enough to start a collection, again and again.
    gc.set_threshold(20_000)
    if _GLIBC:
        # Each message would otherwise be mapped, faulted in page by page, and unmapped.
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        _GLIBC.mallopt(_M_ARENA_MAX, 2)


def connections_a_front() -> int:
    """Raises the limit on open files as far as it goes, and shares it out."""
    allowed, highest = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_FILES if highest == resource.RLIM_INFINITY else min(highest, MOST_FILES)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), highest))
    allowed = min(resource.getrlimit(resource.RLIMIT_NOFILE)[0], MOST_FILES)
    return max(1, (allowed - OWN_FILES) // 2)


def freeze_heap() -> None:
    """Keeps the objects that torch and numba have loaded out of later garbage collections."""
    gc.collect()
    gc.freeze()
    gc.enable()


async def return_free_memory(seconds_quiet: Callable[[], float]) -> None:
    """Hands freed memory back to the system now and then, until cancelled."""
    while True:
        await asyncio.sleep(2)
        # Between bursts of large requests, trimmed pages would only be faulted in again.
        if _GLIBC and seconds_quiet() > 8:
            await asyncio.to_thread(_GLIBC.malloc_trim, 0)
