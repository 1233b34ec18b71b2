"""Runs whole batches on a torch device."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import islice
from queue import SimpleQueue
from typing import NamedTuple

import torch
from torch import Tensor

from boxscore.core.jobs import MatrixJob, ScoreJob, ScoringJob
from boxscore.core.results import Result, ScoreResult, SparseScores
from boxscore.core.types import Array, Floats
from boxscore.errors import OverloadedError, TooLargeError
from boxscore_server.engine.gpu.kernels import Kernels
from boxscore_server.engine.gpu.staging import Stage
from boxscore_server.engine.worker import DeviceError, Outcome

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

    def run(self, batch: Sequence[ScoringJob]) -> list[Outcome]:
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

    def _run_on(self, stage: Stage, batch: Sequence[ScoringJob]) -> list[Outcome]:
        groups = _groups(batch)
        sides = iter(stage.upload([side for group in groups for side in group.sides()]))
        outcomes: dict[ScoringJob, Outcome] = {}
        computed = []
        for group in groups:
            try:
                computed.append((group, group.compute(self._kernels, next(sides), next(sides))))
            except TooLargeError as error:
                outcomes |= dict.fromkeys(group.jobs, error)

        arrays = iter(stage.download([tensor for _, outputs in computed for tensor in outputs]))
        for group, outputs in computed:
            results = group.results(list(islice(arrays, len(outputs))))
            outcomes.update(zip(group.jobs, results, strict=True))
        return [outcomes[job] for job in batch]

    def _still_works(self) -> bool:
        """A fatal CUDA error is sticky: every later call on the device fails too."""
        try:
            return torch.ones(1, device=self.device).item() == 1
        except RuntimeError:
            return False


class _Pairs(NamedTuple):
    """Jobs of one kind, which are scored as one."""

    jobs: list[ScoreJob]

    def sides(self) -> tuple[list[Floats], list[Floats]]:
        jobs = self.jobs
        return [job.per_pair(job.pred) for job in jobs], [job.per_pair(job.target) for job in jobs]

    def compute(self, kernels: Kernels, pred: Tensor, target: Tensor) -> list[Tensor]:
        return kernels.score(self.jobs[0].options, pred, target)

    def results(self, arrays: list[Array]) -> list[Result]:
        """Copies each job's share out of the stage's buffer."""
        values, grades, *rest = arrays
        merged = ScoreResult(self.jobs[0].options, values, grades, rest[0] if rest else None)
        shares = zip(self.jobs, merged.split([job.size for job in self.jobs]), strict=True)
        return [job.destination().fill_from(share) for job, share in shares]


class _Matrix(NamedTuple):
    jobs: tuple[MatrixJob]

    def sides(self) -> tuple[list[Floats], list[Floats]]:
        return [self.jobs[0].pred], [self.jobs[0].target]

    def compute(self, kernels: Kernels, pred: Tensor, target: Tensor) -> list[Tensor]:
        options = self.jobs[0].options
        return (kernels.sparse if options.is_sparse else kernels.matrix)(options, pred, target)

    def results(self, arrays: list[Array]) -> list[Result]:
        if self.jobs[0].options.is_sparse:
            return [SparseScores(*(array.copy() for array in arrays))]
        matrix = self.jobs[0].destination()
        matrix[...] = arrays[0]
        return [matrix]


def _groups(batch: Sequence[ScoringJob]) -> list[_Pairs | _Matrix]:
    by_kind: dict[Hashable, list[ScoreJob]] = defaultdict(list)
    matrices = []
    for job in batch:
        if isinstance(job, ScoreJob):
            by_kind[job.kind].append(job)
        else:
            matrices.append(_Matrix((job,)))
    return [*map(_Pairs, by_kind.values()), *matrices]
