"""Parses CSV as spreadsheets save it, with any common delimiter, title rows and blank rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from typing import TYPE_CHECKING, Protocol

import numpy as np

from boxscore.core.cells import read_names, read_text
from boxscore.core.columns import encode_names
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text
from boxscore.parsing.numbers import floats, parse_numbers

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = ",;\t|"
"""The characters that may separate cells, in the order in which they are tried."""
_PLAIN_INTEGER = re.compile("0|[1-9][0-9]{0,17}")
"""Matches an integer that has no sign or leading zero, and fits into int64."""
MAX_TITLE_ROWS = 50
"""How many rows at the start of a file are searched for the header."""
ATTRIBUTE_PREFIX = "attributes."
"""Starts the title of a column that holds an attribute, whatever the rest of the title is."""
_CELL_END = "\0"
"""Ends each cell in a column's text. No cell holds it, since reading makes it a space."""
_CELLS_AT_A_TIME = 1 << 14
"""How many cells are held as separate strings before they are joined to save memory."""
_TOTALS = ("total", "totals", "grandtotal", "sum")
"""The words, as `column_key` gives them, that start a spreadsheet's row of totals."""


def column_key(title: str) -> str:
    """Returns a title without case, spaces, punctuation or a unit: "X min (px)" is "xmin"."""
    if title.startswith(ATTRIBUTE_PREFIX):
        return title
    return re.sub(r"\([^()]*\)\s*$|[\W_]", "", title.casefold())


class Columns(Protocol):
    """A table from CSV or Arrow. A column is addressed by its key: `column_key` of its title."""

    @property
    def source(self) -> str:
        """What messages call the table, such as its path."""

    @property
    def keys(self) -> Sequence[str]:
        """The key of each column, from left to right."""

    @property
    def lines(self) -> Sequence[int] | Indices:
        """The line or row number that each row has in its file."""

    def __len__(self) -> int: ...
    def title(self, key: str) -> str:
        """Returns a column's title as the file spells it."""

    def place(self, row: int, key: str) -> str:
        """Describes where a cell is for an error, as in "a.csv, line 3, column x"."""

    def without_totals(self, name_key: str | None = None) -> "Columns":
        """Returns the table without its last row, if that is a spreadsheet's row of totals.

        A row that has a name of its own in the column `name_key` is kept.
        """

    def numbers(self, *keys: str, blank: str = "") -> Floats:
        """Parses columns as a rows × keys array. An empty cell is read as the text `blank`."""

    def filled(self, key: str) -> Mask:
        """Tells for each row whether its cell in a column holds a value."""

    def first_text(self, key: str) -> str:
        """Returns the text of a column's cell in the first row."""

    def may_hold_text(self, key: str) -> bool:
        """Tells whether a column's type allows text, and not only numbers."""

    def names(self, key: str) -> tuple[list[str], Indices]:
        """Returns a column's texts, which are mostly distinct, and each row's index among them."""

    def values(self, key: str) -> tuple[list[object], Indices]:
        """Returns a column's values in their own types, and each row's index among them."""

    def integers(self, key: str, rows: Mask) -> Array | None:
        """Returns a column's chosen rows as int64, or None unless all are plain integers."""


@dataclass(frozen=True)
class Table:
    """A parsed CSV file, which implements `Columns`."""

    source: str
    """What messages call the file."""
    titles: Sequence[str]
    """The title of each column, as the header spells it."""
    keys: Sequence[str]
    """The `column_key` of each title."""
    lines: Sequence[int]
    """The line in the file of each row."""
    columns: Sequence[str]
    """The cells of each column as one string, with _CELL_END after each cell.

    A separate string for each cell would take far more memory.
    """
    delimiter: str

    def __len__(self) -> int:
        return len(self.lines)

    def title(self, key: str) -> str:
        """Returns a column's title as the file spells it."""
        return self.titles[self.keys.index(key)].strip()

    def place(self, row: int, key: str) -> str:
        """Describes where a cell is for an error, as in "a.csv, line 3, column x"."""
        return f"{self.source}, line {self.lines[row]}, column {self.title(key)}"

    def without_totals(self, name_key: str | None = None) -> "Table":
        """Drops a spreadsheet's closing row of totals.

        "Total" can also be a class, as on receipts. Such a row has a name in the column `name_key`.
        """
        starts = [column.rfind(_CELL_END, 0, -1) + 1 for column in self.columns]
        row = [column[start:-1] for column, start in zip(self.columns, starts, strict=True)]
        word = next(filter(str.strip, row), "")
        name = row[self.keys.index(name_key)] if name_key else ""
        if column_key(word) not in _TOTALS or name.strip() not in ("", word.strip()):
            return self
        if any(map(str.isalpha, "".join(row).replace(word, "", 1))):
            return self
        columns = [column[:start] for column, start in zip(self.columns, starts, strict=True)]
        return replace(self, lines=self.lines[:-1], columns=columns)

    def texts(self, key: str) -> list[str]:
        """Returns the text of each row's cell in a column, without surrounding spaces."""
        return list(map(str.strip, self._cells(key)))

    def names(self, key: str) -> tuple[list[str], Indices]:
        """Returns a column's distinct names, and each row's index among them.

        Protective apostrophes are removed, and a column of 1.0, 2.0 and so on gives "1" and "2".
        """
        texts, rows = self._distinct(key)
        return read_names(texts), rows

    def values(self, key: str) -> tuple[list[object], Indices]:
        """Returns a column's distinct texts, with numbers as written, and each row's index."""
        texts, rows = self._distinct(key)
        return list(map(read_text, texts) if "'" in self._column(key) else texts), rows

    def _distinct(self, key: str) -> tuple[list[str], Indices]:
        """Returns a column's distinct stripped cells, and each row's index among them."""
        spellings, rows = encode_names(self._cells(key))
        if (stripped := list(map(str.strip, spellings))) == spellings:
            return spellings, rows
        texts, merged = encode_names(stripped)
        return texts, merged[rows]

    def first_text(self, key: str) -> str:
        """Returns the text of a column's cell in the first row."""
        column = self._column(key)
        return column[: column.index(_CELL_END)].strip()

    def integers(self, key: str, rows: Mask) -> Array | None:
        """Returns a column's chosen rows as int64, or None unless all are plain integers."""
        texts = list(compress(self.texts(key), rows.tolist()))
        is_plain = all(map(_PLAIN_INTEGER.fullmatch, texts))
        return np.array(list(map(int, texts)), np.int64) if is_plain else None

    def filled(self, key: str) -> Mask:
        """Tells for each row whether its cell in a column holds more than spaces."""
        return np.fromiter(map(bool, self.texts(key)), bool, len(self))

    def may_hold_text(self, key: str) -> bool:
        """Returns True, since any column of a CSV file can hold text."""
        return True

    def numbers(self, *keys: str, blank: str = "") -> Floats:
        """Parses columns as a rows × keys array.

        An empty cell is read as the text `blank`, such as "nan". By default it is an error.
        """
        with suppress(ValueError):
            if not self._points_may_group:
                columns = ([cell or blank for cell in self._cells(key)] for key in keys)
                return np.array(list(map(floats, columns))).T
        texts = list(chain.from_iterable(map(self.texts, keys)))
        if blank and not all(texts):
            texts = [text or blank for text in texts]
        count = len(self)
        numbers = parse_numbers(
            texts,
            lambda index: self.place(index % count, keys[index // count]),
            neighbours=chain.from_iterable(column.split(_CELL_END) for column in self.columns),
            points_may_group=self._points_may_group,
        )
        return numbers.reshape(len(keys), count).T

    @property
    def _points_may_group(self) -> bool:
        """Whether a point may separate thousands, as in countries whose CSV has semicolons."""
        return self.delimiter == ";"

    def _cells(self, key: str) -> list[str]:
        """Returns the text of each row's cell in a column, with any surrounding spaces."""
        cells = self._column(key).split(_CELL_END)
        cells.pop()
        return cells

    def _column(self, key: str) -> str:
        """Returns a column's joined cells. Raises if two columns have this key."""
        if self.keys.count(key) > 1:
            raise AnnotationError(f"{self.source}: two columns are called {key}")
        return self.columns[self.keys.index(key)]


def read_table(
    data: bytes,
    source: str,
    *,
    is_header: Callable[[list[str]], bool],
    expected: str,
    implied_header: Callable[[list[str]], Sequence[str] | None] = lambda cells: None,
) -> Table:
    """Parses CSV, with the delimiter that reveals a header or else a known kind of first row.

    Args:
        data: The file's content.
        source: What messages call the file.
        is_header: Tells whether a row, given as its `column_key`s, is the header.
        expected: What the header should hold, for the message when there is none.
        implied_header: Returns titles for a file with no header, or None if a row is not data.
    """
    plain = unicodedata.normalize("NFC", decode_text(data, source)).replace(_CELL_END, " ")
    # A StringIO would take four bytes for each character.
    text = io.TextIOWrapper(io.BytesIO(plain.encode()), "utf-8", newline="")
    del plain
    for has_header in (True, False):
        for delimiter in DELIMITERS:
            text.seek(0)
            rows = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
            try:
                for row in islice(rows, MAX_TITLE_ROWS):
                    if has_header and is_header(list(map(column_key, row))):
                        return _read_rows(rows, source, row, first_row=None)
                    if not has_header and (titles := implied_header(row)):
                        return _read_rows(rows, source, list(titles), first_row=row)
                    if not has_header and sum(map(bool, row)) > 4:
                        break  # This may be an unknown header, so no column order can be assumed.
            except csv.Error as error:
                raise AnnotationError(f"{source}, line {rows.line_num}: {error}") from None
    raise AnnotationError(f"{source}: read as CSV, but no row is a header with {expected}")


def _read_rows(
    rows: "Reader", source: str, titles: list[str], first_row: list[str] | None
) -> Table:
    """Reads the remaining rows into a table, skipping blank rows and repeated headers.

    `first_row` is a row of data that was already taken from `rows`, in a file with no header.
    """
    width = len(titles)
    cells: list[str] = []
    lines: list[int] = []
    parts: list[list[str]] = []

    def pack() -> None:
        """Moves the collected cells into `parts`, as one string for each column."""
        parts.append([_CELL_END.join([*cells[at::width], ""]) for at in range(width)])
        cells.clear()

    for row in chain([first_row] if first_row else [], rows):
        # Files that were joined end to end repeat their header.
        if not "".join(row).strip() or row == titles:
            continue
        if len(row) != width:
            if len(row) == 1 or "".join(row[width:]).strip():
                raise AnnotationError(
                    f"{source}, line {rows.line_num}: {len(row)} cells for {width} columns"
                )
            row = row[:width] + [""] * (width - len(row))
        cells.extend(row)
        lines.append(rows.line_num)
        if len(cells) >= _CELLS_AT_A_TIME:
            pack()
    pack()
    keys, columns = list(map(column_key, titles)), list(map("".join, zip(*parts, strict=True)))
    return Table(source, titles, keys, lines, columns, rows.dialect.delimiter)
