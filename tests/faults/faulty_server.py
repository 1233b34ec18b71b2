"""The real server, with a worker that misbehaves as the file named by FAULT_FILE says."""

import os
import sys
import time
from functools import partial
from pathlib import Path

from boxscore.cli import main
from boxscore_server.engine import accelerator
from boxscore_server.engine.accelerator import Accelerator
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.engine import Engine
from boxscore_server.fronts.grpc import front
from boxscore_server.process import main as server

FAULT = Path(os.environ["FAULT_FILE"])


def misbehave(pairs):
    while FAULT.read_text() == "hang" or (FAULT.read_text() == "hang on large" and pairs > 10_000):
        time.sleep(0.01)
    if FAULT.read_text() == "raise":
        raise KeyError("a secret internal detail")
    if FAULT.read_text() == "run out of memory":
        raise MemoryError


class FaultyCpu(CpuWorker):
    def run_one(self, job):
        misbehave(job.size)
        return super().run_one(job)


class FaultyGpu(CpuWorker):
    name = "card"

    def __init__(self):
        super().__init__()
        misbehave(0)

    def run(self, batch):
        misbehave(sum(job.size for job in batch))
        return super().run(batch)


def build(settings):
    while FAULT.read_text() == "hang at the start":
        time.sleep(0.01)
    cpu = server.build_engine(settings).cpu
    accelerator.FIRST_PAUSE = accelerator.MAX_PAUSE = 0.1
    match os.environ["FAULTY_WORKER"]:
        case "gpu":
            return Engine(cpu, Accelerator(FaultyGpu, FaultyGpu()))
        case "joining gpu":
            return Engine(cpu, Accelerator(FaultyGpu))
    return Engine(FaultyCpu())


if os.environ.get("START_HOLD_SECONDS"):
    front.START_HOLD_SECONDS = float(os.environ["START_HOLD_SECONDS"])
server.run = partial(server.run, build=build)
main(sys.argv[1:])
