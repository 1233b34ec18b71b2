"""Brings a side's boxes to the pixels of their images."""

from dataclasses import replace

import numpy as np

from boxscore.core.types import Floats
from boxscore.qa.alignment.result import Side
from boxscore.qa.model.geometry import Geometry, rotate_points

# How far from a rectangle four corners may be, since tools round them to whole pixels.
_SLACK_PIXELS = 1.0
"""By how many pixels four corners may miss a rectangle and still count as one."""
_SLACK_OF_DIAGONAL = 0.005
"""What is added to that tolerance, as a share of the rectangle's diagonal."""


@np.errstate(invalid="ignore", over="ignore")
def from_fractions(side: Side, image_sizes: Floats, notes: list[str]) -> Side:
    """Scales fractions by the size of each image, and applies the tilts that waited for it."""
    sizes = image_sizes[side.image]
    geometry = Geometry(coordinates=side.coordinates * np.tile(sizes, 2))
    if side.quadrilateral is not None:
        geometry, polygons = _with_rectangles(geometry, side.quadrilateral * sizes[:, None])
        if polygons:
            notes.append(
                f"{side.source}: {polygons:,} polygons of four points are not rectangles, and "
                "were read as their bounding boxes."
            )
    if (rotations := side.pending_rotation) is not None and rotations[:, 2].any():
        geometry = _rotated_about(geometry, rotations[:, :2] * sizes, rotations[:, 2])
    return replace(side, geometry=geometry, quadrilateral=None, pending_rotation=None)


@np.errstate(invalid="ignore", over="ignore")
def rescaled(side: Side, factors: Floats) -> Side:
    """Scales pixels by a factor for x and one for y for each image, as when it is resized."""
    if (factors == 1).all():
        return side
    coordinates = side.coordinates.copy()
    coordinates[:, :4] *= np.tile(factors[side.image], 2)
    return replace(side, geometry=replace(side.geometry, coordinates=coordinates))


def counting_end_pixels(side: Side) -> Side:
    """Grows each box by one pixel to the right and down, as Pascal VOC counts the last pixel in."""
    growth = [0.5, 0.5, 1, 1, 0] if side.geometry.is_rotated else [0, 0, 1, 1]
    return replace(side, geometry=replace(side.geometry, coordinates=side.coordinates + growth))


def _with_rectangles(bounds: Geometry, corners: Floats) -> tuple[Geometry, int]:
    """Replaces each upright box by a rotated one where its N×4×2 corners form a rectangle.

    The second result counts the boxes that have corners, but keep their bounds as these do not.
    """
    rows = np.flatnonzero(~np.isnan(corners[:, 0, 0]))
    a, b, c, d = corners[rows].transpose(1, 0, 2)
    # A rectangle's diagonals share their midpoint and their length.
    diagonal = _length(c - a)
    error = np.maximum(_length(a + c - b - d) / 2, np.abs(diagonal - _length(d - b)))
    is_rectangle = error <= _SLACK_PIXELS + _SLACK_OF_DIAGONAL * diagonal
    if is_rectangle.any():
        across, down = (b - a + c - d) / 2, (d - a + c - b) / 2
        angle = np.degrees(np.arctan2(-across[:, 1], across[:, 0]))
        rotated = np.column_stack([(a + b + c + d) / 4, _length(across), _length(down), angle])
        bounds = bounds.with_angles()
        bounds.coordinates[rows[is_rectangle]] = rotated[is_rectangle]
    return bounds, int((~is_rectangle).sum())


def _rotated_about(upright: Geometry, pivots: Floats, degrees: Floats) -> Geometry:
    """Rotates each box clockwise about its own pivot, as Label Studio does about a corner."""
    rotated, rows = upright.rotated_clockwise(degrees), np.flatnonzero(degrees)
    offsets = rotate_points((rotated.coordinates[rows, :2] - pivots[rows]).T, -degrees[rows])
    rotated.coordinates[rows, :2] = pivots[rows] + np.column_stack(offsets)
    return rotated


def _length(vectors: Floats) -> Floats:
    """Returns the length of each of N×2 vectors."""
    return np.hypot(vectors[:, 0], vectors[:, 1])
