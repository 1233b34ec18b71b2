"""Prints summaries. Whatever comes from a file is printed as plain text, never as markup."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from boxscore.cli.terminal import printable
from boxscore.core.tally import Tally
from boxscore.qa.report.review import TOP
from boxscore.qa.report.scorecards import Scorecard

Cell: TypeAlias = str | int | float | None

TALLY_HEADER = ("tp", "fp", "fn", "precision", "recall", "F1", "mean IoU")
SCREEN_LINES, SCREEN_COLUMNS = 34, 120
FEWEST_ROWS, MOST_HINTS, MOST_NOTES = 3, 3, 8
_UNLIMITED_WIDTH = 1000


class _Outcome(Protocol):
    def as_dict(self, top: int | None) -> dict[str, Any]: ...


class _Block(NamedTuple):
    content: Any
    height: int
    style: str = ""
    is_joined: bool = False


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2))


def tally_cells(tally: Tally) -> list[Cell]:
    return list(tally.as_dict().values())


def print_summary(
    outcome: _Outcome, describe: "Callable[[Printer, int], None]", as_json: bool, top: int | None
) -> None:
    if as_json:
        print_json(outcome.as_dict(TOP if top is None else top))
    else:
        print_fitted(describe, top)


def print_fitted(describe: "Callable[[Printer, int], None]", top: int | None) -> None:
    """Without `top`, the rankings get as many rows as leave the whole on one screen."""
    for rows in range(TOP, FEWEST_ROWS - 1, -1) if top is None else [top]:
        describe(printer := Printer(), rows)
        if printer.height <= SCREEN_LINES:
            break
    printer.show()


class Printer:
    """Gathers blocks of text and tables, to show with a blank line between them."""

    def __init__(self) -> None:
        self._blocks: list[_Block] = []

    @property
    def height(self) -> int:
        return sum(block.height + (not block.is_joined) for block in self._blocks) - 1

    def show(self) -> None:
        from rich.console import Console

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        width = None if sys.stdout.isatty() else _UNLIMITED_WIDTH
        console = Console(markup=False, emoji=False, highlight=False, width=width)
        # Left alone, rich exits with status 1, which means a failed gate.
        console.on_broken_pipe = _raise_broken_pipe  # type: ignore[method-assign]
        for at, (content, _, style, is_joined) in enumerate(self._blocks):
            if at and not is_joined:
                console.print()
            console.print(content, style=style, soft_wrap=isinstance(content, str))

    def lines(self, lines: Iterable[str], style: str = "", joined: bool = False) -> None:
        """`joined` lines belong to the block above."""
        if texts := list(map(printable, lines)):
            height = sum(1 + len(text) // SCREEN_COLUMNS for text in texts)
            self._blocks.append(_Block("\n".join(texts), height, style, joined))

    def hints(self, messages: Sequence[str]) -> None:
        self.lines(_first("Check this first", messages, MOST_HINTS), "bold yellow")

    def notes(self, notes: Sequence[str]) -> None:
        self.lines(_first("Note", notes, MOST_NOTES), joined=True)

    def counts(self, title: str, counts: Mapping[str, int], meanings: Mapping[str, str]) -> None:
        rows = [(kind, count, meanings[kind]) for kind, count in counts.items() if count]
        self.table([title, "count", ""], rows)

    def scorecards(self, cards: Sequence[Scorecard], top: int, title: str = "annotator") -> None:
        self.table(
            [ranking_title(title, top, len(cards)), "images", *TALLY_HEADER[3:], "typical mistake"],
            [
                [one.name, one.images, *tally_cells(one.tally)[3:], one.typical or ""]
                for one in cards[:top]
            ],
        )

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
        self._blocks.append(_Block(table, 1 + len(rows)))


def _first(title: str, texts: Sequence[str], most: int) -> list[str]:
    rest = [f"{len(texts) - most:,} more, which --json gives."] if len(texts) > most else []
    return [f"{title}: {text}" for text in (*texts[:most], *rest)]


def _raise_broken_pipe() -> None:
    raise BrokenPipeError


def ranking_title(title: str, shown: int, total: int) -> str:
    return title if shown >= total else f"{title} ({shown:,} of {total:,})"


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return printable(cell)
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else f"{cell:.4f}"
