"""`--workers`: several processes behind one pair of ports."""

import re
import signal
from contextlib import closing, suppress
from http.client import HTTPConnection

import grpc
import psutil
import pytest

from boxscore import Client
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from boxscore_server.service.service import DRAIN_SECONDS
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


def page_of_a_live_worker(server, path):
    """The body of a page, or nothing if the connection went to a frozen worker."""
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", server.http_port, 0.5)) as asked:
        asked.request("GET", path)
        return asked.getresponse().read().decode()
    return ""


def test_one_frozen_worker_makes_the_server_unready_and_is_logged(server):
    eventually(lambda: server.metric("ready") == 2)
    frozen = server.workers[0]
    frozen.suspend()
    eventually(lambda: page_of_a_live_worker(server, "/healthz") == "the worker is stalled\n", 30)
    number = eventually(lambda: re.search(rf"(\d) \(process {frozen.pid}\) is frozen", server.log))
    metrics = eventually(lambda: page_of_a_live_worker(server, "/metrics"))
    assert re.findall(r'boxscore_ready{worker="(\d)"} 1', metrics) == [str(1 - int(number[1]))]
    frozen.resume()
    eventually(lambda: server.http("/healthz")[0] == 200 and server.metric("ready") == 2)
    eventually(lambda: "responds again" in server.log)


@pytest.mark.parametrize(("cause", "status"), [("stop", 0), ("the other's death", 1)])
def test_a_suspended_worker_does_not_hold_up_the_exit(server, cause, status):
    server.workers[0].suspend()
    eventually(lambda: f"(process {server.workers[0].pid}) was suspended" in server.log)
    (server.process.terminate if cause == "stop" else server.workers[1].kill)()
    assert server.process.wait(DRAIN_SECONDS) == status


def test_a_worker_whose_loop_hangs_is_killed_at_a_stop():
    with Server("--workers=2", module="tests.process.hanging_server") as server:
        worker = psutil.Process(server.process.pid).children()[0]
        worker.send_signal(signal.SIGUSR1)
        eventually(lambda: "hanging" in server.log)
        server.process.terminate()
        assert server.process.wait(DRAIN_SECONDS) == 1
        assert f"(process {worker.pid}) is frozen and cannot stop" in server.log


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
