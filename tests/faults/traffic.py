"""Bounded load whose every answer is checked."""

import asyncio
import itertools
import queue
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import numpy as np

from boxscore import AsyncClient, Client
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub

UNIT = np.array([0.0, 0, 1, 1])
_serials = itertools.count(1)


def marked(count):
    """Boxes, and their IoUs with the unit box, which no other call shares."""
    ious = (next(_serials) * 7919 + np.arange(count)) % (1 << 30) / (1 << 30)
    return np.column_stack([0 * ious, 0 * ious, ious, 0 * ious + 1]), ious


def check(result, ious):
    assert np.abs(result.scores["iou"] - ious).max() < 1e-12


def raw_request(count):
    pred, ious = marked(count)
    sides = {"packed_pred": pred.tobytes(), "packed_target": UNIT.tobytes()}
    return pb.ScoreRequest(format=pb.FORMAT_XYXY, dtype=pb.DTYPE_FLOAT64, **sides), ious


def check_raw(response, ious):
    assert np.abs(np.frombuffer(response.packed_values)[: len(ious)] - ious).max() < 1e-12


def stub_of(server, stack):
    # With probes, the client's window grows until it takes in replies that nobody reads.
    options = [("grpc.max_receive_message_length", -1), ("grpc.http2.bdp_probe", 0)]
    return BoxScoreServiceStub(stack.enter_context(grpc.insecure_channel(server.address, options)))


def open_stream(stub, request, stack):
    """A stream that has sent one request, and stays open."""
    outbox = queue.Queue()
    outbox.put(pb.ScoreStreamRequest(request=request))
    stack.callback(outbox.put, None)
    return stub.ScoreStream(iter(outbox.get, None))


def small(client, _):
    pred, ious = marked(8)
    check(client.score(pred, UNIT, format="xyxy"), ious)


def bulk(client, _):
    pred, ious = marked(200_000)
    check(client.score(pred, UNIT, format="xyxy"), ious)


def stream(client, _):
    chunks = [marked(count) for count in (5, 40_000, 9, 9, 20_000)]
    results = client.score_stream(((pred, UNIT) for pred, _ in chunks), format="xyxy")
    for result, (_, ious) in zip(results, chunks, strict=True):
        check(result, ious)


def concurrent(_, async_client):
    async def one():
        pred, ious = marked(3)
        check(await async_client.score(pred, UNIT, format="xyxy"), ious)

    async def many():
        await asyncio.gather(*(one() for _ in range(50)))

    asyncio.run(many())


def stock_calls(addresses, policy, outcomes, stack):
    """A kind of call from plain grpcio, with no retry policy. It counts each status in `outcomes`.

    `policy` is how gRPC balances the addresses. Only round_robin also calls GetInfo, so a replica's
    count of that method shows that this client has found it.
    """
    channel = grpc.insecure_channel(
        f"ipv4:{','.join(addresses)}", [("grpc.lb_policy_name", policy)]
    )
    stub = BoxScoreServiceStub(stack.enter_context(channel))

    def calls(*_):
        # If a connection retires just as a call starts, grpcio resends up to 256 KiB by itself. A
        # longer request then fails inside the client, whether or not a server is stopping.
        requests = [raw_request(count) for count in (8, 8, 7_000, 8)]
        scores = [stub.Score.future(request, 30) for request, _ in requests]
        infos = [stub.GetInfo.future(pb.GetInfoRequest(), 30)] if policy == "round_robin" else []
        outcomes.update(
            f"{policy} {call.code().name} {call.details() or ''}".strip() for call in scores + infos
        )
        for call, (_, ious) in zip(scores, requests, strict=True):
            if not call.exception():
                check_raw(call.result(), ious)

    calls.__name__ = policy
    return calls


@contextmanager
def running(address, kinds=(small, bulk, stream, concurrent), longest=150, timeout=30):
    """Repeats each kind of call in a thread, and gives their counts. A failure is raised."""
    counts, stop, deadline = Counter(), threading.Event(), time.monotonic() + longest
    async_client = AsyncClient(address, timeout=timeout)

    def repeat(kind):
        while not stop.wait(0.001) and time.monotonic() < deadline:
            kind(client, async_client)
            counts[kind.__name__] += 1

    with Client(address, timeout=timeout) as client, ThreadPoolExecutor(len(kinds)) as pool:
        loops = [pool.submit(repeat, kind) for kind in kinds]
        try:
            yield counts
        finally:
            stop.set()
        for loop in loops:
            loop.result()
    asyncio.run(async_client.close())
    assert len(counts) == len(kinds)
