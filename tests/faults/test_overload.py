import asyncio
import itertools
import json
import resource
import signal
import subprocess
import sys
from collections import Counter
from http.client import HTTPConnection

import grpc
import psutil
import pytest

from boxscore import AsyncClient, Client
from boxscore.core import limits
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from tests import boxes
from tests.faults import traffic
from tests.servers import ROOT, Server, eventually

UNAVAILABLE = grpc.StatusCode.UNAVAILABLE


def burst(server, count, pairs, once_sent=lambda calls: None):
    """Sends all calls at once, checks every answer, and counts the refusals."""
    with grpc.insecure_channel(server.address) as channel:
        score = BoxScoreServiceStub(channel).Score
        requests = [traffic.raw_request(pairs) for _ in range(count)]
        calls = [score.future(request, timeout=100) for request, _ in requests]
        once_sent(calls)
        outcomes = Counter(call.code() for call in calls)
        for call, (_, ious) in zip(calls, requests, strict=True):
            if call.code() == UNAVAILABLE:
                assert int(dict(call.trailing_metadata())["grpc-retry-pushback-ms"]) > 0
            else:
                traffic.check_raw(call.result(), ious)
    return outcomes[UNAVAILABLE]


def test_a_burst_of_5000_calls_is_answered_in_full(server):
    assert burst(server, 5000, 8) == 0


def test_overload_is_refused_counted_and_bounded(faulty):
    server = faulty("--max-queue-pairs=50000", "--max-batch-pairs=10000")
    before, refusals = server.megabytes(), 0

    def release_when_full(calls):
        # Two calls can be running, and five waiting.
        eventually(lambda: sum(not call.done() for call in calls) <= 7)
        server.misbehave("")

    for _ in range(4):
        server.misbehave("hang")
        refused = burst(server, 300, 10_000, release_when_full)
        assert 300 - 7 <= refused <= 300 - 5
        refusals += refused
    assert server.metric("rejections_total", reason="overloaded") == refusals
    assert server.megabytes() < before + 200
    with Client(server.address) as client:
        traffic.bulk(client, None)


def test_a_cancelled_call_is_not_computed(faulty):
    server = faulty("--max-batch-pairs=1")
    server.misbehave("hang")

    async def give_up():
        async with AsyncClient(server.address) as client:
            pred, _ = traffic.marked(1_000_000)
            call = asyncio.create_task(client.score(pred, traffic.UNIT, format="xyxy"))
            await asyncio.to_thread(eventually, lambda: server.metric("queue_pairs") > 0)
            call.cancel()
            await asyncio.to_thread(
                eventually, lambda: server.metric("requests_total", code="CANCELLED") >= 3
            )

    asyncio.run(give_up())
    server.misbehave("")
    eventually(lambda: server.metric("queue_pairs") == 0)
    assert server.metric("batch_requests_sum") <= 2


def flood(address):
    """Writes to streams for a while, and reads nothing."""
    request = pb.ScoreStreamRequest(request=traffic.raw_request(30_000)[0])
    stub = BoxScoreServiceStub(grpc.insecure_channel(address))
    streams = [stub.ScoreStream(itertools.repeat(request, 1000), timeout=90) for _ in range(4)]
    sys.stdin.read()
    return streams


@pytest.mark.parametrize(
    ("ending", "module"),
    [(signal.SIGKILL, "boxscore"), (signal.SIGSTOP, "tests.faults.hasty_server")],
    ids=["killed", "silent"],
)
def test_a_stream_client_that_never_reads_and_then_vanishes(ending, module):
    def connections():
        sockets = psutil.Process(server.process.pid).net_connections()
        return sum(s.laddr.port == server.port and s.status == "ESTABLISHED" for s in sockets)

    with Server(module=module) as server:
        idle = server.megabytes()
        script = f"from tests.faults.test_overload import flood; flood({server.address!r})"
        command = [sys.executable, "-c", script]
        # A stopped member can get its whole process group hung up, so it has its own.
        with subprocess.Popen(command, cwd=ROOT, stdin=-1, start_new_session=True) as hog:
            try:
                eventually(lambda: server.metric("pairs_total") >= 4 * 30_000, 60)
                with Client(server.address) as client:
                    for _ in range(10):
                        traffic.bulk(client, None)
                assert server.metric("requests_total", method="ScoreStream") < 1000
                assert server.megabytes() < idle + 300
                hog.send_signal(ending)
                eventually(lambda: connections() == 0, 60)
            finally:
                hog.kill()
        eventually(lambda: server.megabytes() < idle + 40)


def test_hostile_sizes_under_a_memory_cap():
    with Server() as server, grpc.insecure_channel(server.address) as channel:
        with Client(server.address) as client:
            traffic.bulk(client, None)
        cap = psutil.Process(server.process.pid).memory_info().vms + (1 << 30)
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, (cap, cap))
        many = boxes.everyday(1_000_000, dtype="f").tobytes()
        huge = pb.ScoreMatrixRequest(format=1, dtype=1, packed_pred=many, packed_target=many)
        empty_boxes = b"\x30\x01" + b"\x22\x00" * (limits.UNPACKED_BYTES // 2 - 1)
        for method, data, code in [
            ("ScoreMatrix", huge.SerializeToString(), "RESOURCE_EXHAUSTED"),
            ("Score", b"\x0a\xff\xff\xff\xff\xff\x7f", "INVALID_ARGUMENT"),
            ("Score", empty_boxes, "INVALID_ARGUMENT"),
            ("Score", empty_boxes * 5, "RESOURCE_EXHAUSTED"),
            ("Score", bytes(2 * limits.MESSAGE_BYTES), "RESOURCE_EXHAUSTED"),
            (
                "Compare",
                b"\x60\x01" + b"\x52\x00" * (len(empty_boxes) // 2 - 1),
                "INVALID_ARGUMENT",
            ),
        ]:
            call = channel.unary_unary(f"/boxscore.v1.BoxScoreService/{method}")
            assert call.future(data, timeout=30).code().name == code
        for filler in (b"[", b"[],", b'{"a":'):
            body = b'{"format":"xyxy","target":[],"pred":[' + filler * 3_000_000 + b"[]]}"
            assert server.http("/v1/score", body)[0] == 400
        with Client(server.address) as client:
            traffic.bulk(client, None)


def test_replies_that_nobody_reads_are_bounded_and_spare_other_callers():
    many = boxes.everyday(2048).round().tolist()
    body = json.dumps({"format": "xyxy", "pred": many, "target": many})
    modest = json.dumps({"format": "xyxy", "pred": many[:600], "target": many[0]}).encode()
    with Server() as server:
        idle = server.megabytes()
        hogs = [HTTPConnection("127.0.0.1", server.http_port) for _ in range(30)]
        for hog in hogs:
            hog.request("POST", "/v1/score-matrix", body)
        eventually(lambda: server.metric("requests_total", method="/v1/score-matrix") == 30, 60)
        assert server.metric("rejections_total", reason="overloaded") >= 25
        assert server.megabytes() < idle + 1100
        assert server.http("/v1/score", modest)[0] == 200
        for hog in hogs:
            hog.close()
        eventually(lambda: server.http("/v1/score-matrix", body.encode())[0] == 200)
