"""The real server, with a worker that misbehaves as the file named by FAULT_FILE says."""

import os
import sys
import time
from functools import partial
from pathlib import Path

from boxscore.cli import main
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.engine import Engine
from boxscore_server.engine.worker import DeviceError
from boxscore_server.process import main as server

FAULT = Path(os.environ["FAULT_FILE"])


class FaultyWorker(CpuWorker):
    def run(self, batch):
        while FAULT.read_text() == "hang" or (
            FAULT.read_text() == "hang on large" and sum(job.size for job in batch) > 10_000
        ):
            time.sleep(0.01)
        match FAULT.read_text():
            case "raise":
                raise KeyError("a secret internal detail")
            case "die":
                raise DeviceError("the card fell off the bus")
        return super().run(batch)


def build(settings):
    while FAULT.read_text() == "hang at the start":
        time.sleep(0.01)
    cpu = server.build_engine(settings).cpu
    on_gpu = os.environ["FAULTY_WORKER"] == "gpu"
    return Engine(cpu, FaultyWorker()) if on_gpu else Engine(FaultyWorker())


server.run = partial(server.run, build=build)
main(sys.argv[1:])
