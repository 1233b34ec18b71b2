"""Writes findings as a JSON list, one to a line."""

import json

import numpy as np

from boxscore.core.columns import Categorical, Column, Tuples
from boxscore.core.types import StrPath
from boxscore.output.files import whole_file
from boxscore.output.texts import categorical_texts, number_texts
from boxscore.qa.report.findings import Finding, Findings

_LINE = "\n{" + ", ".join(f'"{name}": %s' for name in Finding._fields) + "}"
"""The template of one finding's JSON object, with %s for each field's value."""


def write_json(findings: Findings, path: StrPath) -> None:
    """Writes the findings as a JSON list of objects, in batches so that memory stays small."""
    with whole_file(path, "utf-8") as file:
        file.write("[")
        for at, columns in enumerate(findings.batches()):
            rows = zip(*map(_texts, columns.values()), strict=True)
            file.write(("," if at else "") + ",".join([_LINE % row for row in rows]))
        file.write("\n]\n")


def _texts(column: Column) -> list[str]:
    """Returns the JSON text of each value in a column. NaN and infinity become null."""
    if isinstance(column, Categorical):
        return categorical_texts(
            column, lambda one: str(one) if type(one) is int else json.dumps(one)
        )
    if isinstance(column, Tuples):
        table, is_present = column
        lists = map(", ".join, zip(*map(_texts, table[is_present].T), strict=True))
        return [f"[{next(lists)}]" if flag else "null" for flag in is_present.tolist()]
    return number_texts(np.where(np.isinf(column), np.nan, column), "null")
