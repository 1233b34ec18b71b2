"""The coordinates of stored boxes, together with the layout that they are in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, Self, TypeAlias

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats
from boxscore.core.vocabulary import ROTATED
from boxscore.qa.model.table import NOT_A_COLUMN, Table

StoredFormat: TypeAlias = Literal["xyxy", "cxcywhr"]
"""The box formats in which a set keeps its boxes: upright, or rotated."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Geometry(Table):
    """Where N boxes are. Invalid boxes, such as those with NaN, are stored like any other."""

    coordinates: Floats
    """N×4 `xyxy`, or N×5 `cxcywhr` with counter-clockwise degrees, as `box_format` says."""
    box_format: StoredFormat = field(default="xyxy", metadata=NOT_A_COLUMN)

    def __post_init__(self) -> None:
        if self.coordinates.shape[1:] != (len(LAYOUTS[self.box_format].coordinates),):
            raise ValueError(f"an array of {self.coordinates.shape} is not {self.box_format}")

    def __len__(self) -> int:
        return len(self.coordinates)

    @classmethod
    def of(cls, boxes: Floats, box_format: str) -> Self:
        """Copies boxes of any format into `xyxy`, or into `cxcywhr` if any has an angle."""
        if box_format == ROTATED and boxes[:, 4].any():
            return cls(coordinates=boxes.copy(), box_format="cxcywhr")
        return cls(coordinates=LAYOUTS[box_format].corners(boxes))

    @classmethod
    def around_quadrilaterals(cls, points: Floats) -> Self:
        """Finds the smallest rectangle around each of N×4×2 points."""
        return cls.of(_smallest_rectangles(points), ROTATED)

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """Returns the boxes of all parts in order, as `cxcywhr` if any part is in that format."""
        is_rotated = any(part.is_rotated for part in parts)
        return super().concat([part.with_angles() for part in parts] if is_rotated else parts)

    @property
    def is_rotated(self) -> bool:
        """Whether the boxes are stored as `cxcywhr`."""
        return self.box_format == ROTATED

    def with_angles(self) -> Self:
        """Returns the same boxes as `cxcywhr`."""
        if self.is_rotated:
            return self
        columns = np.column_stack([self.centres(), *self.sides(), self.angles()])
        return type(self)(coordinates=columns, box_format="cxcywhr")

    def simplified(self) -> Self:
        """Returns the same boxes as `xyxy` if none of them has an angle."""
        return self.of(self.coordinates, ROTATED) if self.is_rotated else self

    def rotated_clockwise(self, degrees: Floats) -> Self:
        """Returns each box rotated about its centre by its own number of degrees."""
        if not degrees.any():
            return self
        coordinates = self.with_angles().coordinates.copy()
        coordinates[:, 4] -= degrees
        return type(self)(coordinates=coordinates, box_format="cxcywhr")

    def edges(self) -> Floats:
        """Returns N×4 left, top, right and bottom. A rotated box is taken before its rotation."""
        return LAYOUTS[self.box_format].corners(self.coordinates)

    def angles(self) -> Floats:
        """Returns each box's rotation in counter-clockwise degrees, which is 0 if upright."""
        return self.coordinates[:, 4] if self.is_rotated else np.zeros(len(self))

    def centres(self) -> Floats:
        """Returns the N×2 centres of the boxes."""
        boxes = self.coordinates
        with np.errstate(invalid="ignore", over="ignore"):
            return boxes[:, :2] if self.is_rotated else (boxes[:, :2] + boxes[:, 2:]) / 2

    def sides(self) -> tuple[Floats, Floats]:
        """Returns the widths and the heights of the boxes."""
        return LAYOUTS[self.box_format].sides(self.coordinates)

    @np.errstate(invalid="ignore", over="ignore")
    def areas(self) -> Floats:
        """Returns each box's width times its height."""
        return np.asarray(np.multiply(*self.sides()))

    @np.errstate(invalid="ignore", over="ignore")
    def corner_points(self) -> Floats:
        """Returns N×4×2 corners, clockwise from the one that is top left before any rotation."""
        x, y, width, height, degrees = self.with_angles().coordinates.T[..., None]
        offsets = width * [-0.5, 0.5, 0.5, -0.5], height * [-0.5, -0.5, 0.5, 0.5]
        across, down = rotate_points(offsets, degrees)
        return np.stack([x + across, y + down], axis=-1)

    @np.errstate(invalid="ignore", over="ignore")
    def bounds(self) -> Floats:
        """Returns the upright box around each box, as N×4 `xyxy`."""
        if not self.is_rotated:
            return self.coordinates
        x, y, width, height, degrees = self.coordinates.T
        cos, sin = np.cos(radians := np.radians(degrees)), np.sin(radians)
        across = np.abs(width / 2 * cos) + np.abs(height / 2 * sin)
        down = np.abs(height / 2 * cos) + np.abs(width / 2 * sin)
        return np.column_stack([x - across, y - down, x + across, y + down])

    def look_like_fractions(self) -> bool:
        """Tells whether nearly all coordinates are under 1.5, as those in pixels never are."""
        boxes = self.coordinates
        return not self.is_rotated and bool((np.abs(boxes) <= 1.5).sum() > 0.9 * boxes.size)


def rotate_points(points: Iterable[Floats], degrees: Floats) -> tuple[Floats, Floats]:
    """Rotates points, given as x and y, about the origin and counter-clockwise as on screen."""
    (x, y), radians = points, np.radians(degrees)
    cos, sin = np.cos(radians), np.sin(radians)
    return x * cos + y * sin, y * cos - x * sin


def mostly_overflow(fractions: Floats, alternative: Floats) -> bool:
    """Tells whether `xyxy` fractions often leave the image, while the alternative hardly does."""
    outside, outside_otherwise = (
        int((np.abs(boxes - 0.5) > 0.52).any(axis=1).sum()) for boxes in (fractions, alternative)
    )
    return outside >= max(2, 0.3 * len(fractions), 10 * outside_otherwise)


@np.errstate(invalid="ignore", over="ignore")
def _smallest_rectangles(points: Floats) -> Floats:
    """Returns `cxcywhr` around N×4×2 points. The smallest has a side along two of the points."""
    x, y = np.ascontiguousarray(points.transpose(2, 1, 0))
    best, least = np.full((5, len(points)), np.nan), np.full(len(points), np.inf)
    best[4] = 0  # One box with NaN must not make all of its set's boxes rotated ones.
    # The upright rectangle comes first, so that it wins a tie.
    directions = [(1 + 0 * x[0], 0 * x[0])]
    directions += [(x[b] - x[a], y[a] - y[b]) for a, b in combinations(range(4), 2)]
    for across, up in directions:
        degrees = np.degrees((np.arctan2(up, across) + np.pi / 4) % (np.pi / 2) - np.pi / 4)
        u, v = rotate_points((x, y), -degrees)
        width, height = np.ptp(u, axis=0), np.ptp(v, axis=0)
        centre = rotate_points((u.min(axis=0) + width / 2, v.min(axis=0) + height / 2), degrees)
        is_less = width * height < least * (1 - 1e-9)
        best = np.where(is_less, (*centre, width, height, degrees), best)
        least = np.where(is_less, width * height, least)
    return np.ascontiguousarray(best.T)


@np.errstate(invalid="ignore", over="ignore")
def count_non_rectangles(points: Floats, around: Geometry) -> int:
    """Counts the N×4×2 quadrilaterals that fill less than 99% of the box `around` each."""
    first, second = points[:, 2] - points[:, 0], points[:, 3] - points[:, 1]
    areas = np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2
    return int((areas < 0.99 * around.areas()).sum())
