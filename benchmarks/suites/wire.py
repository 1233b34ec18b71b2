"""Over gRPC, through the SDK: four metrics of float32 pairs."""

import asyncio
import contextlib
import itertools
import os
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import uvloop

from benchmarks.boxes import FOUR_METRICS, SMALL_CALL, Array, box_pairs
from benchmarks.peers.mosec_server import mosec
from benchmarks.peers.triton_server import triton
from benchmarks.results import Result
from benchmarks.service import four_metrics, service
from benchmarks.timing import Effort, Entrant, contest, medians
from boxscore import AsyncClient, Client
from boxscore.core.types import Floats

Scorer = Callable[[Array], Array]

WORKERS = min(os.cpu_count() or 1, 8)
CHUNK_SIZES = (32_768, 131_072)
CHUNKS_IN_FLIGHT = (2 * WORKERS, 4 * WORKERS)
DELAYS = (0, 1000)  # Microseconds that Triton waits to fill a batch.
CALLERS = 64
CALLS_EACH = 20


def bulk(effort: Effort) -> Iterator[Result]:
    pred, target = box_pairs(4_000_000 // effort.shrink)
    pairs = np.hstack([pred, target])
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(Client(stack.enter_context(service()).address))
        triton_server = stack.enter_context(triton(instances=WORKERS))
        mosec_server = stack.enter_context(mosec(workers=WORKERS))
        routes = [
            ("Triton", "gRPC", triton_server.grpc),
            ("Triton", "binary HTTP", triton_server.binary_http),
            ("mosec", "binary HTTP", mosec_server.binary_http),
        ]
        entrants = []
        for (peer, protocol, connect), in_flight in itertools.product(routes, CHUNKS_IN_FLIGHT):
            connections = [stack.enter_context(connect()) for _ in range(in_flight)]
            for size in CHUNK_SIZES:
                setting = f"{protocol}, {WORKERS} workers, {in_flight} chunks of {size:,} in flight"
                call = partial(_in_chunks, connections, pairs, size)
                entrants.append(Entrant(peer, setting, call))
        ours = partial(four_metrics, client, pred, target)
        result = contest(f"{len(pairs):,} pairs in one call", ours, entrants, effort, lead=4)
    yield result.as_rate(len(pairs) / 1e6, "M pairs")


def pixels(effort: Effort) -> Iterator[Result]:
    boxes = [side.round() for side in box_pairs(4_000_000 // effort.shrink)]
    with service() as server, Client(server.address) as client:
        kinds = (np.float64, np.int64, np.int32)
        inputs: list[Any] = [[side.astype(kind) for side in boxes] for kind in kinds]
        times = medians([partial(four_metrics, client, *sides) for sides in inputs], effort.rounds)
    for kind, median in zip(kinds, times, strict=True):
        work = f"{len(boxes[0]):,} pairs of {kind.__name__} in one call"
        yield Result(work, len(boxes[0]) / median / 1e6, "M pairs/s")


def latency(effort: Effort) -> Iterator[Result]:
    pred, target = box_pairs(SMALL_CALL)
    pairs = np.hstack([pred, target])
    with (
        service() as server,
        Client(server.address) as client,
        triton() as peer,
        peer.grpc() as unary,
        peer.grpc_stream() as stream,
        peer.binary_http() as http,
    ):
        routes = {"gRPC": unary, "open gRPC stream": stream, "binary HTTP": http}
        entrants = [Entrant("Triton", name, partial(call, pairs)) for name, call in routes.items()]
        ours = partial(four_metrics, client, pred, target)
        yield contest(f"one {SMALL_CALL}-pair call at a time", ours, entrants, effort, lead=2)


def callers(effort: Effort) -> Iterator[Result]:
    pred, target = box_pairs(SMALL_CALL)
    pairs = np.hstack([pred, target])

    async def score() -> Floats:
        return (await client.score(pred, target, format="xyxy", metrics=FOUR_METRICS)).values

    with contextlib.ExitStack() as stack:
        address = stack.enter_context(service()).address
        delays = {delay: stack.enter_context(triton(delay_microseconds=delay)) for delay in DELAYS}
        loop = stack.enter_context(asyncio.Runner(loop_factory=uvloop.new_event_loop))
        clients = contextlib.AsyncExitStack()
        stack.callback(lambda: loop.run(clients.aclose()))

        def crowd(call: Callable[[], Awaitable[Any]]) -> Any:
            # `Runner.run` would spend milliseconds on a repr of the answers.
            return loop.get_loop().run_until_complete(_call_concurrently(call))

        client = loop.run(clients.enter_async_context(AsyncClient(address)))
        entrants = []
        for delay, peer in delays.items():
            infer = loop.run(clients.enter_async_context(peer.grpc_async()))
            setting = f"aio client, {delay} µs batching delay"
            entrants.append(Entrant("Triton", setting, partial(crowd, partial(infer, pairs))))
        work = f"{CALLERS} async callers of {SMALL_CALL} pairs"
        result = contest(work, partial(crowd, score), entrants, effort, lead=8)
    yield result.as_rate(CALLERS * CALLS_EACH, "calls")


def _in_chunks(connections: list[Scorer], pairs: Array, size: int) -> Array:
    """Score `pairs` with one chunk in flight on each connection."""
    scores = np.empty((len(FOUR_METRICS), len(pairs)), np.float32)
    starts = iter(range(0, len(pairs), size))

    def drain(score: Scorer) -> None:
        for start in starts:
            scores[:, start : start + size] = score(pairs[start : start + size])

    with ThreadPoolExecutor(len(connections)) as threads:
        list(threads.map(drain, connections))
    return scores


async def _call_concurrently(call: Callable[[], Awaitable[Any]]) -> list[Any]:
    """Each caller's last answer."""

    async def caller() -> Any:
        for _ in range(CALLS_EACH):
            answer = await call()
        return answer

    return await asyncio.gather(*(caller() for _ in range(CALLERS)))


ROWS = {"bulk": bulk, "pixels": pixels, "latency": latency, "callers": callers}
