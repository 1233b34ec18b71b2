"""Columns as a CSV file whose text a spreadsheet cannot take for a formula."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from boxscore.core.columns import Coded
from boxscore.core.types import StrPath
from boxscore.parsing.cells import as_text
from boxscore.parsing.texts import name_texts
from boxscore.qa.output import whole_file

Cells = Coded | list[str]
"""Names, or numbers that are text already."""


def write_spreadsheet(
    path: StrPath, header: Sequence[str], batches: Iterable[Sequence[Cells]]
) -> None:
    """Each batch is the columns of some rows. `csv.writer` would look at every character."""
    delimiter = "\t" if Path(path).suffix.lower() == ".tsv" else ","
    cell = partial(_cell, re.compile(f'[{delimiter}"\r\n]').search)
    # Excel needs the byte order mark to read UTF-8.
    with whole_file(path, "utf-8-sig") as file:
        file.write(delimiter.join(header) + "\r\n")
        for batch in batches:
            texts = (name_texts(one, cell) if isinstance(one, Coded) else one for one in batch)
            file.write("\r\n".join([*map(delimiter.join, zip(*texts, strict=True)), ""]))


def _cell(needs_quotes: Callable[[str], object], value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = str(as_text(value))
    return '"{}"'.format(text.replace('"', '""')) if needs_quotes(text) else text
