"""Writes columns as a CSV file whose text a spreadsheet cannot take for a formula."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from boxscore.core.cells import guard_formula
from boxscore.core.columns import Categorical
from boxscore.core.types import StrPath
from boxscore.output.files import whole_file
from boxscore.output.texts import categorical_texts

Cells = Categorical | list[str]
"""One column of a batch: categorical values to be escaped, or numbers that are already text."""


def write_spreadsheet(
    path: StrPath, header: Sequence[str], batches: Iterable[Sequence[Cells]]
) -> None:
    """Writes a CSV file, or a tab-separated one if the path ends in ".tsv".

    Each batch holds all columns of some rows. `csv.writer` is not used because it would inspect
    every character, while this escapes each distinct value once.
    """
    delimiter = "\t" if Path(path).suffix.lower() == ".tsv" else ","
    cell = partial(_cell_text, re.compile(f'[{delimiter}"\r\n]').search)
    # Excel needs the byte order mark to read UTF-8.
    with whole_file(path, "utf-8-sig") as file:
        file.write(delimiter.join(map(cell, header)) + "\r\n")
        for batch in batches:
            texts = (
                categorical_texts(one, cell) if isinstance(one, Categorical) else one
                for one in batch
            )
            file.write("\r\n".join([*map(delimiter.join, zip(*texts, strict=True)), ""]))


def _cell_text(needs_quotes: Callable[[str], object], value: object) -> str:
    """Returns a value as a CSV cell: guarded against formulas, quoted if needed, "" for None."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = str(guard_formula(value))
    return '"{}"'.format(text.replace('"', '""')) if needs_quotes(text) else text
