"""Ctrl-C in an embedded client's first call, which loads the kernels, leaves the client usable."""

import subprocess
import sys

import pytest

from tests.servers import ROOT

# Each trial needs a process that has loaded no kernel, and a fork is the quickest way to one.
SCRIPT = """
import faulthandler, os, sys
from concurrent.futures import ThreadPoolExecutor
from boxscore import Client
from tests.faults.interrupted_caller import score

def interrupt_in_numba(frame, event, _):
    global locks_to_pass
    is_numba_s_lock = frame.f_globals["__name__"].startswith(("numba", "llvmlite"))
    if event == "c_return" and is_numba_s_lock and frame.f_code.co_name in ("acquire", "__enter__"):
        locks_to_pass -= 1
        if locks_to_pass < 0:
            raise KeyboardInterrupt
    elif event == "c_call" and frame.f_code.co_name == "wait":
        raise KeyboardInterrupt

client = Client.local()
for locks_to_pass in (0, 5, 50):
    if not os.fork():
        try:
            sys.setprofile(interrupt_in_numba)
            score(client)
        except KeyboardInterrupt:
            print("interrupted", flush=True)
        sys.setprofile(None)
        faulthandler.dump_traceback_later(120, exit=True)
        ThreadPoolExecutor(1).submit(score, client).result()
        os._exit(0)
    assert os.wait()[1] == 0
"""


@pytest.mark.slow
def test_another_thread_can_score_after_ctrl_c_in_the_first_call():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=ROOT)
    assert printed == b"interrupted\n" * 3
