"""The server's Prometheus metrics. docs/reference/operations.md says what each is for."""

import platform
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Info, ProcessCollector

from boxscore.errors import BoxScoreError
from boxscore.version import __version__
from boxscore_server.service.histogram import Histogram

SECONDS = [round(step * 10.0**power, 9) for power in range(-5, 2) for step in (1, 2.5, 5)]
"""The buckets of the histograms of time, from 10 µs to 50 s. The library's start only at 5 ms."""
REASONS = (
    "invalid_request",
    "invalid_box",
    "too_large",
    "unauthenticated",
    "forbidden_origin",
    "unavailable",
    "overloaded",
    "deadline_exceeded",
)
"""The reasons of the errors that count as rejections. An internal error is not one."""


class Telemetry:
    """The Prometheus metrics of one server process, in a registry of their own."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector("boxscore", registry=registry)

        def counter(name: str, help: str, *labels: str) -> Counter:
            return Counter(name, help, labels, "boxscore", registry=registry)

        def gauge(name: str, help: str, *labels: str) -> Gauge:
            return Gauge(name, help, labels, "boxscore", registry=registry)

        def histogram(name: str, help: str, buckets: Sequence[float], *labels: str) -> Histogram:
            registry.register(made := Histogram(f"boxscore_{name}", help, buckets, labels))
            return made

        self._pairs = counter("pairs", "Pairs of boxes scored")
        requests = counter("requests", "Requests finished", "method", "code")
        self._rejections = counter("rejections", "Requests refused", "reason")
        self.hang_ups = counter("hang_ups", "Slow or idle callers that were cut off", "front")
        """The counter of slow or idle callers that were cut off, by front."""
        self._latency = histogram("request_seconds", "Time to answer a request", SECONDS, "method")
        self.queue_wait = histogram(
            "queue_wait_seconds", "Time that a request waited in its queue", SECONDS
        )
        """The histogram of the seconds that each request waited in its queue."""
        self._compute = histogram("compute_seconds", "Time to run a batch", SECONDS, "device")
        sizes, counts = [4**n for n in range(13)], [2**n for n in range(12)]
        self._batch_pairs = histogram("batch_pairs", "Pairs in a batch", sizes)
        self._batch_requests = histogram("batch_requests", "Requests in a batch", counts)
        self._callers = gauge("open_callers", "Open gRPC calls, or HTTP connections", "front")
        self._queue_pairs = gauge("queue_pairs", "Pairs waiting", "queue")
        self.queue_limit = gauge("queue_limit_pairs", "Pairs that each queue can hold")
        self.held = gauge("held_bytes", "Memory reserved by large requests and their replies")
        """The gauge of the bytes that large requests have reserved from the memory budget."""
        self.gpu_memory = gauge("gpu_memory_bytes", "GPU memory held")
        self.gpu_failures = counter("gpu_failures", "GPU failures, for which the CPU answered")
        self.ready = gauge("ready", "1 while the server takes requests")
        self._build = Info("build", "Versions and device", (), "boxscore", registry=registry)

        # Finding a series by its labels takes the library longer than updating it.
        self._requests = cache(requests.labels)

        # Prometheus sees a series' first increase only if the series was there at 0 before.
        for reason in REASONS:
            self._rejections.labels(reason)

    def add_front(self, name: str, methods: Iterable[str], callers: Callable[[], float]) -> None:
        """Creates a front's series at 0, and reads its number of open callers from `callers`."""
        for method in methods:
            self._requests(method, BoxScoreError.code)
        self.hang_ups.labels(name)
        self._callers.labels(name).set_function(callers)

    def describe_build(self, device: str) -> None:
        """Sets the labels of `boxscore_build_info`: the versions, and the device now in use."""
        python = platform.python_version()
        self._build.info({"version": __version__, "python": python, "device": device})

    def watch_queue(self, name: str, depth: Callable[[], float]) -> None:
        """Makes the gauge of this queue's waiting pairs call `depth` at every scrape."""
        self._queue_pairs.labels(name).set_function(depth)

    def requests_done(self, method: str, code: str, seconds: Sequence[float]) -> None:
        """Counts finished requests of one method and gRPC status code, given each one's time."""
        self._requests(method, code).inc(len(seconds))
        self._latency.observe_each(seconds, method)

    def rejected(self, reason: str) -> None:
        """Counts a refused request by its error's reason, unless the error was internal."""
        if reason in REASONS:
            self._rejections.labels(reason).inc()

    def batch_done(self, device: str, requests: int, pairs: int, seconds: float) -> None:
        """Records a finished batch: its device, its numbers of requests and pairs, and its time."""
        self._pairs.inc(pairs)
        self._batch_pairs.observe(pairs)
        self._batch_requests.observe(requests)
        self._compute.observe(seconds, device)
