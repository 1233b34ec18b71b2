"""Lets any of several worker processes answer for all: health, and /metrics by `worker`."""

import asyncio
import mmap
import pickle
import time
from collections.abc import Iterator
from multiprocessing import get_context

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.registry import Collector

from boxscore_server.service.health import STALLED, STATES, Health

SLOT_BYTES = 1 << 20
POST_SECONDS, HEALTH_SECONDS = 1.0, 0.1
FROZEN_SECONDS = 10


class Board(Collector):
    """Memory that the workers inherit. Each posts its series there, and a reader sees only posts,
    so no counter seems to fall when the next scrape reaches another worker.
    """

    def __init__(self, workers: int) -> None:
        self._slots = [mmap.mmap(-1, SLOT_BYTES) for _ in range(workers)]
        self._locks = [get_context("fork").Lock() for _ in range(workers)]
        self._states = mmap.mmap(-1, workers)
        self._beats = memoryview(mmap.mmap(-1, 8 * workers)).cast("q")
        self.own = 0
        for worker in range(workers):
            self._write(worker, [])

    def share_health(self, health: Health) -> None:
        asyncio.get_running_loop().call_later(HEALTH_SECONDS, self.share_health, health)
        self._states[self.own] = STATES.index(health.state)
        self._beats[self.own] = now = int(time.monotonic())
        others = self._states[: self.own] + self._states[self.own + 1 :]
        is_frozen = any(0 < beat < now - FROZEN_SECONDS for beat in self._beats)
        health.hear_of_others(STALLED if is_frozen else STATES[min(others)])

    def share_series(self, registry: CollectorRegistry) -> CollectorRegistry:
        """Keeps posting a worker's series, and gives those of all."""
        loop, everyone = asyncio.get_running_loop(), CollectorRegistry()

        def post() -> None:
            loop.call_later(POST_SECONDS, post)
            self._write(self.own, list(registry.collect()))

        loop.call_soon(post)
        everyone.register(self)
        return everyone

    def collect(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        for worker in range(len(self._slots)):
            for family in self._read(worker):
                samples, family.samples = family.samples, []
                families.setdefault(family.name, family).samples += [
                    each._replace(labels=each.labels | {"worker": str(worker)}) for each in samples
                ]
        return iter(families.values())

    # The waits are short, since a worker may freeze or die while it holds its lock.

    def _write(self, worker: int, families: list[Metric]) -> None:
        data = pickle.dumps(families)
        if self._locks[worker].acquire(timeout=0.1):
            self._slots[worker][: len(data)] = data
            self._locks[worker].release()

    def _read(self, worker: int) -> list[Metric]:
        if not self._locks[worker].acquire(timeout=0.1):
            return []
        try:
            return list(pickle.loads(self._slots[worker]))
        finally:
            self._locks[worker].release()
