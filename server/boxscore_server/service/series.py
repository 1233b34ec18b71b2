"""Series that are counted for every request, on the event loop.

prometheus-client's own take locks and search their buckets in turn, which is dear beside the rest
of a small call.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString


class Counters(Collector):
    def __init__(self, name: str, help: str, *labels: str) -> None:
        self._name, self._help, self._labels = name, help, labels
        self.by_labels: dict[tuple[str, ...], int] = defaultdict(int)

    def collect(self) -> Iterator[Metric]:
        family = CounterMetricFamily(self._name, self._help, labels=self._labels)
        for labels, count in self.by_labels.items():
            family.add_metric(labels, count)
        yield family


class Histograms(Collector):
    """With one label at most."""

    def __init__(self, name: str, help: str, bounds: Sequence[float], *label: str) -> None:
        self._name, self._help, self._label = name, help, label
        self._bounds = [*(round(bound, 9) for bound in bounds), float("inf")]
        self._counts: dict[str, list[float]] = defaultdict(lambda: [0] * (len(bounds) + 2))
        """For each value of the label, the count in each bucket, and then the sum."""
        if not label:
            self._counts[""]

    def observe(self, value: float, label: str = "") -> None:
        counts = self._counts[label]
        counts[bisect_left(self._bounds, value)] += 1
        counts[-1] += value

    def collect(self) -> Iterator[Metric]:
        family = HistogramMetricFamily(self._name, self._help, labels=self._label)
        for label, (*counts, total) in self._counts.items():
            buckets = zip(map(floatToGoString, self._bounds), accumulate(counts), strict=True)
            family.add_metric([label] * len(self._label), list(buckets), total)
        yield family
