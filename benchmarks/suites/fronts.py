"""Small calls as a labeling tool makes them: JSON on an idle server, both fronts on a busy one."""

import contextlib
import json
import time
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from benchmarks.boxes import FOUR_METRICS, SMALL_CALL, Array, box_pairs
from benchmarks.keepalive import Connection
from benchmarks.peers.mosec_server import ROUTE, mosec
from benchmarks.processes import FreshProcess
from benchmarks.results import Result
from benchmarks.service import four_metrics, json_request, service
from benchmarks.timing import Call, Effort, Entrant, contest, seconds
from boxscore import Client

BULK_PAIRS = 4_000_000
PAUSE_SECONDS = 0.002  # Between small calls, or they would be the load.


def json_latency(effort: Effort) -> Iterator[Result]:
    with (
        service() as server,
        mosec(json=True) as peer,
        _json_caller(server.http_port) as ours,
        _json_caller(peer.port) as theirs,
    ):
        entrants = [Entrant("mosec", "keep-alive, no batching", theirs)]
        yield contest(f"one {SMALL_CALL}-pair JSON call at a time", ours, entrants, effort, lead=2)


def under_load(effort: Effort) -> Iterator[Result]:
    with (
        service() as server,
        FreshProcess() as bulk_client,
        Client(server.address) as client,
        _json_caller(server.http_port) as over_json,
    ):
        over_grpc: Call = partial(four_metrics, client, *box_pairs(SMALL_CALL))
        calls = {"gRPC": over_grpc, "JSON": over_json}
        for call in calls.values():
            call()
        bulk_client.run(_saturate, server.address, duration=0)
        load = bulk_client.submit(_saturate, server.address, duration=effort.rounds + 1)
        samples: dict[str, list[float]] = {front: [] for front in calls}
        while not load.done():
            for front, call in calls.items():
                time.sleep(PAUSE_SECONDS)
                samples[front].append(seconds(call))
    for front, times in samples.items():
        work = f"p99 of {len(times):,} {SMALL_CALL}-pair {front} calls beside a bulk client"
        yield Result(work, float(np.percentile(times, 99)), limit=0.005)
    yield Result("that bulk client", load.result() / 1e6, "M pairs/s")


@contextlib.contextmanager
def _json_caller(port: int) -> Iterator[Call]:
    body = json_request()

    def call() -> list[list[float]]:
        scores = json.loads(connection.post(ROUTE, body))["scores"]
        return [scores[name] for name in FOUR_METRICS]

    with contextlib.closing(Connection(port)) as connection:
        yield call


@cache
def _bulk_boxes() -> tuple[Array, Array]:
    return box_pairs(BULK_PAIRS)


def _saturate(address: str, duration: float) -> float:
    """Make bulk calls back to back for so many seconds, and return the pairs scored a second."""
    with Client(address) as client:
        call = partial(four_metrics, client, *_bulk_boxes())
        times = [seconds(call)]
        while sum(times) < duration:
            times.append(seconds(call))
    return BULK_PAIRS * len(times) / sum(times)


ROWS = {"json": json_latency, "under-load": under_load}
