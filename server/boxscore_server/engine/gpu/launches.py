"""Launches kernels on tensors, on a card or on the CPU that stands in for one."""

from functools import cache
from importlib.util import find_spec
from typing import Protocol

import torch
from torch import Tensor

from boxscore.errors import MissingExtraError
from boxscore_server.engine.gpu.host import HostModule
from boxscore_server.engine.gpu.source import (
    ROWS_PER_THREAD,
    THREADS_PER_BLOCK,
    Arguments,
    service_source,
    training_source,
)
from boxscore_server.geometry.steps import Scoring


class Module(Protocol):
    def launch(self, kernel: str, blocks: int, arguments: Arguments) -> None: ...


@cache
def module_for(work: str | Scoring, device: torch.device) -> Module:
    """The service's kernels for a format, or those for training with one metric."""
    source = training_source(work) if isinstance(work, Scoring) else service_source(work)
    if device.type == "cpu":
        return HostModule(source)
    if not (find_spec("cuda") and find_spec("cuda.bindings")):
        raise MissingExtraError("Scoring on a GPU needs cuda-bindings: pip install cuda-bindings")
    from boxscore_server.engine.gpu.cuda import CudaModule

    return CudaModule(source, device)


def launch(
    work: str | Scoring, kernel: str, threads: int, pred: Tensor, **fields: Tensor | float
) -> None:
    """`fields` are those of `Arguments`. Tensors must be contiguous."""
    if not threads:
        return
    arguments = Arguments(
        pred=pred.data_ptr(),
        is_single=pred.dtype == torch.float32,
        largest=torch.finfo(pred.dtype).max,
        **{
            name: one.data_ptr() if isinstance(one, Tensor) else one for name, one in fields.items()
        },
    )
    module_for(work, pred.device).launch(kernel, -(-threads // THREADS_PER_BLOCK), arguments)


def launch_matrix(
    work: str | Scoring, pred: Tensor, target: Tensor, **fields: Tensor | float
) -> None:
    """The boxes are batches×rows×width and batches×columns×width."""
    (batches, rows), columns = pred.shape[:2], target.shape[1]
    threads = batches * -(-rows // ROWS_PER_THREAD) * columns
    sizes = {"batches": batches, "rows": rows, "columns": columns}
    launch(work, "matrix", threads, pred, target=target, **sizes, **fields)
