"""Bounds the memory of large requests, from their first byte until their reply has been sent."""

import mmap
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path

from boxscore.errors import OverloadedError

TOTAL_BYTES = 1 << 30
"""The memory that all large requests and their replies may hold together."""
UNCOUNTED_BYTES = 1 << 16
"""The size up to which a request takes nothing from the budget, and so is never refused by it."""
MEDIUM_BYTES = 1 << 25
"""The size up to which a request may use the whole budget. The SDK's bulk requests are smaller."""
KEPT_FOR_MEDIUM_BYTES = 1 << 27
"""The part of the budget that requests over MEDIUM_BYTES must leave free."""
GRACE_SECONDS = 2.0
"""How long a caller may take to upload or download before its memory can go to another request."""
GRACE_BYTES_PER_SECOND = 20e6
"""The speed at which a caller earns more time: one second for each so many bytes reserved."""


class Budget:
    """The memory that large requests share."""

    def __init__(self) -> None:
        self.held = 0
        """The bytes that all borrowers hold now."""
        self.waiting: dict[Borrower, float] = {}
        """The borrowers that wait only for their callers' uploads or downloads, oldest first.

        Each has the time at which it began to wait.
        """
        self._released_at = 0.0

    def grow(self, borrower: "Borrower", size: int) -> None:
        """Raises a borrower's share to `size` bytes, or raises `OverloadedError`.

        To make room, it first hangs up on callers that have been too slow to send or to read.
        """
        room = TOTAL_BYTES - KEPT_FOR_MEDIUM_BYTES if size > MEDIUM_BYTES else TOTAL_BYTES

        def fits() -> bool:
            """Says whether the budget has room for the new size. A lone request always fits."""
            others = self.held - borrower.held
            return not others or others + size <= room

        if not fits():
            for slow, since in list(self.waiting.items()):
                grace = GRACE_SECONDS + slow.held / GRACE_BYTES_PER_SECOND
                if slow is not borrower and since + grace < time.monotonic() and not fits():
                    slow.release()
                    slow.hang_up()
        if not fits():
            raise OverloadedError("too many large requests at once; try again", 0.5)
        self.held += size - borrower.held

    def release(self, borrower: "Borrower") -> None:
        """Takes back all the bytes that the borrower holds."""
        self.held -= borrower.held
        self.waiting.pop(borrower, None)
        self._released_at = time.monotonic()

    def unreserved_bytes(self) -> int:
        """Returns the process's resident bytes less those reserved, or 0 if this is not Linux."""
        if sys.platform != "linux":
            return 0
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE - self.held

    def seconds_unused(self) -> float:
        """Returns the seconds since any memory was last reserved, or 0 while some is."""
        return 0.0 if self.held else time.monotonic() - self._released_at


class Borrower(ABC):
    """Something that takes memory from the budget for one request at a time."""

    budget: Budget
    needed = 0
    """The bytes that the request has asked for so far."""
    held = 0
    """The bytes that count against the budget: 0 for a small request, or else `needed`."""

    @abstractmethod
    def hang_up(self) -> None:
        """Cuts off the request's caller, which has been too slow to send or to read."""

    def reserve(self, size: int) -> None:
        """Reserves `size` more bytes, or raises `OverloadedError` if the budget has no room."""
        self.needed += size
        if self.needed > UNCOUNTED_BYTES:
            self.budget.grow(self, self.needed)
            self.held = self.needed

    def wait_for_transfer(self) -> None:
        """Records that only the caller's upload or download now keeps the memory in use.

        If that takes too long while another request needs the memory, `hang_up` is called.
        """
        if self.held:
            self.budget.waiting.setdefault(self, time.monotonic())

    def stop_waiting(self) -> None:
        """Records that the upload has ended, so that the caller is not cut off as slow."""
        self.budget.waiting.pop(self, None)

    def release(self) -> None:
        """Gives all of the request's bytes back to the budget."""
        if self.held:
            self.budget.release(self)
        self.needed = self.held = 0
