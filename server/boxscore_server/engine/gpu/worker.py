"""Runs whole batches on a torch device."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.errors import TooLargeError
from boxscore_server.engine.gpu import tasks
from boxscore_server.engine.worker import DeviceError, Outcome

STREAMS = 3
"""Batches on different streams overlap: one transfers while another computes."""
BATCH_SECONDS = 10.0


class GpuWorker:
    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._is_card = device.type == "cuda"
        self.name = str(device) if self._is_card else "torch-cpu"
        # Threads of its own keep their device and stream, and a card that hangs holds only them.
        self._threads = ThreadPoolExecutor(STREAMS, "boxscore-gpu", self._take_stream)

    def memory_bytes(self) -> int:
        return torch.cuda.memory_reserved(self.device) if self._is_card else 0

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        """Raises if the device fails."""
        running = self._threads.submit(self._run, batch)
        try:
            return running.result(BATCH_SECONDS)
        except TimeoutError:
            running.cancel()
            raise DeviceError(f"{self.name} gave no answer in {BATCH_SECONDS:g} s") from None

    def _take_stream(self) -> None:
        if self._is_card:
            torch.cuda.set_device(self.device)
            torch.cuda.set_stream(torch.cuda.Stream(self.device))

    def _run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
        by_kind: dict[Hashable, list[ScoreJob]] = defaultdict(list)
        work: list[tuple[Sequence[ScoringJob], tasks.Task]] = []
        for job in batch:
            if isinstance(job, MatrixJob):
                work.append(([job], tasks.matrix(job, self.device)))
            else:
                by_kind[job.merge_key].append(job)
        work += [(jobs, tasks.score(jobs, self.device)) for jobs in by_kind.values()]
        try:
            for _, task in work:
                next(task)
        finally:  # Even after an error, no download may outlive its memory.
            if self._is_card:
                torch.cuda.current_stream().synchronize()
        outcomes: dict[ScoringJob, Outcome] = {}
        for jobs, task in work:
            try:
                outcomes.update(zip(jobs, next(task), strict=True))
            except TooLargeError as error:
                outcomes |= dict.fromkeys(jobs, error)
        return [outcomes[job] for job in batch]
