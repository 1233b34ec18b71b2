"""Plants label errors in a set, and scores a ranking of its images by how well it finds them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from boxscore import AnnotationSet
from boxscore.core.types import Array, Floats
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.geometry import Geometry

ERRORS = ("dropped", "shifted", "spurious", "relabelled")


def possible_errors(clean: AnnotationSet) -> tuple[str, ...]:
    """Returns the kinds of error that fit a set. With one class, no box can be relabelled."""
    has_classes = len(np.unique(clean.label[~clean.crowd])) > 1
    return tuple(kind for kind in ERRORS if has_classes or kind != "relabelled")


def spoil(clean: AnnotationSet, seed: int, one_in: int = 5) -> tuple[AnnotationSet, Array]:
    """Plants an error in one image of every `one_in`.

    Returns the spoiled set, and for each image the name of its error, or "".
    """
    random = np.random.default_rng(seed)
    rows = np.flatnonzero(~clean.crowd)
    image, label, boxes = clean.image[rows], clean.label[rows], clean.boxes[rows]
    errors, classes = np.full(len(clean.images), "", object), np.unique(label)
    is_kept, added = np.ones(len(rows), bool), []
    # Where a file gives no image sizes, the boxes show how far the images reach.
    frames = np.where(np.isnan(clean.sizes), boxes[:, 2:].max(axis=0), clean.sizes)
    kinds, chosen_images = possible_errors(clean), random.permutation(np.unique(image))
    for turn, chosen in enumerate(chosen_images[: len(errors) // one_in], seed):
        errors[chosen] = error = kinds[turn % len(kinds)]
        row, frame = random.choice(np.flatnonzero(image == chosen)), frames[chosen]
        if error == "dropped":
            is_kept[row] = False
        elif error == "shifted":
            angle, sides = random.uniform(0, 2 * np.pi), boxes[row, 2:] - boxes[row, :2]
            step = sides * random.uniform(0.2, 0.6) * [np.cos(angle), np.sin(angle)]
            boxes[row] = (boxes[row] + np.tile(step, 2)).clip(0, np.tile(frame, 2))
        elif error == "spurious":  # Of a real box's class and size, which gives nothing away.
            like = random.integers(len(rows))
            sides = np.minimum(boxes[like, 2:] - boxes[like, :2], frame)
            corner = random.random(2) * (frame - sides)
            added.append([chosen, label[like], *corner, *(corner + sides)])
        else:
            label[row] = random.choice(classes[classes != label[row]])
    table = np.vstack([np.column_stack([image, label, boxes])[is_kept], *added])
    spoiled = BoxTable(
        image=table[:, 0].astype(np.int32),
        label=table[:, 1].astype(np.int32),
        geometry=Geometry(coordinates=table[:, 2:].copy()),
        ids=np.arange(len(table)),
        confidence=np.full(len(table), np.nan),
        crowd=np.zeros(len(table), bool),
    )
    return AnnotationSet(replace(clean.dataset, boxes=spoiled)), errors


def ranking_precision(suspicion: Floats, errors: Array, kinds: Collection[str]) -> float:
    """Average precision for these kinds, among the clean images. Images that tie come together."""
    rows = np.flatnonzero(np.isin(errors, ["", *kinds]))
    _, rank = np.unique(-suspicion[rows], return_inverse=True)
    hits = np.bincount(rank, errors[rows] != "")
    return float(hits @ (hits.cumsum() / np.bincount(rank).cumsum()) / hits.sum())
