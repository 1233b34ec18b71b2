"""How each format's numbers become a box, and which numbers are valid."""

from collections.abc import Callable
from typing import Any, NamedTuple

from boxscore.core.limits import COORDINATE
from boxscore_server.geometry import rotated, upright
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import Real, formula


class Shape(NamedTuple):
    """The functions that handle the boxes of one format."""

    read: Callable[[Any], Any]
    is_ordered: Callable[[Any], Real]
    measure: Callable[[Any, Any, Real], Pair]


def _upright(span: Callable[[Real, Real], upright.Span]) -> Shape:
    @formula
    def read(numbers: Any) -> upright.Box:
        return upright.Box(span(numbers[0], numbers[2]), span(numbers[1], numbers[3]))

    return Shape(read, upright.is_ordered, upright.measure)


@formula
def _read_rotated(numbers: Any) -> rotated.RotatedBox:
    return rotated.rotated_box(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4])


@formula
def is_in_range(numbers: Any) -> Real:
    """False for NaN too. The last number is the fourth again, unless it is an angle."""
    return (
        (abs(numbers[0]) <= COORDINATE)
        & (abs(numbers[1]) <= COORDINATE)
        & (abs(numbers[2]) <= COORDINATE)
        & (abs(numbers[3]) <= COORDINATE)
        & (abs(numbers[-1]) <= COORDINATE)
    )


SHAPES = {
    "xyxy": _upright(upright.between),
    "xywh": _upright(upright.starting_at),
    "cxcywh": _upright(upright.centred_on),
    "xyxy_inclusive": _upright(upright.between_inclusive),
    "cxcywhr": Shape(_read_rotated, rotated.is_ordered, rotated.measure),
}
