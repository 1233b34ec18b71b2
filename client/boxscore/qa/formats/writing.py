"""What all writers have in common: how one is described, and boxes and images as they need them.

A writer gets a set whose boxes are finite and sorted by image. They are in pixels, except on
images of unknown size in a format that holds fractions.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar
from xml.sax.saxutils import escape

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import Categorical, as_list
from boxscore.core.types import Floats, Indices
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry

Row = TypeVar("Row")

_ROWS_AT_A_TIME = 1 << 12


class Written(NamedTuple):
    """What a writer did with a set."""

    kept: Collection[str]
    """What it wrote besides boxes and classes, such as "tracks" or "attributes.colour".
    Whatever else the set holds is counted as lost, so a writer cannot drop anything unseen."""
    notes: Sequence[str] = ()
    """Sentences that tell the user how the set was written."""
    lost: Mapping[str, int] = MappingProxyType({})
    """Counts of anything that it had to change or leave out in the boxes and names themselves."""


class Writer(NamedTuple):
    """How one file format is written, and what it needs of a set."""

    title: str
    """What messages call the format."""
    content: str
    """The kind of output, such as "JSON" or "folder", against which the path is checked."""
    write: Callable[[Dataset, Path], Written]
    """Writes a set to a path."""
    has_fractions: bool = False
    """Whether it holds fractions of the image, and not pixels."""
    needs_image_names: bool = True
    """Whether the images must have names, and not only ids."""
    needs_classes: bool = True
    """Whether the boxes must have classes."""
    needs_class_names: bool = True
    """Whether the classes must have names, and not only numbers."""
    holds_negative_sides: bool = True
    """Whether it can hold a box whose width or height is negative."""


def attribute_keys(names: Collection[str], prefix: str = "") -> list[str]:
    """Returns what `Written.kept` calls these attributes of boxes, or with a prefix of images."""
    return [f"{prefix}attributes.{name}" for name in names]


def render_attributes(
    attributes: Attributes, count: int, render: Callable[[dict[str, Any]], object]
) -> Categorical:
    """Returns a column of `render` of the attributes of each of `count` rows.

    Rows mostly share their attributes, so `render` is called once for each distinct combination.
    """
    combination, first = np.zeros(count, np.int64), np.arange(min(count, 1))
    for values, codes in attributes.values():
        keys = combination * (len(values) + 1) + codes + 1
        _, first, combination = np.unique(keys, return_index=True, return_inverse=True)
    columns = [as_list(column.take(first)) for column in attributes.values()]
    rows = zip(*columns, strict=True) if columns else [()] * len(first)
    records: Iterator[dict[str, Any]] = map(dict, map(zip, repeat(list(attributes)), rows))
    if any(None in column for column in columns):
        records = ({name: one for name, one in own.items() if one is not None} for own in records)
    return Categorical(list(map(render, records)), combination)


def render_values(attributes: Attributes, render: Callable[[str, Any], object]) -> Attributes:
    """Replaces each distinct value of each attribute by `render` of the name and that value.

    If one attribute differs on every row, so does the combination. This step before
    `render_attributes` keeps the other attributes from being rendered again for each row.
    """
    return {
        name: Categorical(list(map(render, repeat(name), values)), codes)
        for name, (values, codes) in attributes.items()
    }


def in_batches(rows: Indices) -> list[Indices]:
    """Splits rows into batches, since Python objects for all at once would be slow to allocate."""
    return np.array_split(rows, 1 + len(rows) // _ROWS_AT_A_TIME)


def by_image(dataset: Dataset, rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Splits a list that has an item for each box into a list for each image."""
    bounds = dataset.boxes.image.searchsorted(np.arange(len(dataset.images) + 1))
    return (rows[start:end] for start, end in pairwise(bounds.tolist()))


def fraction_scales(dataset: Dataset) -> Floats:
    """Returns the N×2 sizes that turn the boxes into fractions, which are 1 if they already are."""
    return np.nan_to_num(dataset.images.size, nan=1)[dataset.boxes.image]


def clockwise_degrees(geometry: Geometry) -> Floats:
    """Returns each box's rotation from 0 to 360 clockwise, as the labeling tools write it."""
    return tidy(-geometry.angles() % 360)


def known_sizes(dataset: Dataset) -> Iterator[Mapping[str, float]]:
    """Yields the "width" and "height" of each image, or an empty mapping if they are unknown."""
    return map(_known_size, *np.nan_to_num(dataset.images.size).T.tolist())


@lru_cache
def _known_size(width: float, height: float) -> Mapping[str, float]:
    """Returns the sides that are known under "width" and "height", as integers if whole."""
    sides = {"width": width, "height": height}
    return {key: int(side) if side % 1 == 0 else side for key, side in sides.items() if side > 0}


@np.errstate(invalid="ignore", over="ignore")
def tidy(values: Floats, digits: int = 9) -> Floats:
    """Rounds away the stray last digits that arithmetic leaves, as in 0.30000000000000004."""
    return np.where(np.abs(values) < 10.0 ** (15 - digits), values.round(digits), values) + 0.0


def xml_text(text: str) -> str:
    """Escapes text for an XML element. A parser would read a bare carriage return as a newline."""
    return escape(text, {"\r": "&#13;"})
