"""Applies the new names that the user gave to images or classes that no rule can join."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.types import StrPath
from boxscore.core.wording import composed
from boxscore.errors import AnnotationError
from boxscore.parsing.files import read_bytes
from boxscore.parsing.table import read_table
from boxscore.qa.model.dataset import Dataset

NewNames = Mapping[str, str] | Mapping[int, str] | StrPath
"""New names by old ones, or the path of a CSV file with the columns from and to."""


def read_new_names(given: NewNames | None) -> dict[str, str]:
    """Returns the new names by the old ones, from a mapping or from a CSV file's path."""
    if given is None:
        return {}
    pairs = given.items() if isinstance(given, Mapping) else _read_csv(given).items()
    return {composed(old): str(new) for old, new in pairs}


def with_new_image_names(dataset: Dataset, new: Mapping[str, str]) -> Dataset:
    """Returns the set with its images renamed, remembering what the file calls them."""
    if not new:
        return dataset
    old = dataset.images.name
    names = [new.get(composed(name), name) for name in old]
    if names == old and new.keys().isdisjoint(names):
        return dataset
    # What the user passes settles the names, so no other reading of them remains.
    alternatives = [one for one in dataset.ambiguities.alternatives if not one.is_about_images]
    ambiguities = replace(dataset.ambiguities, alternatives=alternatives, frame_names=None)
    original = Categorical(old, np.arange(len(old)))
    dataset = dataset.with_images(name=names, original_name=original, file_name=None)
    return replace(dataset, has_image_names=True, ambiguities=ambiguities)


def _read_csv(path: StrPath) -> dict[str, str]:
    """Reads new names by old ones from a CSV file with the columns from and to."""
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
