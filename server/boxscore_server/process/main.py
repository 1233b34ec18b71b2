"""The life of a server process: it listens, warms up, serves, and drains before it exits."""

import asyncio
import gc
import logging
import os
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import uvloop
from prometheus_client import generate_latest

from boxscore_server.engine.worker import DeviceError
from boxscore_server.fronts.grpc.front import GrpcFront
from boxscore_server.fronts.http.front import HttpFront
from boxscore_server.process import logs, tuning, workers
from boxscore_server.process.shared_status import SharedStatus
from boxscore_server.service.intake import Intake
from boxscore_server.service.service import DRAIN_SECONDS, Service
from boxscore_server.service.settings import Settings

if TYPE_CHECKING:
    from boxscore_server.engine.engine import Engine

log = logging.getLogger(__name__)

CLOSE_SECONDS = 1.5
"""How long a stopping server lets its last replies go out before it ends open streams."""


def build_engine(settings: Settings) -> "Engine":
    """Builds and warms up the engine for the settings' device and threads."""
    # The import is late, so that the ports answer while numba loads.
    from boxscore_server.engine import startup

    return startup.build_engine(settings.device, settings.threads)


def run(settings: Settings, build: Callable[[Settings], "Engine"] = build_engine) -> NoReturn:
    """Runs the server until it is stopped, and exits the process with 0, or with 1 on failure.

    Tests pass `build` to serve with an engine that misbehaves.
    """
    logs.configure(settings.log_format)
    tuning.tune_process()
    gc.disable()
    status = 1
    try:
        if settings.workers == 1:
            uvloop.run(_serve(settings, build, None))
        else:
            workers.run(settings, lambda own, shared: uvloop.run(_serve(own, build, shared)))
        status = 0
    except (OSError, DeviceError) as error:
        log.critical("%s", error)
    except Exception:
        log.exception("the server failed")
    # A normal exit would wait for a worker thread that hangs, or that is still compiling.
    os._exit(status)


async def _serve(
    settings: Settings, build: Callable[[Settings], "Engine"], shared: SharedStatus | None
) -> None:
    """Opens both ports and serves until SIGTERM or SIGINT, and then drains and closes them.

    `shared` links the worker processes, and is None if there is only one.
    """
    loop = asyncio.get_running_loop()
    signalled = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, signalled.set)
    service, connections = Service(settings), tuning.connections_per_front()
    metrics = service.telemetry.registry
    if shared:
        metrics = shared.share_metrics(metrics)
        shared.share_health(service.health)
    intake = Intake(service)
    http = HttpFront(service, intake, connections, partial(generate_latest, metrics))
    grpc = GrpcFront(service, intake, connections)
    http_port, port = http.start(), grpc.start()
    http.announce_grpc(port)
    log.info("gRPC on %s, HTTP on %s", settings.address(port), settings.address(http_port))

    working = asyncio.create_task(_start_and_watch(service, grpc, partial(build, settings)))
    endings: list[asyncio.Future[Any]]
    endings = [working, loop.create_task(signalled.wait())]
    try:
        ended, _ = await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        working.cancel()
        for ending in ended:
            ending.result()
        await service.give_notice()
        draining = asyncio.gather(grpc.drain(), http.drain())
        await asyncio.wait([draining], timeout=DRAIN_SECONDS)
    finally:
        service.abort()
        await asyncio.gather(grpc.stop(CLOSE_SECONDS), http.stop(CLOSE_SECONDS))


async def _start_and_watch(
    service: Service, grpc: GrpcFront, build: Callable[[], "Engine"]
) -> None:
    """Builds the engine in a thread and starts the service, then watches it until cancelled."""
    log.info("warming up; the first start on a machine compiles kernels")
    builder = ThreadPoolExecutor(1, "boxscore-start")
    engine = await asyncio.wrap_future(builder.submit(build))
    tuning.freeze_heap()
    service.start(engine)
    grpc.release_held_calls()
    await asyncio.gather(
        service.watch_worker(),
        tuning.return_free_memory(service.budget.seconds_unused),
    )
