"""Bounds the memory of large requests, from their first byte until their reply has been sent."""

import mmap
import sys
import time
from collections.abc import Callable
from pathlib import Path

from boxscore.errors import OverloadedError

TOTAL_BYTES = 1 << 30
FREE_BYTES = 1 << 16
"""A request within this is never refused here, however many large ones there are."""
MODEST_BYTES, RESERVED_BYTES = 1 << 25, 1 << 27
"""Huge requests leave room for modest ones, such as those of the SDK's bulk scoring."""
GRACE_SECONDS, GRACE_BYTES_A_SECOND = 2.0, 20e6
"""A claim that has waited for its caller for longer gives way to one that needs the room."""


class Budget:
    def __init__(self) -> None:
        self.held = 0
        self.waiting: dict[Claim, tuple[float, Callable[[], object]]] = {}
        """The claims that wait for their callers, oldest first: since when, and how to hang up."""
        self._released_at = 0.0

    def grow(self, claim: "Claim", size: int) -> None:
        room = TOTAL_BYTES - RESERVED_BYTES * (size > MODEST_BYTES)

        def fits() -> bool:
            others = self.held - claim.held
            return not others or others + size <= room

        if not fits():
            for slow, (since, hang_up) in list(self.waiting.items()):
                grace = GRACE_SECONDS + slow.held / GRACE_BYTES_A_SECOND
                if slow is not claim and since + grace < time.monotonic() and not fits():
                    slow.release()
                    hang_up()
        if not fits():
            raise OverloadedError("too many large requests at once; try again", 0.5)
        self.held += size - claim.held

    def release(self, claim: "Claim") -> None:
        self.held -= claim.held
        self.waiting.pop(claim, None)
        self._released_at = time.monotonic()

    def unclaimed_bytes(self) -> int:
        """The memory of the process that no claim accounts for. Only Linux tells."""
        if sys.platform != "linux":
            return 0
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE - self.held

    def seconds_unused(self) -> float:
        return 0.0 if self.held else time.monotonic() - self._released_at


class Claim:
    """One request's share of the budget."""

    __slots__ = ("_budget", "held", "wanted")

    def __init__(self, budget: Budget) -> None:
        self._budget, self.wanted, self.held = budget, 0, 0

    def add(self, size: int) -> None:
        self.wanted += size
        if self.wanted > FREE_BYTES:
            self._budget.grow(self, self.wanted)
            self.held = self.wanted

    def wait_for_caller(self, hang_up: Callable[[], object]) -> None:
        """Says that only the caller's upload or download now keeps the memory in use."""
        if self.held:
            self._budget.waiting.setdefault(self, (time.monotonic(), hang_up))

    def stop_waiting(self) -> None:
        self._budget.waiting.pop(self, None)

    def release(self) -> None:
        if self.held:
            self._budget.release(self)
        self.wanted = self.held = 0
