"""The Prometheus series. docs/operations.md says what each is for."""

import platform
from collections.abc import Callable, Iterable, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Info, ProcessCollector

from boxscore.errors import BoxScoreError
from boxscore.version import __version__
from boxscore_server.service.series import Counters, Histograms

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

        def counters(name: str, help: str, *labels: str) -> dict[tuple[str, ...], int]:
            registry.register(series := Counters(f"boxscore_{name}", help, *labels))
            return series.by_labels

        def gauge(name: str, help: str, *labels: str) -> Gauge:
            return Gauge(name, help, labels, "boxscore", registry=registry)

        def histogram(name: str, help: str, buckets: Sequence[float], *label: str) -> Histograms:
            registry.register(series := Histograms(f"boxscore_{name}", help, buckets, *label))
            return series

        self._pairs = counters("pairs", "Pairs of boxes scored")
        self._requests = counters("requests", "Requests finished", "method", "code")
        self._rejections = counters("rejections", "Requests refused", "reason")
        self.hang_ups = counters("hang_ups", "Slow or idle callers that were cut off", "front")
        self._latency = histogram("request_seconds", "Time to answer a request", SECONDS, "method")
        self.queue_wait = histogram("queue_wait_seconds", "Time until a batch took it", SECONDS)
        self._compute = histogram("compute_seconds", "Time to run a batch", SECONDS, "device")
        sizes, counts = [4**n for n in range(13)], [2**n for n in range(12)]
        self._batch_pairs = histogram("batch_pairs", "Pairs in a batch", sizes)
        self._batch_requests = histogram("batch_requests", "Requests in a batch", counts)
        self._callers = gauge("open_callers", "Open gRPC calls, or HTTP connections", "front")
        self._queue_pairs = gauge("queue_pairs", "Pairs waiting", "queue")
        self.queue_limit = gauge("queue_limit_pairs", "Pairs that each queue can hold")
        self.held = gauge("held_bytes", "Memory claimed by large requests and their replies")
        self.gpu_memory = gauge("gpu_memory_bytes", "GPU memory held")
        self.gpu_failures = Counter(
            "boxscore_gpu_failures",
            "Failures of the GPU, for which the CPU answered",
            registry=registry,
        )
        self.ready = gauge("ready", "1 while the server takes requests")
        self._build = Info("build", "Versions and device", (), "boxscore", registry=registry)

        # A series that starts at 0 shows its first increase.
        self._pairs[()] = 0
        self._rejections.update({(reason,): 0 for reason in REASONS})

    def add_front(self, name: str, methods: Iterable[str], callers: Callable[[], float]) -> None:
        self._requests.update({(method, BoxScoreError.code): 0 for method in methods})
        self.hang_ups[(name,)] = 0
        self._callers.labels(name).set_function(callers)

    def describe_build(self, device: str) -> None:
        python = platform.python_version()
        self._build.info({"version": __version__, "python": python, "device": device})

    def watch_queue(self, name: str, depth: Callable[[], float]) -> None:
        self._queue_pairs.labels(name).set_function(depth)

    def request_done(self, method: str, code: str, seconds: float) -> None:
        self._requests[method, code] += 1
        self._latency.observe(seconds, method)

    def rejected(self, reason: str) -> None:
        if reason in REASONS:
            self._rejections[(reason,)] += 1

    def batch_done(self, device: str, requests: int, pairs: int, seconds: float) -> None:
        self._pairs[()] += pairs
        self._batch_pairs.observe(pairs)
        self._batch_requests.observe(requests)
        self._compute.observe(seconds, device)
