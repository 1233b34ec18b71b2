"""Builds the server's engine, so that no request waits for an import or a compile."""

import logging
import sys

from boxscore_server.engine.cpu.worker import CpuWorker, compile_all
from boxscore_server.engine.engine import Engine
from boxscore_server.engine.matching.solver import load_scipy

log = logging.getLogger(__name__)


def build_engine(device_name: str, threads: int | None) -> Engine:
    cpu, device = CpuWorker(threads), None
    if device_name != "cpu":  # once its kernels are cached, the CPU needs no torch
        from boxscore_server.engine.gpu import startup

        device = startup.choose_device(device_name)
    compile_all()
    load_scipy()
    if device is None:
        return Engine(cpu)
    gpu = startup.start_gpu(device, cpu)
    gpu_from = startup.break_even(cpu, gpu) if device_name == "auto" else 0
    if gpu_from == sys.maxsize:
        log.info("the CPU is faster than %s at every size tried, so it takes all work", gpu.name)
        return Engine(cpu)
    log.info("batches from %d pairs go to %s", gpu_from, gpu.name)
    return Engine(cpu, gpu, gpu_from)
