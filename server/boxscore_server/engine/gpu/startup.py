"""Starts the GPU worker: picks the device, compiles its kernels, and checks them."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
import torch

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.core.layouts import width_of
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import arrays_of
from boxscore.core.vocabulary import FORMATS_2D, LOSSES, METRICS, supported
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.gpu.launches import module_for
from boxscore_server.engine.gpu.worker import GpuWorker
from boxscore_server.engine.worker import DeviceError, NoDeviceError, Outcome

log = logging.getLogger(__name__)


class _CheckedWorker(GpuWorker):
    """A GPU worker that compiles and checks the kernels of 3D boxes at the first job for them."""

    def __init__(self, device: torch.device, cpu: CpuWorker) -> None:
        super().__init__(device)
        self._cpu, self._checked_formats, self._checking = cpu, set(FORMATS_2D), Lock()

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        """Returns each job's outcome. Raises DeviceError if a new format fails its check."""
        for box_format in {job.options.format for job in batch} - self._checked_formats:
            with self._checking:
                if box_format not in self._checked_formats:
                    module_for(box_format, self.device)  # A batch's time limit must not count this.
                    check_against(self._cpu, GpuWorker(self.device), [box_format])
                    self._checked_formats.add(box_format)
        return super().run(batch)


def start_gpu(name: str, cpu: CpuWorker) -> GpuWorker:
    """Compiles the 2D kernels for a device, checks them against the CPU, and returns its worker.

    `name` is a value of `--device`. Raises NoDeviceError if there is no such GPU, and DeviceError
    if the GPU fails.
    """
    device = _choose_device(name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
        torch.cuda.empty_cache()  # An earlier worker may have failed for lack of memory.
        log.info("compiling kernels for %s", torch.cuda.get_device_name(device))
    # With --device auto, the CPU already serves requests, so only one core compiles.
    with ThreadPoolExecutor(1 if name == "auto" else cpu.threads) as compilers:
        list(compilers.map(lambda box_format: module_for(box_format, device), FORMATS_2D))
    gpu = _CheckedWorker(device, cpu)
    check_against(cpu, gpu)
    return gpu


def _choose_device(name: str) -> torch.device:
    """Finds the torch device for a name such as "auto" or "cuda:1", or raises NoDeviceError."""
    if name == "torch-cpu":
        return torch.device("cpu")
    index = int(name.partition(":")[2] or 0)
    if cause := _why_unusable(index):
        raise NoDeviceError(f"torch {torch.__version__} {cause}")
    return torch.device("cuda", index)


def _why_unusable(index: int) -> str | None:
    """Says why torch cannot use the GPU with this index, or returns None if it can."""
    if not torch.version.cuda:
        return "was built without CUDA"
    # `device_count` asks NVML, which also counts the cards whose driver is too old for this torch.
    with warnings.catch_warnings(record=True, action="always") as caught:
        is_available = torch.cuda.is_available()
    if not is_available:
        reason = str(caught[0].message).split(". ")[0] if caught else "it finds no GPU"
        return f"was built for CUDA {torch.version.cuda}, and cannot start it ({reason})"
    count = torch.cuda.device_count()
    return f"finds {count} CUDA devices" if index >= count else None


def check_against(cpu: CpuWorker, gpu: GpuWorker, box_formats: Iterable[str] = FORMATS_2D) -> None:
    """Runs sample jobs on both workers, and raises DeviceError if the GPU fails or disagrees."""
    jobs = list(_sample_jobs(box_formats))
    for job, actual in zip(jobs, gpu.run(jobs), strict=True):
        if isinstance(actual, Exception):
            raise DeviceError(f"{gpu.name} failed its check: {actual}")
        for on_cpu, on_gpu in zip(arrays_of(cpu.run_one(job)), arrays_of(actual), strict=True):
            # A box must score exactly 1 against itself.
            rounding = 1e-6 if job.pred.itemsize == 4 else 1e-9
            tolerance = 0 if job.pred is job.target else rounding
            if on_cpu.shape != on_gpu.shape or not np.allclose(
                on_gpu, on_cpu, rtol=0, atol=tolerance
            ):
                raise DeviceError(f"{gpu.name} disagrees with the CPU kernel on {job.options}")


def _sample_jobs(box_formats: Iterable[str]) -> Iterator[ScoringJob]:
    """Yields small jobs that together use every kernel and metric of these box formats."""
    for box_format in box_formats:
        # These boxes are valid and overlap in any format, and they fill over one block of threads.
        boxes = np.random.default_rng(0).uniform(0, 10, (300, width_of(box_format)))
        boxes[:, 2:] += 20
        pred, target, few = boxes[:150], boxes[150:], boxes[:11]
        metrics, losses = supported(METRICS, box_format), supported(LOSSES, box_format)
        yield ScoreJob(score_options(box_format, metrics, losses, gradients=True), pred, target)
        yield ScoreJob(score_options(box_format, metrics), boxes, boxes)
        yield ScoreJob(
            score_options(box_format), pred.astype(np.float32), target.astype(np.float32)
        )
        yield MatrixJob(matrix_options(box_format, threshold=0.5), few, target)
        yield MatrixJob(matrix_options(box_format, top_k=3), pred, target)
        for metric in metrics:
            yield MatrixJob(matrix_options(box_format, metric), few, target)
