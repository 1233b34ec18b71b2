"""In process: `Client.local()`, validation included, against box libraries."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.boxes import (
    SMALL_CALL,
    Array,
    box_pairs,
    car_pairs,
    overlapping_rotated_boxes,
    scattered_pairs,
)
from benchmarks.peers import libraries
from benchmarks.results import Result, quantity
from benchmarks.service import four_metrics
from benchmarks.timing import Effort, Entrant, contest, medians
from boxscore import Client

PAIRS = 1_000_000
METRICS = ("ciou", "iou", "giou", "diou", "eiou", "siou", "nwd", "probiou", "ioa", "ios")
INPUTS: dict[str, Callable[[Any], Any]] = {
    "int32": lambda boxes: boxes.astype(np.int32),
    "int64": lambda boxes: boxes.astype(np.int64),
    "four of six float64 columns": lambda boxes: np.hstack([boxes, boxes[:, :2]])[:, :4],
    "float64 in column order": np.asfortranarray,
}


def pairs(count: int, lead: float, effort: Effort) -> Iterator[Result]:
    boxes = box_pairs(count)
    with Client.local() as client:
        ours = partial(four_metrics, client, *boxes)
        entrants = libraries.four_metrics(*boxes)
        yield contest(f"{count:,} pairs, four metrics", ours, entrants, effort, lead=lead)


def matrix(
    metric: str,
    format: str,
    count: int,
    peers: Callable[[Array, Array], list[Entrant]],
    lead: float,
    effort: Effort,
) -> Iterator[Result]:
    boxes = (overlapping_rotated_boxes if format == "cxcywhr" else box_pairs)(count)
    with Client.local() as client:
        ours = partial(client.score_matrix, *boxes, format=format, metric=metric)
        yield contest(f"{count}×{count} {metric}, {format}", ours, peers(*boxes), effort, lead=lead)


def pairs_3d(effort: Effort) -> Iterator[Result]:
    count = 100_000
    boxes = car_pairs(count)

    def score() -> Any:
        return client.score(*boxes, format="cxcyczlwhr").scores["iou"]

    with Client.local() as client:
        yield contest(f"{count:,} pairs, 3D iou", score, libraries.iou_3d(*boxes), effort, lead=5)


def gradient(effort: Effort) -> Iterator[Result]:
    boxes = box_pairs(PAIRS)

    def ours() -> Any:
        result = client.score(*boxes, format="xyxy", metrics=[], losses=["ciou"], gradients=True)
        return result.losses["ciou"], result.gradients["ciou"]

    with Client.local() as client:
        entrants = libraries.ciou_loss_and_gradient(*boxes)
        yield contest(f"{PAIRS:,} pairs, ciou loss and gradient", ours, entrants, effort, lead=6)


def search(effort: Effort) -> Iterator[Result]:
    count = 100_000 // effort.shrink
    boxes = scattered_pairs(count)
    with Client.local() as client:
        ours = partial(client.score_sparse, *boxes, format="xyxy", threshold=0.5)
        work = f"{count:,}×{count:,} at iou 0.5, mixed sizes"
        yield contest(work, ours, libraries.iou_search(*boxes, 0.5), effort, lead=5)


def input_cost(effort: Effort) -> Iterator[Result]:
    boxes = [side.round().astype(np.float64) for side in box_pairs(PAIRS)]
    with Client.local() as client:
        inputs = [boxes, *(list(map(form, boxes)) for form in INPUTS.values())]
        calls = [partial(client.score, *sides, format="xyxy") for sides in inputs]
        plain, *others = medians(calls, effort.rounds)
    for name, median in zip(INPUTS, others, strict=True):
        yield Result(f"{PAIRS:,} pairs as {name}", median / plain, "× float64", limit=1.5)


def metric_cost(effort: Effort) -> Iterator[Result]:
    boxes = box_pairs(PAIRS)
    with Client.local() as client:
        calls = [partial(client.score, *boxes, format="xyxy", metrics=[name]) for name in METRICS]
        ciou, *others = medians(calls, effort.rounds)
    yield Result("ciou, a pair", ciou / PAIRS * 1e9, "ns")
    for name, median in zip(METRICS[1:], others, strict=True):
        work = f"{name}, {quantity(median / PAIRS * 1e9, 'ns')} a pair"
        yield Result(work, median / ciou, "× ciou", limit=5)


ROWS = {
    "pairs": partial(pairs, PAIRS, 10),
    "small": partial(pairs, SMALL_CALL, 5),
    "iou-matrix": partial(matrix, "iou", "xyxy", 2000, libraries.iou_matrix, 5),
    "ciou-matrix": partial(matrix, "ciou", "xyxy", 2000, libraries.ciou_matrix, 3),
    "rotated-matrix": partial(matrix, "iou", "cxcywhr", 500, libraries.rotated_iou_matrix, 2),
    "3d-pairs": pairs_3d,
    "gradient": gradient,
    "search": search,
    "input-cost": input_cost,
    "metric-cost": metric_cost,
}
