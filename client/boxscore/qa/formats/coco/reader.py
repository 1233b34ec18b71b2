"""Reads a COCO data set or results list."""

from collections import Counter
from dataclasses import replace
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from boxscore.core.columns import encode_names
from boxscore.core.sorting import distinct, distinct_with_index
from boxscore.core.types import Array, Indices
from boxscore.core.wording import listed
from boxscore.errors import AnnotationError
from boxscore.parsing.json_documents import decode, without_bom
from boxscore.qa.formats.coco import extras
from boxscore.qa.formats.coco.document import Category, Image, decode_document
from boxscore.qa.formats.coco.results import as_results
from boxscore.qa.formats.source import Source
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.columns import find_ids, id_column, size_column
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset, annotators_of
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable


def read(source: Source) -> Dataset:
    """Reads one JSON file. An annotation that has no box is skipped."""
    document = decode_document(source)
    columns, unread = document.annotations.finish(), document.annotations.unread()
    image_ids, image = _look_up(columns.image_id, document.images, "image", source)
    class_ids, label = _look_up(columns.category_id, document.categories, "category", source)
    boxes = BoxTable(
        image=image,
        label=label,
        geometry=Geometry.of(columns.xywh, "xywh").rotated_clockwise(columns.rotation),
        ids=columns.id,
        confidence=columns.score,
        crowd=columns.crowd,
        area=columns.area,
    )
    try:
        boxes = extras.with_box_extras(boxes, document.annotations, unread)
        names = extras.image_names(document)
        images = _image_table(document.images, names, image_ids)
        images = extras.with_image_extras(images, document, boxes.track is not None, unread)
        unread += extras.count_unread_keys(document)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise AnnotationError(f"{source}: {error}") from None
    classes = _classes(document.categories, class_ids, label)
    dataset = Dataset(
        source=str(source),
        file_format="coco",
        images=images,
        boxes=boxes,
        classes=classes,
        has_image_names=any(names) or not len(images),
        lists_images=bool(document.images),
        skipped=add_counts([{"annotation without a bbox": int((~columns.has_box).sum())}]),
        notes=_note_on_shared_names(classes),
    )
    if not document.images:
        dataset = as_results(dataset, columns)
    if (field := source.annotator_field) is not None:
        dataset = _with_annotators(dataset, source, field)
        del unread[field], unread[f"images.{field}"]
    boxes = dataset.boxes if columns.has_box.all() else dataset.boxes.take(columns.has_box)
    return replace(dataset, boxes=boxes, unread=dict(unread))


def _image_table(entries: list[Image], names: list[str | int | None], ids: Array) -> ImageTable:
    """Makes the table of images. One without a name, as in a results list, is called by its id."""
    if not entries:
        return ImageTable.without_sizes(list(map(str, ids.tolist())), coco_id=ids)
    # `None` becomes NaN, which is an unknown size.
    sides = [np.array(list(map(attrgetter(side), entries)), float) for side in ("width", "height")]
    if not all(names):
        names = [name or one.id for name, one in zip(names, entries, strict=True)]
    return ImageTable(
        name=list(map(str, names)), size=size_column(np.transpose(sides)), coco_id=ids
    )


def _classes(categories: list[Category], ids: Array, label: Indices) -> Classes:
    """Makes the list of classes. One without a name, as in a results list, is called by its id."""
    names = [str(one.id if one.name is None else one.name).strip() for one in categories]
    parents = {name: one.supercategory for name, one in zip(names, categories, strict=True)}
    # Roboflow starts with a category 0 that has no boxes, and is the parent of all the others.
    is_root = len(categories) > 1 and categories[0].id == 0 and not (label == 0).any()
    return Classes(
        names=names or list(map(str, ids)),
        ids=ids.tolist(),
        id_kind="id",
        has_names=any(one.name is not None for one in categories),
        has_root=is_root and all(one.supercategory == categories[0].name for one in categories[1:]),
        parents={name: str(one) for name, one in parents.items() if one and one != "none"},
    )


def _note_on_shared_names(classes: Classes) -> list[str]:
    """Returns a note if several categories have one name. Roboflow's root often shares a name."""
    uses = Counter(classes.names[classes.has_root :])
    if not (shared := [name for name, count in uses.items() if count > 1]):
        return []
    return [
        f"Several category ids have the same name, and so count as one class: {listed(shared)}. "
        "pycocotools scores them apart, and gives another AP."
    ]


def _with_annotators(dataset: Dataset, source: Source, field: str) -> Dataset:
    """Adds who drew each box, from a key that is on each annotation or else on its image."""
    entry: Any = msgspec.defstruct(
        "Entry", [("who", str | int | None, None)], rename={"who": field}
    )
    lists = [(key, list[entry] | None, None) for key in ("annotations", "images")]
    schema: Any = list[entry] | msgspec.defstruct("Lists", lists)
    document = decode(without_bom(source.data), schema, str(source))
    drawn = document if isinstance(document, list) else document.annotations or []
    owners = [one.who for one in getattr(document, "images", None) or []]
    image = dataset.boxes.image
    people = [
        owners[at] if one.who is None and owners else one.who
        for one, at in zip(drawn, image.tolist(), strict=True)
    ]
    owned = [at for at, who in enumerate(owners) if who is not None]
    people += [owners[at] for at in owned]
    if all(who is None for who in people):
        return dataset
    names, person = encode_names(["" if who is None else str(who) for who in people])
    annotators = annotators_of(names, person, np.append(image, np.array(owned, np.int32)))
    return replace(dataset.with_boxes(annotator=person[: len(image)]), annotators=annotators)


def _look_up(
    used: Array, entries: list[Image] | list[Category], kind: str, source: Source
) -> tuple[Array, Indices]:
    """Returns the ids of the images or categories, and the index among them of each `used` id."""
    if not entries and used.dtype != object:
        return distinct_with_index(used)
    declared = id_column([entry.id for entry in entries]) if entries else distinct(used)
    ordered = np.sort(declared)
    if len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        raise AnnotationError(f"{source}: the {kind} id {repeated[0]} is declared twice")
    index = find_ids(used, declared)
    if len(unknown := np.flatnonzero(index < 0)):
        raise AnnotationError(
            f"{source}, annotations[{unknown[0]}]: no {kind} has the id {used[unknown[0]]}"
        )
    return declared, index
