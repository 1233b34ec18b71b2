"""Columns as a CSV file whose text a spreadsheet cannot take for a formula."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from boxscore.core.cells import guard_formula
from boxscore.core.columns import Categorical
from boxscore.core.types import StrPath
from boxscore.output.files import whole_file
from boxscore.output.texts import name_texts

Cells = Categorical | list[str]
"""Names, or numbers that are text already."""


def write_spreadsheet(
    path: StrPath, header: Sequence[str], batches: Iterable[Sequence[Cells]]
) -> None:
    """Each batch is the columns of some rows. `csv.writer` would look at every character."""
    delimiter = "\t" if Path(path).suffix.lower() == ".tsv" else ","
    cell = partial(_cell, re.compile(f'[{delimiter}"\r\n]').search)
    # Excel needs the byte order mark to read UTF-8.
    with whole_file(path, "utf-8-sig") as file:
        file.write(delimiter.join(map(cell, header)) + "\r\n")
        for batch in batches:
            texts = (
                name_texts(one, cell) if isinstance(one, Categorical) else one for one in batch
            )
            file.write("\r\n".join([*map(delimiter.join, zip(*texts, strict=True)), ""]))


def _cell(needs_quotes: Callable[[str], object], value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = str(guard_formula(value))
    return '"{}"'.format(text.replace('"', '""')) if needs_quotes(text) else text
