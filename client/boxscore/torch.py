"""Scores and losses for training: tensors in and out, on their own device, inside autograd.

Edges that have crossed are put in order. A coordinate that is NaN, infinite or beyond ±1e15 gives
NaN for its pairs alone. Nothing raises on values, so nothing waits for the device.
"""

from typing import Literal

from boxscore.core import limits
from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import NWD_SCALE
from boxscore.core.vocabulary import LOSSES, METRICS, ROTATED, ROTATED_LOSSES, require_one_of
from boxscore.errors import InvalidRequestError, require_extra

require_extra("boxscore.torch", "torch", "torch", "numba")

import torch
from torch import Tensor

from boxscore_server.engine import operators

__all__ = ["box_loss", "box_scores", "pairwise_scores"]

# As tuples, since torch.compile cannot look into the vocabulary's own mappings.
_FORMATS, _LOSSES = tuple(LAYOUTS), tuple(LOSSES)


def box_loss(
    pred: Tensor,
    target: Tensor,
    loss: str = "ciou",
    *,
    format: str,
    reduction: Literal["none", "mean", "sum"] = "none",
    nwd_scale: float = NWD_SCALE,
) -> Tensor:
    """The loss of each prediction against its target: 1 − the score, or −ln IoU for "log_iou".

    Args:
        pred: [..., 4], or [..., 5] for "cxcywhr", whose angle is in counter-clockwise degrees.
        target: The same, or a shape that broadcasts with it.
        loss: Any metric, or "log_iou".
        format: "xyxy", "xywh", "cxcywh", "xyxy_inclusive" or "cxcywhr".
        reduction: The mean of no boxes is 0, as a batch may have no objects.
        nwd_scale: The length that normalizes NWD, in the boxes' own units.
    """
    require_one_of(_LOSSES, loss, "loss")
    require_one_of(("none", "mean", "sum"), reduction, "reduction")
    losses = _each(pred, target, loss, format, True, nwd_scale)
    if reduction == "none":
        return losses
    return losses.mean() if reduction == "mean" and losses.numel() else losses.sum()


def box_scores(
    pred: Tensor, target: Tensor, metric: str = "iou", *, format: str, nwd_scale: float = NWD_SCALE
) -> Tensor:
    """The score of each prediction against its target. The arguments are as for `box_loss`."""
    require_one_of(METRICS, metric, "metric")
    return _each(pred, target, metric, format, False, nwd_scale)


def pairwise_scores(
    pred: Tensor, target: Tensor, metric: str = "iou", *, format: str, nwd_scale: float = NWD_SCALE
) -> Tensor:
    """All against all: [..., N, 4] and [..., M, 4] give [..., N, M]. Leading axes broadcast."""
    require_one_of(METRICS, metric, "metric")
    pred, target = _checked(pred, target, metric, format, nwd_scale, axes=2)
    return operators.matrix(pred, target, format, metric, False, nwd_scale)


def _each(
    pred: Tensor, target: Tensor, name: str, format: str, is_loss: bool, nwd_scale: float
) -> Tensor:
    pred, target = _checked(pred, target, name, format, nwd_scale, axes=1)
    return operators.pairs(pred, target, format, name, is_loss, nwd_scale)


def _checked(
    pred: Tensor, target: Tensor, name: str, format: str, nwd_scale: float, axes: int
) -> tuple[Tensor, Tensor]:
    """Both sides in one floating type, and with one shape before their last `axes`."""
    require_one_of(_FORMATS, format, "format")
    if format == ROTATED:
        require_one_of(ROTATED_LOSSES, name, "the metric of rotated boxes")
    if not 1 / limits.COORDINATE <= nwd_scale <= limits.COORDINATE:
        raise InvalidRequestError(f"nwd_scale is {nwd_scale}; use a number from 1e-15 to 1e+15")
    width = len(LAYOUTS[format].coordinates)
    for side, boxes in (("pred", pred), ("target", target)):
        if not isinstance(boxes, Tensor) or boxes.is_complex():
            raise InvalidRequestError(f"{side} is not a tensor of real numbers")
        if boxes.dim() < axes or boxes.shape[-1] != width:
            raise InvalidRequestError(
                f"{side} has the shape {tuple(boxes.shape)}; these {format} boxes need "
                f"(..., {'N, ' * (axes - 1)}{width})"
            )
    if pred.device != target.device:
        raise InvalidRequestError(f"pred is on {pred.device}, and target on {target.device}")
    dtype = torch.float64 if torch.float64 in (pred.dtype, target.dtype) else torch.float32
    if not pred.dtype == target.dtype == dtype:
        pred, target = pred.to(dtype), target.to(dtype)
    ours, theirs = pred.shape[:-axes], target.shape[:-axes]
    if ours == theirs:
        return pred, target
    if any(a != b and a != 1 and b != 1 for a, b in zip(ours[::-1], theirs[::-1], strict=False)):
        raise InvalidRequestError(
            f"the shapes {tuple(pred.shape)} and {tuple(target.shape)} of pred and target do not "
            f"broadcast{'; pairwise_scores takes all against all' * (axes == 1)}"
        )
    shape = torch.broadcast_shapes(ours, theirs)
    return pred.expand(*shape, *pred.shape[-axes:]), target.expand(*shape, *target.shape[-axes:])
