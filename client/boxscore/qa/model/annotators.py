"""Chooses the work of some annotators from a set that holds the work of several."""

from collections import Counter
from dataclasses import replace

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.wording import listed
from boxscore.errors import AnnotationError
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Annotator, Dataset

EVERYONE = "all"
"""Chooses the work of all people together, if each image was annotated by only one."""
GROUND_TRUTH = "ground-truth"
"""Chooses the annotations that Label Studio marks as ground truth."""


def work_of(dataset: Dataset, annotator: str | int) -> Dataset:
    """Returns one annotator's boxes, on the images that they annotated.

    `annotator` is a name, an e-mail address, "predictions", "ground-truth" or "all".
    """
    wanted = str(annotator)
    chosen = [one for one in dataset.annotators if one.name == wanted] or [
        one
        for one in dataset.authors
        if wanted in (one.email, "predictions" if one.is_model else EVERYONE)
    ]
    if not chosen or (len(chosen) > 1 and wanted != EVERYONE):
        cause = "fits several annotators" if chosen else "is not among its annotators"
        listing = listed(list(map(str, dataset.annotators))) or (
            "it names none; if a column or key holds them, name it with --annotator-field "
            "(annotator_field= in Python)"
        )
        raise AnnotationError(f"{dataset.source}: {wanted!r} {cause}: {listing}")
    if (selection := chosen[0].selection) is not None:
        return replace(selection, source=f"{dataset.source} [{wanted}]", files=dataset.files)
    return as_one_annotator(dataset, chosen, wanted)


def team_of(dataset: Dataset, predictions: bool = False) -> Dataset:
    """Returns the work of all people. Models count with `predictions`, or if no person does."""
    chosen = [one for one in dataset.authors if predictions or not one.is_model] or dataset.authors
    return _keep_only(dataset, chosen) if chosen else dataset


def source_of(dataset: Dataset, annotator: str) -> str:
    """Returns what messages call one annotator's work, such as "export.json [3]"."""
    return f"{dataset.source} [{annotator}]" if len(dataset.annotators) > 1 else dataset.source


def as_one_annotator(dataset: Dataset, chosen: list[Annotator], name: str) -> Dataset:
    """Returns the chosen annotators' work as one plain set. No two may share an image."""
    work = _keep_only(dataset, chosen)
    done = [one.images for one in work.annotators]
    if (times := np.bincount(np.concatenate(done))).max(initial=0) > 1:
        raise AnnotationError(
            f"{dataset.source}: several people annotated {work.images.name[times.argmax()]!r}, "
            f"so choose one of them: {listed(list(map(str, chosen)))}"
        )
    person = np.arange(len(done)).repeat(list(map(len, done)))[np.concatenate(done).argsort()]
    people = sum(not one.is_model for one in dataset.authors)
    return replace(
        work,
        source=source_of(dataset, name),
        images=replace(work.images, annotator=Categorical([one.name for one in chosen], person)),
        boxes=replace(work.boxes, annotator=None),
        annotators=(),
        is_share=len(chosen) < people and not chosen[0].is_model,
    )


def _keep_only(dataset: Dataset, chosen: list[Annotator]) -> Dataset:
    """Drops the other annotators with their boxes, and the images that only they annotated."""
    drawn_by = dataset.boxes.annotator
    assert drawn_by is not None
    done = np.unique(np.concatenate([one.images for one in chosen]))
    if len(chosen) == len(dataset.annotators) and len(done) == len(dataset.images):
        return dataset
    new_index = {one: index for index, one in enumerate(chosen)}
    # Drafts and cancelled work are counted for the file, and so stay whoever is chosen.
    skipped = Counter(dataset.skipped)
    for one in dataset.authors:
        if one.skipped and one not in new_index:
            skipped -= Counter(one.skipped)
    person = np.array([new_index.get(one, -1) for one in dataset.annotators], np.int32)[drawn_by]
    boxes = replace(dataset.boxes, annotator=person).take(person >= 0)
    return replace(
        dataset,
        images=dataset.images.take(done),
        boxes=replace(boxes, image=done.searchsorted(boxes.image).astype(np.int32)),
        annotators=[replace(one, images=done.searchsorted(one.images)) for one in chosen],
        skipped=dict(skipped),
        unread=add_counts(
            [dataset.unread, {"box of another annotator": len(dataset) - len(boxes)}]
        ),
    )
