"""Puts the service's parts together, and takes them from start to stop."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from boxscore.core.results import ServiceInfo
from boxscore.errors import UnavailableError
from boxscore_server.service.budget import Budget
from boxscore_server.service.health import FAILING, READY, STALLED, STOPPING, Health
from boxscore_server.service.queues import Queues
from boxscore_server.service.runner import Runner
from boxscore_server.service.settings import Settings
from boxscore_server.service.telemetry import Telemetry

if TYPE_CHECKING:
    from boxscore_server.engine.engine import Engine

DRAIN_SECONDS = 20.0
CHECK_SECONDS = 0.25


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.telemetry = telemetry = Telemetry()
        self.budget = Budget()
        self.health = Health()
        self.runner = Runner(telemetry)
        self.queues = Queues(self.runner.run, settings)
        self.converters = [ThreadPoolExecutor(1, f"boxscore-{n}") for n in ("short", "long")]
        """Threads that read and write unpacked data. A short job never waits behind a long one."""
        for name, batcher in self.queues.batchers.items():
            telemetry.watch_queue(name, partial(getattr, batcher, "queued"))
        telemetry.queue_limit.set(settings.max_queue_pairs)
        telemetry.held.set_function(lambda: self.budget.held)
        telemetry.ready.set_function(lambda: self.health.state == READY)

    def info(self) -> ServiceInfo:
        self.health.require_admitting()
        info, settings = self.runner.engine.info(), self.settings
        tuned = {"batch_pairs": settings.max_batch_pairs, "queue_pairs": settings.max_queue_pairs}
        return replace(info, limits=info.limits | tuned)

    def start(self, engine: "Engine") -> None:
        self.runner.engine = engine
        self.telemetry.describe_build(engine.best_worker.name)
        self.telemetry.gpu_memory.set_function(lambda: engine.best_worker.memory_bytes())
        self.health.enter(READY)
        if engine.gpu:
            engine.gpu.supervise(self.telemetry.gpu_failures.inc)

    async def watch_worker(self) -> None:
        """Updates the health from the worker's behaviour, until cancelled."""
        limit = self.settings.stall_seconds
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            self.telemetry.describe_build(self.runner.engine.best_worker.name)
            if self.queues.longest_run() > limit:
                self.health.enter(STALLED)
                self.queues.fail_all(UnavailableError(STALLED))
            else:
                self.health.enter(READY if await self.runner.is_working(limit) else FAILING)

    async def drain(self, notice_seconds: float) -> None:
        """Turns unready, keeps serving while balancers notice, then finishes what was accepted."""
        self.health.enter(STOPPING, keep_admitting=True)
        if self.health.is_admitting:
            await asyncio.sleep(notice_seconds)
        self.health.enter(STOPPING)
        deadline = time.monotonic() + DRAIN_SECONDS
        while (self.budget.held or not self.queues.is_idle) and time.monotonic() < deadline:
            await asyncio.sleep(0.01)

    def abort(self) -> None:
        self.health.enter(STOPPING)
        self.queues.fail_all(UnavailableError("the server is stopping"))
