"""Writes findings as a CSV file, with a column for each coordinate."""

from collections.abc import Iterator

import numpy as np

from boxscore.core.columns import Categorical, Column, Tuples
from boxscore.core.layouts import EDGES, LAYOUTS
from boxscore.core.types import Progress, StrPath
from boxscore.output.texts import number_texts, rounded_texts
from boxscore.qa.report.findings import Finding, Findings


def write_findings(
    findings: Findings, box_format: str, path: StrPath, progress: Progress | None
) -> None:
    """Writes each finding as a CSV row. `box_format` decides the titles of the coordinates."""
    from boxscore.output.spreadsheet import write_spreadsheet  # Few commands need writers.

    numbers = LAYOUTS[box_format].coordinates
    parts = {"reference_box": numbers, "candidate_box": numbers, "move": EDGES}
    header = [
        name if part is None else f"{name.removesuffix('_box')}_{part}"
        for name in Finding._fields
        for part in parts.get(name, [None])
    ]
    write_spreadsheet(path, header, (list(_cells(one)) for one in findings.batches(progress)))


def _cells(columns: dict[str, Column]) -> Iterator[Categorical | list[str]]:
    """Yields the CSV columns of a batch of findings, with a column for each coordinate."""
    for name, column in columns.items():
        if isinstance(column, Categorical):
            yield column
        elif isinstance(column, Tuples):
            yield from map(rounded_texts, np.where(column.is_present, column.table.T, np.nan))
        else:
            yield number_texts(column) if name == "suspicion" else rounded_texts(column)
