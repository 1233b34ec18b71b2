"""The Prometheus series. docs/operations.md says what each is for."""

import platform
from collections.abc import Callable, Sequence
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from boxscore.errors import BoxScoreError
from boxscore.version import __version__

# The library's default buckets start at 5 ms, far above a typical call.
SECONDS = [step * 10.0**power for power in range(-5, 2) for step in (1, 2.5, 5)]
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


class Telemetry:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector("boxscore", registry=registry)

        def counter(name: str, help: str, *labels: str) -> Counter:
            return Counter(name, help, labels, "boxscore", registry=registry)

        def gauge(name: str, help: str, *labels: str) -> Gauge:
            return Gauge(name, help, labels, "boxscore", registry=registry)

        def histogram(name: str, help: str, buckets: Sequence[float], *labels: str) -> Histogram:
            bounds = [round(bound, 9) for bound in buckets]
            return Histogram(name, help, labels, "boxscore", registry=registry, buckets=bounds)

        self._pairs = counter("pairs", "Pairs of boxes scored")
        requests = counter("requests", "Requests finished", "method", "code")
        self._rejections = counter("rejections", "Requests refused", "reason")
        latency = histogram("request_seconds", "Time to answer a request", SECONDS, "method")
        self._queue_wait = histogram("queue_wait_seconds", "Time until a batch took it", SECONDS)
        compute = histogram("compute_seconds", "Time to run a batch", SECONDS, "device")
        sizes, counts = [4**n for n in range(13)], [2**n for n in range(12)]
        self._batch_pairs = histogram("batch_pairs", "Pairs in a batch", sizes)
        self._batch_requests = histogram("batch_requests", "Requests in a batch", counts)
        self._queue_pairs = gauge("queue_pairs", "Pairs waiting", "queue")
        self.queue_limit = gauge("queue_limit_pairs", "Pairs that each queue can hold")
        self.held = gauge("held_bytes", "Memory claimed by large requests and their replies")
        self.gpu_memory = gauge("gpu_memory_bytes", "GPU memory held")
        self.gpu_failures = counter(
            "gpu_failures", "Failures of the GPU, for which the CPU answered"
        )
        self.ready = gauge("ready", "1 while the server takes requests")
        self._build = Info("build", "Versions and device", (), "boxscore", registry=registry)

        # Looking a series up by its labels costs more than counting in it.
        self._requests, self._latency = cache(requests.labels), cache(latency.labels)
        self._compute = cache(compute.labels)
        # A series that starts at 0 shows its first increase.
        for reason in REASONS:
            self._rejections.labels(reason)

    def describe_build(self, device: str) -> None:
        python = platform.python_version()
        self._build.info({"version": __version__, "python": python, "device": device})

    def watch_queue(self, name: str, depth: Callable[[], float]) -> None:
        self._queue_pairs.labels(name).set_function(depth)

    def request_done(self, method: str, code: str, seconds: float) -> None:
        self._requests(method, code).inc()
        self._latency(method).observe(seconds)

    def request_failed(self, method: str, error: BoxScoreError, seconds: float) -> None:
        self.request_done(method, error.code, seconds)
        if error.reason in REASONS:
            self._rejections.labels(error.reason).inc()

    def batch_done(self, device: str, waits: Sequence[float], pairs: int, seconds: float) -> None:
        self._pairs.inc(pairs)
        self._batch_pairs.observe(pairs)
        self._batch_requests.observe(len(waits))
        self._compute(device).observe(seconds)
        for wait in waits:
            self._queue_wait.observe(wait)
