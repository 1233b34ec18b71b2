"""Starting on a machine whose GPU, driver and torch may not suit each other, with stand-ins."""

import logging
import os
import subprocess
import sys
import threading
import warnings

import pytest
import torch

from boxscore.errors import MissingExtraError
from boxscore_server.engine.accelerator import Accelerator
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.gpu.startup import start_gpu
from tests.servers import ROOT

OLD_DRIVER = (
    "CUDA initialization: The NVIDIA driver on your system is too old (found version 12040)"
)


def log_of_giving_up(start, caplog):
    failures = []
    with caplog.at_level(logging.INFO):
        Accelerator(start).supervise(lambda: failures.append(1))
        for thread in threading.enumerate():
            if thread.name == "boxscore-gpu-start":
                thread.join(60)
                assert not thread.is_alive()
    assert not failures
    return caplog.messages


def test_a_driver_that_is_too_old_for_torch_is_one_line_and_no_failure(monkeypatch, caplog):
    def is_available():
        warnings.warn(f"{OLD_DRIVER}. Please update your GPU driver", stacklevel=1)
        return False

    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    (line,) = log_of_giving_up(lambda: start_gpu("auto", CpuWorker()), caplog)
    assert line.startswith("the CPU takes all work")
    assert line.endswith(f"built for CUDA 13.0, and cannot start it ({OLD_DRIVER})")


def test_a_missing_package_is_not_tried_again(caplog):
    def start():
        raise MissingExtraError("it needs cuda-bindings")

    assert log_of_giving_up(start, caplog) == [
        "the CPU takes all work, since it needs cuda-bindings"
    ]


@pytest.mark.parametrize(
    ("banner", "capability", "extra"),
    [
        ("Driver Version: 580.65  CUDA Version: 13.0", "8.6", "server"),
        ("Driver Version: 580.65  CUDA Version: 13.0", "12.0", "server"),
        ("Driver Version: 550.54  CUDA Version: 12.4", "8.6", "cpu-server"),
        ("Driver Version: 580.65  CUDA Version: 13.0", "7.0", "cpu-server"),
        ("NVIDIA-SMI has failed", "NVIDIA-SMI has failed", "cpu-server"),
    ],
)
def test_make_serve_installs_torch_only_if_it_suits(program, tmp_path, banner, capability, extra):
    tool = tmp_path / "nvidia-smi"
    tool.write_text(
        f'#!/bin/sh\nif [ $# = 0 ]; then echo "| {banner} |"; else echo {capability}; fi'
    )
    tool.chmod(0o755)
    planned = subprocess.check_output(
        [program("make"), "--dry-run", "serve", f"VENV={tmp_path}/venv"],
        cwd=ROOT,
        env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        text=True,
    )
    assert f'".[{extra}]"' in planned
    assert ("torch==" in planned) == (extra == "server")
    assert ("torch is not installed" in planned) == (extra == "cpu-server")


WATCHED_LOAD = """
import gc, sys, threading
from boxscore_server.engine.gpu.loading import load_torch

collections, turns = [], 0
gc.callbacks.append(lambda *_: "torch" in sys.modules and collections.append(1))
loader = threading.Thread(target=load_torch)
with open("/proc/self/maps") as maps:
    loader.start()
    while loader.is_alive() and "torch" not in sys.modules:
        maps.seek(0)
        turns += "libtorch_cpu" in maps.read() and "torch" not in sys.modules
loader.join()
assert turns > 3, "no other thread ran while the libraries were loaded"
assert not collections and gc.isenabled()
assert sys.modules["torch"].ones(2).sum() == 2
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_other_threads_run_while_torch_loads():
    subprocess.run([sys.executable, "-c", WATCHED_LOAD], check=True)
