"""A replica that keeps its connections open, and answers nothing."""

import asyncio
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from boxscore import AsyncClient
from tests.deploy.replicas import Replica, Zone
from tests.faults import traffic
from tests.servers import ROOT, Server, eventually


@pytest.mark.parametrize("named", ["in a list", "by DNS"])
def test_no_call_fails_and_later_ones_avoid_it_until_it_thaws(named):
    zone = Zone("boxscore.test")
    with ExitStack() as stack:
        first = stack.enter_context(Replica("127.0.0.2"))
        second = stack.enter_context(Replica("127.0.0.3", f"--port={first.port}"))
        zone.hosts = [first.host, second.host]
        name = f"dns://127.0.0.1:{stack.enter_context(zone.served())}/{zone.name}:{first.port}"
        address = name if named == "by DNS" else [first.address, second.address]

        def await_calls(replica):
            goal = replica.metric("requests_total", code="OK") + 100
            eventually(lambda: replica.metric("requests_total", code="OK") > goal, 60)

        with traffic.running(address, timeout=5) as counts:
            await_calls(first)
            await_calls(second)
            with first.frozen():
                # At a second or more for each call that tried it, these would take minutes.
                goals = {kind: count + 100 for kind, count in counts.items()}
                eventually(lambda: all(counts[kind] > goals[kind] for kind in goals), 40)
            await_calls(first)


def test_a_stalled_request_whose_caller_has_gone_holds_up_no_other(faulty):
    server = faulty()

    async def scenario():
        async with AsyncClient(server.address) as client:
            await client.info()
            server.misbehave("hang")
            stalled = asyncio.create_task(client.score(traffic.UNIT, traffic.UNIT, format="xyxy"))
            await asyncio.to_thread(eventually, lambda: server.metric("queue_wait_seconds_count"))
            stalled.cancel()
            pred, ious = traffic.marked(5)
            later = asyncio.create_task(client.score(pred, traffic.UNIT, format="xyxy"))
            waits = lambda: server.metric("queue_wait_seconds_count") >= 2  # noqa: E731
            await asyncio.to_thread(eventually, waits, 10)
            server.misbehave("")
            traffic.check(await later, ious)

    asyncio.run(scenario())


@pytest.mark.parametrize("kind", ["small", "bulk", "stream", "concurrent"])
def test_ctrl_c_ends_a_program_that_waits_for_it(kind):
    script = f"""
import signal, sys, boxscore; from tests.faults import traffic
signal.signal(signal.SIGINT, signal.default_int_handler)
clients = boxscore.Client(sys.argv[1], timeout=900), boxscore.AsyncClient(sys.argv[1], timeout=900)
traffic.{kind}(*clients)
print(flush=True)
while True:
    traffic.{kind}(*clients)
"""
    with Server() as server:
        command = [sys.executable, "-c", script, server.address]
        with subprocess.Popen(command, cwd=ROOT, stdout=-1, stderr=-1) as program:
            try:
                program.stdout.readline()
                with server.frozen():
                    time.sleep(0.3)
                    program.send_signal(signal.SIGINT)
                    assert program.communicate(timeout=10)[1].endswith(b"KeyboardInterrupt\n")
            finally:
                program.kill()
