"""A row of the sweep's table, how it is timed, and the goal that it must meet."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.results import quantity
from benchmarks.timing import Call, medians, seconds

SIZES = (1, 1000, 100_000, 1_000_000)
FEWER = 100_000
"""The most items where a million would only repeat a slow answer, as with a file for each image."""
MAX_GROWTH = 4
"""The goal for a row's growth. Linear work has a growth of 1, and quadratic work one of 10.

The room between is for sorting, and for inputs that outgrow the processor's caches.
"""
_SLOW_SECONDS = 1.5

HEADER = (
    f"| path | {' | '.join(f'{size:,}' for size in SIZES)} | ns an item, at most items "
    f"| growth, at most {MAX_GROWTH} |\n"
    f"{'|---' * (len(SIZES) + 3)}|"
)


class Timing(NamedTuple):
    """The measured times of one row."""

    name: str
    times: dict[int, float]
    """The seconds that one call took, by its number of items."""

    @property
    def growth(self) -> float:
        """The time per item at the largest size, divided by that at a tenth of the size."""
        most = max(self.times)
        return self.times[most] / self.times[most // 10] / 10

    @property
    def is_missed(self) -> bool:
        return self.growth > MAX_GROWTH

    def line(self) -> str:
        """Formats the times as a line of the Markdown table."""
        times, most = self.times, max(self.times)
        cells = [quantity(times[size], "s") if size in times else "" for size in SIZES]
        cells.append(f"{times[most] / most * 1e9:,.1f}")
        cells.append(f"{self.growth:.1f}{' MISSED' if self.is_missed else ''}")
        return f"| {self.name} | {' | '.join(cells)} |"


class Row(NamedTuple):
    name: str
    prepare: Callable[[int], Call]
    """Makes the input of so many items, untimed, and returns the call to time."""
    most: int = SIZES[-1]

    def timed(self) -> Timing:
        """Times the row at each size up to its largest, and at a tenth of the largest."""
        sizes = {size for size in SIZES if size <= self.most} | {self.most // 10}
        return Timing(self.name, {size: self._seconds(size) for size in sorted(sizes)})

    def _seconds(self, size: int) -> float:
        """The first call may load or compile, so only one that is slow in any case stands alone."""
        first = seconds(call := self.prepare(size))
        return first if size >= FEWER and first > _SLOW_SECONDS else medians([call], rounds=1)[0]
