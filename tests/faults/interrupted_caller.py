"""A program that is interrupted in its calls and goes on, as a notebook is by Ctrl-C.

`python -m tests.faults.interrupted_caller steps SCENARIO [ADDRESS]` raises KeyboardInterrupt at
each bytecode of a call in turn. `... signals SECONDS [ADDRESS...]` loops over calls, and expects
real SIGINTs. With no address the client is embedded. Both print how often they were interrupted,
and fail if a thread is left stuck.
"""

import copy
import faulthandler
import itertools
import random
import select
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import get_ident

import numpy as np

from boxscore import Client, InvalidBoxError
from boxscore.core.limits import SMALL_PAIRS
from boxscore.sdk import tiling
from tests.faults import traffic
from tests.faults.traffic import UNIT, check, marked
from tests.servers import ROOT, eventually

HUNG_SECONDS = 60
"""How long one round may take before the program prints its stacks and fails."""


def score(client, count=8):
    pred, ious = marked(count)
    check(client.score(pred, UNIT, format="xyxy"), ious)


def large(client):
    score(client, SMALL_PAIRS + 1)


def stream(client):
    chunks = [marked(count) for count in (5, SMALL_PAIRS + 1, 9)]
    results = client.score_stream(((pred, UNIT) for pred, _ in chunks), format="xyxy")
    for result, (_, ious) in zip(results, chunks, strict=True):
        check(result, ious)


def invalid(client):
    with suppress(InvalidBoxError):
        client.score([1, 1, 0, 0], UNIT, format="xyxy")
        raise AssertionError("an invalid box was scored")


def search(client):
    pred, ious = marked(3)
    assert np.allclose(client.score_sparse(pred, [UNIT], format="xyxy", top_k=1).scores, ious)


def first_and_last(client):
    with copy.deepcopy(client) as another:
        score(another)


SCENARIOS = {
    "small": score,
    "large": large,
    "on several cores": lambda client: score(client, 66_000),
    "stream": stream,
    "invalid": invalid,
    "search": search,
    "first call and close": first_and_last,
}


def interrupt_at_a_new_step(work, seen):
    """Runs `work` until a bytecode that is not in `seen`, and says whether there was one.

    A bytecode counts as new for each chain of two callers, so a lock's code is interrupted
    wherever it is used.
    """

    def trace(frame, event, _):
        frame.f_trace_opcodes = True
        if event == "opcode":
            frames = frame, frame.f_back, frame.f_back.f_back
            if (step := tuple((each.f_code, each.f_lasti) for each in frames)) not in seen:
                seen.add(step)
                raise KeyboardInterrupt
        return trace

    before = len(seen)
    try:
        sys.settrace(trace)
        work()
    except KeyboardInterrupt as interrupt:
        sys.last_value = interrupt  # A notebook keeps the traceback, and so every frame in it.
    finally:
        sys.settrace(None)
    return len(seen) > before


def at_each_step(client, scenario):
    """Interrupts the scenario at each step, and then uses the client from this thread and another.

    The other thread would wait for a reentrant lock that this one was left holding.
    """
    tiling.REMOTE_BYTES = 1 << 16  # A large call then has several pieces, and is still quick.
    seen, clean_runs = set(), 0
    scenario(client)
    with ThreadPoolExecutor(1) as other:
        while clean_runs < 5:
            faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
            interrupted = interrupt_at_a_new_step(lambda: scenario(client), seen)
            clean_runs = 0 if interrupted else clean_runs + 1
            other.submit(scenario, client).result()
            score(client)
    return len(seen)


def under_signals(client, seconds):
    """Loops over small and large calls, beside a thread that shares the client."""
    is_calling, interrupts = False, 0

    def on_sigint(*_):
        nonlocal is_calling
        if is_calling:  # The loop's own bookkeeping is not under test.
            is_calling = False
            raise KeyboardInterrupt

    def until_the_end(kinds):
        return itertools.takewhile(lambda _: time.monotonic() < ends_at, itertools.cycle(kinds))

    def bystander():
        for kind in until_the_end([traffic.small, traffic.stream]):
            kind(client, None)
            time.sleep(0.05)

    kinds = [traffic.small] * 200 + [traffic.bulk, traffic.stream]
    for kind in set(kinds):
        kind(client, None)
    signal.signal(signal.SIGINT, on_sigint)
    print("ready", flush=True)
    ends_at = time.monotonic() + seconds
    with ThreadPoolExecutor(1) as other:
        shared = other.submit(bystander)
        for kind in until_the_end(kinds):
            faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
            try:
                is_calling = True
                kind(client, None)
                is_calling = False
            except KeyboardInterrupt:
                interrupts += 1
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        shared.result()
    for kind in set(kinds):
        kind(client, None)
    return interrupts


def is_any_thread_stuck():
    """Says whether another thread is anywhere but in a pool's wait for its next task."""
    others = (frame for ident, frame in sys._current_frames().items() if ident != get_ident())
    return any(frame.f_code.co_name not in ("_serve", "_worker") for frame in others)


@contextmanager
def started(*arguments):
    """Runs this program, and kills it if the block leaves it running."""
    command = [sys.executable, "-m", "tests.faults.interrupted_caller", *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, bufsize=0) as caller:
        try:
            yield caller
        finally:
            caller.kill()


def interrupts_survived(caller):
    """Waits for the program to end well, and returns how often it was interrupted."""
    printed = caller.stdout.read()
    assert caller.wait() == 0, "the interrupted caller failed; see its stderr"
    return int(printed)


def press_ctrl_c(seconds, addresses, mean_pause):
    """Sends SIGINTs to a caller at random for so many seconds. Returns how many hit a call."""
    with started("signals", seconds, *addresses) as caller:
        assert caller.stdout.readline() == b"ready\n"
        while not select.select([caller.stdout], [], [], random.uniform(0, 2 * mean_pause))[0]:
            caller.send_signal(signal.SIGINT)
        return interrupts_survived(caller)


if __name__ == "__main__":
    mode, argument, *addresses = sys.argv[1:]
    with Client(addresses) if addresses else Client.local() as client:
        if mode == "steps":
            print(at_each_step(client, SCENARIOS[argument]))
        else:
            print(under_signals(client, float(argument)))
    del client
    eventually(lambda: not is_any_thread_stuck())
