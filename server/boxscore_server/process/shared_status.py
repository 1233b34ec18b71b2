"""Lets any of several worker processes answer for all of them, on health and on /metrics."""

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
"""The size of the shared memory that holds one worker process's pickled metrics."""
METRICS_SECONDS = 1.0
"""How often a worker process publishes its metrics."""
HEALTH_SECONDS = 0.1
"""How often a worker process publishes its state, and reads the others'."""
FROZEN_SECONDS = 10
"""How long a worker process may publish nothing before it counts as frozen."""
READY_METRIC = "boxscore_ready"
"""The name of the gauge that is 1 while a worker process takes requests."""


class SharedStatus(Collector):
    """The health and metrics of every worker process, in memory that they all inherit.

    A scrape reads only what has been published, even of its own process. So no counter seems to
    fall when the next scrape reaches another process.
    """

    def __init__(self, workers: int) -> None:
        """Allocates the shared memory for this many worker processes. Call it before they fork."""
        self._slots = [mmap.mmap(-1, SLOT_BYTES) for _ in range(workers)]
        self._locks = [get_context("fork").Lock() for _ in range(workers)]
        self._states = mmap.mmap(-1, workers)
        """One byte for each worker process: the index of its state in STATES."""
        self._heartbeats = memoryview(mmap.mmap(-1, 8 * workers)).cast("q")
        """The `time.monotonic` second at which each worker process last published its state."""
        self.own_index = 0
        """The number of the worker process that this copy belongs to. It is set after the fork."""
        for worker in range(workers):
            self._write(worker, [])
            self._heartbeats[worker] = int(time.monotonic())

    def is_frozen(self, worker: int) -> bool:
        """Says whether the worker process with this number has published nothing for too long."""
        return self._heartbeats[worker] < int(time.monotonic()) - FROZEN_SECONDS

    def share_health(self, health: Health) -> None:
        """Starts a timer that publishes this process's state, and tells `health` the others'."""
        asyncio.get_running_loop().call_later(HEALTH_SECONDS, self.share_health, health)
        self._states[self.own_index] = STATES.index(health.state)
        self._heartbeats[self.own_index] = int(time.monotonic())
        others = self._states[: self.own_index] + self._states[self.own_index + 1 :]
        is_frozen = any(map(self.is_frozen, range(len(self._slots))))
        health.set_state_of_others(STALLED if is_frozen else STATES[min(others)])

    def share_metrics(self, registry: CollectorRegistry) -> CollectorRegistry:
        """Starts to publish this process's registry, and returns one of all the processes."""
        loop, combined = asyncio.get_running_loop(), CollectorRegistry()

        def publish() -> None:
            """Writes this process's metrics to its slot, and schedules its next run."""
            loop.call_later(METRICS_SECONDS, publish)
            self._write(self.own_index, list(registry.collect()))

        loop.call_soon(publish)
        combined.register(self)
        return combined

    def collect(self) -> Iterator[Metric]:
        """Yields the published metrics of every process, each sample with the label `worker`."""
        families: dict[str, Metric] = {}
        for worker in range(len(self._slots)):
            for family in self._read(worker):
                samples, family.samples = family.samples, []
                if family.name == READY_METRIC and self.is_frozen(worker):
                    samples = [each._replace(value=0.0) for each in samples]
                families.setdefault(family.name, family).samples += [
                    each._replace(labels=each.labels | {"worker": str(worker)}) for each in samples
                ]
        return iter(families.values())

    # The waits for a lock are short, since a worker may freeze or die while it holds its lock.

    def _write(self, worker: int, families: list[Metric]) -> None:
        """Stores a worker process's metrics in its slot, unless the slot stays locked."""
        data = pickle.dumps(families)
        if self._locks[worker].acquire(timeout=0.1):
            self._slots[worker][: len(data)] = data
            self._locks[worker].release()

    def _read(self, worker: int) -> list[Metric]:
        """Returns the metrics in a worker process's slot, or none if the slot stays locked."""
        if not self._locks[worker].acquire(timeout=0.1):
            return []
        try:
            return list(pickle.loads(self._slots[worker]))
        finally:
            self._locks[worker].release()
