"""From placed boxes and named classes to an `Alignment`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boxscore.core.columns import take_present
from boxscore.core.groups import stable_order
from boxscore.core.types import Array, Indices
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.placement import PlacedSide, Placement
from boxscore.qa.alignment.result import Alignment, Side
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import NameColumn


def assemble(
    placement: Placement, labels: Sequence[NameColumn], notes: list[str], options: JoinOptions
) -> Alignment:
    """`labels` has the class of every row of each side's set."""
    joined, count = placement.joined, len(placement.joined.names)
    reference, candidate = sets = [side.annotations for side in placement.sides]
    places = joined.places[1]
    labels = [own.take(side.rows) for side, own in zip(placement.sides, labels, strict=True)]
    ours, theirs = (
        {names[index] for index in np.flatnonzero(np.bincount(rows)).tolist()}
        for names, rows in labels
    )
    classes = sorted(ours | theirs)
    names, done_by = candidate.done_by or ([], np.full(len(places), -1))
    alignment = Alignment(
        images=joined.names,
        picture=np.arange(count),
        sizes=placement.sizes.settled,
        declares_size=(placement.sizes.declared[..., 0] == placement.sizes.settled[:, 0]).any(0),
        in_pixels=placement.in_pixels,
        image_ids=_image_ids(sets, joined.places, count),
        candidate_images=_by_place(_own_images(candidate), places, count, None),
        tasks=_by_place(_tasks(candidate), places, count, None),
        annotators=NameColumn(names, _by_place(done_by, places, count, -1)),
        classes=classes,
        declared_classes={*labels[0].names, *labels[1].names},
        format=placement.format,
        reference=_side(placement.sides[0], labels[0], classes, ours - theirs),
        candidate=_side(placement.sides[1], labels[1], classes, theirs - ours),
        images_not_in_candidate=joined.not_in_candidate,
        images_not_in_reference=joined.not_in_reference,
        unshared_examples=joined.examples,
        scores_missing_images=joined.scores_missing,
        candidate_images_not_scored=int((places < 0).sum()),
        is_inclusive=options.inclusive,
        ignores_folders=options.ignore_folders,
        notes=list(dict.fromkeys(notes)),
        files=[*reference.files, *candidate.files, *options.files],
    )
    return _by_annotator(alignment, candidate, places) if candidate.annotators else alignment


def _side(side: PlacedSide, labels: NameColumn, classes: Sequence[str], own: set[str]) -> Side:
    annotations, index = side.annotations, {name: at for at, name in enumerate(classes)}
    relabel = np.array([index.get(name, -1) for name in labels.names], np.int32)
    areas = annotations.areas
    return Side(
        source=annotations.source,
        image=side.image,
        label=relabel.take(labels.rows),
        boxes=side.boxes,
        crowd=annotations.crowd.take(side.rows),
        ids=annotations.ids.take(side.rows),
        confidence=annotations.confidence.take(side.rows),
        position=side.rows,
        area=np.full(len(side.rows), np.nan) if areas is None else areas.take(side.rows),
        own_classes=sorted(own),
        own_names=_own_names(annotations, labels),
        below_confidence=side.below_confidence,
        skipped=dict(annotations.skipped),
    )


def _own_names(annotations: AnnotationSet, labels: NameColumn) -> dict[str, str]:
    if (
        not annotations.has_class_names
        or annotations.is_tabular
        or len(labels.names) != len(annotations.classes)
    ):
        return {}
    return {
        new: old for new, old in zip(labels.names, annotations.classes, strict=True) if new != old
    }


def _own_images(annotations: AnnotationSet) -> Array:
    names, old = annotations.images, annotations.old_image_names
    return np.array(list(map(old.get, names, names)) if old else names, object)


def _by_place(column: Array, places: Indices, count: int, absent: object) -> Array:
    """A set's value for each scored image."""
    values = np.full(count + 1, absent, column.dtype)
    values[places] = column  # The spare last one takes those that are not scored.
    return values[:count]


def _image_ids(sets: Sequence[AnnotationSet], places: Sequence[Indices], count: int) -> Array:
    for one, own in zip(sets, places, strict=True):
        if one.image_ids is not None:
            return _by_place(one.image_ids, own, count, "" if one.image_ids.dtype == object else -1)
    return np.full(count, -1)


def _tasks(annotations: AnnotationSet) -> Array:
    return (
        np.full(len(annotations.images), None) if annotations.tasks is None else annotations.tasks
    )


def _by_annotator(alignment: Alignment, team: AnnotationSet, places: Indices) -> Alignment:
    """Repeats each image for everyone who did it, with the reference's boxes and their own."""
    assert team.annotator is not None
    people = team.annotators
    entry = np.concatenate([one.images for one in people])
    person = np.arange(len(people)).repeat([len(one.images) for one in people])
    is_scored = places[entry] >= 0
    entry, person = entry[is_scored], person[is_scored]
    undone = np.flatnonzero(np.bincount(places[entry], minlength=len(alignment.images)) == 0)

    def key(image: Indices, person: Indices | int) -> Indices:
        return image.astype(np.int64) << 32 | person + 1

    keys, first = np.unique(np.append(key(places[entry], person), key(undone, -1)), True)
    entry, person = (np.append(one, np.full(len(undone), -1))[first] for one in (entry, person))
    boxes = alignment.candidate
    image = keys.searchsorted(key(boxes.image, team.annotator[boxes.position])).astype(np.int32)
    return replace(
        replace(alignment, candidate=boxes.take(entry[:0])).on(keys >> 32),
        candidate=replace(boxes, image=image).take(stable_order(image)),
        tasks=take_present(_tasks(team), entry, None),
        annotators=NameColumn([one.name for one in people], person),
    )
