"""The way from a client to its server: what travels, and proxies, gateways and slow links."""

import asyncio
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread, main_thread

import grpc
import numpy as np
import pytest

from boxscore import AsyncClient, AuthenticationError, BoxScoreError, Client
from boxscore.core.jobs import ScoreJob
from boxscore.core.options import score_options
from boxscore.wire import framing, score
from tests.faults import traffic
from tests.links import link
from tests.servers import ROOT


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "dns:///localhost"])
def test_a_call_to_this_machine_skips_the_proxy(server, host):
    with socket.create_server(("127.0.0.1", 0)) as silent_proxy:
        variables = {"http_proxy": f"http://127.0.0.1:{silent_proxy.getsockname()[1]}"}
        script = f"import boxscore; boxscore.Client('{host}:{server.port}').info(timeout=10)"
        done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("kind", ["small", "bulk", "stream", "concurrent"])
def test_a_client_that_is_left_open_at_exit_says_nothing(server, kind):
    script = f"""
import boxscore; from tests.faults import traffic
clients = boxscore.Client("{server.address}"), boxscore.AsyncClient("{server.address}")
for _ in range(5):
    traffic.{kind}(*clients)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, timeout=30)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("UNAUTHENTICATED", AuthenticationError),
        ("PERMISSION_DENIED", AuthenticationError),
        ("FAILED_PRECONDITION", BoxScoreError),
    ],
)
def test_the_refusal_of_a_gateway_is_passed_on_at_once(code, error):
    tries = []

    def refuse(_, context):
        tries.append(code)
        context.abort(grpc.StatusCode[code], "log in first")

    methods = {"Score": grpc.unary_unary_rpc_method_handler(refuse)}
    handler = grpc.method_handlers_generic_handler("boxscore.v1.BoxScoreService", methods)
    gateway = grpc.server(ThreadPoolExecutor(2), [handler])
    address = f"127.0.0.1:{gateway.add_insecure_port('127.0.0.1:0')}"
    gateway.start()
    with Client(address) as client, pytest.raises(error, match=f"{code}: log in first"):
        traffic.small(client, None)
    gateway.stop(0).wait()
    assert tries == [code]


def test_a_link_that_dies_in_an_upload_holds_up_neither_the_close_nor_the_exit(server):
    script = """
import sys, boxscore; from tests import boxes
with boxscore.Client(sys.argv[1]) as client:
    client.score(*boxes.pairs(2_000_000), format="xyxy", timeout=2)
"""
    with link(server.port, dead_after=3 << 20) as address:
        command = [sys.executable, "-c", script, address]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=30)
    assert "no answer within 2 s" in done.stderr.splitlines()[-1]


@pytest.mark.timeout(200)
def test_a_megabit_link_is_slow_and_not_broken(server):
    pred, ious = traffic.marked(65_536)
    before = server.metric("pairs_total")
    with link(server.port, 125_000) as address, Client(address) as client:
        result = client.score(
            pred, [traffic.UNIT] * len(pred), format="xyxy", metrics=["iou"], timeout=150
        )
    traffic.check(result, ious)
    assert server.metric("pairs_total") == before + len(pred)


@pytest.mark.parametrize("largest", [1000, 2**31 - 1, 2**31, 2**45])
@pytest.mark.parametrize("kind", [np.int64, np.uint64, "with floats"])
def test_integers_give_the_results_of_float64_however_they_travel(remote, local, kind, largest):
    corners = np.random.default_rng(0).integers(largest - 900, largest - 400, (2, 6000, 2))
    pred, target = np.concatenate([corners, corners + 400], axis=2)
    pred[0, 2] = largest
    sides = (pred, target - 0.5) if kind == "with floats" else (pred.astype(kind), target)
    expected = local.score(*(side.astype(float) for side in sides), format="xyxy").values
    assert remote.score(*sides, format="xyxy").values.tobytes() == expected.tobytes()
    sent = framing.join(score.write_request(ScoreJob(score_options("xyxy"), *sides)))
    assert len(sent) // 6000 == (32 if largest < 2**31 and kind != "with floats" else 64)


def test_long_lists_are_read_off_the_event_loop(server):
    readers = set()

    class Noticing(list):
        def __array__(self, *_, **__):
            readers.add(current_thread())
            return np.array(list(self))

    async def send():
        async with AsyncClient(server.address) as client:
            many = Noticing([[0, 0, 1, 1]] * 5000)
            await client.score(many, traffic.UNIT, format="xyxy")
            await client.score_matrix(many, traffic.UNIT, format="xyxy")
            await client.score_sparse(many, traffic.UNIT, format="xyxy", top_k=1)
            async for _ in client.score_stream([(many, traffic.UNIT)], format="xyxy"):
                pass

    asyncio.run(send())
    assert readers
    assert main_thread() not in readers
