"""Builds the server's engine, so that few requests ever wait for an import or a compile.

The kernels for 3D boxes, NMS and AP would add seconds to a first start, and many servers never use
them. So the first request that needs them compiles them.
"""

import ctypes
from functools import partial

from boxscore.core.vocabulary import FORMATS_2D
from boxscore_server.engine.accelerator import Accelerator
from boxscore_server.engine.cpu.worker import CpuWorker, compile_all
from boxscore_server.engine.engine import Engine
from boxscore_server.engine.gpu.loading import load_torch
from boxscore_server.engine.worker import DeviceError, NoDeviceError, Worker


def build_engine(device: str, threads: int | None) -> Engine:
    """Compiles the CPU kernels, and returns the engine for the value of `--device`.

    A named GPU is started here, or `DeviceError` is raised. Under "auto", `Accelerator.supervise`
    starts it later.
    """
    cpu = CpuWorker(threads)
    compile_all(FORMATS_2D, with_nms_and_ap=False)
    if device == "cpu":
        return Engine(cpu)
    start = partial(_start_gpu, device, cpu)
    if device == "auto":
        return Engine(cpu, Accelerator(start), routes=True)
    try:
        return Engine(cpu, Accelerator(start, start()))
    except Exception as error:
        raise DeviceError(
            f"cannot use --device {device}: {error}; auto would use the CPU"
        ) from error


def _start_gpu(device: str, cpu: CpuWorker) -> Worker:
    """Returns a GPU worker that has been checked against the CPU, or raises `DeviceError`."""
    # torch takes seconds and hundreds of megabytes to load, so the cheap checks come first.
    try:
        if device != "torch-cpu":
            ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise NoDeviceError("no NVIDIA driver is installed") from None
    load_torch()
    from boxscore_server.engine.gpu.startup import start_gpu

    return start_gpu(device, cpu)
