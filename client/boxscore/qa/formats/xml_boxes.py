"""Gathers the images and boxes of the XML formats, whose numbers are text."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from boxscore.core.groups import encode_names
from boxscore.core.types import Indices
from boxscore.parsing.numbers import parse_numbers
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import UNLABELLED, size_column, turned_clockwise

_NUMBER = re.compile(r"\s*\d*[.,]?\d+(?:[eE]-?\d+)?\s*")


@dataclass
class XmlBoxes:
    """Flat lists that a reader appends to. A box's id is its number in its image, from 1."""

    fields: Sequence[str]
    """What the format calls left, top, right, bottom, the clockwise angle and the confidence."""
    place: Callable[[int], str]
    """Where the image with some index is."""
    images: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    _sizes: list[str] = field(default_factory=list)
    _ends: list[int] = field(default_factory=list)

    def add_image(self, name: str, width: str | None, height: str | None, end: int) -> None:
        """Its boxes follow those of the image before, up to `end`."""
        self.images.append(name)
        self._sizes += (width or "0", height or "0")
        self._ends.append(end)

    def reorder(self, rows: Indices) -> None:
        """For boxes that were not appended image by image."""
        self.labels = np.array(self.labels, object)[rows].tolist()
        self.numbers = np.array(self.numbers, object).reshape(-1, 6)[rows].ravel().tolist()

    def build(self, source: str, format: str, classes: Sequence[str] = ()) -> AnnotationSet:
        count = len(self.labels)
        bounds = np.array([0, *self._ends])
        image = np.repeat(np.arange(len(self.images), dtype=np.int32), np.diff(bounds))
        ids = np.arange(1, count + 1) - bounds[image]

        def place_of_number(index: int) -> str:
            box, number = divmod(index, 6)
            return f"{self.place(image[box])}, box {ids[box]}, {self.fields[number]}"

        numbers = parse_numbers(self.numbers, place_of_number).reshape(-1, 6)
        sizes = parse_numbers(self._sizes, lambda index: f"{self.place(index // 2)}, size")
        names, label = encode_names(self.labels, classes)
        return AnnotationSet(
            source=source,
            format=format,
            images=self.images,
            sizes=size_column(sizes),
            classes=[name.strip() or UNLABELLED for name in names],
            class_ids=range(len(names)) if len(names) == len(classes) else None,
            image=image,
            label=label,
            boxes=turned_clockwise(numbers[:, :4].copy(), numbers[:, 4]),
            ids=ids,
            confidence=numbers[:, 5].copy(),
            crowd=np.zeros(count, bool),
            skipped=dict(self.skipped),
        )


def number_or_nan(text: str | None) -> str:
    """For a confidence, which people also give in words."""
    return text if text and _NUMBER.fullmatch(text) else "nan"
