"""Maps each box format, such as xyxy, to the functions that read and measure its boxes."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import and_
from typing import Any, NamedTuple

from boxscore.core.layouts import LAYOUTS, Layout
from boxscore.core.limits import MAX_COORDINATE
from boxscore.core.vocabulary import CUBOID, ROTATED
from boxscore_server.geometry import cuboids, rotated, upright
from boxscore_server.geometry.crossing import Collapsed
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.symbols import Real, Truth

Coordinates = Sequence[Real]
"""The numbers of one box, in the order of its box format."""


class BoxGeometry(NamedTuple):
    """The functions that handle the boxes of one box format."""

    family: str
    """A name such as "upright". The formats of a family share their type of box."""
    read: Callable[[Coordinates], Any]
    """Builds the family's type of box, such as an `upright.Box`, from its coordinates."""
    is_ordered: Callable[[Any], Truth]
    """Tests that no side of a box is negative."""
    collapse: Callable[[Any], Collapsed]
    """Sets a box's negative sides to 0."""
    measure: Callable[[Any, Any, Real], Pair]
    """Takes a predicted box, a target box and `nwd_scale`, and measures their overlap."""

    def read_collapsed(self, coordinates: Coordinates) -> Collapsed:
        """Builds a box from its coordinates, and sets its negative sides to 0."""
        return self.collapse(self.read(coordinates))


def _upright_geometry(layout: Layout) -> BoxGeometry:
    """Picks the functions for an upright box format, from what its coordinates mean."""
    span: Callable[[Real, Real], upright.Span]
    if layout.has_sizes:
        span = upright.centred_on if layout.is_centred else upright.starting_at
    else:
        span = upright.between_inclusive if layout.is_inclusive else upright.between

    def read(coordinates: Coordinates) -> upright.Box:
        """Builds an upright box from its four coordinates, which alternate between x and y."""
        return upright.Box(span(*coordinates[0::2]), span(*coordinates[1::2]))

    # An xywh box collapses onto its x or y. If it collapsed onto its centre, a negative width
    # would also move the box, and the pull towards the target could make it more negative.
    collapse = partial(upright.collapse, anchor=0.0 if span is upright.starting_at else 0.5)
    return BoxGeometry("upright", read, upright.is_ordered, collapse, upright.measure)


def is_in_range(coordinates: Coordinates) -> Truth:
    """Tests that every coordinate of a box is a number within ±1e15, and so is not NaN."""
    return reduce(and_, (abs(coordinate) <= MAX_COORDINATE for coordinate in coordinates))


GEOMETRIES = {
    **{name: _upright_geometry(layout) for name, layout in LAYOUTS.items() if not layout.has_angle},
    ROTATED: BoxGeometry(
        "rotated",
        lambda numbers: rotated.rotated_box(*numbers),
        rotated.is_ordered,
        rotated.collapse,
        rotated.measure,
    ),
    CUBOID: BoxGeometry(
        "cuboid",
        lambda numbers: cuboids.cuboid(*numbers),
        cuboids.is_ordered,
        cuboids.collapse,
        cuboids.measure,
    ),
}
"""The functions for each box format, by its name."""
