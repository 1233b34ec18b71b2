"""Parses text files that hold a row of numbers on each line, as YOLO's and MOT's do."""

from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Indices, Mask
from boxscore.parsing.files import decode_text
from boxscore.parsing.numbers import parse_numbers
from boxscore.qa.formats.source import Source


class Rows(NamedTuple):
    """Rows of numbers that may differ in length, kept in one flat array."""

    file: Indices
    """The index of the file that each row is in."""
    line: Indices
    """Each row's line in its file, from 1."""
    start: Indices
    """Where each row begins in `values`."""
    length: Indices
    """How many numbers each row has."""
    values: Floats
    """The numbers of all rows, one row after another."""

    def take(self, chosen: Indices | Mask) -> "Rows":
        """Returns the chosen rows, which still share `values` with these."""
        file, line, start, length = (column[chosen] for column in self[:4])
        return Rows(file, line, start, length, self.values)

    def column(self, index: int | Indices) -> Floats:
        """Returns each row's number at one position, or at its own position."""
        return np.asarray(self.values[self.start + index])

    def columns(self, first: int, count: int) -> Floats:
        """Returns `count` numbers of each row from the position `first`, as an N×count array."""
        return np.asarray(self.values[self.start[:, None] + np.arange(first, first + count)])


def read_rows(source: Source, files: list[str]) -> Rows:
    """Reads the rows of numbers of these files of a source. Blank lines give no row."""
    parts, first = [], 0
    for batch in source.batches(files):
        paths = [f"{source.root}/{name}" for name in batch]
        texts = dict(zip(paths, map(decode_text, batch.values(), paths), strict=True))
        file, *rest = parse_rows(texts)
        parts.append((file + first, *rest))
        first += len(batch)
    file, line, length, values = map(np.concatenate, zip(*parts, strict=True))
    return Rows(file, line, np.cumsum(length) - length, length, values)


def parse_rows(texts: dict[str, str]) -> tuple[Indices, Indices, Indices, Floats]:
    """Parses texts, given by their paths, in which white space separates the numbers.

    Returns each row's index among the texts, its line and its length, and then all the numbers.
    """
    lines: list[str] = []
    bounds = [0]
    for text in texts.values():
        lines += text.splitlines()
        bounds.append(len(lines))
    length = np.fromiter(map(len, map(str.split, lines)), np.int64, len(lines))
    filled = np.flatnonzero(length)
    file = np.searchsorted(bounds, filled, side="right") - 1
    line = filled - np.array(bounds)[file] + 1
    ends = np.cumsum(length[filled])

    def place(index: int) -> str:
        """Names the file and the line of the number with this index, for an error."""
        row = np.searchsorted(ends, index, side="right")
        return f"{list(texts)[file[row]]}, line {line[row]}"

    return file, line, length[filled], parse_numbers(" ".join(lines).split(), place)
