"""Prints summaries. Whatever comes from a file is printed as plain text, never as markup."""

import io
import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from boxscore.cli.terminal import printable
from boxscore.core.tally import Tally

Cell: TypeAlias = str | int | float | None

TALLY_HEADER = ("tp", "fp", "fn", "precision", "recall", "F1", "mean IoU")
_UNLIMITED_WIDTH = 1000


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2))


def tally_cells(tally: Tally) -> list[Cell]:
    return list(tally.as_dict().values())


class Printer:
    """Blocks of text and tables, with a blank line between them."""

    def __init__(self) -> None:
        from rich.console import Console

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        width = None if sys.stdout.isatty() else _UNLIMITED_WIDTH
        self._console = Console(markup=False, emoji=False, highlight=False, width=width)
        # Left alone, rich exits with status 1, which means a failed gate.
        self._console.on_broken_pipe = _raise_broken_pipe  # type: ignore[method-assign]
        self._is_first = True

    def lines(self, lines: Iterable[str], style: str = "") -> None:
        if text := "\n".join(map(printable, lines)):
            self._block(text, style=style, soft_wrap=True)

    def hints(self, messages: Iterable[str]) -> None:
        self.lines([f"Check this first: {message}" for message in messages], "bold yellow")

    def notes(self, notes: Iterable[str]) -> None:
        self.lines([f"Note: {note}" for note in notes])

    def table(self, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        from rich.table import Table

        if not rows:
            return
        table = Table(box=None, pad_edge=False, header_style="bold")
        for title, first in zip(header, rows[0], strict=True):
            if isinstance(first, str):
                table.add_column(title, overflow="fold")
            else:
                table.add_column(title, justify="right", no_wrap=True)
        for row in rows:
            table.add_row(*map(_text, row))
        self._block(table)

    def _block(self, content: object, **options: Any) -> None:
        if not self._is_first:
            self._console.print()
        self._is_first = False
        self._console.print(content, **options)


def _raise_broken_pipe() -> None:
    raise BrokenPipeError


def ranking_title(title: str, shown: int, total: int) -> str:
    return title if shown >= total else f"{title} ({shown:,} of {total:,})"


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return printable(cell)
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else f"{cell:.4f}"
