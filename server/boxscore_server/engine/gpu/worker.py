"""Runs whole batches on a torch device."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import islice
from queue import SimpleQueue
from typing import Any

import torch

from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.results import ScoreResult, SparseScores
from boxscore.errors import OverloadedError, TooLargeError
from boxscore_server.engine.gpu.kernels import Kernels
from boxscore_server.engine.gpu.staging import Stage
from boxscore_server.engine.worker import DeviceError

STAGES = 3


class GpuWorker:
    def __init__(self, device: torch.device, compiler: str | None) -> None:
        self.device = device
        self._kernels = Kernels(compiler)
        self._idle_stages: SimpleQueue[Stage] = SimpleQueue()
        for _ in range(STAGES):
            self._idle_stages.put(Stage(device))

    @property
    def name(self) -> str:
        return str(self.device) if self.device.type == "cuda" else "torch-cpu"

    def memory_bytes(self) -> int:
        return torch.cuda.memory_reserved(self.device) if self.device.type == "cuda" else 0

    def run(self, batch: Sequence[ScoreJob | MatrixJob]) -> list[Any]:
        stage = self._idle_stages.get()
        try:
            with stage.current():
                return self._run_on(stage, batch)
        except torch.OutOfMemoryError:
            pass  # handled below, once the traceback has let go of the batch's tensors
        except RuntimeError as error:
            if not self._still_works():
                raise DeviceError(f"{self.name} has failed: {error}") from error
            raise
        finally:
            self._idle_stages.put(stage)
        torch.cuda.empty_cache()
        return [OverloadedError("the GPU is out of memory; try again", 0.1) for _ in batch]

    def _run_on(self, stage: Stage, batch: Sequence[ScoreJob | MatrixJob]) -> list[Any]:
        by_kind: dict[Hashable, list[Any]] = defaultdict(list)
        for job in batch:
            by_kind[job.kind if isinstance(job, ScoreJob) else job].append(job)
        groups = list(by_kind.values())
        sides = iter(stage.upload([side for jobs in groups for side in _sides(jobs)]))

        outcomes: dict[Any, Any] = {}
        computed = []
        for jobs in groups:
            try:
                computed.append((jobs, self._compute(jobs[0], next(sides), next(sides))))
            except TooLargeError as error:
                outcomes[jobs[0]] = error

        arrays = iter(stage.download([tensor for _, outputs in computed for tensor in outputs]))
        for jobs, outputs in computed:
            results = _results(jobs, list(islice(arrays, len(outputs))))
            outcomes.update(zip(jobs, results, strict=True))
        return [outcomes[job] for job in batch]

    def _compute(
        self, job: ScoreJob | MatrixJob, pred: torch.Tensor, target: torch.Tensor
    ) -> list[torch.Tensor]:
        if isinstance(job, ScoreJob):
            return self._kernels.score(job.options, pred, target)
        kernel = self._kernels.sparse if job.options.is_sparse else self._kernels.matrix
        return kernel(job.options, pred, target)

    def _still_works(self) -> bool:
        """A fatal CUDA error is sticky: every later call on the device fails too."""
        try:
            return torch.ones(1, device=self.device).item() == 1
        except RuntimeError:
            return False


def _sides(jobs: list[Any]) -> tuple[list[Any], list[Any]]:
    if isinstance(jobs[0], MatrixJob):
        return [jobs[0].pred], [jobs[0].target]
    return [job.per_pair(job.pred) for job in jobs], [job.per_pair(job.target) for job in jobs]


def _results(jobs: list[Any], arrays: list[Any]) -> list[Any]:
    """Copies each job's share out of the stage's buffer."""
    first = jobs[0]
    if isinstance(first, ScoreJob):
        values, grades, *gradients = arrays
        merged = ScoreResult(first.options, values, grades, gradients[0] if gradients else None)
        shares = zip(jobs, merged.split([job.size for job in jobs]), strict=True)
        return [job.destination().fill_from(share) for job, share in shares]
    if first.options.is_sparse:
        return [SparseScores(*(array.copy() for array in arrays))]
    matrix = first.destination()
    matrix[...] = arrays[0]
    return [matrix]
