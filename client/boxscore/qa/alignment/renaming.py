"""New names that the user chose for images or classes, where no rule can join them."""

from collections.abc import Mapping
from dataclasses import replace

from boxscore.core.types import StrPath
from boxscore.core.wording import composed
from boxscore.errors import AnnotationError
from boxscore.parsing.files import read_bytes
from boxscore.parsing.table import read_table
from boxscore.qa.annotations import AnnotationSet

NewNames = Mapping[str, str] | Mapping[int, str] | StrPath
"""New names by old ones, or the path of a CSV file with the columns from and to."""


def read_new_names(given: NewNames | None) -> dict[str, str]:
    if given is None:
        return {}
    pairs = given.items() if isinstance(given, Mapping) else _read(given).items()
    return {composed(old): str(new) for old, new in pairs}


def with_new_image_names(annotations: AnnotationSet, new: Mapping[str, str]) -> AnnotationSet:
    if not new:
        return annotations
    images = [new.get(composed(name), name) for name in annotations.images]
    if images == annotations.images and new.keys().isdisjoint(images):
        return annotations
    # What the user passes settles the names, so no other reading of them remains.
    rivals = [rival for rival in annotations.rivals if not rival.is_about_images]
    old = dict(zip(images, annotations.images, strict=True))
    return replace(
        annotations, images=images, old_image_names=old, has_image_names=True, rivals=rivals
    )


def _read(path: StrPath) -> dict[str, str]:
    table = read_table(
        read_bytes(path),
        str(path),
        is_header=lambda keys: "from" in keys and "to" in keys,
        expected="the columns from and to",
    )
    names: dict[str, str] = {}
    for row, (old, new) in enumerate(zip(table.texts("from"), table.texts("to"), strict=True)):
        if not new or names.setdefault(old, new) != new:
            raise AnnotationError(f"{table.place(row, 'to')}: {old!r} needs exactly one new name")
    return names
