"""Says in words, with units, where a box is and how to change it."""

import math
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Coordinates
from boxscore.core.layouts import EDGES, LAYOUTS
from boxscore.core.vocabulary import ROTATED
from boxscore.qa.report.html.wording import joined_with_and

_DIRECTIONS = ("left", "right"), ("up", "down")
"""The words for a negative and a positive move, along x and along y."""


class _Box(NamedTuple):
    """One box as it is described: by its edges, or by its centre and angle if it is tilted."""

    values: list[float]
    """The left, top, right and bottom, or if tilted the centre, width, height and degrees."""
    is_tilted: bool

    @staticmethod
    def of(box: Coordinates, box_format: str) -> "_Box":
        """Describes a box of a stated format. One with an angle of 0° or 180° is not tilted."""
        values = _floats(box)
        if box_format == ROTATED and values[4] % 180 != 0:
            return _Box(values, True)
        return _Box(LAYOUTS[box_format].corners(np.array([values]))[0].tolist(), False)

    def sides(self) -> list[float]:
        """Returns the width and the height."""
        left, top, right, bottom = self.values[:4]
        return self.values[2:4] if self.is_tilted else [right - left, bottom - top]


class _Unit(NamedTuple):
    """How lengths are written: in pixels or in percent of the image, and with how many decimals."""

    in_pixels: bool
    digits: int

    @staticmethod
    def for_sides(sides: list[float], in_pixels: bool) -> "_Unit":
        """Chooses enough decimals to place an edge within a twentieth of the box's shorter side."""
        shorter = min(map(abs, sides)) * (1 if in_pixels else 100)
        needed = math.ceil(math.log10(10 / shorter)) if 0 < shorter < math.inf else 2
        return _Unit(in_pixels, min(max(needed, 0 if in_pixels else 1), 9))

    def number(self, value: float) -> str:
        """Writes a length as rounded pixels with no unit, or a fraction as a percentage."""
        if math.isnan(value):
            return "NaN"
        rounded = round(value if self.in_pixels else 100 * value, self.digits) + 0.0
        return f"{rounded:.12g}{'' if self.in_pixels else '%'}"

    def step(self, value: float, axis: int) -> str | None:
        """Words a move along x (axis 0) or y (1), as in "3 px left". None if it rounds to zero."""
        number = self.number(abs(value))
        unit = "px" if self.in_pixels else f"of the {('width', 'height')[axis]}"
        return f"{number} {unit} {_DIRECTIONS[axis][value > 0]}" if number.strip("0%") else None


def describe_box(
    box: Coordinates, box_format: str, in_pixels: bool, is_inclusive: bool = False
) -> str:
    """Says where a box is, as in "left 10, top 20, right 50, bottom 80 px".

    With `is_inclusive`, the right and bottom are given as the last pixel inside the box.
    """
    values, is_tilted = plain = _Box.of(box, box_format)
    if is_inclusive and in_pixels and not is_tilted:
        last_pixel = (*values[:2], values[2] - 1, values[3] - 1)
        return f"{describe_box(last_pixel, 'xyxy', in_pixels)}, both ends included"
    numbers = list(map(_Unit.for_sides(plain.sides(), in_pixels).number, values))
    if is_tilted:
        x, y, width, height, _ = numbers
        return f"centre ({x}, {y}), {width} × {height} px, turned {_angle(values[4])}"
    edges = ", ".join(f"{edge} {number}" for edge, number in zip(EDGES, numbers, strict=True))
    return f"{edges} {'px' if in_pixels else 'of the image'}"


def describe_change(box: Coordinates, goal: Coordinates, box_format: str, in_pixels: bool) -> str:
    """Says how to change `box` into `goal`, as in "move the left edge 3 px right"."""
    old, new = _Box.of(box, box_format), _Box.of(goal, box_format)
    if not (old.is_tilted or new.is_tilted):
        unit = _Unit.for_sides(new.sides(), in_pixels)
        steps = (unit.step(new.values[at] - old.values[at], at % 2) for at in range(4))
        moves = [f"the {edge} edge {step}" for edge, step in zip(EDGES, steps, strict=True) if step]
        instructions = [f"move {joined_with_and(moves)}"] if moves else []
    else:
        instructions = _rotated_instructions(_floats(box), _floats(goal))
    return "; ".join(instructions) or f"put it at {describe_box(goal, box_format, in_pixels)}"


def _rotated_instructions(old: list[float], new: list[float]) -> list[str]:
    """Lists in words the move, resizing and rotation that change one `cxcywhr` box into another."""
    # A box rotated by 90° with its sides swapped is the same box, so no rotation exceeds 45°.
    quarters = round((new[4] - old[4]) / 90)
    rotation, sides = new[4] - old[4] - 90 * quarters, new[2:4][:: -1 if quarters % 2 else 1]
    unit = _Unit.for_sides(new[2:4], True)
    steps = list(filter(None, (unit.step(new[axis] - old[axis], axis) for axis in (0, 1))))
    before, after = (" × ".join(map(unit.number, pair)) for pair in (old[2:4], sides))
    instructions = [f"move the centre {joined_with_and(steps)}"] if steps else []
    if before != after:
        instructions.append(f"resize it from {before} to {after} px")
    if round(rotation, 1):
        instructions.append(f"turn it {_angle(rotation)}")
    return instructions


def _angle(degrees: float) -> str:
    """Words a counter-clockwise angle with its direction, so that −30 is "30° clockwise"."""
    return f"{round(abs(degrees), 1):g}° {'clockwise' if degrees < 0 else 'counter-clockwise'}"


def _floats(box: Coordinates) -> list[float]:
    """Returns a box's coordinates as floats, with NaN for each None."""
    return [math.nan if value is None else value for value in box]
