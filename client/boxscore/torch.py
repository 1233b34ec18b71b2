"""Box scores and losses for training, as differentiable functions of torch tensors.

They run on the tensors' own device, and work with autograd, torch.func and torch.compile.

A box with a negative width or height is scored with that side set to 0, minus a penalty whose
gradient lengthens the side. A coordinate that is NaN, infinite or beyond ±1e15 gives NaN for its
own pairs alone. No value raises an error, so no call has to wait for a GPU.
"""

from typing import Literal

from boxscore.core import limits
from boxscore.core.layouts import LAYOUTS
from boxscore.core.nms import NMS_THRESHOLD, nms_options
from boxscore.core.options import NWD_SCALE
from boxscore.core.vocabulary import LOSSES, METRICS, require_one_of, require_supported
from boxscore.errors import InvalidRequestError, require_extra

require_extra("boxscore.torch", "torch", "torch", "numba")

import torch
from torch import Tensor

from boxscore.torch_metric import AveragePrecision
from boxscore_server.engine import nms_operator, operators

__all__ = ["AveragePrecision", "box_loss", "box_scores", "nms", "pairwise_scores"]

# These are tuples because torch.compile cannot look into the vocabulary's own mappings.
_BOX_FORMATS, _LOSSES = tuple(LAYOUTS), tuple(LOSSES)


def box_loss(
    pred: Tensor,
    target: Tensor,
    loss: str = "ciou",
    *,
    format: str,
    reduction: Literal["none", "mean", "sum"] = "none",
    nwd_scale: float = NWD_SCALE,
) -> Tensor:
    """Computes each prediction's loss against its target: 1 − score, or −ln IoU for "log_iou".

    Args:
        pred: [..., 4], or [..., 5] for "cxcywhr", whose angle is in counter-clockwise degrees.
            3D boxes are [..., 7], with a heading in degrees from the x axis toward the y axis.
        target: Boxes in the shape of `pred`, or in a shape that broadcasts with it.
        loss: The name of any metric, such as "giou", or "log_iou".
        format: The box format: "xyxy", "xywh", "cxcywh", "xyxy_inclusive", "cxcywhr" or
            "cxcyczlwhr".
        reduction: "none" returns a loss for each pair, as [...]. "mean" and "sum" return a scalar.
            The mean of no boxes is 0, since a batch may have no objects.
        nwd_scale: The length that normalizes NWD, in the boxes' own units.
    """
    require_one_of(_LOSSES, loss, "loss")
    require_one_of(("none", "mean", "sum"), reduction, "reduction")
    losses = _score_pairs(pred, target, loss, format, True, nwd_scale)
    if reduction == "none":
        return losses
    return losses.mean() if reduction == "mean" and losses.numel() else losses.sum()


def box_scores(
    pred: Tensor, target: Tensor, metric: str = "iou", *, format: str, nwd_scale: float = NWD_SCALE
) -> Tensor:
    """Computes each prediction's score against its target, such as their IoU. Higher is better.

    Two tensors of [..., 4] give [...], as do rotated boxes of [..., 5] and 3D boxes of [..., 7].
    The arguments are as for `box_loss`.
    """
    require_one_of(METRICS, metric, "metric")
    return _score_pairs(pred, target, metric, format, False, nwd_scale)


def pairwise_scores(
    pred: Tensor, target: Tensor, metric: str = "iou", *, format: str, nwd_scale: float = NWD_SCALE
) -> Tensor:
    """Scores every prediction against every target, as a matching cost needs.

    [..., N, 4] and [..., M, 4] give [..., N, M], and the leading axes broadcast. The other
    arguments are as for `box_loss`.
    """
    require_one_of(METRICS, metric, "metric")
    pred, target = _validate_and_broadcast(pred, target, metric, format, nwd_scale, box_axes=2)
    return operators.matrix(pred, target, format, metric, False, nwd_scale)


def nms(
    boxes: Tensor,
    scores: Tensor,
    *,
    format: str,
    threshold: float = NMS_THRESHOLD,
    metric: str = "iou",
    groups: Tensor | None = None,
    nwd_scale: float = NWD_SCALE,
) -> Tensor:
    """Keeps the best box of each cluster of overlapping boxes, as `Client.nms` does.

    Unlike the scores and losses, it always runs on the CPU, and raises `InvalidBoxError` for an
    invalid box or a NaN score.

    Args:
        boxes: [N, coordinates].
        scores: [N], the boxes' confidences.
        threshold: A box is dropped if its `metric` against a kept box is above this.
        groups: [N], such as the boxes' classes. Boxes of different groups never drop each other.

    Returns:
        The indices of the kept boxes, highest score first, as int64 on the boxes' device.
    """
    for name, column in (("boxes", boxes), ("scores", scores), ("groups", groups)):
        if not isinstance(column, Tensor) and (column is not None or name != "groups"):
            raise InvalidRequestError(f"{name} is not a tensor")
    # torch would refuse an option of the wrong type with an error of its own. The operator checks
    # the values, so that a compiler need not follow that code.
    are_names = isinstance(format, str) and isinstance(metric, str)
    if not (are_names and all(isinstance(each, (int, float)) for each in (threshold, nwd_scale))):
        nms_options(format, metric, threshold, nwd_scale)
    columns = boxes.detach(), scores.detach(), None if groups is None else groups.detach()
    kept: Tensor = nms_operator.nms(*columns, format, metric, threshold, nwd_scale)
    return kept


def _score_pairs(
    pred: Tensor, target: Tensor, name: str, box_format: str, is_loss: bool, nwd_scale: float
) -> Tensor:
    """Checks the arguments, and computes the score or loss called `name` for each pair."""
    pred, target = _validate_and_broadcast(pred, target, name, box_format, nwd_scale, box_axes=1)
    return operators.pairs(pred, target, box_format, name, is_loss, nwd_scale)


def _validate_and_broadcast(
    pred: Tensor, target: Tensor, name: str, box_format: str, nwd_scale: float, box_axes: int
) -> tuple[Tensor, Tensor]:
    """Checks the arguments, and returns pred and target with one float type and one leading shape.

    `name` is the metric's. The last `box_axes` axes are not broadcast: 1 for pairs, and 2 for a
    matrix. Raises InvalidRequestError for a wrong argument.
    """
    # The older of torch's two ONNX exporters works from a trace.
    if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        operators.refuse_onnx_export()
    require_one_of(_BOX_FORMATS, box_format, "format")
    require_supported(_LOSSES, name, box_format)
    if not 1 / limits.MAX_COORDINATE <= nwd_scale <= limits.MAX_COORDINATE:
        raise InvalidRequestError(f"nwd_scale is {nwd_scale}; use a number from 1e-15 to 1e+15")
    width = len(LAYOUTS[box_format].coordinates)
    for side, boxes in (("pred", pred), ("target", target)):
        if not isinstance(boxes, Tensor) or boxes.is_complex():
            raise InvalidRequestError(f"{side} is not a tensor of real numbers")
        if boxes.dim() < box_axes or boxes.shape[-1] != width:
            needed = f"(..., {width})" if box_axes == 1 else f"(..., N, {width})"
            raise InvalidRequestError(
                f"{side} has the shape {tuple(boxes.shape)}; these {box_format} boxes need {needed}"
            )
    if pred.device != target.device:
        raise InvalidRequestError(f"pred is on {pred.device}, and target on {target.device}")
    dtype = torch.float64 if torch.float64 in (pred.dtype, target.dtype) else torch.float32
    if not pred.dtype == target.dtype == dtype:
        pred, target = pred.to(dtype), target.to(dtype)
    pred_shape, target_shape = pred.shape[:-box_axes], target.shape[:-box_axes]
    if pred_shape == target_shape:
        return pred, target
    sizes = zip(pred_shape[::-1], target_shape[::-1], strict=False)
    if any(a != b and a != 1 and b != 1 for a, b in sizes):
        advice = "; pairwise_scores scores all against all" if box_axes == 1 else ""
        raise InvalidRequestError(
            f"the shapes {tuple(pred.shape)} and {tuple(target.shape)} of pred and target do not "
            f"broadcast{advice}"
        )
    shape = torch.broadcast_shapes(pred_shape, target_shape)
    return pred.expand(*shape, *pred.shape[-box_axes:]), target.expand(
        *shape, *target.shape[-box_axes:]
    )
