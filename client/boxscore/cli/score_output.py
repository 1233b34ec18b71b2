"""Writes the result of `boxscore score` as a table, CSV or JSON."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np

from boxscore.core.results import ScoreResult

NamedArrays = dict[str, Any]
"""Arrays by name, such as the columns of the output."""

ROWS_AT_A_TIME = 1 << 14
"""How many rows are turned into text at once, which bounds the memory that output takes."""


def columns_of(result: ScoreResult, coordinates: tuple[str, ...]) -> NamedArrays:
    """Returns the output's columns by title: the scores, the losses, the gradients and the grade.

    `coordinates` names the numbers of a box, for the titles of the gradients.
    """
    columns: NamedArrays = dict(result.scores)
    columns |= {f"{name}_loss": values for name, values in result.losses.items()}
    for name, table in result.gradients.items():
        columns |= {f"{name}_d_{n}": column for n, column in zip(coordinates, table.T, strict=True)}
    return columns | {"grade": result.grades}


def write_table(columns: NamedArrays) -> None:
    """Prints the columns as an aligned table, with six decimals."""
    widths = [max(len(name), 9) for name in columns]
    print("  ".join(name.rjust(width) for name, width in zip(columns, widths, strict=True)))
    template = "  ".join(
        f"%{width}{'.6f' if column.dtype.kind == 'f' else 's'}"
        for column, width in zip(columns.values(), widths, strict=True)
    )
    for rows in _in_slices(columns, np.ndarray.tolist):
        print("\n".join([template % row for row in rows]))


def write_csv(columns: NamedArrays) -> None:
    """Prints the columns as CSV with a header.

    No cell needs quotes, so each row is made from a JSON array: msgspec formats numbers ten times
    as fast as the csv module.
    """
    print(",".join(columns))
    for rows in _in_slices(columns, _spelled_out):
        text = msgspec.json.encode(list(rows)).decode()
        print(text[2:-2].replace("],[", "\n").replace('"', ""))


def write_json(document: NamedArrays) -> None:
    """Prints the arrays as one JSON object, with null for NaN and infinity."""
    print(msgspec.json.encode(document, enc_hook=np.ndarray.tolist).decode())


def _in_slices(
    columns: NamedArrays, as_list: Callable[[Any], list[Any]]
) -> Iterator[Iterator[Any]]:
    """Yields the table in slices, each an iterator of rows. `as_list` converts a column's slice."""
    for start in range(0, max(map(len, columns.values())), ROWS_AT_A_TIME):
        cut = (as_list(column[start : start + ROWS_AT_A_TIME]) for column in columns.values())
        yield zip(*cut, strict=True)


def _spelled_out(column: Any) -> list[Any]:
    """Returns the column as a list, with the strings "nan" and "inf" for what JSON cannot hold."""
    cells: list[Any] = column.tolist()
    if column.dtype.kind == "f":
        for index in np.flatnonzero(~np.isfinite(column)).tolist():
            cells[index] = str(cells[index])
    return cells
