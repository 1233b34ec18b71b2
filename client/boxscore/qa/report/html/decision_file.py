"""Packs the CSV file of findings or disputes into a page, which saves it with the decisions."""

import base64
import gzip
import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from boxscore.core.cells import guard_formula, read_text
from boxscore.core.types import Indices
from boxscore.core.wording import counted
from boxscore.qa.report.html.content import Card, DecisionFile, PackedFile, ReviewItems

MOST_ROWS = 50_000
"""The most rows of a file that a page holds whole. Of a longer one it holds the rows it shows."""
MOST_COPIED_ROWS = 200_000
"""The most rows that all later pages together spend on their own copies of the whole file."""
_ROWS_IN_KEY = 1000
"""How many rows of a very long file help to tell its report from others."""
_CELL = re.compile(r'("(?:[^"]++|"")*+"|[^,\r\n]*+)(?:,|\r\n)')
"""Matches a cell with its quotes. The csv module would drop those, and refuse a very long cell."""
_NAMES = "image", "candidate_image", "sequence", "annotator", "drawn_by"
"""The columns that may hold a local path or a signed URL."""


class FilePacker:
    """Gives each of a report's pages the file that it saves. `redact` is applied to each name."""

    def __init__(self, review_items: ReviewItems, redact: Callable[[str], str], pages: int) -> None:
        self._items, self._redact, self._pages = review_items, redact, pages
        self._start = None
        """The whole file if a page can hold it, or else its first rows. None if it has none."""
        if (file := review_items.file) and file.rows:
            count = file.rows if file.rows <= MOST_ROWS else min(file.rows, _ROWS_IN_KEY)
            self._start = _pack(file, np.arange(count), redact)

    def storage_key(self, identity: object) -> str | None:
        """Returns the key under which a browser keeps the decisions, or None if there can be none.

        It depends on `identity` and on the file's rows, so two reports differ in it even where
        they share findings.
        """
        digest = hashlib.sha256(msgspec.json.encode([identity, self._start])).hexdigest()
        return digest[:32] if self._start else None

    def for_page(self, cards: Sequence[Card], is_first: bool) -> PackedFile | None:
        """Returns the whole file if the page has room, or else the rows of these cards' items."""
        file = self._items.file
        shown = [item.rank for card in cards for item in card.items if item.ids]
        if file is None or not shown:
            return None
        is_on_first = file.rows <= MOST_ROWS
        if is_on_first and (is_first or file.rows * (self._pages - 1) <= MOST_COPIED_ROWS):
            return self._start
        packed = _pack(file, np.sort(self._items.members(np.array(shown))), self._redact)
        if is_on_first:
            packed.holds += " Page 1 saves them all."
        return packed


def _pack(file: DecisionFile, rows: Indices, redact: Callable[[str], str]) -> PackedFile:
    """Returns these rows of the file as the command writes them, but with `redact` on each name."""
    with TemporaryDirectory() as folder:
        path = Path(folder, file.name)
        file.write(rows, path)
        text = path.read_bytes().decode("utf-8-sig")
    cells, width = _CELL.findall(text), text[: text.index("\r\n")].count(",") + 1
    columns = {cells[at]: cells[width + at :: width] for at in range(width)}

    @cache
    def redacted(cell: str) -> str:
        """Returns a cell without what is private in it."""
        name = _text_of(cell)
        return cell if redact(name) == name else _cell_of(redact(name))

    names = {title: list(map(redacted, columns[title])) for title in _NAMES if title in columns}
    holds = f"The saved file has all {counted(file.rows, file.noun)}."
    if len(rows) < file.rows:
        holds = (
            f"The saved file has only this page's {len(rows):,} of the "
            f"{counted(file.rows, file.noun)}."
        )
    if any(column != columns[title] for title, column in names.items()):
        holds += " Its names lack their folders and signatures, as on the page."
    answers = zip(columns[file.id_column], columns["decision"], columns["comment"], strict=True)
    packed = gzip.compress(msgspec.json.encode(columns | names), compresslevel=4, mtime=0)
    return PackedFile(
        name=file.name,
        id_column=file.id_column,
        holds=holds,
        columns=base64.b64encode(packed).decode(),
        earlier={id: list(map(_text_of, answer)) for id, *answer in answers if any(answer)},
    )


def _text_of(cell: str) -> str:
    """Returns the text that a CSV cell stands for."""
    return read_text(cell[1:-1].replace('""', '"') if cell.startswith('"') else cell)


def _cell_of(text: str) -> str:
    """Returns a text as a quoted CSV cell that a spreadsheet cannot take for a formula."""
    return '"{}"'.format(str(guard_formula(text)).replace('"', '""'))
