"""The torch operators behind `boxscore.torch`, with their derivatives and their rules for vmap.

Both operators take `pred` and `target` of one type, on one device, and with one leading shape.
`pairs` scores them row by row, and `matrix` scores all against all. Each has two helper operators,
one for reverse-mode and one for forward-mode derivatives. torch.compile treats each operator as a
single step.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
import torch
from torch import Tensor

from boxscore.core.layouts import width_of
from boxscore.core.parallel import parallel_for
from boxscore.errors import InvalidRequestError
from boxscore_server.engine.cpu import kernels, stages
from boxscore_server.engine.cpu.matrix_gradient import fill_gradients
from boxscore_server.engine.cpu.worker import PAIRS_PER_CHUNK, CpuWorker
from boxscore_server.engine.custom_ops import define_operator
from boxscore_server.engine.custom_ops import refuse_onnx_export as refuse_onnx_export
from boxscore_server.engine.gpu.launches import launch, launch_gradients, launch_matrix
from boxscore_server.geometry.steps import Scoring

BAND_CELLS = 1 << 20
"""How many cells of a matrix get their tangents at a time, which bounds the memory used."""
SMALL_MATRIX = 512
"""The number of cells below which the CPU scores a batch of matrices faster as a list of pairs."""
FEW_BOXES = 4
"""The number of boxes below which their gradient in a matrix is faster from a list of pairs."""


def runs_gpu_kernels(boxes: Tensor) -> bool:
    """Tests whether a tensor is on an NVIDIA GPU. Tensors on other devices use the CPU kernels."""
    return boxes.is_cuda and torch.version.hip is None


def _require_alike(pred: Tensor, target: Tensor, scoring: Scoring, box_axes: int) -> None:
    """Raises InvalidRequestError unless a kernel can read the two tensors of boxes as they are.

    They must agree in all but their last `box_axes` axes. `boxscore.torch` sees to that, but a
    graph from `torch.jit.trace` repeats only the conversions that its example needed.
    """
    pred_shape, target_shape = pred.shape, target.shape
    if not (
        (pred_shape == target_shape or pred_shape[:-box_axes] == target_shape[:-box_axes])
        and pred_shape[-1] == target_shape[-1] == width_of(scoring.box_format)
        and pred.dtype == target.dtype in (torch.float32, torch.float64)
        and pred.device == target.device
    ):
        raise InvalidRequestError(
            f"pred is {pred.type()} {tuple(pred_shape)} and target is {target.type()} "
            f"{tuple(target_shape)}, which this traced call does not convert or broadcast; "
            "trace it with such inputs"
        )


def _pairs(pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float) -> Tensor:
    """Computes the score or loss of each pair: two tensors of [..., K] give [...]."""
    _require_alike(pred, target, scoring, box_axes=1)
    values = pred.new_empty(pred.shape[:-1])
    if not runs_gpu_kernels(pred):
        return _run_on_cpu(stages.value(scoring), nwd_scale, pred, target, None, values)
    count = values.numel()
    fields = {"target": target.contiguous(), "values": values}
    launch(scoring, "scores", count, pred.contiguous(), rows=count, nwd_scale=nwd_scale, **fields)
    return values


def _pairs_backward(
    pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float, weights: Tensor, wrt: int
) -> Tensor:
    """Backpropagates `weights` [...] from the pairs' values to pred (`wrt` 0) or target (1).

    Returns a gradient in the shape of the boxes.
    """
    if not runs_gpu_kernels(pred):
        stage = stages.value_gradient(scoring, wrt)
        return _run_on_cpu(stage, nwd_scale, pred, target, weights, pred.new_empty(pred.shape))
    # To the GPU's kernel, each pair is a matrix of one cell.
    preds, targets = (boxes.reshape(-1, 1, pred.shape[-1]) for boxes in (pred, target))
    return launch_gradients(scoring, nwd_scale, wrt, preds, targets, weights).view(pred.shape)


def _pairs_jvp(
    pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float, tangent: Tensor, wrt: int
) -> Tensor:
    """Computes how fast each pair's value changes as pred (`wrt` 0) or target (1) moves.

    `tangent` is the direction of the move, in the shape of the boxes. Returns [...].
    """
    # A box that does not move gets the weight 0, so that an invalid one adds no NaN.
    is_moving = (tangent != 0).any(-1).to(pred.dtype)
    gradient = _pairs_backward(pred, target, scoring, nwd_scale, is_moving, wrt)
    return gradient.mul_(tangent).sum(-1)


def _run_on_cpu(
    stage: int, nwd_scale: float, pred: Tensor, target: Tensor, weights: Tensor | None, out: Tensor
) -> Tensor:
    """Runs a CPU stage on every pair, and returns the results with the shape and device of `out`.

    If `out` is on the CPU, it is filled and returned. Tensors on other devices are copied.
    """
    values, width = out.cpu(), pred.shape[-1]
    preds, targets = (boxes.numpy(force=True).reshape(-1, width) for boxes in (pred, target))
    if count := len(preds):
        rows = values.numpy().reshape(count, -1)
        each = np.empty(0, rows.dtype) if weights is None else weights.numpy(force=True).reshape(-1)
        run = partial(kernels.run_stage(rows.dtype), stage, nwd_scale, preds, targets, each, rows)
        parallel_for(run, count, PAIRS_PER_CHUNK, torch.get_num_threads())
    return values if values is out else values.to(out.device)


def _matrix(pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float) -> Tensor:
    """Scores all against all: [..., N, K] and [..., M, K] give [..., N, M]."""
    _require_alike(pred, target, scoring, box_axes=2)
    shape = _matrix_shape(pred, target)
    pred, target = _batched(pred), _batched(target)
    if runs_gpu_kernels(pred):
        values, pred, target = pred.new_empty(shape), pred.contiguous(), target.contiguous()
        launch_matrix(scoring, pred, target, values=values, nwd_scale=nwd_scale)
        return values
    if len(pred) > 1 and shape[-2] * shape[-1] < SMALL_MATRIX:
        return _pairs(*_all_pairs(pred, target), scoring, nwd_scale).view(shape)
    values = pred.new_empty(len(pred), *shape[-2:], device="cpu")
    cpu, arrays = CpuWorker(torch.get_num_threads()), (pred, target, values)
    for preds, targets, out in zip(*(one.numpy(force=True) for one in arrays), strict=True):
        cpu.fill_matrix(scoring, nwd_scale, preds, targets, out)
    return values.view(shape).to(pred.device)


def _matrix_backward(
    pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float, weights: Tensor, wrt: int
) -> Tensor:
    """Backpropagates `weights` [..., N, M] from a matrix to pred (`wrt` 0) or target (1).

    Returns a gradient in the shape of those boxes.
    """
    shape = (pred, target)[wrt].shape
    pred, target, weights = map(_batched, (pred, target, weights))
    if runs_gpu_kernels(pred):
        return launch_gradients(scoring, nwd_scale, wrt, pred, target, weights).view(shape)
    if shape[-2] < FEW_BOXES:
        cells = _pairs_backward(*_all_pairs(pred, target), scoring, nwd_scale, weights, wrt)
        return cells.sum(2 - wrt).view(shape)
    gradients = pred.new_empty(len(pred), *shape[-2:], device="cpu")
    preds, targets, each = (one.numpy(force=True) for one in (pred, target, weights))
    out = gradients.numpy()
    fill_gradients(scoring, nwd_scale, wrt, preds, targets, each, out, torch.get_num_threads())
    return gradients.view(shape).to(pred.device)


def _matrix_jvp(
    pred: Tensor, target: Tensor, scoring: Scoring, nwd_scale: float, tangent: Tensor, wrt: int
) -> Tensor:
    """Computes how fast each cell of a matrix changes as pred (`wrt` 0) or target (1) moves.

    `tangent` is the direction of the move, in the shape of those boxes. Returns [..., N, M].
    """
    shape = _matrix_shape(pred, target)
    pred, target, tangent = map(_batched, (pred, target, tangent))
    values = pred.new_empty(len(pred), *shape[-2:])
    for rows in _bands(pred, target):
        boxes = _all_pairs(pred[:, rows], target)
        moves = tangent[:, rows, None] if wrt == 0 else tangent[:, None]
        values[:, rows] = _pairs_jvp(*boxes, scoring, nwd_scale, moves.expand_as(boxes[0]), wrt)
    return values.view(shape)


def _matrix_shape(pred: Tensor, target: Tensor) -> tuple[int, ...]:
    """Returns the shape [..., N, M] of the scores of N predictions against M targets."""
    return *pred.shape[:-1], target.shape[-2]


def _batched(tensor: Tensor) -> Tensor:
    """Reshapes [..., A, B] to [batch, A, B], by joining the leading axes into one."""
    return tensor.reshape(tensor.shape[:-2].numel(), *tensor.shape[-2:])


def _bands(pred: Tensor, target: Tensor) -> Iterator[slice]:
    """Splits the rows of a batch of matrices into slices of about BAND_CELLS cells each."""
    height = max(1, BAND_CELLS // max(1, len(target) * target.shape[1]))
    return (slice(top, top + height) for top in range(0, pred.shape[1], height))


def _all_pairs(pred: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Broadcasts [batch, N, K] and [batch, M, K] boxes to two views of [batch, N, M, K]."""
    preds, targets = torch.broadcast_tensors(pred[:, :, None], target[:, None])
    return preds, targets


def _refuse_second_derivative(*_: Any) -> NoReturn:
    """Raises NotImplementedError. It stands in for the derivative of a derivative."""
    raise NotImplementedError(
        "boxscore's scores and losses have no second derivative: "
        "a gradient or a tangent of them cannot be differentiated again"
    )


def _define_with_derivatives(
    name: str,
    forward: Callable[..., Tensor],
    backward: Callable[..., Tensor],
    jvp: Callable[..., Tensor],
    shape_of: Callable[[Tensor, Tensor], tuple[int, ...]],
) -> Callable[[Tensor, Tensor, str, str, bool, float], Tensor]:
    """Defines the operator `boxscore::name`, and the two helper operators that differentiate it.

    `forward`, `backward` and `jvp` compute the three. `shape_of` gives the result's shape from pred
    and target. Returns the operator, which takes (pred, target, box_format, metric, is_loss,
    nwd_scale).
    """
    shared = "Tensor pred, Tensor target, str format, str metric, bool is_loss, float nwd_scale"

    def with_scoring(run: Callable[..., Tensor]) -> Callable[..., Tensor]:
        """Adapts a function that takes a `Scoring` to the plain arguments of an operator."""

        def kernel(
            pred: Tensor, target: Tensor, box_format: str, metric: str, is_loss: bool, *rest: Any
        ) -> Tensor:
            """Calls `run` with a `Scoring` that allows crossed boxes."""
            return run(pred, target, Scoring(box_format, metric, True, is_loss), *rest)

        return kernel

    def result_shape(pred: Tensor, target: Tensor, *_: Any) -> tuple[int, ...]:
        """Returns the shape of the scores, from an operator's arguments."""
        return shape_of(pred, target)

    def shape_of_wrt(*arguments: Any) -> Any:
        """Returns the shape of pred or of target, as the last argument `wrt` picks."""
        return arguments[arguments[-1]].shape

    helper = partial(
        define_operator, backward=_refuse_second_derivative, jvp=_refuse_second_derivative
    )
    backward_operator = helper(
        f"{name}_backward({shared}, Tensor weights, int wrt)", with_scoring(backward), shape_of_wrt
    )
    jvp_operator = helper(
        f"{name}_jvp({shared}, Tensor tangent, int wrt)", with_scoring(jvp), result_shape
    )

    def gradients(ctx: Any, weights: Tensor | None) -> tuple[Tensor | None, ...]:
        """Backpropagates `weights`, and returns a gradient or None for each operator argument."""
        if weights is None:
            return (None,) * 6
        arguments, needs_grad = (*ctx.saved_tensors, *ctx.settings, weights), ctx.needs_input_grad
        d_pred = backward_operator(*arguments, 0) if needs_grad[0] else None
        d_target = backward_operator(*arguments, 1) if needs_grad[1] else None
        return d_pred, d_target, None, None, None, None

    def result_tangent(ctx: Any, *tangents: Tensor | None) -> Tensor:
        """Computes the result's tangent from those of pred and target, of which one may be None."""
        first, *others = (
            jvp_operator(*ctx.saved_tensors, *ctx.settings, tangent, wrt)
            for wrt, tangent in enumerate(tangents[:2])
            if tangent is not None
        )
        return sum(others, first)

    return define_operator(
        f"{name}({shared})", with_scoring(forward), result_shape, gradients, result_tangent
    )


pairs = _define_with_derivatives(
    "pairs", _pairs, _pairs_backward, _pairs_jvp, lambda pred, _: pred.shape[:-1]
)
"""The operator that gives each pair's score or loss: two tensors of [..., K] give [...]."""
matrix = _define_with_derivatives("matrix", _matrix, _matrix_backward, _matrix_jvp, _matrix_shape)
"""The operator that scores all against all: N predictions and M targets give [..., N, M]."""
