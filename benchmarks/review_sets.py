"""Crowds with their gold, and sets with a model's output: simulated, and real from a corpus."""

import os
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets
from boxscore import AnnotationSet, Client, read
from boxscore.core.types import Array, Indices, Mask
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.images import ImageTable

CORPUS = Path(os.environ["BOXSCORE_CORPUS"]) if "BOXSCORE_CORPUS" in os.environ else None
_MODELS = {
    "VOC": ("voc100/coco-a.json", "voc100/detections.json"),
    "blood cells": (
        "roboflow-cells/_annotations.coco.json",
        "roboflow-cells/coco_instances_results.json",
    ),
    "pedestrians": ("pedestrians/labels.csv", "pedestrians/predictions.csv"),
    "COCO, made-up detections": (
        "coco-val100/instances_val2014_100.json",
        "coco-val100/instances_val2014_fakebbox100_results.json",
    ),
}


def as_set(dataset: datasets.Dataset, annotators: Array | None = None) -> AnnotationSet:
    images = range(dataset.image_count)
    annotations = AnnotationSet.from_arrays(
        dataset.image,
        None,
        dataset.xyxy,
        format="xyxy",
        confidences=dataset.score,
        sizes=dict.fromkeys(images, (datasets.WIDTH, datasets.HEIGHT)),
        all_images=images,
        annotators=annotators,
    )
    labelled = annotations.dataset.with_boxes(label=dataset.label.astype(np.int32))
    return AnnotationSet(replace(labelled, classes=Classes(names=datasets.CLASSES)))


def simulated_crowd(images: int, people: int = 5) -> tuple[AnnotationSet, AnnotationSet]:
    """The truth, and the work of so many noisy annotators on each image."""
    truth = datasets.make_reference(images)
    works = [datasets.make_candidate(truth, seed) for seed in range(1, people + 1)]
    columns = (
        np.concatenate([getattr(one, name) for one in works]) for name in ("image", "label", "xyxy")
    )
    annotators = np.arange(people).repeat([len(one.image) for one in works])
    return as_set(truth), as_set(datasets.Dataset(images, *columns), annotators)


def real_crowd() -> Iterator[tuple[AnnotationSet, AnnotationSet]]:
    if CORPUS:
        yield read(CORPUS / "crowd/gold.csv"), read(CORPUS / "crowd/annotations.csv")


def thinned(team: AnnotationSet, people: int, seed: int) -> AnnotationSet:
    """So many of each image's annotators."""
    assert team.annotator is not None
    random, keep = np.random.default_rng(seed), np.zeros(len(team), bool)
    for image in range(len(team.images)):
        chosen = random.permutation(np.unique(team.annotator[team.image == image]))[:people]
        keep |= (team.image == image) & np.isin(team.annotator, chosen)
    return _team(team, keep, np.array(team.images)[team.image[keep]])


def repeated(team: AnnotationSet, times: int) -> AnnotationSet:
    """The same work on so many times the images."""
    rows = np.tile(np.arange(len(team)), times)
    copy = np.arange(times).repeat(len(team))
    return _team(team, rows, team.image[rows] + copy * len(team.images))


def _team(team: AnnotationSet, rows: Indices | Mask, images: Array) -> AnnotationSet:
    assert team.annotator is not None
    people = team.annotator[rows]
    return AnnotationSet.from_arrays(
        images, None, team.boxes[rows], format="xyxy", annotators=people
    )


def simulated_model(images: int) -> tuple[AnnotationSet, AnnotationSet]:
    truth = datasets.make_reference(images)
    return as_set(truth), as_set(datasets.make_candidate(truth))


def real_models(client: Client) -> Iterator[tuple[str, AnnotationSet, AnnotationSet]]:
    """Each set and its predictions, with their images and classes numbered alike."""
    for name, paths in _MODELS.items() if CORPUS else ():
        assert CORPUS
        joined = client.compare(CORPUS / paths[0], CORPUS / paths[1]).alignment
        images = ImageTable(name=joined.images.name, size=joined.images.size)
        shared = partial(
            Dataset, file_format="arrays", images=images, classes=Classes(names=joined.classes)
        )
        truth, model = (
            shared(source=side.source, boxes=_as_box_table(side))
            for side in (joined.reference, joined.candidate)
        )
        yield name, AnnotationSet(truth), AnnotationSet(model)


def _as_box_table(side: BoxTable) -> BoxTable:
    """Leaves out the columns that joining added, so that the boxes can be joined again."""
    return BoxTable(**{column.name: getattr(side, column.name) for column in fields(BoxTable)})
