"""The worker that runs whole batches on a torch device."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.errors import TooLargeError
from boxscore_server.engine.gpu import tasks
from boxscore_server.engine.worker import DeviceError, Outcome

STREAMS = 3
"""How many batches may run at once. Each has a CUDA stream, so one copies while one computes."""
BATCH_SECONDS = 10.0
"""How long a batch may take before the device counts as failed."""


class GpuWorker:
    """The `Worker` that scores on a GPU, or for tests on the GPU's kernels built for the CPU."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._is_cuda = device.type == "cuda"
        self.name = str(device) if self._is_cuda else "torch-cpu"
        # Each of these threads keeps its own stream, and a GPU that hangs blocks only them.
        self._threads = ThreadPoolExecutor(STREAMS, "boxscore-gpu", self._take_stream)

    def memory_bytes(self) -> int:
        """Returns the bytes of GPU memory that torch has reserved on the device."""
        return torch.cuda.memory_reserved(self.device) if self._is_cuda else 0

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        """Returns a result or a `TooLargeError` for each job.

        It raises if the device fails or hangs.
        """
        running = self._threads.submit(self._run, batch)
        try:
            return running.result(BATCH_SECONDS)
        except TimeoutError:
            running.cancel()
            raise DeviceError(f"{self.name} gave no answer in {BATCH_SECONDS:g} s") from None

    def _take_stream(self) -> None:
        """Gives the calling thread this worker's device, and a CUDA stream of its own."""
        if self._is_cuda:
            torch.cuda.set_device(self.device)
            torch.cuda.set_stream(torch.cuda.Stream(self.device))

    def _run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        """Launches the batch's kernels, waits for the device, and returns each job's outcome."""
        mergeable: dict[Hashable, list[ScoreJob]] = defaultdict(list)
        work: list[tuple[Sequence[ScoringJob], tasks.GpuTask]] = []
        for job in batch:
            if isinstance(job, MatrixJob):
                work.append(([job], tasks.matrix(job, self.device)))
            else:
                mergeable[job.merge_key].append(job)
        work += [(jobs, tasks.score(jobs, self.device)) for jobs in mergeable.values()]
        try:
            for _, task in work:
                next(task)
        finally:  # Even after an error, no download may outlive its memory.
            if self._is_cuda:
                torch.cuda.current_stream().synchronize()
        outcomes: dict[ScoringJob, Outcome] = {}
        for jobs, task in work:
            try:
                outcomes.update(zip(jobs, next(task), strict=True))
            except TooLargeError as error:
                outcomes |= dict.fromkeys(jobs, error)
        return [outcomes[job] for job in batch]
