"""What the fronts share: admission, the queues and health."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from boxscore.core.jobs import ScoreJob
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.options import score_options
from boxscore.core.results import ServiceInfo
from boxscore.errors import BoxScoreError, UnavailableError
from boxscore_server.engine.worker import DeviceError
from boxscore_server.service.accounting import Accounting
from boxscore_server.service.batcher import Batcher, BatchLimits, Outcomes, Task
from boxscore_server.service.budget import Budget
from boxscore_server.service.settings import Settings
from boxscore_server.service.telemetry import Telemetry

if TYPE_CHECKING:
    from boxscore_server.engine.engine import Engine

log = logging.getLogger(__name__)

Result = TypeVar("Result")

READY, STARTING, STOPPING = "ready", "starting", "stopping"
STALLED, FAILING = "the worker is stalled", "the worker is failing"

LEAST_LOAD = 64
"""What a request counts as at least, since even an empty one takes memory."""
CONCURRENCY = 2
SHORT_CONVERSION_BYTES = 1 << 21
DRAIN_SECONDS = 20.0
CHECK_SECONDS = 0.25


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.telemetry = Telemetry()
        self.budget = Budget()
        self.state = STARTING
        self.on_state: Callable[[str], object] = lambda _: None
        self.fatal: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._engine: Engine
        self._is_suspect = False
        self._threads = ThreadPoolExecutor(2 * CONCURRENCY + 1, "boxscore-batch")
        limits = BatchLimits(
            settings.max_batch_pairs,
            settings.max_queue_pairs,
            CONCURRENCY,
            settings.max_wait_ms / 1000,
        )
        # With a queue and threads of their own, small requests never wait behind large ones.
        self._small, self._large = Batcher(self._run, limits), Batcher(self._run, limits)
        self._converters = [ThreadPoolExecutor(1, f"boxscore-{n}") for n in ("short", "long")]
        self.telemetry.watch_queue("small", lambda: self._small.queued)
        self.telemetry.watch_queue("large", lambda: self._large.queued)
        self.telemetry.queue_limit.set(settings.max_queue_pairs)
        self.telemetry.held.set_function(lambda: self.budget.held)
        self.telemetry.ready.set_function(lambda: self.state == READY)
        self._is_admitting = False

    def start(self, engine: "Engine") -> None:
        self._engine = engine
        self.telemetry.describe_build(engine.info().device)
        self.telemetry.gpu_memory.set_function((engine.gpu or engine.cpu).memory_bytes)
        self._enter(READY)

    def submit(self, job: Any, deadline: float, look_behind: bool = False) -> "asyncio.Future[Any]":
        self.require_ready()
        job.check_limits()
        if job.load > SMALL_PAIRS:
            return self._large.submit(job, job.load, deadline)
        return self._small.submit(job, max(job.load, LEAST_LOAD), deadline, look_behind)

    def require_ready(self) -> None:
        if not self._is_admitting:
            raise UnavailableError(f"the server is not ready: {self.state}")

    def info(self) -> ServiceInfo:
        self.require_ready()
        info, settings = self._engine.info(), self.settings
        tuned = {"batch_pairs": settings.max_batch_pairs, "queue_pairs": settings.max_queue_pairs}
        return replace(info, limits=info.limits | tuned)

    def accounting(self, method: str) -> Accounting:
        return Accounting(self.telemetry, method)

    def convert(self, size: int, work: Callable[..., Result], *given: Any) -> Awaitable[Result]:
        """Reads or writes `size` bytes of readable data in a thread, short ones apart from long."""
        return asyncio.wrap_future(
            self._converters[size > SHORT_CONVERSION_BYTES].submit(work, *given)
        )

    async def watch_worker(self) -> None:
        """Keeps `state` true to the worker's health, until cancelled."""
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            longest = max(self._small.longest_run(), self._large.longest_run())
            if longest > self.settings.stall_seconds:
                self._enter(STALLED)
                self._fail_all(UnavailableError(STALLED))
                continue
            # One job's failure may be its own, so a known job decides.
            if self._is_suspect:
                self._is_suspect = not await self._probe()
            self._enter(FAILING if self._is_suspect else READY)

    async def drain(self, notice_seconds: float) -> None:
        """Turns unready, serves on while balancers notice, then finishes what was accepted."""
        was_admitting = self._is_admitting
        self._enter(STOPPING)
        self._is_admitting = was_admitting
        await asyncio.sleep(notice_seconds * was_admitting)
        self._is_admitting = False
        deadline = time.monotonic() + DRAIN_SECONDS
        while not self._is_idle() and time.monotonic() < deadline:
            await asyncio.sleep(0.01)

    def _is_idle(self) -> bool:
        return self._small.is_idle and self._large.is_idle and not self.budget.held

    def abort(self) -> None:
        self._enter(STOPPING)
        self._fail_all(UnavailableError("the server is stopping"))

    def _enter(self, state: str) -> None:
        if state != self.state:
            log.log(logging.ERROR if state in (STALLED, FAILING) else logging.INFO, state)
            self.state = state
            self.on_state(state)
        self._is_admitting = state == READY

    def _fail_all(self, error: Exception) -> None:
        self._small.fail_all(error)
        self._large.fail_all(error)

    async def _probe(self) -> bool:
        box = np.array([[0.0, 0.0, 1.0, 1.0]])
        job = ScoreJob(score_options("xyxy"), box, box)
        worker = self._engine.gpu or self._engine.cpu
        probe = asyncio.wrap_future(self._threads.submit(worker.run, [job]))
        try:
            (result,) = await asyncio.wait_for(probe, self.settings.stall_seconds)
            return bool(result.scores["iou"][0] == 1)
        except Exception:
            return False

    def _run(self, batch: Sequence[Task]) -> "Outcomes | asyncio.Future[Outcomes]":
        jobs = [task.item for task in batch]
        if self._engine.is_instant(jobs):
            return self._compute(batch, jobs)
        return asyncio.wrap_future(self._threads.submit(self._compute, batch, jobs))

    def _compute(self, batch: Sequence[Task], jobs: list[Any]) -> Outcomes:
        started = time.monotonic()
        try:
            outcomes = self._engine.run(jobs)
        except DeviceError as error:
            self.fatal.get_loop().call_soon_threadsafe(self._report_fatal, error)
            return [UnavailableError("the server's device has failed")] * len(jobs)
        except Exception as error:
            outcomes = [error] * len(jobs)
        pairs = 0
        for job, outcome in zip(jobs, outcomes, strict=True):
            if not isinstance(outcome, Exception):
                pairs += job.size
            elif not isinstance(outcome, BoxScoreError):
                self._is_suspect = True
        waits = [started - task.queued_at for task in batch]
        device = self._engine.worker_for(jobs).name
        self.telemetry.batch_done(device, waits, pairs, time.monotonic() - started)
        return outcomes

    def _report_fatal(self, error: DeviceError) -> None:
        if not self.fatal.done():
            self.fatal.set_exception(error)
