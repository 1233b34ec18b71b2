"""`boxscore.torch` on the CPU. An item is a pair of boxes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.sweep.rows import Row
from benchmarks.sweep.scoring import sides
from benchmarks.timing import Call
from boxscore.torch import box_loss, box_scores, pairwise_scores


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
