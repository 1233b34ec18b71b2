"""Non-maximum suppression: `Client.local()`, validation included, on ten detections an object."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.boxes import Array
from benchmarks.peers import suppressors
from benchmarks.results import Result
from benchmarks.timing import Effort, contest
from boxscore import Client

THRESHOLD = 0.5
PER_OBJECT = 10


def detections(count: int, format: str = "xyxy") -> tuple[Array, Array]:
    """Boxes that scatter around their objects, in random order, and a distinct score for each."""
    random, objects = np.random.default_rng(0), count // PER_OBJECT
    centres = random.uniform(100, 100 + 100 * objects**0.5, (objects, 2)).repeat(PER_OBJECT, 0)
    sides = random.uniform(20, 80, (objects, 2)).repeat(PER_OBJECT, 0)
    centres += random.normal(0, 0.06, (count, 2)) * sides
    sides *= random.normal(1, 0.08, (count, 2))
    if format == "xyxy":
        boxes = np.hstack([centres - sides / 2, centres + sides / 2])
    else:
        angles = random.uniform(-90, 90, objects).repeat(PER_OBJECT) + random.normal(0, 4, count)
        boxes = np.column_stack([centres, sides, angles])
    scores = (1 + random.permutation(count)) / count
    return random.permutation(boxes).astype(np.float32), scores.astype(np.float32)


def suppression(format: str, count: int, lead: float, effort: Effort) -> Iterator[Result]:
    count = count // effort.shrink if count > 10_000 else count
    boxes, scores = detections(count, format)
    peers = suppressors.upright if format == "xyxy" else suppressors.rotated
    with Client.local() as client:
        call = partial(client.nms, boxes, scores, format=format, threshold=THRESHOLD)
        entrants = peers(boxes, scores, THRESHOLD)
        yield contest(f"NMS of {count:,} boxes, {format}", call, entrants, effort, lead=lead)


ROWS = {
    "small": partial(suppression, "xyxy", 1000, 2),
    "medium": partial(suppression, "xyxy", 10_000, 4),
    "large": partial(suppression, "xyxy", 100_000, 4),
    "rotated": partial(suppression, "cxcywhr", 10_000, 4),
}
