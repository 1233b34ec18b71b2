import queue
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from boxscore import Client, UnavailableError
from boxscore.sdk.backends import remote
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from tests.faults import traffic
from tests.servers import Server, eventually


def test_sigterm_under_load_with_streams_open(faulty):
    server = faulty("--notice-seconds=0.5", "--max-batch-pairs=1")
    with grpc.insecure_channel(server.address) as channel:
        stub, outbox = BoxScoreServiceStub(channel), queue.Queue()
        idle_stream = stub.ScoreStream(iter(outbox.get, None))
        outbox.put(pb.ScoreStreamRequest(request=traffic.raw_request(1)[0]))
        next(idle_stream)
        watch = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING

        server.misbehave("hang")
        requests = [traffic.raw_request(5000) for _ in range(20)]
        calls = [stub.Score.future(request) for request, _ in requests]
        eventually(lambda: server.metric("queue_pairs") == 18 * 5000)
        server.process.send_signal(signal.SIGTERM)
        assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert server.http("/healthz")[:2] == (503, b"stopping\n")
        eventually(lambda: refused(stub))

        server.misbehave("slow")
        for call, (_, ious) in zip(calls, requests, strict=True):
            traffic.check_raw(call.result(), ious)
        assert server.process.wait(10) == 0
        assert idle_stream.code() == grpc.StatusCode.UNAVAILABLE
        outbox.put(None)


def refused(stub):
    error = stub.GetInfo.future(pb.GetInfoRequest()).exception()
    return error is not None and error.code() == grpc.StatusCode.UNAVAILABLE


def restarted(server, stack):
    return stack.enter_context(Server(f"--port={server.port}"))


@pytest.mark.timeout(400)
def test_a_replica_is_killed_and_then_all_restart_in_turn():
    def wait_until_used(server):
        eventually(lambda: server.metric("requests_total", code="OK") > 30, 60)

    with ExitStack() as stack:
        replicas = [stack.enter_context(server) for server in [Server() for _ in range(3)]]
        with traffic.running([replica.address for replica in replicas], longest=350):
            for replica in replicas:
                wait_until_used(replica)
            replicas[0].stop(signal.SIGKILL)
            replicas[0] = restarted(replicas[0], stack)
            for replica in replicas:
                wait_until_used(replica)
                assert replica.stop() == 0
                wait_until_used(restarted(replica, stack))


def test_calls_survive_a_restart_of_the_only_server():
    with ExitStack() as stack:
        server = stack.enter_context(Server())
        with traffic.running(server.address) as counts:
            eventually(lambda: len(counts) == 4)
            server.stop(signal.SIGKILL)
            successor = restarted(server, stack)
            eventually(lambda: successor.metric("requests_total", code="OK") > 30)


def test_a_call_tries_every_replica_however_other_calls_take_their_turns(server, monkeypatch):
    monkeypatch.setattr(remote, "FIRST_BACKOFF", 1000)  # So there is no second round.
    with ExitStack() as stack:
        gone = stack.enter_context(Server())
        client = stack.enter_context(Client([server.address, gone.address]))
        eventually(lambda: client.info() and gone.metric("requests_total", code="OK"))
        gone.stop(signal.SIGKILL)
        with ThreadPoolExecutor(8) as pool:
            assert all(pool.map(lambda _: client.info(), range(400)))


@pytest.mark.slow
def test_a_server_that_is_gone_is_explained(dead_address):
    with Client(dead_address) as client, pytest.raises(UnavailableError, match="boxscore serve"):
        traffic.small(client, None)


def test_a_call_to_a_starting_server_waits_but_a_health_check_does_not(faulty, monkeypatch):
    monkeypatch.setenv("START_HOLD_SECONDS", "1000")  # A busy machine starts slowly.
    server, (request, ious) = faulty(at_first="hang at the start"), traffic.raw_request(8)
    with grpc.insecure_channel(server.address) as channel:
        call = BoxScoreServiceStub(channel).Score.future(request)
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert not call.done()
        server.misbehave("")
        traffic.check_raw(call.result(), ious)
