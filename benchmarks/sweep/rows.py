"""A row of the sweep's table, and how it is timed."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.results import quantity
from benchmarks.timing import Call, medians, seconds

SIZES = (1, 1000, 100_000, 1_000_000)
FEWER = 100_000
"""The most items where a million would only repeat a slow answer, as with a file for each image."""
_SLOW_SECONDS = 1.5

HEADER = (
    f"| path | {' | '.join(f'{size:,}' for size in SIZES)} | ns an item, at most items |\n"
    f"{'|---' * (len(SIZES) + 2)}|"
)


class Row(NamedTuple):
    name: str
    prepare: Callable[[int], Call]
    """Makes the input of so many items, untimed, and returns the call to time."""
    most: int = SIZES[-1]

    def timed(self) -> str:
        """Its line of the table."""
        times = {size: self._seconds(size) for size in SIZES if size <= self.most}
        cells = [quantity(times[size], "s") if size in times else "" for size in SIZES]
        each = times[max(times)] / max(times)
        return f"| {self.name} | {' | '.join(cells)} | {each * 1e9:,.1f} |"

    def _seconds(self, size: int) -> float:
        """The first call may load or compile, so only one that is slow in any case stands alone."""
        first = seconds(call := self.prepare(size))
        return first if size >= FEWER and first > _SLOW_SECONDS else medians([call], rounds=1)[0]
