from concurrent.futures import ThreadPoolExecutor

import pytest

from boxscore import BoxScoreError, Client, DeadlineExceededError, UnavailableError
from tests.faults import traffic
from tests.servers import eventually

BODY = b'{"format": "xyxy", "pred": [0, 0, 1, 1], "target": [0, 0, 1, 1]}'
either_worker = pytest.mark.parametrize("worker", ["cpu", "gpu"])


def health(server):
    return server.http("/healthz")[1].decode().strip()


def test_a_cpu_worker_that_raises(faulty):
    server = faulty(worker="cpu")
    with Client(server.address) as client:
        server.misbehave("raise")
        with pytest.raises(
            BoxScoreError, match=r"^internal error; the server's log has the cause$"
        ):
            traffic.small(client, None)
        assert b"secret" not in server.http("/v1/score", BODY)[1]
        assert "a secret internal detail" in server.log
        eventually(lambda: health(server) == "the worker is failing")
        server.misbehave("")
        traffic.small(client, None)
        assert health(server) == "ready"


@either_worker
def test_a_worker_that_hangs(faulty, worker):
    server = faulty("--stall-seconds=4", worker=worker)
    # The timeout ends before the stall is noticed, and lets a call reach a busy machine's worker.
    with Client(server.address, timeout=2) as client:
        client.info(timeout=30)
        server.misbehave("hang on large")
        with pytest.raises(DeadlineExceededError):
            client.score(traffic.marked(20_000)[0], traffic.UNIT, format="xyxy")
        eventually(lambda: health(server) != "ready")
        assert server.http("/v1/score", BODY)[0] == 503
        assert health(server) == "the worker is stalled"
        assert server.metric("ready") == 0
        with pytest.raises(UnavailableError, match="stalled"):
            traffic.bulk(client, None)
    server.misbehave("")
    eventually(lambda: health(server) == "ready")


def answered_on(server, device):
    before = server.metric("compute_seconds_count", device=device)
    status, body, _ = server.http("/v1/score", BODY)
    assert (status, b'"iou":[1.0]' in body) == (200, True)
    return server.metric("compute_seconds_count", device=device) > before


def test_the_cpu_answers_for_a_gpu_that_fails_until_it_is_back(faulty):
    server = faulty()
    assert answered_on(server, "card")
    server.misbehave("raise")
    assert answered_on(server, "cpu")
    assert server.metric("gpu_failures_total") > 0
    assert "a secret internal detail" in server.log
    eventually(lambda: server.metric("build_info", device="cpu"))
    assert health(server) == "ready"
    server.misbehave("")
    eventually(lambda: answered_on(server, "card"))


@pytest.mark.parametrize("how", ["hang", "raise"])
def test_the_server_is_ready_while_its_gpu_does_not_start(faulty, how):
    server = faulty(worker="joining gpu", at_first=how).wait_ready()
    assert answered_on(server, "cpu")
    eventually(lambda: (server.metric("gpu_failures_total") > 1) == (how == "raise"))
    server.misbehave("")
    eventually(lambda: answered_on(server, "card"))
    with Client(server.address) as client:
        assert client.info().device == "card"


@either_worker
def test_large_jobs_do_not_hold_up_small_calls(faulty, worker):
    server = faulty("--max-batch-pairs=1", worker=worker)
    server.misbehave("hang on large")
    with Client(server.address) as client, ThreadPoolExecutor(2) as pool:
        many, _ = traffic.marked(3000)
        matrix = pool.submit(client.score_matrix, many, many, format="xyxy")
        bulk = pool.submit(traffic.bulk, client, None)
        eventually(lambda: server.metric("queue_pairs", queue="large") > 0)
        traffic.small(client, None)
        assert not bulk.done()
        server.misbehave("")
        bulk.result()
        assert matrix.result().shape == (3000, 3000)
