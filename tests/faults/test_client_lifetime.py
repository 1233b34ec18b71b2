"""Clients keep their deadlines, and let their process end, whatever the server does."""

import asyncio
import signal
import subprocess
import sys

import pytest

from boxscore import AsyncClient, BoxScoreError, Client, DeadlineExceededError
from tests import boxes
from tests.servers import ROOT, Server


def test_deadlines_hold_while_the_server_is_frozen():
    sides = boxes.pairs(400_000)

    async def behind_other_calls(address):
        async with AsyncClient(address) as client:
            ahead = [asyncio.create_task(client.score(*sides, format="xyxy")) for _ in range(20)]
            await asyncio.sleep(0)
            with pytest.raises(DeadlineExceededError):
                await client.info(timeout=0.2)
            assert not any(task.done() for task in ahead)
            for task in ahead:
                task.cancel()

    with Server() as server, Client(server.address) as client:
        client.score(*sides, format="xyxy")
        server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(DeadlineExceededError):
            client.score(*sides, format="xyxy", timeout=0.5)
        asyncio.run(behind_other_calls(server.address))


def test_closing_during_a_call_says_so(server):
    client = Client(server.address)
    with pytest.raises(BoxScoreError, match="the client is closed"):
        client.score(*boxes.pairs(900_000), format="xyxy", progress=lambda *_: client.close())


def printed_by(script):
    imports = "import asyncio, threading, boxscore; from tests.faults import traffic\n"
    return subprocess.check_output([sys.executable, "-c", imports + script], cwd=ROOT, timeout=100)


def test_a_thread_may_call_after_the_main_thread_has_ended(server):
    script = f"""
clients = boxscore.Client.local(), boxscore.Client({server.address!r})
def late():
    threading.main_thread().join()
    print([traffic.bulk(client, None) for client in clients])
threading.Thread(target=late).start()
"""
    assert printed_by(script) == b"[None, None]\n"


def test_a_client_that_is_dropped_unclosed_leaves_no_thread_at_work(dead_address):
    script = f"""
import contextlib, gc
from tests.faults.interrupted_caller import eventually, is_any_thread_stuck
with contextlib.suppress(boxscore.BoxScoreError):
    boxscore.Client({dead_address!r}).info(timeout=0.1)
print(eventually(lambda: gc.collect() >= 0 and not is_any_thread_stuck()))
"""
    assert printed_by(script) == b"True\n"


def test_a_cancelled_call_does_not_keep_the_process_alive(dead_address):
    script = f"""
client = boxscore.AsyncClient({dead_address!r})
call = client.score(traffic.UNIT, traffic.UNIT, format="xyxy", timeout=1000)
try:
    asyncio.run(asyncio.wait_for(call, 0.2))
except TimeoutError:
    print("gave up")
"""
    assert printed_by(script) == b"gave up\n"


# Python stops gRPC's daemon threads at exit, wherever they are. This ends a script with a daemon
# thread that holds the lock of every call, which otherwise happens only by chance.
LOCK_THE_CALLS_AT_EXIT = """
import asyncio, atexit, faulthandler, gc, itertools, queue, threading, grpc
locks, held = queue.SimpleQueue(), threading.Event()
holder = "[lock.acquire() for lock in locks.get()]; held.set(); locks.get()"
threading.Thread(target=exec, args=(holder, {"locks": locks, "held": held}), daemon=True).start()

@atexit.register
def lock_the_calls():
    calls = [one for one in gc.get_objects() if issubclass(type(one), grpc.Call)]
    locks.put([call._state.condition for call in calls])
    held.wait()
    print("locked" if calls else "no call", flush=True)
    faulthandler.dump_traceback_later(20, exit=True)

BOX = [0, 0, 1, 1]
"""
SCRIPTS_THAT_LEAVE_CALLS = {
    "open client": """
import boxscore
client = boxscore.Client(ADDRESS)
client.info()
""",
    "closed client": """
import boxscore
with boxscore.Client(ADDRESS) as client:
    client.info()
""",
    "streams of small calls, on two addresses": """
import boxscore
client = boxscore.Client([ADDRESS, ADDRESS])
for _ in range(100):
    client.score(BOX, BOX, format="xyxy")
""",
    "async client": """
import boxscore
client = boxscore.AsyncClient(ADDRESS)
asyncio.run(client.score(BOX, BOX, format="xyxy"))
""",
    "unfinished score_stream": """
import boxscore
results = boxscore.Client(ADDRESS).score_stream(itertools.repeat((BOX, BOX)), format="xyxy")
next(results)
""",
    "error whose traceback holds a large call": """
import boxscore
try:
    boxscore.Client(ADDRESS).score([[9, 9, 0, 0]] * 9000, BOX, format="xyxy")
except boxscore.InvalidBoxError as error:
    kept = error
""",
    "first call made in an exit handler": """
atexit.register(lambda: client.info())
import boxscore
client = boxscore.Client(ADDRESS)
""",
}


@pytest.mark.parametrize("name", SCRIPTS_THAT_LEAVE_CALLS)
def test_a_script_ends_though_grpc_threads_stop_while_they_hold_locks(server, name):
    script = f"{LOCK_THE_CALLS_AT_EXIT}ADDRESS = {server.address!r}{SCRIPTS_THAT_LEAVE_CALLS[name]}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=100)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"locked\n", b"")
