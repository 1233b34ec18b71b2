"""Parses the numbers of a MOT file, however they are separated."""

import re
import struct
from itertools import takewhile

import msgspec
import numpy as np

from boxscore.core.types import Floats, Indices
from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text
from boxscore.parsing.table import MAX_TITLE_ROWS, read_table
from boxscore.qa.formats.number_rows import parse_rows
from boxscore.qa.formats.source import Source

_FRAME = re.compile(r"\s*[\d.,]+(?:[eE]\+?\d+)?\s*")
"""Matches a cell that can be a frame number."""
_NUMBER = re.compile(r"(?<![\w.:/-])-?\d[\d.]*(?:[eE][-+]?\d+)?(?![\w:/-])")
"""Matches a number that stands alone, and is not part of a word, a date or a path."""
_EMPTY_CELL = re.compile(r",,+[^\s,]")
"""Matches an empty cell that has a value after it."""
_JSON_NUMBERS = msgspec.json.Decoder(list[float])
_ROW_END = -99999
"""The number that stands for the end of a line while plain rows are parsed."""
_BYTES_AT_A_TIME = 1 << 16
"""How much of a plain file is parsed at once. Its Python floats then stay in the CPU's cache."""


def read_rows(file: Source) -> tuple[Floats, Indices]:
    """Returns the file's numbers as a table of at least six columns, and each row's line.

    Titles and comments before the first row of numbers are passed over.
    """
    if (plain := _plain_table(file.data)) is not None:
        return plain, np.arange(1, len(plain) + 1)
    text = decode_text(file.data, file.path)
    *start, rest = text.split("\n", MAX_TITLE_ROWS)
    titles = len(list(takewhile(_is_title, start)))
    if titles and (titles < len(start) or not _is_title(rest) or not rest):
        text = "\n".join([""] * titles + start[titles:] + [rest])
    if ";" in text or '"' in text or ("\t" in text and re.search(r"\d\t", text)):
        table = read_table(
            text.encode(),
            str(file),
            is_header=lambda keys: False,
            expected="MOT's frame, id, left, top, width and height",
            implied_header=_numbered_titles,
        )
        values, lines = table.numbers(*table.keys), np.array(table.lines)
        lengths = np.full(len(lines), values.shape[1])
    else:
        if empty := _EMPTY_CELL.search(text):
            line = text.count("\n", 0, empty.start()) + 1
            raise AnnotationError(f"{file}, line {line}: a cell is empty")
        _, lines, lengths, values = parse_rows({str(file): text.replace(",", " ")})
    for is_bad, cause in (
        (lengths < 6, "a row needs a frame, an id, left, top, width and height"),
        (lengths != lengths[:1], "it does not have as many values as the first row"),
    ):
        if is_bad.any():
            raise AnnotationError(f"{file}, line {lines[is_bad.argmax()]}: {cause}")
    return values.reshape(len(lines), int(lengths.max(initial=6))), lines


def _plain_table(data: bytes) -> Floats | None:
    """Parses a file that has only full rows of numbers between commas, or else returns None.

    Nearly all files are so. Their numbers are also JSON's, which msgspec parses several times as
    fast as `float` does, and faster than `np.loadtxt`.
    """
    width = data.count(b",", 0, data.find(b"\n") + 1 or None) + 1
    parts, start, row_end = [], 0, b",%d," % _ROW_END
    while start < len(data):
        stop = data.find(b"\n", start + _BYTES_AT_A_TIME) + 1 or len(data)
        lines = data[start:stop].removesuffix(b"\n")
        cells = lines.replace(b"\n", row_end)
        count = (len(cells) - len(lines)) // (len(row_end) - 1) + 1
        try:
            numbers = _JSON_NUMBERS.decode(b"".join([b"[", cells, row_end[:-1], b"]"]))
            values = np.frombuffer(struct.Struct(f"{count * (width + 1)}d").pack(*numbers))
        except (msgspec.DecodeError, struct.error):
            return None
        table = values.reshape(count, -1)
        if width < 6 or np.count_nonzero(values == _ROW_END) > count:
            return None
        if (table[:, -1] != _ROW_END).any():
            return None
        parts.append(table[:, :-1])
        start = stop
    if not parts:
        return None
    # The callers work on one column at a time.
    return np.concatenate(parts, out=np.empty((sum(map(len, parts)), width), order="F"))


def _is_title(line: str) -> bool:
    """Tells whether a line is a comment, or has too few numbers to be even a broken row."""
    return line.lstrip().startswith("#") or len(_NUMBER.findall(line[:1000])) < 3


def _numbered_titles(cells: list[str]) -> list[str] | None:
    """Makes up column titles for a row that starts with a frame. A last delimiter adds none."""
    if len(cells) < 2 or not _FRAME.fullmatch(cells[0]):
        return None
    width = max(at for at, cell in enumerate(cells, 1) if cell.strip())
    return [f"#{at}" for at in range(1, width + 1)]
