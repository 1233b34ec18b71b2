"""Annotation sets of another shape than the benchmarks', so that nothing is tuned to them.

Names are not ASCII, images lie in folders, classes are many, and one image in a hundred is crowded.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TypeAlias

import numpy as np

from boxscore import AnnotationSet
from boxscore.core.columns import encode_values
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.dataset import Dataset, annotators_of
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable

SIZE = (1920, 1080)
CLASSES = [f"espèce {number}" for number in range(600)]
PEOPLE = ("Åsa", "Benoît", "千代")

Pair: TypeAlias = tuple[AnnotationSet, AnnotationSet]


@cache
def truth(count: int) -> AnnotationSet:
    """So many boxes, about seven to an image."""
    random = np.random.default_rng(2718)
    boxes_on = np.where(random.random(count) < 0.01, 300, random.geometric(0.2, count) - 1)
    boxes_on[0] += 1
    last = boxes_on.cumsum().searchsorted(count)
    image = np.arange(last + 1, dtype=np.int32).repeat(boxes_on[: last + 1])[:count]
    sides = np.exp(random.uniform(2.5, 5.8, (count, 1)) + random.normal(0, 0.2, (count, 2)))
    corner = random.random((count, 2)) * (SIZE - sides)
    names = [f"Zürich/カメラ {at % 37}/straße_{at}.png" for at in range(last + 1)]
    images = ImageTable(name=names, size=np.full((last + 1, 2), SIZE, float))
    boxes = BoxTable(
        image=image,
        label=(len(CLASSES) * random.random(count) ** 4).astype(np.int32),
        geometry=Geometry(coordinates=np.hstack([corner, corner + sides]).round(2)),
        ids=random.permutation(count) + 10**12,
        confidence=np.full(count, np.nan),
        crowd=np.zeros(count, bool),
    )
    classes = Classes(names=CLASSES)
    return AnnotationSet(
        Dataset(source="truth", file_format="arrays", images=images, boxes=boxes, classes=classes)
    )


@cache
def attempt(count: int, seed: int = 0, error: float = 0.04) -> AnnotationSet:
    """The truth with confidences, edges that stray by `error`, and that share of each blunder."""
    random, right = np.random.default_rng(seed), truth(count)
    sides = np.tile(right.boxes[:, 2:] - right.boxes[:, :2], 2)
    boxes = right.boxes + sides * random.normal(0, error, (count, 4))
    is_elsewhere, is_mislabelled = random.random((2, count)) < error
    boxes[is_elsewhere] = random.permutation(boxes)[is_elsewhere]
    drawn = right.dataset.with_boxes(
        label=np.where(is_mislabelled, random.permutation(right.label), right.label),
        geometry=Geometry(coordinates=boxes.round(2)),
        confidence=random.beta(4, 2, count).round(4),
    )
    return AnnotationSet(replace(drawn, source=f"attempt {seed}"))


def pair(count: int) -> Pair:
    """A reference and a candidate, with so many boxes in all."""
    return truth(half := max(1, count // 2)), attempt(half)


@cache
def described(annotations: AnnotationSet, seed: int, unique: str = "") -> AnnotationSet:
    """Adds attributes to the truth or an attempt. The seed decides which twentieth is wrong.

    If `unique` is "text" or "number", one more of that type has another value on every box.
    """
    count = len(annotations)
    value = np.arange(count) + count * (np.random.default_rng(seed).random(count) < 0.05)
    value = value * 7919 % 10_000_019
    columns = {
        "état": np.array(["neuf", "usé", "cassé", "Réparé", "inconnu"])[value % 5].tolist(),
        "caché": (value % 3 == 0).tolist(),
        "roues": (value % 7).tolist(),
    }
    if unique:
        numbers = value.tolist() if unique == "text" else (value / 10_000_019).tolist()
        columns[unique] = [f"Zü-{one}" for one in numbers] if unique == "text" else numbers
    attributes = {name: encode_values(column) for name, column in columns.items()}
    return AnnotationSet(annotations.dataset.with_boxes(attributes=attributes))


def described_pair(count: int, unique: str = "") -> Pair:
    """Makes a reference and a candidate with attributes, with so many boxes in all."""
    reference, candidate = pair(count)
    return described(reference, 1, unique), described(candidate, 2, unique)


def turned(annotations: AnnotationSet) -> AnnotationSet:
    degrees = np.random.default_rng(31).uniform(-90, 90, len(annotations)).round(1)
    geometry = annotations.dataset.boxes.geometry.rotated_clockwise(degrees)
    return AnnotationSet(annotations.dataset.with_boxes(geometry=geometry))


@cache
def team(count: int) -> AnnotationSet:
    """Everyone's attempt at every image, with so many boxes in all."""
    works = [attempt(max(1, count // len(PEOPLE)), seed) for seed in range(len(PEOPLE))]
    return as_team(works)


@cache
def described_team(count: int, unique: str = "") -> AnnotationSet:
    """Makes everyone's attempt with attributes, with so many boxes in all."""
    each, seeds = max(1, count // len(PEOPLE)), range(len(PEOPLE))
    return as_team([described(attempt(each, seed), seed, unique) for seed in seeds])


def as_team(works: Sequence[AnnotationSet]) -> AnnotationSet:
    """Joins each person's work on the same images and classes into one set."""
    annotator = np.arange(len(PEOPLE), dtype=np.int32).repeat(list(map(len, works)))
    boxes = replace(BoxTable.concat([one.dataset.boxes for one in works]), annotator=annotator)
    people = annotators_of(PEOPLE, annotator, boxes.image)
    return AnnotationSet(replace(works[0].dataset, boxes=boxes, annotators=people))
