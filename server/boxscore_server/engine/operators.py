"""The operators behind `boxscore.torch`. Both sides have one type, device and leading shape."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from boxscore_server.engine.cpu import kernels, stages
from boxscore_server.engine.cpu.threads import spread
from boxscore_server.engine.cpu.worker import PAIR_GRAIN, CpuWorker
from boxscore_server.engine.gpu.launches import launch, launch_matrix
from boxscore_server.geometry.steps import Scoring

BAND_CELLS = 1 << 20
"""A matrix's gradient is summed over so many cells at a time, to bound its memory."""
SMALL_MATRIX = 512
"""On the CPU, a batch of matrices with fewer cells each is faster as pairs."""


def runs_gpu_kernels(boxes: Tensor) -> bool:
    """Any other device's tensors pass through the CPU."""
    return boxes.is_cuda and torch.version.hip is None


def _pairs(pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float) -> Tensor:
    values = pred.new_empty(pred.shape[:-1])
    if not runs_gpu_kernels(pred):
        return _apply(stages.value(scoring), nwd_scale, pred, target, None, values)
    count = values.numel()
    fields = {"target": target.contiguous(), "values": values}
    launch(scoring, "scores", count, pred.contiguous(), rows=count, nwd_scale=nwd_scale, **fields)
    return values


def _pairs_backward(
    pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float, weights: Tensor, side: int
) -> Tensor:
    values = pred.new_empty(pred.shape)
    if not runs_gpu_kernels(pred):
        return _apply(
            stages.value_gradient(scoring, side), nwd_scale, pred, target, weights, values
        )
    weights = weights.reshape(-1)  # That of a sum is one number, with a step of 0.
    count = len(weights)
    fields = {"target": target.contiguous(), "weights": weights, "values": values}
    settings = {
        "rows": count,
        "side": side,
        "weight_step": weights.stride(0),
        "nwd_scale": nwd_scale,
    }
    launch(scoring, "gradients", count, pred.contiguous(), **fields, **settings)
    return values


def _apply(
    stage: int, nwd_scale: float, pred: Tensor, target: Tensor, weights: Tensor | None, like: Tensor
) -> Tensor:
    """Runs a CPU stage, into `like` itself if that is on the CPU."""
    values, width = like.cpu(), pred.shape[-1]
    first, second = (side.numpy(force=True).reshape(-1, width) for side in (pred, target))
    if count := len(first):
        out = values.numpy().reshape(count, -1)
        each = np.empty(0, out.dtype) if weights is None else weights.numpy(force=True).reshape(-1)
        kernel, arguments = kernels.apply(out.dtype), (stage, nwd_scale, first, second, each, out)
        spread(lambda *ends: kernel(*arguments, *ends), count, PAIR_GRAIN, torch.get_num_threads())
    return values if values is like else values.to(like.device)


def _matrix(pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float) -> Tensor:
    shape = *pred.shape[:-1], target.shape[-2]
    pred, target = _batched(pred), _batched(target)
    if runs_gpu_kernels(pred):
        values, pred, target = pred.new_empty(shape), pred.contiguous(), target.contiguous()
        launch_matrix(scoring, pred, target, values=values, nwd_scale=nwd_scale)
        return values
    if len(pred) > 1 and shape[-2] * shape[-1] < SMALL_MATRIX:
        return _pairs(*_all_pairs(pred, target), scoring, nwd_scale).view(shape)
    values = pred.new_empty(len(pred), *shape[-2:], device="cpu")
    cpu, arrays = CpuWorker(torch.get_num_threads()), (pred, target, values)
    for first, second, out in zip(*(one.numpy(force=True) for one in arrays), strict=True):
        cpu.fill_matrix(scoring, nwd_scale, first, second, out)
    return values.view(shape).to(pred.device)


def _matrix_backward(
    pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float, weights: Tensor, side: int
) -> Tensor:
    shape = (pred, target)[side].shape
    pred, target, weights = map(_batched, (pred, target, weights))
    gradient = pred.new_zeros((pred, target)[side].shape)
    height = max(1, BAND_CELLS // max(1, len(target) * target.shape[1]))
    for top in range(0, pred.shape[1], height):
        rows = slice(top, top + height)
        sides = _all_pairs(pred[:, rows], target)
        cells = _pairs_backward(*sides, scoring, nwd_scale, weights[:, rows], side)
        (gradient if side else gradient[:, rows]).add_(cells.sum(1 if side else 2))
    return gradient.view(shape)


def _batched(tensor: Tensor) -> Tensor:
    return tensor.reshape(tensor.shape[:-2].numel(), *tensor.shape[-2:])


def _all_pairs(pred: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    first, second = torch.broadcast_tensors(pred[:, :, None], target[:, None])
    return first, second


_library = torch.library.Library("boxscore", "DEF")


def _register(
    name: str,
    forward: Callable[..., Tensor],
    backward: Callable[..., Tensor],
    shape_of: Callable[[Tensor, Tensor], tuple[int, ...]],
) -> Callable[[Tensor, Tensor, str, str, bool, float], Tensor]:
    """Defines `name` and `name_backward`, which torch.compile sees as single steps."""
    shared = "Tensor pred, Tensor target, str format, str metric, bool is_loss, float nwd_scale"

    def define(
        name: str, extra: str, run: Callable[..., Tensor], fake: Callable[..., Tensor]
    ) -> Any:
        def kernel(
            pred: Tensor, target: Tensor, format: str, metric: str, is_loss: bool, *rest: Any
        ) -> Tensor:
            return run(pred, target, Scoring(format, metric, True, is_loss), *rest)

        _library.define(f"{name}({shared}{extra}) -> Tensor", tags=torch.Tag.pt2_compliant_tag)
        _library.impl(name, kernel, "CompositeExplicitAutograd")
        torch.library.register_fake(f"boxscore::{name}", fake, lib=_library)
        return getattr(torch.ops.boxscore, name).default

    def keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs[:2])
        ctx.settings = inputs[2:]

    def differentiate(ctx: Any, weights: Tensor) -> tuple[Tensor | None, ...]:
        arguments = *ctx.saved_tensors, *ctx.settings, weights
        sides = (gradient(*arguments, at) if ctx.needs_input_grad[at] else None for at in (0, 1))
        return *sides, None, None, None, None

    def refuse(*_: Any) -> None:
        raise NotImplementedError("boxscore's scores have no second derivative")

    operator = define(name, "", forward, lambda a, b, *_: a.new_empty(shape_of(a, b)))
    gradient = define(
        f"{name}_backward",
        ", Tensor weights, int side",
        backward,
        lambda *arguments: arguments[0].new_empty(arguments[arguments[-1]].shape),
    )
    torch.library.register_autograd(operator, differentiate, setup_context=keep, lib=_library)
    torch.library.register_autograd(gradient, refuse, lib=_library)
    return operator  # type: ignore[no-any-return]


pairs = _register("pairs", _pairs, _pairs_backward, lambda pred, _: pred.shape[:-1])
matrix = _register(
    "matrix", _matrix, _matrix_backward, lambda pred, target: (*pred.shape[:-1], target.shape[-2])
)
