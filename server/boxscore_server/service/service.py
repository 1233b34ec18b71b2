"""Puts the service's parts together, and takes them from start to stop."""

import asyncio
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
"""The longest that a stopping server waits for the requests that it has accepted."""
CHECK_SECONDS = 0.25
"""How often the server checks whether its worker has stalled or is failing."""


class Service:
    """Everything that the two fronts share: settings, queues, memory budget, health and metrics."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.telemetry = telemetry = Telemetry()
        self.budget = Budget()
        self.health = Health()
        self.runner = Runner(telemetry)
        self.queues = Queues(self.runner.run, settings)
        self.short_converter = ThreadPoolExecutor(1, "boxscore-short")
        """The thread that decodes and encodes unpacked messages which would stall the loop."""
        self.long_converter = ThreadPoolExecutor(1, "boxscore-long")
        """A second such thread for messages of megabytes, so that they delay no shorter one."""
        for name, batcher in self.queues.batchers.items():
            telemetry.watch_queue(name, partial(getattr, batcher, "queued"))
        telemetry.queue_limit.set(settings.max_queue_pairs)
        telemetry.held.set_function(lambda: self.budget.held)
        telemetry.ready.set_function(lambda: self.health.state == READY)

    def info(self) -> ServiceInfo:
        """Returns the version, device and limits for GetInfo. Raises if the server is not ready."""
        self.health.require_admitting()
        info, settings = self.runner.engine.info(), self.settings
        tuned = {"batch_pairs": settings.max_batch_pairs, "queue_pairs": settings.max_queue_pairs}
        return replace(info, limits=info.limits | tuned)

    def start(self, engine: "Engine") -> None:
        """Takes the warmed-up engine, begins to admit requests, and starts to supervise any GPU."""
        self.runner.engine = engine
        self.telemetry.describe_build(engine.best_worker.name)
        self.telemetry.gpu_memory.set_function(lambda: engine.best_worker.memory_bytes())
        self.health.enter(READY)
        if engine.gpu:
            engine.gpu.supervise(self.telemetry.gpu_failures.inc)

    async def watch_worker(self) -> None:
        """Keeps the health state up to date, until cancelled.

        If a batch has run for too long, the state becomes STALLED and every pending request fails.
        """
        limit = self.settings.stall_seconds
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            self.telemetry.describe_build(self.runner.engine.best_worker.name)
            if self.queues.longest_run() > limit:
                self.health.enter(STALLED)
                self.queues.fail_all(UnavailableError(STALLED))
            else:
                self.health.enter(READY if await self.runner.is_working(limit) else FAILING)

    async def give_notice(self) -> None:
        """Reports unready, and serves on while load balancers send new requests elsewhere."""
        self.health.enter(STOPPING, keep_admitting=True)
        if self.health.is_admitting:
            await asyncio.sleep(self.settings.notice_seconds)

    def abort(self) -> None:
        """Stops admitting requests, and fails those that are still waiting or running."""
        self.health.enter(STOPPING)
        self.queues.fail_all(UnavailableError("the server is stopping"))
