"""Starts the GPU worker: picks the device, compiles its kernels, and checks them."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.core.layouts import width_of
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import arrays_of
from boxscore.core.vocabulary import BOX_FORMATS, LOSSES, METRICS, supported
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.gpu.launches import module_for
from boxscore_server.engine.gpu.worker import GpuWorker
from boxscore_server.engine.worker import DeviceError, NoDeviceError

log = logging.getLogger(__name__)


def start_gpu(name: str, cpu: CpuWorker) -> GpuWorker:
    device = _choose_device(name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
        torch.cuda.empty_cache()  # What an earlier worker held may be why it failed.
        log.info("compiling kernels for %s", torch.cuda.get_device_name(device))
    # Under auto, the other cores are serving.
    with ThreadPoolExecutor(1 if name == "auto" else cpu.threads) as compilers:
        list(compilers.map(lambda format: module_for(format, device), BOX_FORMATS))
    gpu = GpuWorker(device)
    check_against(cpu, gpu)
    return gpu


def _choose_device(name: str) -> torch.device:
    if name == "torch-cpu":
        return torch.device("cpu")
    index, count = int(name.partition(":")[2] or 0), torch.cuda.device_count()
    if index >= count or not torch.version.cuda:
        cause = f"finds {count} CUDA devices" if torch.version.cuda else "was built without CUDA"
        raise NoDeviceError(f"torch {torch.__version__} {cause}")
    return torch.device("cuda", index)


def check_against(cpu: CpuWorker, gpu: GpuWorker) -> None:
    """Runs every kernel with every metric."""
    jobs = list(_sample_jobs())
    for job, actual in zip(jobs, gpu.run(jobs), strict=True):
        if isinstance(actual, Exception):
            raise DeviceError(f"{gpu.name} failed its check: {actual}")
        for ours, theirs in zip(arrays_of(cpu.run_one(job)), arrays_of(actual), strict=True):
            # A box must score exactly 1 against itself.
            bound = 0 if job.pred is job.target else 1e-6 if job.pred.itemsize == 4 else 1e-9
            if ours.shape != theirs.shape or not np.allclose(theirs, ours, rtol=0, atol=bound):
                raise DeviceError(f"{gpu.name} disagrees with the CPU kernel on {job.options}")


def _sample_jobs() -> Iterator[ScoringJob]:
    for format in BOX_FORMATS:
        # These are valid, and overlap, in any format. They fill more than a block of threads.
        boxes = np.random.default_rng(0).uniform(0, 10, (300, width_of(format)))
        boxes[:, 2:] += 20
        pred, target, few = boxes[:150], boxes[150:], boxes[:11]
        metrics, losses = supported(METRICS, format), supported(LOSSES, format)
        yield ScoreJob(score_options(format, metrics, losses, gradients=True), pred, target)
        yield ScoreJob(score_options(format, metrics), boxes, boxes)
        yield ScoreJob(score_options(format), pred.astype(np.float32), target.astype(np.float32))
        yield MatrixJob(matrix_options(format, threshold=0.5), few, target)
        yield MatrixJob(matrix_options(format, top_k=3), pred, target)
        for metric in metrics:
            yield MatrixJob(matrix_options(format, metric), few, target)
