"""Collects the images and boxes of the XML formats, whose numbers are text."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import encode_names
from boxscore.core.types import Floats, Indices
from boxscore.parsing.numbers import floats, parse_numbers
from boxscore.qa.model.attribute_tables import TextAttributes
from boxscore.qa.model.attributes import track_id_of_text
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED, Classes
from boxscore.qa.model.columns import map_values, size_column, unless_empty
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable

TRACK_ATTRIBUTE = "track_id"
"""The attribute that holds the track in CVAT's exports to formats that have no tracks."""

_NUMBER = re.compile(r"\s*\d*[.,]?\d+(?:[eE]-?\d+)?\s*")

_PENDING_NUMBERS = 6 << 9
"""How many numbers may wait as separate strings, each of which takes ten times its length."""
_SEPARATOR = "\0"
"""Stands between the texts of packed numbers. XML cannot hold this character."""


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
    """The texts of the six `fields` of each box since the last packing, one box after another."""
    attributes: TextAttributes = field(default_factory=TextAttributes)
    skipped: Counter[str] = field(default_factory=Counter)
    """How many shapes were not read, by reason."""
    unread: Counter[str] = field(default_factory=Counter)
    """How many values were not kept, by their name in the file."""
    _packed_numbers: list[str] = field(default_factory=list)
    """The earlier `numbers`, with many joined into each string."""
    _sizes: list[str] = field(default_factory=list)
    """The texts of each image's width and height, one image after another."""
    _ends: list[int] = field(default_factory=list)
    """The number of boxes up to and including each image."""

    def add_image(self, name: str, width: str | None, height: str | None, end: int) -> None:
        """Adds an image whose boxes run from the end of the previous image's up to `end`."""
        self.images.append(name)
        self._sizes += (width or "0", height or "0")
        self._ends.append(end)
        self.pack()

    def pack(self) -> None:
        """Stores the boxes added so far in less memory, if there are enough to be worth it."""
        if len(self.numbers) >= _PENDING_NUMBERS:
            self._packed_numbers.append(_SEPARATOR.join(self.numbers))
            self.numbers.clear()
            self.attributes.pack()

    def take_numbers(self, place_of_box: Callable[[int], str] | None = None) -> Floats:
        """Returns the N×6 `fields` of the boxes, and lets go of their texts.

        `place_of_box` says where a box is, for an error. By default, its image and number do.
        """
        packed, self._packed_numbers = self._packed_numbers, []
        with suppress(ValueError):
            batches = [floats(one.split(_SEPARATOR)) for one in packed]
            return np.concatenate([*batches, floats(self.numbers)]).reshape(-1, 6)
        # Any number of the file may show what a comma means, so these are parsed together.
        texts = [text for one in packed for text in one.split(_SEPARATOR)] + self.numbers
        place = place_of_box or self._place_in_image
        numbers = parse_numbers(texts, lambda at: f"{place(at // 6)}, {self.fields[at % 6]}")
        return numbers.reshape(-1, 6)

    def _place_in_image(self, box: int) -> str:
        """Names the image of the box with this index, and the box's number in it."""
        image = bisect_right(self._ends, box)
        return f"{self.place(image)}, box {box + 1 - (self._ends[image - 1] if image else 0)}"

    def build(
        self,
        source: str,
        file_format: str,
        numbers: Floats,
        attributes: Attributes,
        declared_classes: Sequence[str] = (),
        order: Indices | slice = slice(None),
    ) -> Dataset:
        """Returns the set, given the N×6 `fields` and the attributes of its boxes, image by image.

        `order` gives the index in `labels` of each of those boxes, if they were added otherwise.
        """
        bounds = np.array([0, *self._ends])
        image = np.repeat(np.arange(len(self.images), dtype=np.int32), np.diff(bounds))
        sizes = parse_numbers(self._sizes, lambda index: f"{self.place(index // 2)}, size")
        names, label = encode_names(self.labels, declared_classes)
        track = attributes.get(TRACK_ATTRIBUTE)
        boxes = BoxTable(
            image=image,
            label=label[order],
            geometry=Geometry.of(numbers[:, :4], "xyxy").rotated_clockwise(numbers[:, 4]),
            ids=np.arange(1, len(image) + 1) - bounds[image],
            confidence=numbers[:, 5].copy(),
            crowd=np.zeros(len(image), bool),
            track=unless_empty(track and map_values(track, track_id_of_text)),
            attributes={name: one for name, one in attributes.items() if name != TRACK_ATTRIBUTE},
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
