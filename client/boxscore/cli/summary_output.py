"""Prints summaries. Whatever comes from a file is printed as plain text, never as markup."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from boxscore.cli.terminal import printable
from boxscore.core.attributes import AttributeScore
from boxscore.core.tally import Tally
from boxscore.qa.report.review import TOP
from boxscore.qa.report.scorecards import Scorecard

Cell: TypeAlias = str | int | float | None
"""The value of one cell of a printed table. None is shown as a dash."""

TALLY_HEADER = ("tp", "fp", "fn", "precision", "recall", "F1", "mean IoU")
"""The titles of the columns that `tally_cells` fills."""
SCREEN_LINES, SCREEN_COLUMNS = 34, 120
"""The size of the terminal, in characters, that a summary is meant to fit."""
FEWEST_ROWS, MOST_HINTS, MOST_NOTES = 3, 3, 8
"""The fewest rows that a ranking is cut to, and the most hints and notes that are printed."""
MOST_ATTRIBUTES = 3
"""The most attributes whose accuracy is printed beside each annotator."""
_UNLIMITED_WIDTH = 1000
"""The width that is assumed when the output is no terminal, so that no line is wrapped."""


class _Result(Protocol):
    """Any result of annotation QA that can give its summary for JSON."""

    def as_dict(self, top: int | None) -> dict[str, Any]:
        """Returns the summary, ready for JSON, with at most `top` rows in each ranking."""


class _Block(NamedTuple):
    """One paragraph or table of a summary, with its height in lines and its style in rich."""

    content: Any
    height: int
    style: str = ""
    is_joined: bool = False
    """Whether the block follows the one above without a blank line."""


def print_json(document: dict[str, Any]) -> None:
    """Prints a document as indented JSON."""
    print(json.dumps(document, indent=2))


def tally_cells(tally: Tally) -> list[Cell]:
    """Returns a tally's counts and rates as table cells, in the order of TALLY_HEADER."""
    return list(tally.as_dict().values())


def print_summary(
    result: _Result, describe: "Callable[[Printer, int], None]", as_json: bool, top: int | None
) -> None:
    """Prints a result as JSON, or else as the text that `describe` adds to a printer.

    `top` limits the rows of each ranking. None means ten in JSON, and as many as fit a screen in
    text.
    """
    if as_json:
        print_json(result.as_dict(TOP if top is None else top))
    else:
        print_to_fit_screen(describe, top)


def print_to_fit_screen(describe: "Callable[[Printer, int], None]", top: int | None) -> None:
    """Prints the summary that `describe` adds to a printer, given the rows for each ranking.

    Those are `top`, or if that is None the most, from 3 to 10, that keep the summary on one screen.
    """
    for rows in range(TOP, FEWEST_ROWS - 1, -1) if top is None else [top]:
        describe(printer := Printer(), rows)
        if printer.height <= SCREEN_LINES:
            break
    printer.show()


class Printer:
    """Collects paragraphs and tables, and then prints them with blank lines between."""

    def __init__(self) -> None:
        self._blocks: list[_Block] = []

    @property
    def height(self) -> int:
        """How many lines everything collected so far takes on the screen."""
        return sum(block.height + (not block.is_joined) for block in self._blocks) - 1

    def show(self) -> None:
        """Prints everything that was collected to standard output."""
        from rich.console import Console

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        width = None if sys.stdout.isatty() else _UNLIMITED_WIDTH
        console = Console(markup=False, emoji=False, highlight=False, width=width)
        # Left alone, rich exits with status 1, which here means that a rule failed.
        console.on_broken_pipe = _raise_broken_pipe  # type: ignore[method-assign]
        for at, (content, _, style, is_joined) in enumerate(self._blocks):
            if at and not is_joined:
                console.print()
            console.print(content, style=style, soft_wrap=isinstance(content, str))

    def lines(self, lines: Iterable[str], style: str = "", joined: bool = False) -> None:
        """Adds a paragraph, unless it is empty. If `joined`, no blank line comes before it."""
        if texts := list(map(printable, lines)):
            height = sum(1 + len(text) // SCREEN_COLUMNS for text in texts)
            self._blocks.append(_Block("\n".join(texts), height, style, joined))

    def hints(self, messages: Sequence[str]) -> None:
        """Adds the first few hints, each after "Check this first", and counts the rest."""
        self.lines(_prefixed("Check this first", messages, MOST_HINTS), "bold yellow")

    def notes(self, notes: Sequence[str]) -> None:
        """Adds the first few notes directly under the last block, and counts the rest."""
        self.lines(_prefixed("Note", notes, MOST_NOTES), joined=True)

    def counts(self, title: str, counts: Mapping[str, int], meanings: Mapping[str, str]) -> None:
        """Adds a table of each kind that occurs, with its count and its meaning."""
        rows = [(kind, count, meanings[kind]) for kind, count in counts.items() if count]
        self.table([title, "count", ""], rows)

    def attributes(self, scores: Mapping[str, AttributeScore], top: int) -> None:
        """Adds a table of the `top` least accurate attributes, each with its commonest mistake."""
        ranked = sorted(scores.items(), key=lambda item: (not item[1].compared, item[1].accuracy))
        self.table(
            [
                ranking_title("attribute", top, len(scores)),
                "compared",
                "agreed",
                "accuracy",
                "most confused",
            ],
            [
                [
                    name,
                    one.compared,
                    one.agreed,
                    one.accuracy,
                    "".join(map(str, one.confusions[:1])),
                ]
                for name, one in ranked[:top]
            ],
        )

    def scorecards(self, cards: Sequence[Scorecard], top: int, title: str = "annotator") -> None:
        """Adds a table of the first `top` annotators, with their rates and typical mistakes."""
        names = list(cards[0].attributes)[:MOST_ATTRIBUTES] if cards else []
        self.table(
            [
                ranking_title(title, top, len(cards)),
                "images",
                *TALLY_HEADER[3:],
                *map(printable, names),
                "typical mistake",
            ],
            [
                [
                    one.name,
                    one.images,
                    *tally_cells(one.tally)[3:],
                    *(one.attributes[name].accuracy for name in names),
                    one.typical or "",
                ]
                for one in cards[:top]
            ],
        )

    def table(self, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        """Adds a table, unless it has no rows. Columns of numbers are aligned to the right."""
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
            table.add_row(*map(_cell_text, row))
        self._blocks.append(_Block(table, 1 + len(rows)))


def _prefixed(title: str, texts: Sequence[str], most: int) -> list[str]:
    """Returns up to `most` texts, each after the title, and a last line that counts the rest."""
    rest = [f"{len(texts) - most:,} more, which --json gives."] if len(texts) > most else []
    return [f"{title}: {text}" for text in (*texts[:most], *rest)]


def _raise_broken_pipe() -> None:
    """Raises BrokenPipeError, in place of rich's own handling of a closed pipe."""
    raise BrokenPipeError


def ranking_title(title: str, shown: int, total: int) -> str:
    """Returns a table's title, with a count such as "(5 of 80)" if not all rows are shown."""
    return title if shown >= total else f"{title} ({shown:,} of {total:,})"


def _cell_text(cell: Cell) -> str:
    """Writes a table cell: an integer with commas, a float with four decimals, and None as "-"."""
    if isinstance(cell, str):
        return printable(cell)
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else f"{cell:.4f}"
