"""`boxscore.torch` on the CPU. An item is a pair of boxes, or for NMS and AP a box."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks.sweep.rows import Row
from benchmarks.sweep.scoring import CUBOIDS, sides, suppression_rows
from benchmarks.sweep.sets import pair
from benchmarks.timing import Call
from boxscore import AnnotationSet
from boxscore.torch import AveragePrecision, box_loss, box_scores, nms, pairwise_scores

_BATCH = 16


def rows() -> Iterator[Row]:
    def forward(
        function: Any, count: int, kind: str = "torch float32", format: str = "xyxy"
    ) -> Call:
        boxes = sides(round(count**0.5) if function is pairwise_scores else count, kind, format)
        boxes[0].requires_grad_()
        return partial(function, *boxes, "ciou" if format == "xyxy" else "iou", format=format)

    def both_ways(function: Any, count: int, **options: str) -> Call:
        call = forward(function, count, **options)
        return lambda: call().sum().backward()

    for function in box_scores, pairwise_scores:
        yield Row(function.__name__, partial(forward, function))
    yield Row("pairwise_scores and backward", partial(both_ways, pairwise_scores))
    yield Row("box_loss and backward", partial(both_ways, box_loss))
    yield Row("box_loss and backward, half", partial(both_ways, box_loss, kind="torch float16"))
    yield Row("box_loss and backward, rotated", partial(both_ways, box_loss, format="cxcywhr"))
    yield Row("box_loss and backward, 3D", partial(both_ways, box_loss, format=CUBOIDS))
    yield from suppression_rows(nms, torch.tensor)
    yield Row("AveragePrecision", _epoch)


def _epoch(count: int) -> Call:
    """Returns a call that scores so many boxes in all, in batches of 16 images."""
    targets, preds = map(_by_image, pair(count))

    def score() -> object:
        metric = AveragePrecision()
        for start in range(0, len(preds), _BATCH):
            metric.update(preds[start : start + _BATCH], targets[start : start + _BATCH])
        return metric.compute()

    return score


def _by_image(annotations: AnnotationSet) -> list[dict[str, torch.Tensor]]:
    """Makes torchmetrics' dictionary for each image of a set whose boxes are in image order."""
    counts = np.bincount(annotations.image, minlength=len(annotations.images)).tolist()
    columns = (
        torch.tensor(annotations.boxes, dtype=torch.float32).split(counts),
        torch.tensor(annotations.label, dtype=torch.int64).split(counts),
        torch.tensor(annotations.confidence, dtype=torch.float32).split(counts),
    )
    return [
        {"boxes": boxes, "labels": labels, "scores": scores}
        for boxes, labels, scores in zip(*columns, strict=True)
    ]
