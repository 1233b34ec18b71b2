"""No caller, however slow, idle or gone, holds what others need."""

import os
import signal
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import grpc
import numpy as np
import pytest

from boxscore import Client
from boxscore.v1 import boxscore_pb2 as pb
from tests import boxes
from tests.faults import traffic
from tests.faults.traffic import open_stream, stub_of
from tests.links import link
from tests.servers import Server, eventually

BODY = b'{"format": "xyxy", "pred": [0, 0, 1, 1], "target": [0, 0, 1, 1]}'


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


def dearest_request():
    request = traffic.raw_request(1_000_000)[0]
    request.metrics.extend(range(1, 9))
    return request


def test_streams_that_are_never_read_give_way(stack):
    server = stack.enter_context(Server())
    stub, request = stub_of(server, stack), dearest_request()
    unread = [open_stream(stub, request, stack) for _ in range(6)]
    eventually(lambda: server.metric("requests_total", method="ScoreStream") == len(unread), 60)
    assert server.metric("held_bytes") > 600e6
    assert stub.Score.future(traffic.raw_request(65_536)[0]).code() == grpc.StatusCode.OK
    eventually(lambda: stub.Score.future(request).code() == grpc.StatusCode.OK, 40)
    assert server.metric("hang_ups_total", front="grpc") >= 1


def test_idle_streams_hold_nothing(stack):
    server = stack.enter_context(Server())
    idle, stub = server.megabytes(), stub_of(server, stack)
    sides = boxes.pairs(1 << 20)
    request = traffic.raw_request(1)[0]
    request.packed_pred, request.packed_target = (side.tobytes() for side in sides)
    streams = []
    for _ in range(12):
        streams.append(open_stream(stub, request, stack))
        assert next(streams[-1]).response.packed_values
    # glibc may keep 64 MiB at the top of a heap. The twelve requests are 768 MiB.
    eventually(lambda: server.megabytes() < idle + 100, 30)
    assert (server.metric("held_bytes"), server.metric("open_callers", front="grpc")) == (0, 12)


def test_calls_that_are_refused_during_the_start_leave_nothing(faulty, stack):
    server = faulty(at_first="hang at the start")
    stub, request = stub_of(server, stack), traffic.raw_request(1_000_000)[0]
    assert stub.Score.future(request).code() == grpc.StatusCode.UNAVAILABLE
    before = server.megabytes()
    for _ in range(20):
        assert stub.Score.future(request).code() == grpc.StatusCode.UNAVAILABLE
    assert server.megabytes() < before + 100


def test_failed_calls_free_their_requests_at_once(stack):
    server = stack.enter_context(Server())
    stub, request = stub_of(server, stack), traffic.raw_request(1_000_000)[0]
    request.packed_pred = request.packed_pred[:-8] + np.float64("nan").tobytes()
    before = server.megabytes()
    for _ in range(30):
        assert "pred[999999]" in stub.Score.future(request).details()
        assert server.megabytes() < before + 300


def test_every_wait_for_a_caller_has_an_end(stack):
    server = stack.enter_context(Server(module="tests.faults.hasty_server"))
    stub = stub_of(server, stack)
    idle = open_stream(stub, traffic.raw_request(1)[0], stack)
    unread = open_stream(stub, traffic.raw_request(300_000)[0], stack)
    request = b"POST /v1/score HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n" % len(BODY) + BODY
    halves = [(server.http_port, request[:cut]) for cut in (0, 20, -5, None)]
    for port, sent in [*halves, (server.port, b"")]:
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), 30))
        connection.sendall(sent)
        while connection.recv(1 << 16):
            pass
    eventually(lambda: server.metric("hang_ups_total", front="grpc") == 2)
    for stream in (idle, unread):
        with pytest.raises(grpc.RpcError, match=r"UNAVAILABLE"):
            list(stream)
    assert server.metric("hang_ups_total", front="http") == len(halves)
    assert server.metric("held_bytes") == server.metric("open_callers", front="grpc") == 0


@pytest.mark.parametrize("port", ["http_port", "port"])
def test_more_silent_connections_than_the_server_may_have_files(stack, port):
    server = stack.enter_context(Server(files=256))
    for _ in range(300):
        stack.enter_context(socket.create_connection(("127.0.0.1", getattr(server, port))))
    assert server.http("/v1/score", BODY)[0] == 200
    with Client(server.address) as client:
        client.info(timeout=30)


def test_silent_connections_go_before_an_upload_does(stack):
    server = stack.enter_context(Server(files=256))
    upload = stack.enter_context(closing(HTTPConnection("127.0.0.1", server.http_port)))
    upload.request("POST", "/v1/score", BODY[:9], {"Content-Length": str(len(BODY))})
    for _ in range(100):
        stack.enter_context(socket.create_connection(("127.0.0.1", server.http_port)))
    assert server.metric("hang_ups_total", front="http") > 0
    upload.send(BODY[9:])
    assert upload.getresponse().status == 200


def test_idle_calls_keep_only_half_of_the_connections(stack):
    server = stack.enter_context(Server(files=256))
    stub = stub_of(server, stack)
    streams = [open_stream(stub, traffic.raw_request(1)[0], stack) for _ in range(50)]
    eventually(lambda: server.metric("hang_ups_total", front="grpc") == len(streams) - 32)
    assert server.metric("open_callers", front="grpc") == 32


def test_uploads_that_stall_halfway_are_ended_before_they_fill_the_memory(stack):
    server = stack.enter_context(Server())
    idle, message, calls = server.megabytes(), bytes(90 << 20), []
    channels = stack.enter_context(ExitStack())  # They can close only after their links have.
    for _ in range(16):
        address = stack.enter_context(link(server.port, dead_after=80 << 20))
        channel = channels.enter_context(grpc.insecure_channel(address))
        calls.append(channel.unary_unary("/boxscore.v1.BoxScoreService/Score").future(message))
    eventually(lambda: server.metric("hang_ups_total", front="grpc") >= 8)
    eventually(lambda: server.megabytes() < idle + 800, 30)


def piled_comparison(count=1500):
    random = np.random.default_rng(0)
    fields = {}
    for side in ("reference", "candidate"):
        pile = np.array([0.0, 0, 100, 100]) + random.random((count, 4))
        fields[f"packed_{side}_boxes"] = pile.tobytes()
        fields[f"packed_{side}_images"] = fields[f"packed_{side}_labels"] = bytes(4 * count)
        fields[f"packed_{side}_crowds"] = bytes(count)
    return pb.CompareRequest(format=pb.FORMAT_XYXY, dtype=pb.DTYPE_FLOAT64, **fields)


def test_slow_comparisons_hold_up_no_scores_and_stop_when_cancelled(stack):
    server = stack.enter_context(Server("--max-queue-pairs=1000000000"))
    stub, request = stub_of(server, stack), piled_comparison()
    calls = [stub.Compare.future(request) for _ in range(100)]
    eventually(lambda: server.metric("open_callers", front="grpc") > 90)
    with Client(server.address) as client:
        traffic.small(client, None)
        traffic.bulk(client, None)
    assert sum(call.cancel() for call in calls) > 80
    eventually(lambda: server.metric("queue_pairs") == server.metric("held_bytes") == 0)
    assert stub.Compare(request).packed_matches
    assert server.metric("batch_requests_sum") < 40


def test_a_signal_to_the_process_group_lets_a_comparison_finish(stack):
    server = stack.enter_context(Server())
    call = stub_of(server, stack).Compare.future(piled_comparison(2000))
    eventually(lambda: server.metric("held_bytes"))
    os.killpg(server.process.pid, signal.SIGTERM)
    assert call.result().packed_matches
    assert server.process.wait(30) == 0


def test_a_lack_of_memory_is_overload(faulty, stack):
    server = faulty(worker="cpu")
    server.misbehave("run out of memory")
    call = stub_of(server, stack).Score.future(traffic.raw_request(5000)[0])
    assert (call.code().name, "out of memory" in call.details()) == ("UNAVAILABLE", True)
