"""Collects the images and boxes of the XML formats, whose numbers are text."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from boxscore.core.columns import encode_names
from boxscore.core.types import Indices
from boxscore.parsing.numbers import parse_numbers
from boxscore.qa.model.attributes import attribute_columns, track_id_of_text
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED, Classes
from boxscore.qa.model.columns import map_values, size_column, unless_empty
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable

TRACK_ATTRIBUTE = "track_id"
"""The attribute that holds the track in CVAT's exports to formats that have no tracks."""

_NUMBER = re.compile(r"\s*\d*[.,]?\d+(?:[eE]-?\d+)?\s*")

Record = tuple[str | None, ...]
"""The attributes of one box as its reader collected them, before they are interpreted."""


@dataclass
class XmlBoxes:
    """Flat lists that a reader appends to. A box's id becomes its number in its image, from 1."""

    fields: Sequence[str]
    """What the format calls left, top, right, bottom, the clockwise angle and the confidence."""
    place: Callable[[int], str]
    """Says where the image with some index is, for error messages."""
    images: list[str] = field(default_factory=list)
    """The name of each image."""
    labels: list[str] = field(default_factory=list)
    """The class of each box."""
    numbers: list[str] = field(default_factory=list)
    """The texts of the six `fields` of each box, one box after another."""
    records: dict[Record, int] = field(default_factory=dict)
    """Each distinct combination of attributes, and its index."""
    record_of_box: list[int] = field(default_factory=list)
    """The index in `records` of each box's attributes."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many shapes were not read, by reason."""
    unread: Counter[str] = field(default_factory=Counter)
    """How many values were not kept, by their name in the file."""
    _sizes: list[str] = field(default_factory=list)
    """The texts of each image's width and height, one image after another."""
    _ends: list[int] = field(default_factory=list)
    """The number of boxes up to and including each image."""

    def add_image(self, name: str, width: str | None, height: str | None, end: int) -> None:
        """Adds an image whose boxes run from the end of the previous image's up to `end`."""
        self.images.append(name)
        self._sizes += (width or "0", height or "0")
        self._ends.append(end)

    def build(
        self,
        source: str,
        file_format: str,
        attributes_of: Callable[[Record], dict[str, object]],
        declared_classes: Sequence[str] = (),
        order: Indices | slice = slice(None),
    ) -> Dataset:
        """Parses the numbers and returns the set.

        `attributes_of` interprets a record. `order` sorts the boxes by image, if they are not yet.
        """
        count = len(self.labels)
        bounds = np.array([0, *self._ends])
        image = np.repeat(np.arange(len(self.images), dtype=np.int32), np.diff(bounds))
        ids = np.arange(1, count + 1) - bounds[image]

        def place_of_number(index: int) -> str:
            """Names the image, the box and the field of an index into `numbers`, for an error."""
            added, number = divmod(index, 6)
            box = int((np.arange(count)[order] == added).argmax())
            return f"{self.place(image[box])}, box {ids[box]}, {self.fields[number]}"

        numbers = parse_numbers(self.numbers, place_of_number).reshape(-1, 6)[order]
        sizes = parse_numbers(self._sizes, lambda index: f"{self.place(index // 2)}, size")
        names, label = encode_names(self.labels, declared_classes)
        records = [attributes_of(record).items() for record in self.records]
        attributes = attribute_columns(
            records, np.array(self.record_of_box, int)[order], self.unread
        )
        track = attributes.pop(TRACK_ATTRIBUTE, None)
        boxes = BoxTable(
            image=image,
            label=label[order],
            geometry=Geometry.of(numbers[:, :4], "xyxy").rotated_clockwise(numbers[:, 4]),
            ids=ids,
            confidence=numbers[:, 5].copy(),
            crowd=np.zeros(count, bool),
            track=unless_empty(track and map_values(track, track_id_of_text)),
            attributes=attributes,
        )
        return Dataset(
            source=source,
            file_format=file_format,
            images=ImageTable(name=self.images, size=size_column(sizes)),
            boxes=boxes,
            classes=Classes(
                names=[name.strip() or UNLABELLED for name in names],
                ids=range(len(names)) if len(names) == len(declared_classes) else None,
            ),
            skipped=dict(self.skipped),
            unread=dict(self.unread),
        )


def is_confidence(text: str | None) -> bool:
    """Tells whether text is a number. People also give a confidence in words, such as "high"."""
    return bool(text and _NUMBER.fullmatch(text))
