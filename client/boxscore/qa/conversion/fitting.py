"""Fits a set to what a file format needs, or raises if it cannot be written without a guess."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import Categorical
from boxscore.core.types import Mask
from boxscore.core.wording import counted
from boxscore.errors import InvalidRequestError, UnknownSizeError
from boxscore.qa.formats.writing import Writer
from boxscore.qa.model.advice import CLASSES_OPTION, SIZE_OPTIONS
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.dataset import Dataset

# A file's name need not be UTF-8, and XML has no way to write most control characters.
_NO_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""Matches a character that XML or UTF-8 cannot hold, such as a control character."""


class Fitted(NamedTuple):
    """A set that is ready for a writer."""

    dataset: Dataset
    invalid_boxes: int
    """How many boxes were left out because the format cannot hold their coordinates."""
    notes: list[str]


def fit(dataset: Dataset, in_pixels: Mask, writer: Writer) -> Fitted:
    """Prepares a set whose boxes are sorted by image. `in_pixels` gives each image's unit."""
    if writer.needs_image_names and not dataset.has_image_names:
        raise InvalidRequestError(
            f"{dataset.source} has ids of images and no names, which {writer.title} needs; "
            "write it as COCO, CSV or Parquet"
        )
    is_valid = np.asarray(np.isfinite(dataset.boxes.coordinates).all(axis=1))
    if not writer.holds_negative_sides:
        is_valid &= np.minimum(*dataset.boxes.geometry.sides()) >= 0
    if not is_valid.all():
        dataset = replace(dataset, boxes=dataset.boxes.take(is_valid))
    _require_sizes(dataset, in_pixels, writer)
    notes, classes = [], dataset.classes
    if len(dataset) and writer.needs_classes and not classes.has_labels:
        notes.append(f"{writer.title} needs a class, so every box has {UNLABELLED!r}.")
    elif (
        len(dataset)
        and writer.needs_class_names
        and dataset.has_image_names
        and not classes.has_names
    ):
        notes.append(
            f"Class numbers were written as names. Give the real ones with {CLASSES_OPTION}."
        )
    return Fitted(_with_valid_texts(dataset, notes), int((~is_valid).sum()), notes)


def as_valid(text: str) -> str:
    """Replaces each character that a file cannot hold as text with an escape such as \\x07."""
    return _NO_TEXT.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _with_valid_texts(dataset: Dataset, notes: list[str]) -> Dataset:
    """Applies `as_valid` to every name and value of a set, and adds a note if any changed."""
    changed = set()

    def valid(value: Any) -> Any:
        """Escapes the unwritable characters of a value, and records it in `changed`."""
        if isinstance(value, tuple):
            return tuple(map(valid, value))
        if isinstance(value, str) and _NO_TEXT.search(value):
            changed.add(value)
            return as_valid(value)
        return value

    def column(old: Categorical | None) -> Categorical | None:
        """Returns a column with the unwritable characters of its values escaped."""
        return old and Categorical(list(map(valid, old.values)), old.codes)

    def attributes(old: Attributes) -> Attributes:
        """Returns attributes with the unwritable characters of names and values escaped."""
        return {valid(name): column(one) or one for name, one in old.items()}

    images, boxes = dataset.images, dataset.boxes
    dataset = dataset.with_images(
        name=list(map(valid, images.name))
        if _NO_TEXT.search("".join(images.name))
        else images.name,
        sequence=column(images.sequence),
        attributes=attributes(images.attributes),
    ).with_boxes(track=column(boxes.track), attributes=attributes(boxes.attributes))
    classes = replace(dataset.classes, names=list(map(valid, dataset.classes.names)))
    if changed:
        notes.append(f"Wrote escapes for what is not text in {counted(len(changed), 'name')}.")
    return replace(dataset, classes=classes)


def _require_sizes(dataset: Dataset, in_pixels: Mask, writer: Writer) -> None:
    """Raises if an image of unknown size has boxes that are not in the format's own unit."""
    is_stuck = np.isnan(dataset.images.size[:, 0]) & (in_pixels == writer.has_fractions)
    image = dataset.boxes.image
    if len(stuck := np.unique(image[is_stuck[image]])):
        units = ("fractions", "pixels") if writer.has_fractions else ("pixels", "fractions")
        raise UnknownSizeError(
            f"{writer.title} holds {units[0]}, and {dataset.source} holds {units[1]} of "
            f"{counted(len(stuck), 'image')} of unknown size, such as "
            f"{dataset.images.name[stuck[0]]!r}. Give it with {SIZE_OPTIONS}."
        )
