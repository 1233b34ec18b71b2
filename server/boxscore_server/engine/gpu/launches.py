"""Launches kernels on tensors, either on a GPU or on the CPU that stands in for one in tests."""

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

GRADIENT_THREADS = 1 << 18
"""About how many threads share the gradient of a large matrix, which is enough to fill a card."""


class Module(Protocol):
    """A set of compiled kernels, which are launched by name."""

    def launch(self, kernel: str, blocks: int, arguments: Arguments) -> None:
        """Starts the named kernel on `blocks` blocks of THREADS_PER_BLOCK threads."""


@cache
def module_for(compiled_for: str | Scoring, device: torch.device) -> Module:
    """Compiles a set of kernels for a device, once in each process.

    A box format's name gives the service's kernels, and a `Scoring` gives those for training.
    """
    if isinstance(compiled_for, Scoring):
        source = training_source(compiled_for)
    else:
        source = service_source(compiled_for)
    if device.type == "cpu":
        return HostModule(source)
    if not (find_spec("cuda") and find_spec("cuda.bindings")):
        raise MissingExtraError("Scoring on a GPU needs cuda-bindings: pip install cuda-bindings")
    from boxscore_server.engine.gpu.cuda import CudaModule

    return CudaModule(source, device)


def launch(
    compiled_for: str | Scoring, kernel: str, threads: int, pred: Tensor, **fields: Tensor | float
) -> None:
    """Launches the named kernel with at least `threads` threads, on the device that holds `pred`.

    `compiled_for` picks the set of kernels, as in `module_for`. `fields` sets the other fields of
    `Arguments`. All tensors must be contiguous.
    """
    if not threads:
        return
    arguments = Arguments(
        pred=pred.data_ptr(),
        is_float32=pred.dtype == torch.float32,
        largest=torch.finfo(pred.dtype).max,
        **{
            name: one.data_ptr() if isinstance(one, Tensor) else one for name, one in fields.items()
        },
    )
    module_for(compiled_for, pred.device).launch(
        kernel, -(-threads // THREADS_PER_BLOCK), arguments
    )


def launch_matrix(
    compiled_for: str | Scoring, pred: Tensor, target: Tensor, **fields: Tensor | float
) -> None:
    """Launches the `matrix` kernel on boxes of [batches, N, K] and [batches, M, K].

    The other arguments are as for `launch`.
    """
    (batches, rows), columns = pred.shape[:2], target.shape[1]
    threads = batches * -(-rows // ROWS_PER_THREAD) * columns
    sizes = {"batches": batches, "rows": rows, "columns": columns}
    launch(compiled_for, "matrix", threads, pred, target=target, **sizes, **fields)


def launch_gradients(
    scoring: Scoring, nwd_scale: float, wrt: int, pred: Tensor, target: Tensor, weights: Tensor
) -> Tensor:
    """Backpropagates from a batch of matrices to pred (`wrt` 0) or target (1), in one launch.

    The boxes are [batches, N, K] and [batches, M, K], and `weights` has a number for each cell.
    They may have any strides. Returns a gradient in the shape of the side `wrt`.
    """
    boxes, others = (target, pred) if wrt else (pred, target)
    count = boxes.shape[:2].numel()
    slices = max(1, min(others.shape[1] // ROWS_PER_THREAD, GRADIENT_THREADS // max(1, count)))
    sums = boxes.new_empty(slices, *boxes.shape)
    weights = weights.reshape(-1)  # The gradient of a sum is one number, with a stride of 0.
    arrays = {"target": target.contiguous(), "weights": weights, "values": sums}
    sizes = {"batches": len(pred), "rows": pred.shape[1], "columns": target.shape[1]}
    settings = {"wrt": wrt, "slices": slices, "weight_stride": weights.stride(0)}
    fields = arrays | sizes | settings
    launch(scoring, "gradients", slices * count, pred.contiguous(), nwd_scale=nwd_scale, **fields)
    return sums[0] if slices == 1 else sums.sum(0)
