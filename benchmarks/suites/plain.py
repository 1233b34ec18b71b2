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
from benchmarks.service import json_request, service
from benchmarks.timing import Effort, Entrant, contest, medians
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
        port, entrants = stack.enter_context(service()).port, []
        for instances, delay in itertools.product((1, 2), (0, 1000, 3000)):
            peer = stack.enter_context(triton_server.triton(instances, delay_microseconds=delay))
            load = h2load.grpc_load(peer.port, triton_server.INFER, request, calls)
            entrants.append(Entrant("Triton", f"{instances} workers, {delay} µs delay", load))
        for (form, ours), lead in zip(grpc_requests().items(), (2.5, 1.5), strict=True):
            load = h2load.grpc_load(port, SCORE, ours, calls)
            result = contest(f"unary gRPC, {form}", load, entrants, effort, lead=lead)
            yield result.as_rate(calls, "calls")


def json(effort: Effort) -> Iterator[Result]:
    calls, body = CALLS // effort.shrink, json_request()
    with contextlib.ExitStack() as stack:
        ours = h2load.json_load(stack.enter_context(service()).http_port, ROUTE, body, calls)
        entrants = []
        for workers, batch in itertools.product((1, 2), (32, 64)):
            peer = stack.enter_context(mosec(workers, json=True, batch=batch))
            load = h2load.json_load(peer.port, ROUTE, body, calls)
            entrants.append(Entrant("mosec", f"{workers} workers, batches of {batch}", load))
        yield contest("JSON", ours, entrants, effort, lead=1.3).as_rate(calls, "calls")


def workers(effort: Effort) -> Iterator[Result]:
    calls = CALLS // effort.shrink
    with service() as one, service("--workers=2") as two:
        loads = [h2load.json_load(s.http_port, ROUTE, json_request(), calls) for s in (one, two)]
        alone, together = medians(loads, effort.rounds)
    yield Result("JSON with --workers 2", alone / together, "× one worker")


ROWS = {"unary": unary, "json": json, "workers": workers}
