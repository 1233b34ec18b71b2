"""Gives images the names that the user chose, where no rule can join them."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace

from boxscore.core.types import StrPath
from boxscore.errors import AnnotationError
from boxscore.parsing.files import read_bytes
from boxscore.parsing.table import read_table
from boxscore.qa.annotations import AnnotationSet

NewNames = Mapping[str, str] | StrPath
"""New names by old ones, or the path of a CSV file with the columns from and to."""

RENAME_OPTION = (
    "--rename-images FILE, a CSV with the columns from and to (rename_images= in Python)"
)


def renamed(annotations: AnnotationSet, new_names: NewNames | None) -> AnnotationSet:
    if new_names is None:
        return annotations
    pairs = new_names.items() if isinstance(new_names, Mapping) else _read(new_names).items()
    new = {_composed(old): str(name) for old, name in pairs}
    images = [new.get(_composed(name), name) for name in annotations.images]
    if images == annotations.images:
        return annotations
    return replace(annotations, images=images, has_image_names=True)


def _composed(name: object) -> str:
    return unicodedata.normalize("NFC", str(name))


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
