"""Bounds the memory of large requests, from their first byte until their reply has been sent."""

import time
from typing import Self

from boxscore.core.results import Result, arrays_of
from boxscore.errors import OverloadedError

TOTAL_BYTES = 1 << 30
FREE_BYTES = 1 << 16
"""A request within this is never refused here, however many large ones there are."""


class Budget:
    def __init__(self) -> None:
        self.held = 0
        self._released_at = 0.0

    def release(self, size: int) -> None:
        self.held -= size
        self._released_at = time.monotonic()

    def seconds_unused(self) -> float:
        return 0.0 if self.held else time.monotonic() - self._released_at


class Claim:
    """One request's share of the budget."""

    __slots__ = ("_budget", "_held", "_wanted")

    def __init__(self, budget: Budget) -> None:
        self._budget, self._wanted, self._held = budget, 0, 0

    def add(self, size: int) -> None:
        self._wanted += size
        if self._wanted <= FREE_BYTES:
            return
        others = self._budget.held - self._held
        if others and others + self._wanted > TOTAL_BYTES:
            raise OverloadedError("too many large requests at once; try again", 0.5)
        self._budget.held, self._held = others + self._wanted, self._wanted

    def add_reply(self, result: Result, is_packed: bool) -> int:
        """Claims the memory of a result and of the copies made to send it. Returns that size."""
        size = (3 if is_packed else 8) * sum([array.nbytes for array in arrays_of(result)])
        self.add(size)
        return size

    def release(self, *_: object) -> None:
        if self._held:
            self._budget.release(self._held)
        self._wanted = self._held = 0

    def __bool__(self) -> bool:
        return self._held > 0

    def __enter__(self) -> Self:
        return self

    __exit__ = release
