"""Reads the box of each row of a table, and the size of its image."""

from typing import NamedTuple

import numpy as np

from boxscore.core.layouts import LAYOUTS, width_of
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.vocabulary import FORMATS_2D
from boxscore.errors import AnnotationError
from boxscore.parsing.coordinate_names import SPELLINGS
from boxscore.parsing.numbers import parse_numbers
from boxscore.parsing.table import Columns
from boxscore.qa.formats.csv.header import Header
from boxscore.qa.model.columns import size_column
from boxscore.qa.model.dataset import Alternative, Dataset
from boxscore.qa.model.geometry import Geometry, mostly_overflow

CORNER_NOTE = "x and y were read as the top left corner."


class BoxColumns(NamedTuple):
    """Where a table keeps its boxes, as the keys of its columns."""

    box_format: str
    """The format that the titles or the user state."""
    keys: list[str]
    """The four columns of coordinates, or the one column of lists."""
    angle: str | None
    size: list[str | None]
    """The columns of a width and a height. They are the image's, or repeat the box's."""


class TableBoxes(NamedTuple):
    """The boxes of a table, and what was learnt in reading them."""

    geometry: Geometry
    """The boxes of the rows that have one."""
    columns: BoxColumns
    has_box: Mask
    """Whether each row has a box. A row without one lists an image that has none."""
    sizes: Floats
    """The width and the height of each image, or NaN."""
    alternatives: list[Alternative]
    """The other ways in which the coordinates can be read, such as x and y as the centre."""
    notes: list[str]
    """Sentences that tell the user how the coordinates were read."""


@np.errstate(invalid="ignore", over="ignore")
def read_boxes(
    table: Columns, header: Header, box_format: str, keys: list[str], image: Indices
) -> TableBoxes:
    """Reads boxes from the four columns `keys`. `image` has the index of each row's image."""
    size_keys = _take_size_keys(header)
    if {*keys[2:], *size_keys} == {"w", "h", "width", "height"}:
        # One pair is the box's and the other the image's, which is the larger.
        pairs = ["w", "h"], ["width", "height"]
        of_box, of_image = sorted(pairs, key=lambda pair: table.numbers(*pair, blank="0").sum())
        keys, size_keys = keys[:2] + of_box, [*of_image]
    numbers, has_box = _coordinates(table, keys)
    sizes = _sizes(table, size_keys, image, numbers[:, 2:] - numbers[:, :2])
    columns = BoxColumns(box_format, keys, header.take(SPELLINGS["r"]), size_keys)
    geometry = _geometry(table, columns.angle, numbers, box_format)
    geometry = geometry if has_box.all() else geometry.take(has_box)
    if keys[0] not in ("x", "bboxx", "boxx", "xnorm", "xnormalized"):
        return TableBoxes(geometry, columns, has_box, sizes, [], [])

    centred = LAYOUTS["cxcywh"].corners(numbers[has_box])
    scale = 1 if geometry.look_like_fractions() else np.tile(sizes[image[has_box]], 2)
    if mostly_overflow(geometry.coordinates / scale, centred / scale):
        note = "x and y were read as the centre: only then do the boxes fit the image."
        return TableBoxes(Geometry(coordinates=centred), columns, has_box, sizes, [], [note])
    advice = "Call the columns left and top, or cx and cy."
    alternative = Alternative("x and y as the centre", advice, _centred)
    return TableBoxes(geometry, columns, has_box, sizes, [alternative], [CORNER_NOTE])


def read_box_lists(
    table: Columns, header: Header, box_format: str | None, key: str, image: Indices
) -> TableBoxes:
    """Reads boxes from one column of text, whose cells are lists such as "[10, 20, 30, 40]"."""
    box_format = require_box_format(box_format, table.source, table.title(key))
    width, (cells, rows) = width_of(box_format), table.names(key)
    lists = [cell.strip("[]()").replace(",", " ").split() for cell in cells]

    def place(cell: int) -> str:
        """Describes for an error where the first row with this distinct cell is."""
        return table.place(int((rows == cell).argmax()), key)

    for cell in (at for at, items in enumerate(lists) if len(items) not in (0, width)):
        raise AnnotationError(f"{place(cell)}: a box needs {width} numbers")
    texts = [text for items in lists for text in items or ["nan"] * width]
    numbers = parse_numbers(texts, lambda at: place(at // width)).reshape(-1, width)[rows]
    has_box = np.array(list(map(bool, lists)), bool)[rows]
    geometry = Geometry.of(numbers[has_box], box_format)
    sides = np.full((len(rows), 2), np.nan)
    sides[has_box] = np.column_stack(geometry.sides())
    columns = BoxColumns(box_format, [key], None, _take_size_keys(header))
    return TableBoxes(geometry, columns, has_box, _sizes(table, columns.size, image, sides), [], [])


def require_box_format(box_format: str | None, source: str, column: str) -> str:
    """Returns the format that the user gave for a column of lists, or raises if there is none."""
    if box_format is None:
        raise AnnotationError(
            f"{source}: {column} does not say what its numbers mean. State it with "
            f"--box-format (box_format= in Python): one of {', '.join(FORMATS_2D)}."
        )
    return box_format


def _centred(dataset: Dataset) -> Dataset:
    """Returns the set with each box's top left corner taken as its centre."""
    edges = dataset.boxes.coordinates
    geometry = Geometry(coordinates=edges - np.tile(edges[:, 2:] - edges[:, :2], 2) / 2)
    return dataset.without_notes(CORNER_NOTE).with_boxes(geometry=geometry)


def _take_size_keys(header: Header) -> list[str | None]:
    """Takes the columns of the image's width and height, each None if there is no such column."""
    return [header.take(f"(image|img|frame)({SPELLINGS[n]})", SPELLINGS[n]) for n in "wh"]


def _coordinates(table: Columns, keys: list[str]) -> tuple[Floats, Mask]:
    """Returns the four columns as an N×4 array, and whether each row has a box."""
    numbers = table.numbers(*keys, blank="nan")
    if not np.isnan(numbers).any():
        return numbers, np.ones(len(table), bool)
    filled = np.array(list(map(table.filled, keys))).T
    has_box = np.logical_or.reduce(filled, axis=1)
    for row, column in np.argwhere(has_box[:, None] & ~filled)[:1]:
        raise AnnotationError(f"{table.place(row, keys[column])}: the number is missing")
    return numbers, has_box


def _geometry(table: Columns, angle_key: str | None, numbers: Floats, box_format: str) -> Geometry:
    """Makes the boxes of all rows from their four numbers, and their angles if there are any."""
    if not angle_key or not (angles := table.numbers(angle_key, blank="0")).any():
        return Geometry.of(numbers, box_format)
    if box_format != "cxcywh":
        raise AnnotationError(
            f"{table.place(int(np.flatnonzero(angles)[0]), angle_key)}: a rotated box needs the "
            "columns cx, cy, w, h, and counter-clockwise degrees about that centre"
        )
    return Geometry.of(np.hstack([numbers, angles]), "cxcywhr")


def _sizes(table: Columns, keys: list[str | None], image: Indices, box_sides: Floats) -> Floats:
    """Returns the width and the height of each image, from the columns `keys`, or NaN."""
    sizes = np.full((image.max(initial=-1) + 1, 2), np.nan)
    width, height = keys
    if not width or not height:
        return sizes
    declared = size_column(table.numbers(width, height, blank="0"))
    known = ~np.isnan(declared[:, 0])
    # Beside corner columns, a bare width and height are the box's own in some tools' files.
    if width in ("w", "width") and np.allclose(box_sides[known], declared[known], atol=1):
        return sizes
    sizes[image[known]] = declared[known]
    if (differs := known & (sizes[image] != declared).any(axis=1)).any():
        place = table.place(int(differs.argmax()), width)
        raise AnnotationError(f"{place}: another row gives this image a different size")
    return sizes
