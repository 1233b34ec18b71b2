"""Starts the GPU worker: picks the device, compiles its kernels, and checks and times them."""

import logging
import sys
import time
from collections.abc import Iterator

import numpy as np
import torch

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.core.layouts import width_of
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import arrays_of
from boxscore.core.types import Floats
from boxscore.core.vocabulary import BOX_FORMATS, LOSSES, METRICS, supported
from boxscore_server.engine.gpu.worker import GpuWorker
from boxscore_server.engine.worker import DeviceError, Worker

log = logging.getLogger(__name__)

TRIAL_SIZES = (1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20)


def choose_device(name: str) -> torch.device | None:
    """The device of the GPU worker, if it is to run."""
    if name == "auto" and not torch.cuda.is_available():
        return None
    if name == "torch-cpu":
        return torch.device("cpu")
    index, count = int(name.partition(":")[2] or 0), torch.cuda.device_count()
    if index >= count:
        cause = f"finds {count} CUDA devices" if torch.version.cuda else "was built without CUDA"
        raise DeviceError(
            f"cannot use --device {name}: torch {torch.__version__} {cause}; "
            "install a CUDA build and driver, or use --device auto"
        )
    return torch.device("cuda", index)


def start_gpu(device: torch.device, cpu: Worker) -> GpuWorker:
    if device.type == "cuda":
        log.info("compiling kernels for %s", torch.cuda.get_device_name(device))
        try:
            gpu = check_against(cpu, GpuWorker(device, "inductor"))
        except (torch._dynamo.exc.TorchDynamoException, DeviceError) as error:
            log.warning("kernels will run unfused, because fusing them failed: %s", error)
        else:
            # From here on, an input of a new kind runs unfused instead of waiting for a compile.
            torch.compiler.set_stance("eager_on_recompile")
            return gpu
    return check_against(cpu, GpuWorker(device, None))


def check_against(cpu: Worker, gpu: GpuWorker) -> GpuWorker:
    """Runs every kernel once, which also compiles it."""
    jobs = list(sample_jobs())
    for job, expected, actual in zip(jobs, cpu.run(jobs), gpu.run(jobs), strict=True):
        if isinstance(actual, Exception):
            raise DeviceError(f"{gpu.name} failed its start-up check: {actual}")
        if isinstance(expected, Exception):
            raise expected
        for ours, theirs in zip(arrays_of(expected), arrays_of(actual), strict=True):
            # A box must score exactly 1 against itself.
            bound = 0 if job.pred is job.target else 1e-6 if job.pred.itemsize == 4 else 1e-9
            if not np.allclose(theirs, ours, rtol=0, atol=bound):
                raise DeviceError(f"{gpu.name} disagrees with the CPU kernel on {job.options}")
    return gpu


def break_even(cpu: Worker, gpu: Worker) -> int:
    """The smallest batch that the GPU scores sooner than the CPU, transfers included, if any."""
    for size in TRIAL_SIZES:
        boxes = _sample_boxes(size, "xywh").astype(np.float32)
        job = ScoreJob(score_options("xywh"), boxes, boxes[::-1].copy())
        if _best_seconds(gpu, job) < _best_seconds(cpu, job):
            return size
    return sys.maxsize


def sample_jobs() -> Iterator[ScoringJob]:
    for format in BOX_FORMATS:
        # Unequal lengths, or torch.compile would assume that they are always equal.
        boxes = _sample_boxes(90, format)
        pred, target, more = boxes[:29], boxes[29:58], boxes[58:]
        metrics, losses = supported(METRICS, format), supported(LOSSES, format)
        yield ScoreJob(score_options(format, metrics, losses, gradients=True), pred, target)
        yield ScoreJob(score_options(format, metrics), boxes, boxes)
        yield ScoreJob(score_options(format), pred.astype(np.float32), target.astype(np.float32))
        yield MatrixJob(matrix_options(format, threshold=0.5, top_k=2), pred, more)
        for metric in metrics:
            yield MatrixJob(matrix_options(format, metric), pred, more)


def _sample_boxes(count: int, format: str) -> Floats:
    """Boxes that are valid, and overlap, in any format."""
    boxes = np.random.default_rng(0).uniform(0, 10, (count, width_of(format)))
    boxes[:, 2:] += 20
    return boxes


def _best_seconds(worker: Worker, job: ScoreJob) -> float:
    def seconds() -> float:
        start = time.perf_counter()
        worker.run([job])
        return time.perf_counter() - start

    return min(seconds() for _ in range(4))
