"""In training: `boxscore.torch` against torchvision, on float32 tensors."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torchvision import ops

from benchmarks.boxes import box_pairs
from benchmarks.results import Result
from benchmarks.timing import Effort, Entrant, contest
from boxscore.torch import box_loss, pairwise_scores

Score = Callable[[Tensor, Tensor], Tensor]


def losses(count: int, lead: float, effort: Effort, device: str = "cpu") -> Iterator[Result]:
    ours = partial(box_loss, loss="ciou", format="xyxy", reduction="sum")
    theirs = partial(ops.complete_box_iou_loss, reduction="sum")
    work = f"{count:,} ciou losses, forward and backward"
    yield _contest(work, count, ours, theirs, True, lead, effort, device)


def matrix(
    metric: str, count: int, backward: bool, lead: float, effort: Effort, device: str = "cpu"
) -> Iterator[Result]:
    ours = partial(pairwise_scores, metric=metric, format="xyxy")
    theirs = {"iou": ops.box_iou, "giou": ops.generalized_box_iou}[metric]
    work = f"{count}×{count} {metric}{', forward and backward' * backward}"
    yield _contest(work, count, ours, theirs, backward, lead, effort, device)


def _contest(
    work: str,
    count: int,
    ours: Score,
    theirs: Score,
    backward: bool,
    lead: float,
    effort: Effort,
    device: str,
) -> Result:
    # Where edges line up exactly, libraries choose different slopes. These never do.
    pred, target = (
        (torch.from_numpy(side).to(device) * 64).round() / 64 for side in box_pairs(count)
    )
    pred += 1 / 128

    def step(score: Score, pred: Tensor, target: Tensor) -> Any:
        result = score(pred, target)
        if backward:
            (result,) = torch.autograd.grad(result.sum() if result.dim() else result, pred)
        if result.is_cuda:
            torch.cuda.synchronize()
        return _Answer(result)

    # torchvision works a coordinate at a time, and may be faster if each is contiguous.
    layouts = {"row order": (pred, target), "column order": (_by_column(pred), _by_column(target))}
    entrants = [
        Entrant("torchvision", name, partial(step, theirs, first.requires_grad_(backward), second))
        for name, (first, second) in layouts.items()
    ]
    return contest(work, partial(step, ours, pred, target), entrants, effort, lead=lead)


class _Answer:
    """A tensor that leaves its device only to be checked, which is not timed."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __array__(self, *_: Any, **__: Any) -> Any:
        return self._tensor.numpy(force=True)


def _by_column(boxes: Tensor) -> Tensor:
    return boxes.T.contiguous().T


ROWS = {
    "small": partial(losses, 1000, 4),
    "large": partial(losses, 1_000_000, 6),
    "matrix": partial(matrix, "giou", 1000, True, 4),
}
