"""Makes an `Alignment` of placed boxes and named classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boxscore.core.columns import Categorical, take_present
from boxscore.core.results import ABSENT
from boxscore.core.sorting import stable_order
from boxscore.core.types import Array, Indices
from boxscore.core.wording import composed
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.placement import Placement
from boxscore.qa.alignment.result import Alignment, ScoredImages, Side
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.images import ImageTable


def assemble(
    placement: Placement,
    named: Sequence[Dataset],
    notes: list[str],
    options: JoinOptions,
    drops_distractors: bool = False,
) -> Alignment:
    """Joins the sides of a placement. A single set becomes the candidate, with no reference boxes.

    `named` holds each of the placement's sets again, with the classes under their final names.
    With `drops_distractors`, the classes of the reference's distractors are left out of the list.
    """
    joined, candidate = placement.joined, placement.sets[-1]
    sides = [
        replace(side, label=one.boxes.label.take(side.position))
        for side, one in zip(placement.sides, named, strict=True)
    ]
    counted = [side.label for side in sides]
    if drops_distractors and sides[0].distractor is not None:
        counted[0] = counted[0][~sides[0].crowd]
    used = list(map(_used_classes, counted, named))
    shared, classes = set.intersection(*used), sorted(set.union(*used))
    index = {name: at for at, name in enumerate(classes)}
    for at, (read, one) in enumerate(zip(placement.sets, named, strict=True)):
        relabel = np.array([index.get(name, ABSENT) for name in one.classes.names], np.int32)
        sides[at] = replace(
            sides[at],
            label=relabel.take(sides[at].label),
            own_classes=sorted(used[at] - shared),
            own_names=_own_names(read, one),
        )
    alignment = Alignment(
        images=scored_images(placement),
        classes=classes,
        declared_classes=[one.classes for one in named],
        old_class_names={composed(new): old for old, new in options.new_class_names.items()},
        reference=sides[0] if len(sides) > 1 else no_boxes(sides[0]),
        candidate=sides[-1],
        images_not_in_candidate=joined.not_in_candidate,
        images_not_in_reference=joined.not_in_reference,
        unshared_examples=joined.examples,
        scores_missing_images=joined.scores_missing,
        candidate_images_not_scored=int((joined.rows[-1] < 0).sum()),
        is_inclusive=options.inclusive,
        ignores_folders=options.ignore_folders,
        notes=list(dict.fromkeys(notes)),
        files=[*(path for one in placement.sets for path in one.files), *options.files],
    )
    if candidate.annotators:
        return _by_annotator(alignment, candidate, joined.rows[-1])
    return alignment


def scored_images(placement: Placement) -> ScoredImages:
    """Makes the table of scored images, from the reference's rows and else the candidate's."""
    tables, count = [one.images for one in placement.sets], len(placement.joined.names)
    rows = [_inverse(own, count) for own in placement.joined.rows]
    candidate, own_rows = tables[-1], rows[-1]
    # Ids and tasks mean something only within their own set, so they are not mixed.
    plain = [replace(one, coco_id=None, task=None, annotator=None) for one in tables]
    if (rows[0] >= 0).all():
        described = plain[0].take(rows[0])
    else:
        described = ImageTable.concat(plain).take(
            np.where(rows[0] >= 0, rows[0], len(plain[0]) + own_rows)
        )
    ids = (
        _coco_ids(one.coco_id, own)
        for one, own in zip(tables, rows, strict=True)
        if one.coco_id is not None
    )
    own_names = candidate.original_name or Categorical(candidate.name, np.arange(len(candidate)))
    people = candidate.annotator or Categorical([], np.full(len(candidate), ABSENT))
    sizes = placement.sizes
    described = replace(
        described,
        name=placement.joined.names,
        size=sizes.settled,
        # The reading is the whole candidate's, so it also holds for the images that it lacks.
        reading=candidate.reading and candidate.reading.take(np.zeros(count, np.intp)),
        coco_id=next(ids, None),
        task=_tasks(candidate, own_rows),
        annotator=Categorical(people.values, take_present(people.codes, own_rows, ABSENT)),
    )
    return ScoredImages(
        **described.columns(),
        number=np.arange(count),
        declares_size=np.any([one[:, 0] == sizes.settled[:, 0] for one in sizes.declared], axis=0),
        in_pixels=placement.in_pixels,
        candidate_name=Categorical(
            own_names.values, take_present(own_names.codes, own_rows, ABSENT)
        ),
    )


def no_boxes(side: Side) -> Side:
    """Returns a side with the same columns and no rows."""
    return Side(**side.take(np.empty(0, np.intp)).columns(), source="no reference")


def _used_classes(label: Indices, named: Dataset) -> set[str]:
    """Returns the names of the set's classes that occur among some labels."""
    return {named.classes.names[at] for at in np.flatnonzero(np.bincount(label)).tolist()}


def _own_names(read: Dataset, named: Dataset) -> dict[str, str]:
    """Maps each renamed class to the name that its file gives it, if that is surely a name."""
    old, new = read.classes.names, named.classes.names
    if not read.classes.has_names or read.ambiguities.is_untyped or len(old) != len(new):
        return {}
    return {name: own for name, own in zip(new, old, strict=True) if name != own}


def _inverse(rows: Indices, count: int) -> Indices:
    """Returns a set's own row for each of `count` scored images, or −1 if it lacks the image."""
    own = np.full(count + 1, ABSENT)
    own[rows] = np.arange(len(rows))  # The spare last place takes the images that are not scored.
    return own[:count]


def _coco_ids(ids: Array, rows: Indices) -> Array:
    """Returns the id at each row, and −1, as text if the ids are, where the row is ABSENT."""
    return take_present(ids, rows, "-1" if ids.dtype == object else -1)


def _tasks(images: ImageTable, rows: Indices) -> Array:
    """Returns the task of the image at each row, or None."""
    return (
        np.full(len(rows), None) if images.task is None else take_present(images.task, rows, None)
    )


def _by_annotator(alignment: Alignment, team: Dataset, image_rows: Indices) -> Alignment:
    """Repeats each image for everyone who did it, with the reference's boxes and their own."""
    people, boxes = team.annotators, alignment.candidate
    assert boxes.annotator is not None
    entry = np.concatenate([one.images for one in people])
    person = np.arange(len(people)).repeat([len(one.images) for one in people])
    is_scored = image_rows[entry] >= 0
    entry, person = entry[is_scored], person[is_scored]
    undone = np.flatnonzero(np.bincount(image_rows[entry], minlength=len(alignment.images)) == 0)

    def key(image: Indices, person: Indices | int) -> Indices:
        """Packs an image's row and an annotator's index, or −1, into one sortable integer."""
        return image.astype(np.int64) << 32 | person + 1

    keys, first = np.unique(np.append(key(image_rows[entry], person), key(undone, -1)), True)
    entry, person = (np.append(one, np.full(len(undone), -1))[first] for one in (entry, person))
    image = keys.searchsorted(key(boxes.image, boxes.annotator)).astype(np.int32)
    images = replace(
        alignment.images.take(keys >> 32),
        task=_tasks(team.images, entry),
        annotator=Categorical([one.name for one in people], person),
    )
    return replace(
        alignment,
        images=images,
        reference=alignment.reference.on(keys >> 32),
        candidate=replace(boxes, image=image, annotator=None).take(stable_order(image)),
    )
