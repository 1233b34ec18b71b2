"""A stock client, which retries nothing, sees no error while one of its two servers stops."""

import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection

import grpc
import pytest

from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from tests.faults import traffic
from tests.links import link
from tests.servers import Server, eventually

BODY = b'{"format": "xyxy", "pred": [0, 0, 1, 1], "target": [0, 0, 1, 1]}'
REQUEST = traffic.raw_request(8)[0]


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def leaving(stack):
    return stack.enter_context(Server())


def wait_for_each_answer(stub, codes, is_over):
    while not is_over():
        codes.append(stub.Score.future(REQUEST, timeout=30).code())


def keep_a_rate(stub, codes, is_over):
    calls = []
    while not is_over():
        calls.append(stub.Score.future(REQUEST, timeout=30))
        time.sleep(0.02)
    codes += [call.code() for call in calls]


@contextmanager
def stock_client(leaving, staying, caller, threads, policy="pick_first"):
    """Calls until the block ends and the other server has taken over, and expects only OK."""
    target = f"ipv4:{leaving.address},{staying.address}"
    codes, over = [], threading.Event()
    options = [("grpc.lb_policy_name", policy), ("grpc.use_local_subchannel_pool", 1)]
    with grpc.insecure_channel(target, options) as channel, ThreadPoolExecutor(threads) as pool:
        stub = BoxScoreServiceStub(channel)
        callers = [pool.submit(caller, stub, codes, over.is_set) for _ in range(threads)]
        try:
            eventually(lambda: leaving.metric("requests_total") > 100)
            yield
            before = staying.metric("requests_total")
            eventually(lambda: staying.metric("requests_total") > before + 100)
        finally:
            over.set()
            for each in callers:
                each.result()
    assert Counter(codes).keys() == {grpc.StatusCode.OK}


@pytest.mark.parametrize(
    ("caller", "threads", "policy"),
    [
        (wait_for_each_answer, 100, "pick_first"),
        (wait_for_each_answer, 8, "round_robin"),
        (keep_a_rate, 4, "pick_first"),
    ],
)
def test_a_stop_under_load_fails_no_call(leaving, server, caller, threads, policy):
    with stock_client(leaving, server, caller, threads, policy):
        assert leaving.stop() == 0
    assert [line for line in leaving.log.splitlines() if "INFO" not in line] == []


def test_callers_move_on_while_a_slow_upload_is_waited_for_and_answered(leaving, server, stack):
    upload, kept_alive = (
        stack.enter_context(closing(HTTPConnection("127.0.0.1", leaving.http_port))) for _ in "ab"
    )
    upload.request("POST", "/v1/score", BODY[:9], {"Content-Length": str(len(BODY))})

    def is_told_to_close():
        kept_alive.request("POST", "/v1/score", BODY)
        with kept_alive.getresponse() as reply:
            assert (reply.status, b"scores" in reply.read()) == (200, True)
            return reply.headers["Connection"] == "close"

    assert not is_told_to_close()
    with stock_client(leaving, server, wait_for_each_answer, 4):
        leaving.process.send_signal(signal.SIGTERM)
        eventually(is_told_to_close)
    with pytest.raises(ConnectionRefusedError):
        kept_alive.connect()
    assert leaving.process.poll() is None
    upload.send(BODY[9:])
    assert upload.getresponse().status == 200
    assert leaving.process.wait(10) == 0


def test_a_slow_grpc_upload_is_answered(leaving, stack):
    request, ious = traffic.raw_request(30_000)
    channels = stack.enter_context(ExitStack())  # They can close only after their links have.
    address = stack.enter_context(link(leaving.port, bytes_a_second=500_000))
    stub = BoxScoreServiceStub(channels.enter_context(grpc.insecure_channel(address)))
    call = stub.Score.future(request)
    eventually(lambda: leaving.metric("open_callers", front="grpc"))
    leaving.process.send_signal(signal.SIGTERM)
    traffic.check_raw(call.result(), ious)
    assert leaving.process.wait(30) == 0
