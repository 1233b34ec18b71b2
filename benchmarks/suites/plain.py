"""Callers without the SDK: 8-pair calls from h2load, 64 at a time, against batching servers."""

import contextlib
import itertools
from collections.abc import Iterator

import numpy as np

from benchmarks import h2load
from benchmarks.boxes import SMALL_CALL, box_pairs
from benchmarks.peers import triton_server
from benchmarks.peers.mosec_server import ROUTE, mosec
from benchmarks.results import Result
from benchmarks.service import Service, json_request, service
from benchmarks.timing import Effort, Entrant, contest
from boxscore.v1 import boxscore_pb2 as pb

CALLS = 6400
SCORE = "/boxscore.v1.BoxScoreService/Score"


def grpc_requests() -> dict[str, bytes]:
    pred, target = box_pairs(SMALL_CALL)
    packed = pb.ScoreRequest(
        packed_pred=pred.tobytes(), packed_target=target.tobytes(), dtype=pb.DTYPE_FLOAT32
    )
    unpacked = pb.ScoreRequest(
        pred=[pb.Box(coordinates=box) for box in pred],
        target=[pb.Box(coordinates=box) for box in target],
    )
    packed.format = unpacked.format = pb.FORMAT_XYXY
    return {"packed": packed.SerializeToString(), "unpacked": unpacked.SerializeToString()}


def unary(effort: Effort) -> Iterator[Result]:
    calls = CALLS // effort.shrink
    request = triton_server.raw_request(np.hstack(box_pairs(SMALL_CALL)))
    with contextlib.ExitStack() as stack:
        entrants = []
        for instances, delay in itertools.product((1, 2), (0, 1000)):
            peer = stack.enter_context(triton_server.triton(instances, delay_microseconds=delay))
            load = h2load.grpc_load(peer.port, triton_server.INFER, request, calls)
            entrants.append(Entrant("Triton", f"{instances} workers, {delay} µs delay", load))
        for setting, server in _servers():
            for form, ours in grpc_requests().items():
                load = h2load.grpc_load(server.port, SCORE, ours, calls)
                result = contest(f"unary gRPC, {form}{setting}", load, entrants, effort, lead=2)
                yield result.as_rate(calls, "calls")


def json(effort: Effort) -> Iterator[Result]:
    calls, body = CALLS // effort.shrink, json_request()
    with contextlib.ExitStack() as stack:
        entrants = []
        for workers, batch in itertools.product((1, 2), (32, 64)):
            peer = stack.enter_context(mosec(workers, json=True, batch=batch))
            load = h2load.json_load(peer.port, ROUTE, body, calls)
            entrants.append(Entrant("mosec", f"{workers} workers, batches of {batch}", load))
        for setting, server in _servers():
            ours = h2load.json_load(server.http_port, ROUTE, body, calls)
            yield contest(f"JSON{setting}", ours, entrants, effort, lead=2).as_rate(calls, "calls")


def _servers() -> Iterator[tuple[str, Service]]:
    """As it starts by default, and with as many workers as the peers may have."""
    for setting, workers in (("", 1), (", --workers 2", 2)):
        with service(f"--workers={workers}") as server:
            yield setting, server


ROWS = {"unary": unary, "json": json}
