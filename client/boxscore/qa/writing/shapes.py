"""Boxes, images and names as the writers need them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar
from xml.sax.saxutils import escape

import numpy as np

from boxscore.core.types import Floats, Indices
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import with_angles

Row = TypeVar("Row")

_ROWS_AT_A_TIME = 1 << 12


def in_batches(rows: Indices) -> list[Indices]:
    """Python objects for all rows at once would cost more in memory traffic than in work."""
    return np.array_split(rows, 1 + len(rows) // _ROWS_AT_A_TIME)


def by_image(annotations: AnnotationSet, rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Splits what was made for each box."""
    bounds = annotations.image.searchsorted(np.arange(len(annotations.images) + 1))
    return (rows[start:end] for start, end in pairwise(bounds.tolist()))


def scales(annotations: AnnotationSet) -> Floats:
    """What each box is divided by to be in fractions. With no size known, it is so already."""
    return np.nan_to_num(annotations.sizes, nan=1)[annotations.image]


def clockwise_degrees(boxes: Floats) -> Floats:
    """From 0 to 360, as the labeling tools have them."""
    return tidy(-with_angles(boxes)[:, 4] % 360)


def corner_points(boxes: Floats) -> Floats:
    """N×4×2, clockwise from the corner that is the top left before a box is turned."""
    x, y, width, height, degrees = with_angles(boxes).T[..., None]
    u, v = width * [-0.5, 0.5, 0.5, -0.5], height * [-0.5, -0.5, 0.5, 0.5]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.stack([x + u * cos + v * sin, y - u * sin + v * cos], axis=-1)


def known_sizes(annotations: AnnotationSet) -> Iterator[Mapping[str, float]]:
    """The width and height of each image, or nothing."""
    return map(_known_size, *np.nan_to_num(annotations.sizes).T.tolist())


@lru_cache
def _known_size(width: float, height: float) -> Mapping[str, float]:
    sides = {"width": width, "height": height}
    return {key: int(side) if side % 1 == 0 else side for key, side in sides.items() if side > 0}


@np.errstate(invalid="ignore", over="ignore")
def tidy(values: Floats, digits: int = 9) -> Floats:
    """Without the last digits that subtracting leaves."""
    return np.where(np.abs(values) < 10.0 ** (15 - digits), values.round(digits), values) + 0.0


def xml_text(name: str) -> str:
    """A parser would read a bare carriage return as a line feed."""
    return escape(name, {"\r": "&#13;"})
