"""The pytest plugin that picks the fast tier, and that spreads the tests over worker processes.

With `--fast`, a test is left out at the moment when it starts a `Server` or asks the fixture
`program` for a browser, a compiler or another tool. So a new test finds its tier by itself. Mark a
test `slow` only if it takes seconds for some other reason.
"""

import gc
import os
import subprocess
import sys

import pytest
from xdist.scheduler import LoadFileScheduling

from boxscore.core.parallel import available_cores

LEFT_OUT = "left to the full tier"
LABEL_STUDIO = "tests/integrations/test_real_label_studio"
"""The start of the names of the files that use a real Label Studio, which is slow to start."""
LONGEST_FIRST = (
    LABEL_STUDIO,
    "tests/engine/gpu/test_cuda.py",
    "tests/faults/",
    "tests/deploy/",
    "tests/sdk/test_network.py",
    "tests/project/",
    "tests/process/",
    "tests/torch/",
    "tests/qa/report/html/",
    "tests/fronts/page/",
    "tests/geometry/",
    "tests/examples/",
    "tests/integrations/",
    "tests/watch/",
    "tests/engine/",
    "tests/sdk/",
    "",
)
"""The order in which workers take the files. With short files last, all finish at about once."""

is_fast = False


def leave_out_of_the_fast_tier():
    """Ends the current test, without a verdict, if only the fast tier is being run."""
    if is_fast:
        pytest.skip(LEFT_OUT)


def is_left_out(report):
    return report.skipped and LEFT_OUT in str(report.longrepr)


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="run only the fast tier of the tests")


def pytest_configure(config):
    global is_fast
    is_fast = config.option.fast


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("slow"):
        leave_out_of_the_fast_tier()


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report):
    """Counts the tests that the fast tier leaves out apart from those that lack something."""
    return ("left out", "", "LEFT OUT") if is_left_out(report) else None


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Adds two workers to the full tier, where some tests spend most of their time waiting."""
    return min(available_cores() + (0 if config.option.fast else 2), 8)


class Scheduling(LoadFileScheduling):
    """Keeps each file on one worker, and gives one worker all files that need Label Studio."""

    def _split_scope(self, nodeid):
        return LABEL_STUDIO if nodeid.startswith(LABEL_STUDIO) else super()._split_scope(nodeid)


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_make_scheduler(config, log):
    return Scheduling(config, log) if config.option.dist == "loadfile" else None


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Prepares what the workers and all their child processes would otherwise each do again."""
    # Hundreds of processes import the same modules, so they should share the bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # By default, the idle threads of torch and NumPy spin on cores that other workers need.
    os.environ.update(OMP_WAIT_POLICY="passive", OPENBLAS_NUM_THREADS="1")
    script = "from boxscore_server.engine.cpu.worker import compile_all; compile_all()"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    def place(item):
        return next(at for at, start in enumerate(LONGEST_FIRST) if item.nodeid.startswith(start))

    if hasattr(config, "workerinput"):
        items.sort(key=place)


def pytest_collection_finish():
    # Each full garbage collection would otherwise visit every object of torch, pandas and the rest.
    gc.freeze()
