"""Scores, streams and matrices through the SDK. An item is a pair of boxes."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from benchmarks.sweep.rows import SIZES, Row
from benchmarks.timing import Call
from boxscore import AsyncClient, Client
from boxscore.core.layouts import width_of
from boxscore.core.vocabulary import BOX_FORMATS, LOSSES, METRICS

INPUTS: dict[str, Callable[[Any], Any]] = {
    "float32": lambda boxes: boxes.astype(np.float32),
    "float64": lambda boxes: boxes,
    "int32": lambda boxes: boxes.astype(np.int32),
    "lists": lambda boxes: boxes.tolist(),
    "torch float32": lambda boxes: torch.tensor(boxes, dtype=torch.float32),
    "torch float16": lambda boxes: torch.tensor(boxes, dtype=torch.float16),
    "columns of a wider array": lambda boxes: np.hstack([boxes, boxes]).astype(np.float32)[:, :4],
    "column order": lambda boxes: np.asfortranarray(boxes, np.float32),
    "Arrow lists": lambda boxes: pa.FixedSizeListArray.from_arrays(boxes.ravel(), boxes.shape[1]),
}
CUBOIDS = "cxcyczlwhr"


def sides(count: int, kind: str = "float32", format: str = "xyxy") -> list[Any]:
    """Boxes that are valid in every format."""
    boxes = np.random.default_rng(count).uniform(0, 50, (2, count, width_of(format))).round(2)
    boxes[..., 2:] += 50
    return [INPUTS[kind](side) for side in boxes]


def detections(count: int, format: str = "xywh") -> tuple[Any, Any, Any]:
    """Makes boxes, scores and classes for NMS. There are ten boxes around each object of a mosaic.

    The format is one whose last numbers are the sides, and then perhaps an angle.
    """
    random, width = np.random.default_rng(count), width_of(format)
    axes = width // 2
    objects = random.uniform(10, 90, (count // 10 + 1, width))
    objects[:, :axes] = random.uniform(0, 100 * len(objects) ** (1 / axes), (len(objects), axes))
    which = random.integers(len(objects), size=count)
    boxes = objects[which] + random.uniform(-4, 4, (count, width))
    return boxes.astype(np.float32), random.random(count, np.float32), which % 80


def suppression_rows(nms: Callable[..., object], convert: Callable[[Any], Any]) -> Iterator[Row]:
    """Yields the rows of NMS, in which an item is a box. `convert` makes each array's type."""

    def suppress(count: int, format: str = "xywh", by_class: bool = False, **options: str) -> Call:
        boxes, scores, groups = map(convert, detections(count, format))
        return partial(
            nms, boxes, scores, format=format, groups=groups if by_class else None, **options
        )

    yield Row("NMS", suppress)
    yield Row("NMS by class", partial(suppress, by_class=True))
    yield Row("NMS by diou", partial(suppress, metric="diou"))
    yield Row("NMS, rotated", partial(suppress, format="cxcywhr"))
    yield Row("NMS, 3D", partial(suppress, format=CUBOIDS))


def rows(client: Client) -> Iterator[Row]:
    def pairs(count: int, kind: str = "float32", format: str = "xyxy", **options: Any) -> Call:
        return partial(client.score, *sides(count, kind, format), format=format, **options)

    def one_against_many(count: int) -> Call:
        pred, target = sides(count)
        return partial(client.score, pred[0], target, format="xyxy")

    def stream(chunk: int, count: int) -> Call:
        chunks: Any = [sides(min(chunk, count))] * max(1, count // chunk)
        return lambda: sum(map(len, client.score_stream(chunks, format="xyxy")))

    def threads(mixed: bool, count: int) -> Call:
        options = [([METRICS[n]] if mixed else None) for n in range(min(8, count))]
        calls = [pairs(max(1, count // 8), metrics=metrics) for metrics in options]
        return lambda: list(pool.map(lambda call: call(), calls))

    def matrix(method: Any, rows: int | None, count: int, **options: Any) -> Call:
        rows = min(rows or round(count**0.5), count)
        return partial(method, sides(rows)[0], sides(count // rows)[1], format="xyxy", **options)

    def cuboids(method: Any, power: float, count: int, **options: Any) -> Call:
        boxes = detections(round(count**power), CUBOIDS)[0]
        return partial(method, boxes, boxes[::-1] + 1, format=CUBOIDS, **options)

    for kind in INPUTS:
        yield Row(kind, partial(pairs, kind=kind))
    for format in list(BOX_FORMATS)[1:]:
        yield Row(format, partial(pairs, format=format))
    yield Row("one box against many", one_against_many)
    yield Row("with grades read", lambda count: partial(lambda call: call().grades, pairs(count)))
    yield Row("invalid as NaN", partial(pairs, on_invalid="nan"))
    yield Row("every metric and loss", partial(pairs, metrics=METRICS, losses=LOSSES))
    yield Row("ciou gradient", partial(pairs, losses=["ciou"], gradients=True))
    yield Row("rotated gradient", partial(pairs, format="cxcywhr", losses=["iou"], gradients=True))
    yield Row("3D gradient", partial(pairs, format=CUBOIDS, losses=["diou"], gradients=True))
    for chunk in (100, 50_000):
        yield Row(f"stream of {chunk:,}-pair chunks", partial(stream, chunk))
    with ThreadPoolExecutor(8) as pool:
        yield Row("8 threads", partial(threads, False))
        yield Row("8 threads, mixed metrics", partial(threads, True))
    yield Row("matrix, square", partial(matrix, client.score_matrix, None))
    yield Row("matrix, 2 rows", partial(matrix, client.score_matrix, 2))
    yield Row("matrix, 2 columns", lambda n: matrix(client.score_matrix, max(1, n // 2), n))
    yield Row("sparse, threshold", partial(matrix, client.score_sparse, None, threshold=0.7))
    yield Row("sparse, top 5", partial(matrix, client.score_sparse, None, top_k=5))
    yield Row("matrix, 3D", partial(cuboids, client.score_matrix, 0.5))
    yield Row(
        "sparse, 3D, an item is a box", partial(cuboids, client.score_sparse, 1, threshold=0.5)
    )
    yield from suppression_rows(client.nms, np.asarray)


def async_rows(client: AsyncClient, runner: asyncio.Runner) -> Iterator[Row]:
    def tasks(size: int, count: int) -> Call:
        boxes = sides(min(size, count))

        async def calls() -> None:
            repeats = range(max(1, count // size))
            await asyncio.gather(*(client.score(*boxes, format="xyxy") for _ in repeats))

        return lambda: runner.run(calls())

    def stream(count: int) -> Call:
        chunks: Any = [sides(min(100, count))] * max(1, count // 100)

        async def results() -> int:
            return sum([len(one) async for one in client.score_stream(chunks, format="xyxy")])

        return lambda: runner.run(results())

    def square(method: Any, count: int, **options: Any) -> Call:
        boxes = sides(round(count**0.5))
        return lambda: runner.run(method(*boxes, format="xyxy", **options))

    yield Row("one call", partial(tasks, SIZES[-1]))
    yield Row("tasks of 100 pairs", partial(tasks, 100))
    yield Row("stream of 100-pair chunks", stream)
    yield Row("matrix, square", partial(square, client.score_matrix))
    yield Row("sparse, top 5", partial(square, client.score_sparse, top_k=5))
    yield from suppression_rows(
        lambda *given, **options: runner.run(client.nms(*given, **options)), np.asarray
    )
