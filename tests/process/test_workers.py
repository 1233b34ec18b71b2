"""`--workers`: several processes behind one pair of ports."""

import signal
from contextlib import closing, suppress
from http.client import HTTPConnection

import grpc
import psutil
import pytest

from boxscore import Client
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from tests.faults import traffic
from tests.servers import Server, eventually


@pytest.fixture
def server():
    with Server("--workers=2") as running:
        running.workers = psutil.Process(running.process.pid).children()
        yield running


def test_workers_share_the_calls_and_each_reports_for_all(server):
    for _ in range(30):
        with Client(server.address) as client:
            traffic.small(client, None)
    eventually(lambda: server.metric("pairs_total") == 30 * 8)
    for _ in range(10):
        shares = [server.metric("pairs_total", worker=worker) for worker in "01"]
        assert (sum(shares), min(shares) > 0) == (30 * 8, True)
    assert server.stop() == 0
    assert not any(worker.is_running() for worker in server.workers)


def test_one_stalled_worker_makes_the_server_unready(faulty):
    def states():
        return {server.http("/healthz")[1] for _ in range(20)}

    server = faulty("--workers=2", "--stall-seconds=0.2", worker="cpu")
    server.misbehave("hang on large")
    with grpc.insecure_channel(server.address) as channel:
        call = BoxScoreServiceStub(channel).Score.future(traffic.raw_request(20_000)[0])
        assert "stalled" in call.details()
    eventually(lambda: states() == {b"the worker is stalled\n"})
    server.misbehave("")
    eventually(lambda: states() == {b"ready\n"})


def test_one_frozen_worker_makes_the_server_unready(server):
    def is_reported():
        with (
            suppress(OSError),
            closing(HTTPConnection("127.0.0.1", server.http_port, 0.2)) as asked,
        ):
            asked.request("GET", "/healthz")
            return asked.getresponse().read() == b"the worker is stalled\n"

    server.workers[0].suspend()
    eventually(is_reported, 30)
    server.workers[0].resume()
    eventually(lambda: server.http("/healthz")[0] == 200)


def test_another_server_cannot_join_the_ports(server):
    rival = Server("--workers=2", f"--port={server.port}")
    assert rival.process.wait(30) == 1
    assert "cannot listen" in rival.log
    rival.__exit__()


def test_the_death_of_a_worker_ends_the_server(server):
    server.workers[0].kill()
    assert server.process.wait(30) == 1
    assert "a worker ended with status -9" in server.log


def test_no_worker_outlives_its_parent(server):
    server.stop(signal.SIGKILL)
    eventually(lambda: not listeners(server.port))


def listeners(port):
    return [s for s in psutil.net_connections() if s.status == "LISTEN" and s.laddr.port == port]
