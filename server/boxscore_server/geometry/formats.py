"""How each format's coordinates become a box, and which coordinates are valid."""

from collections.abc import Callable
from typing import Any, NamedTuple

from boxscore.core.layouts import LAYOUTS, Layout
from boxscore.core.limits import COORDINATE
from boxscore.core.vocabulary import ROTATED
from boxscore_server.geometry import rotated, upright
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import Real, formula


class Shape(NamedTuple):
    """The functions that handle the boxes of one format."""

    read: Callable[[Any], Any]
    is_ordered: Callable[[Any], Real]
    measure: Callable[[Any, Any, Real], Pair]


def _upright(layout: Layout) -> Shape:
    span: Callable[[Real, Real], upright.Span]
    if layout.has_sizes:
        span = upright.centred_on if layout.is_centred else upright.starting_at
    else:
        span = upright.between_inclusive if layout.is_inclusive else upright.between

    @formula
    def read(coordinates: Any) -> upright.Box:
        return upright.Box(
            span(coordinates[0], coordinates[2]), span(coordinates[1], coordinates[3])
        )

    return Shape(read, upright.is_ordered, upright.measure)


@formula
def _read_rotated(coordinates: Any) -> rotated.RotatedBox:
    return rotated.rotated_box(
        coordinates[0], coordinates[1], coordinates[2], coordinates[3], coordinates[4]
    )


@formula
def is_in_range(coordinates: Any) -> Real:
    """False for NaN too. The last coordinate is the angle, or else the fourth once more."""
    return (
        (abs(coordinates[0]) <= COORDINATE)
        & (abs(coordinates[1]) <= COORDINATE)
        & (abs(coordinates[2]) <= COORDINATE)
        & (abs(coordinates[3]) <= COORDINATE)
        & (abs(coordinates[-1]) <= COORDINATE)
    )


SHAPES = {
    format: Shape(_read_rotated, rotated.is_ordered, rotated.measure)
    if format == ROTATED
    else _upright(layout)
    for format, layout in LAYOUTS.items()
}
