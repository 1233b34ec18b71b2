"""Makes one set of the parts of an export, such as its splits or its videos."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain

import numpy as np

from boxscore.core.columns import encode_names
from boxscore.core.sorting import distinct
from boxscore.core.wording import listed
from boxscore.errors import AnnotationError
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import join_classes, renumbered_names
from boxscore.qa.model.dataset import Ambiguities, Annotator, Dataset
from boxscore.qa.model.images import ImageTable


def concatenate(parts: Sequence[Dataset], source: str) -> Dataset:
    """Joins sets that cover different images. Classes and annotators of one name become one."""
    with_boxes = [one for one in parts if len(one)] or parts
    if len({(one.normalized, one.classes.has_names, bool(one.authors)) for one in with_boxes}) > 1:
        raise AnnotationError(
            f"{source}: its parts differ in their unit, or in naming classes or annotators; give "
            "the path of one"
        )
    first_images = list(accumulate((len(one.images) for one in parts), initial=0))
    classes = join_classes([one.classes for one in parts])
    annotators = _joined_annotators(parts, first_images, source)
    people = [one.name for one in annotators]

    def renumbered(boxes: BoxTable, part: Dataset, first_image: int) -> BoxTable:
        """Makes a part's boxes refer to the joined images, classes and annotators."""
        label = encode_names(part.classes.names, classes.names)[1]
        person = encode_names([one.name for one in part.annotators], people)[1]
        return replace(
            boxes,
            image=boxes.image + np.int32(first_image),
            label=label[boxes.label],
            annotator=None if boxes.annotator is None else person[boxes.annotator],
        )

    starts = list(zip(parts, first_images, strict=False))
    ignored = [renumbered(one.ignored_boxes, one, at) for one, at in starts if one.ignored_boxes]
    images = ImageTable.concat([one.images for one in parts])
    if images.coco_id is not None and len(distinct(images.coco_id)) < len(images):
        images = replace(images, coco_id=None)
    notes = list(dict.fromkeys(note for one in parts for note in one.notes))
    if changed := renumbered_names([one.classes for one in parts], classes):
        notes.append(f"Its parts differ in the numbers that they give to {listed(changed)}.")
    return replace(
        with_boxes[0],
        source=source,
        images=images,
        boxes=BoxTable.concat([renumbered(one.boxes, one, at) for one, at in starts]),
        classes=classes,
        lists_images=all(one.lists_images for one in parts),
        ignored_boxes=BoxTable.concat(ignored) if ignored else None,
        attribute_controls=dict(chain(*(one.attribute_controls.items() for one in parts))),
        annotators=annotators,
        ambiguities=_shared_ambiguities([one.ambiguities for one in with_boxes]),
        skipped=add_counts(one.skipped for one in parts),
        unread=add_counts(one.unread for one in parts),
        notes=notes,
    )


def add_counts(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """Adds up counts by name, and leaves out those that come to zero."""
    total: Counter[str] = Counter()
    for one in counts:
        total.update(one)
    return dict(+total)


def _joined_annotators(
    parts: Sequence[Dataset], first_images: list[int], source: str
) -> list[Annotator]:
    """Makes one annotator of each name, with their images from all parts."""
    by_name = defaultdict(list)
    for part, first_image in zip(parts, first_images, strict=False):
        for one in part.annotators:
            by_name[one.name].append(replace(one, images=one.images + first_image))
    annotators = []
    for same in by_name.values():
        selections = [one.selection for one in same if one.selection is not None]
        annotators.append(
            replace(
                same[0],
                images=np.concatenate([one.images for one in same]),
                skipped=add_counts(one.skipped for one in same),
                selection=concatenate(selections, source) if selections else None,
            )
        )
    return sorted(annotators, key=lambda one: one.selection is not None)


def _shared_ambiguities(parts: list[Ambiguities]) -> Ambiguities:
    """Keeps the alternative readings that every part allows, and any part's problems."""
    uses = Counter(one.description for part in parts for one in part.alternatives)
    return replace(
        parts[0],
        alternatives=[one for one in parts[0].alternatives if uses[one.description] == len(parts)],
        confidence_problem=max(part.confidence_problem for part in parts),
    )
