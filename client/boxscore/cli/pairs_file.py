"""Reads the CSV file of box pairs that `boxscore score` takes."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats, Indices
from boxscore.parsing.coordinate_names import SPELLINGS
from boxscore.parsing.table import Table, read_table

_SIDES = {"pred": "pred(?:iction|icted)?", "target": "target|gt|true|truth"}
"""The pattern of the words that may start a column's title, for each side."""
_NUMBER = re.compile(r"[-+−\d .,']*(?:e[-+]?\d+|nan|inf|infinity)?", re.IGNORECASE)
"""The pattern of a cell that looks like a number, and so is not part of a header."""


def read_pairs(data: bytes, source: str, box_format: str) -> tuple[Indices, Floats, Floats]:
    """Parses a CSV file of N pairs, and returns their line numbers, predictions and targets.

    An empty cell is NaN, so its box is invalid. `source` is what errors call the file.
    """
    titles = [f"{side}_{number}" for side in _SIDES for number in LAYOUTS[box_format].coordinates]
    patterns = [
        re.compile(f"(?:{side})(?:{SPELLINGS[number]})")
        for side in _SIDES.values()
        for number in LAYOUTS[box_format].coordinates
    ]

    def columns_among(keys: Sequence[str]) -> list[str]:
        """Returns the column of each coordinate of both sides, or [] unless each has just one."""
        found = [[key for key in keys if pattern.fullmatch(key)] for pattern in patterns]
        return [column for (column,) in found] if all(len(each) == 1 for each in found) else []

    def implied_header(cells: list[str]) -> list[str] | None:
        """Returns the standard titles if a first row holds a pair's numbers, and otherwise None."""
        filled = list(filter(None, map(str.strip, cells)))
        fits = len(titles) / 2 <= len(filled) <= len(titles) <= len(cells)
        # A stray cell does not make it a header. Parsing the numbers then names that cell.
        words = sum(not _NUMBER.fullmatch(cell) for cell in filled)
        return titles if fits and 4 * words <= len(filled) else None

    read = partial(
        read_table,
        source=source,
        is_header=lambda keys: bool(columns_among(keys)),
        expected=f"the columns {', '.join(titles)}, once each",
        implied_header=implied_header,
    )
    if plain := _plain_numbers(data, read):
        keys, lines, numbers = plain
        numbers = numbers[:, list(map(keys.index, columns_among(keys)))]
    else:
        table = read(data).without_totals()
        lines = np.array(table.lines, int)
        numbers = table.numbers(*columns_among(table.keys), blank="nan")
    return lines, numbers[:, : len(titles) // 2], numbers[:, len(titles) // 2 :]


def _plain_numbers(
    data: bytes, read: Callable[[bytes], Table]
) -> tuple[Sequence[str], Indices, Floats] | None:
    """Reads a long file of only numbers and commas quickly, or returns None for any other file.

    It returns the columns' keys, the rows' line numbers and the cells. `read` parses the file's
    start, to find its header. `boxscore score` on a million pairs takes twice as long through the
    csv module.
    """
    head = data.find(b"\n", 1 << 12)
    with suppress(ValueError, IndexError):
        if head > 0 and (sample := read(data[:head])).delimiter == ",":
            first = sample.lines[0]
            cells = np.loadtxt(io.BytesIO(data), delimiter=",", comments=None, skiprows=first - 1)
            lines = np.arange(first, data.rstrip().count(b"\n") + 2)
            if cells.shape == (len(lines), len(sample.keys)):
                return sample.keys, lines, cells
    return None
