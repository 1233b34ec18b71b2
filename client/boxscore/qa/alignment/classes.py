"""Names the classes of a side that has only numbers."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from boxscore.errors import AnnotationError
from boxscore.qa.annotations import UNLABELLED, AnnotationSet
from boxscore.qa.formats import read
from boxscore.qa.formats.class_names import read_class_file

ClassNames = Sequence[str] | Mapping[int, str] | os.PathLike[str] | str
"""Names in order from 0, names by number, or the path of a file of names or of an export."""

_OPTION = (
    "Name them with --classes FILE (classes= in Python): a name a line, data.yaml, or a COCO file."
)
_EXPORTS = (".json", ".xml")


def name_classes(
    side: AnnotationSet, other: AnnotationSet, given: ClassNames | None, notes: list[str]
) -> Sequence[str]:
    """The name under which each of a side's classes is compared."""
    if not side.has_labels:
        notes.append(f"{side.source} has no classes, so boxes were compared without them.")
    if not side.has_labels or not other.has_labels:
        return [UNLABELLED] * len(side.classes)
    if not len(side):
        return side.classes
    if given is not None and takes_given_names(side):
        names, origin = _given_names(side, given), "the classes given"
        if side.has_class_names and set(side.classes) <= set(names.values()):
            return side.classes  # Digits can be names, too.
    elif side.has_class_names:
        return side.classes
    elif borrowed := _borrowed_names(side, other):
        names, origin = borrowed, other.source
        if side.format != other.format:
            notes.append(
                f"{side.source} has no class names, so it took {origin}'s, in their order."
            )
    elif side.source == other.source:
        return side.classes
    else:
        raise AnnotationError(
            f"{side.source} has class numbers but no names, and {other.source} does not say what "
            f"they stand for. {_OPTION}"
        )
    for index in np.flatnonzero(np.bincount(side.label)).tolist():
        if side.classes[index] not in names:
            raise AnnotationError(
                f"{side.source} uses class {side.classes[index]}, which has no name in {origin}. "
                f"{_OPTION}"
            )
    return [names.get(number, number) for number in side.classes]


def takes_given_names(side: AnnotationSet) -> bool:
    """A CSV's column of labels may hold class numbers, and only the user can say so."""
    is_numbered = side.format == "csv" and all(name.isdecimal() for name in side.classes)
    return is_numbered or not side.has_class_names


def _given_names(side: AnnotationSet, given: ClassNames) -> dict[str, str]:
    if isinstance(given, str | os.PathLike):
        if Path(given).suffix.lower() in _EXPORTS:
            return _borrowed_names(side, read(given))
        given = read_class_file(Path(given)).names
    numbered = given.items() if isinstance(given, Mapping) else enumerate(given)
    return {str(number): str(name) for number, name in numbered}


def _borrowed_names(side: AnnotationSet, other: AnnotationSet) -> dict[str, str]:
    if not other.has_class_names or other.class_ids is None:
        return {}
    pairs = list(zip(other.class_ids, other.classes, strict=True))
    if side.format == other.format or (side.format, other.format) == ("csv", "coco"):
        # Some models write the name where the id belongs.
        names = {name: name for name in other.classes if not name.isdecimal()}
        return names | {str(id): name for id, name in pairs}
    if side.format == "yolo":
        # YOLO counts from 0 without gaps, whatever ids the classes had before.
        return {str(number): name for number, (_, name) in enumerate(sorted(pairs))}
    return {}
