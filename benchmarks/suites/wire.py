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

from benchmarks import h2load
from benchmarks.boxes import FOUR_METRICS, SMALL_CALL, Array, box_pairs
from benchmarks.peers import grpc_echo
from benchmarks.peers.mosec_server import mosec
from benchmarks.peers.triton_server import triton
from benchmarks.results import Result
from benchmarks.service import four_metrics, service
from benchmarks.timing import Effort, Entrant, contest
from boxscore import AsyncClient, Client
from boxscore.core.types import Floats
from boxscore.v1 import boxscore_pb2

Scorer = Callable[[Array], Array]

WORKERS = min(os.cpu_count() or 1, 8)
CHUNK_SIZES = (32_768, 131_072)
CHUNKS_IN_FLIGHT = (2 * WORKERS, 4 * WORKERS)
DELAYS = (0, 1000)  # Microseconds that Triton waits to fill a batch.
CALLERS = 64
CALLS_EACH = 20
SCORE_METHOD = "/boxscore.v1.BoxScoreService/Score"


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
        result = contest(f"{len(pairs):,} pairs in one call", ours, entrants, effort, lead=3)
    yield result.as_rate(len(pairs) / 1e6, "M pairs")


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
            return loop.run(_call_concurrently(call))

        client = loop.run(clients.enter_async_context(AsyncClient(address)))
        entrants = []
        for delay, peer in delays.items():
            infer = loop.run(clients.enter_async_context(peer.grpc_async()))
            setting = f"aio client, {delay} µs batching delay"
            entrants.append(Entrant("Triton", setting, partial(crowd, partial(infer, pairs))))
        work = f"{CALLERS} async callers of {SMALL_CALL} pairs"
        result = contest(work, partial(crowd, score), entrants, effort, lead=4)
    yield result.as_rate(CALLERS * CALLS_EACH, "calls")


def unary(effort: Effort) -> Iterator[Result]:
    calls = 3000 // effort.shrink
    request = _score_request(*box_pairs(SMALL_CALL))

    def load(port: int, method: str) -> Callable[[], int]:
        reply = h2load.reply_to(port, method, request)
        return partial(h2load.send, port, method, request, reply, calls)

    with contextlib.ExitStack() as stack:
        ours = load(stack.enter_context(service()).port, SCORE_METHOD)
        entrants = [
            Entrant(
                "grpcio echo",
                setting,
                load(stack.enter_context(grpc_echo.echo(threads)), grpc_echo.METHOD),
            )
            for setting, threads in {"aio, uvloop": None, "1 thread": 1, "4 threads": 4}.items()
        ]
        work = f"unary calls from h2load, {h2load.CONNECTIONS * h2load.STREAMS} at a time"
        result = contest(work, ours, entrants, effort, lead=0.7)
    yield result.as_rate(calls, "calls")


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


def _score_request(pred: Array, target: Array) -> bytes:
    return boxscore_pb2.ScoreRequest(
        packed_pred=pred.tobytes(),
        packed_target=target.tobytes(),
        dtype=boxscore_pb2.DTYPE_FLOAT32,
        format=boxscore_pb2.FORMAT_XYXY,
    ).SerializeToString()


ROWS = {"bulk": bulk, "latency": latency, "callers": callers, "unary": unary}
