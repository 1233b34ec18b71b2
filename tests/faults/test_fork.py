"""A forked child, such as a torch DataLoader worker, works or raises. It never hangs."""

import subprocess
import sys

import pytest

from tests.servers import ROOT

SCRIPT = """
import multiprocessing
from boxscore import BoxScoreError, Client
from tests.faults import traffic

def use(client):
    for kind in (traffic.small, traffic.bulk, traffic.stream):
        kind(client, None)

def child():
    try:
        use({in_child})
        print("works")
    except BoxScoreError as error:
        print(error)

make = lambda: {client}
inherited = make()
{in_parent}
process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
process.start()
process.join(60)
assert process.exitcode == 0, process.exitcode
use(inherited)
"""


@pytest.mark.parametrize(
    ("kind", "in_parent", "in_child", "outcome"),
    [
        ("local", "use(inherited)", "inherited", "works"),
        ("remote", "", "inherited", "works"),
        ("remote", "use(inherited)", "inherited", "spawn"),
        ("remote", "use(inherited)", "make()", "spawn"),
    ],
)
def test_after_a_fork(server, kind, in_parent, in_child, outcome):
    client = "Client.local()" if kind == "local" else f"Client({server.address!r})"
    script = SCRIPT.format(client=client, in_parent=in_parent, in_child=in_child)
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert outcome in done.stdout
