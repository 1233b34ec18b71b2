"""Findings as a JSON list, one to a line."""

import json
from itertools import chain

from boxscore.core.types import StrPath
from boxscore.qa.output import whole_file
from boxscore.qa.report.findings import Findings


def write_json(findings: Findings, path: StrPath) -> None:
    with whole_file(path, "utf-8") as file:
        lines = (
            f"{',' * bool(at)}\n{json.dumps(one.as_dict())}" for at, one in enumerate(findings)
        )
        file.writelines(chain("[", lines, "\n]\n"))
