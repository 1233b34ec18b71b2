"""A Prometheus histogram that takes a whole batch of observations at once.

The library's own takes one value in each call, under two locks, which would be a tenth of the time
of a small request. This one has no lock, so only the event loop may use it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString


class Histogram(Collector):
    """The counts of values in buckets, with a series for each combination of the labels' values."""

    def __init__(self, name: str, help: str, bounds: Sequence[float], labels: Sequence[str]):
        """Takes each bucket's upper bound in ascending order. A last bucket takes the rest."""
        self._name, self._help, self._labels = name, help, labels
        self._bounds = [*map(float, bounds), float("inf")]
        self._counts: dict[tuple[str, ...], list[int]] = defaultdict(self._no_counts)
        self._sums: dict[tuple[str, ...], float] = defaultdict(float)
        if not labels:
            self._counts[()] = self._no_counts()

    def observe(self, value: float, *labels: str, times: int = 1) -> None:
        """Records one value, as if it had been seen this many times."""
        self._counts[labels][bisect_left(self._bounds, value)] += times
        self._sums[labels] += value * times

    def observe_each(self, values: Sequence[float], *labels: str) -> None:
        """Records each of the values once."""
        counts, bounds = self._counts[labels], self._bounds
        for value in values:
            counts[bisect_left(bounds, value)] += 1
        self._sums[labels] += sum(values)

    def collect(self) -> Iterator[HistogramMetricFamily]:
        """Yields the series, for a scrape."""
        family = HistogramMetricFamily(self._name, self._help, labels=self._labels)
        for labels, counts in self._counts.items():
            buckets = zip(map(floatToGoString, self._bounds), accumulate(counts), strict=True)
            family.add_metric(labels, list(buckets), self._sums[labels])
        yield family

    def _no_counts(self) -> list[int]:
        """Returns the counts of a new series."""
        return [0] * len(self._bounds)
