"""Findings as a CSV file whose text a spreadsheet cannot take for a formula."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Progress, StrPath
from boxscore.qa.report.findings import ROWS_AT_A_TIME, Finding, Findings
from boxscore.qa.report.output import whole_file

# Some locales split cells at semicolons or tabs, so what follows those starts a cell too.
_FORMULA_START = re.compile(
    r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*+[-=+@\uff0d\uff1d\uff0b\uff20])|^(?=[\t\r])"
)
_EDGES = ("left", "top", "right", "bottom")


def write_findings(
    findings: Findings, format: str, path: StrPath, progress: Progress | None
) -> None:
    numbers = LAYOUTS[format].coordinates
    parts = {"reference_box": numbers, "candidate_box": numbers, "move": _EDGES}
    header = [
        name if part is None else f"{name.removesuffix('_box')}_{part}"
        for name in Finding._fields
        for part in parts.get(name, [None])
    ]
    # Excel needs the byte order mark to read UTF-8.
    with whole_file(path, "utf-8-sig") as file:
        writer = csv.writer(file, delimiter="\t" if Path(path).suffix.lower() == ".tsv" else ",")
        writer.writerow(header)
        for start in range(0, len(findings), ROWS_AT_A_TIME):
            some = findings[start : start + ROWS_AT_A_TIME]
            writer.writerows(_rows(some, len(numbers)))
            if progress:
                progress(start + len(some), len(findings))


def _rows(findings: Iterable[Finding], width: int) -> Iterator[list[object]]:
    for finding in findings:
        *names, reference, candidate = finding[: Finding._fields.index("confidence")]
        *scores, grade, move, cause = finding[len(names) + 2 :]
        yield [
            *(_as_text(name) if isinstance(name, str) else name for name in names),
            *_numbers(reference, width),
            *_numbers(candidate, width),
            *_numbers(scores, len(scores)),
            grade,
            *_numbers(move, len(_EDGES)),
            cause,
        ]


@lru_cache(maxsize=1 << 12)
def _as_text(text: str) -> str:
    return _FORMULA_START.sub("'", text)


def _numbers(values: Any, width: int) -> list[str]:
    """Twelve digits hide the rounding of x + w, and keep any that a file gave."""
    if values is None:
        return [""] * width
    return ["" if value is None else f"{value:.12g}" for value in values]
