"""How each format's coordinates become a box, and which coordinates are valid."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from boxscore.core.layouts import LAYOUTS, Layout
from boxscore.core.limits import COORDINATE
from boxscore.core.vocabulary import ROTATED
from boxscore_server.geometry import rotated, upright
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.symbols import Real, Truth

Coordinates = Sequence[Real]


class Shape(NamedTuple):
    """The functions that handle the boxes of one format."""

    family: str
    read: Callable[[Coordinates], Any]
    is_ordered: Callable[[Any], Truth]
    ordered: Callable[[Any], Any]
    measure: Callable[[Any, Any, Real], Pair]


def _shape(format: str, layout: Layout) -> Shape:
    if format == ROTATED:
        functions = rotated.is_ordered, rotated.ordered, rotated.measure
        return Shape("rotated", lambda coordinates: rotated.rotated_box(*coordinates), *functions)
    span: Callable[[Real, Real], upright.Span]
    if layout.has_sizes:
        span = upright.centred_on if layout.is_centred else upright.starting_at
    else:
        span = upright.between_inclusive if layout.is_inclusive else upright.between

    def read(coordinates: Coordinates) -> upright.Box:
        return upright.Box(span(*coordinates[0::2]), span(*coordinates[1::2]))

    return Shape("upright", read, upright.is_ordered, upright.ordered, upright.measure)


def is_in_range(coordinates: Coordinates) -> Truth:
    """False for NaN too."""
    return reduce(and_, (abs(coordinate) <= COORDINATE for coordinate in coordinates))


SHAPES = {format: _shape(format, layout) for format, layout in LAYOUTS.items()}
