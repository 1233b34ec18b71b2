"""The ways in which class numbers can refer to a list of names."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats import read
from boxscore.qa.formats.class_names import ClassNames, read_class_file

_EXPORTS = (".json", ".xml")
# COCO's 80 classes have ids up to 90, which models trained on it write in their results.
_COCO_IDS = [id for id in range(1, 91) if id not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]


class ClassList(NamedTuple):
    origin: str
    """What messages call it."""
    ordered: Mapping[int, str]
    """The names by their position from 0."""
    by_id: Mapping[str, str] | None = None
    """The names by the ids that a COCO file, or the user, gave them."""
    has_root: bool = False
    """Whether a parent class, which `ordered` leaves out, comes first among the ids."""


class Numbering(NamedTuple):
    names: Mapping[str, str]
    """By the number's digits."""
    description: str


def given_classes(given: ClassNames) -> ClassList:
    origin = "the list given"
    if isinstance(given, Mapping):
        ordered = {
            int(number): str(name) for number, name in given.items() if str(number).isdecimal()
        }
        return ClassList(origin, ordered, {str(id): str(name) for id, name in given.items()})
    if not isinstance(given, str | os.PathLike):
        return ClassList(origin, dict(enumerate(map(str, given))))
    if Path(given).suffix.lower() not in _EXPORTS:
        return ClassList(origin, read_class_file(Path(given)).names)
    return (classes_of(read(given)) or ClassList(origin, {}))._replace(origin=origin)


def classes_of(annotations: AnnotationSet) -> ClassList | None:
    """The list of a set that both names and numbers its classes."""
    ids, names = annotations.class_ids, annotations.classes
    if not annotations.has_class_names or ids is None:
        return None
    if annotations.format != "coco":
        return ClassList(annotations.source, dict(zip(map(int, ids), names, strict=True)))
    pairs = sorted(zip(ids, names, strict=True))
    ordered = dict(enumerate(name for _, name in pairs[annotations.has_root_class :]))
    by_id = {str(id): name for id, name in pairs}
    return ClassList(annotations.source, ordered, by_id, annotations.has_root_class)


def numberings(side: AnnotationSet, classes: ClassList, first_class: int | None) -> list[Numbering]:
    """Those that the side's kind of file may use, the most usual first."""

    def numbered(numbers: Sequence[int], description: str) -> Numbering:
        names = {
            str(numbers[at]): name for at, name in classes.ordered.items() if at < len(numbers)
        }
        return Numbering(names, f"the classes of {classes.origin} {description}")

    def counted_from(first: int) -> Numbering:
        return numbered(range(first, first + (1 << 31)), f"counted from {first}")

    by_id = [Numbering(classes.by_id, f"the ids of {classes.origin}")] if classes.by_id else []
    if side.format == "yolo":
        return [counted_from(0), *by_id]
    as_coco = [numbered(_COCO_IDS, "under COCO's own 80 ids")] * (len(classes.ordered) == 80)
    if first_class is not None:
        lowest = list(classes.by_id or [])[classes.has_root :][:1]
        same_start = by_id if lowest == [str(first_class)] else []
        return [*same_start, counted_from(first_class), *(as_coco if first_class == 1 else [])]
    if side.written_by == "ultralytics, from 1":
        return [counted_from(1), *by_id, *as_coco, counted_from(0)]
    return [*by_id, counted_from(0), counted_from(1), *as_coco]
