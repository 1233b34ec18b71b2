"""What the outcomes of a comparison and of a check have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from boxscore.core.findings import FindingKeys, FindingTable
from boxscore.core.types import Indices, Progress, StrPath
from boxscore.core.vocabulary import require_one_of
from boxscore.output.arrow import save_parquet
from boxscore.output.files import check_output
from boxscore.qa.alignment import Alignment
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.findings_csv import write_findings
from boxscore.qa.report.findings_json import write_json

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import Gallery, Summary

TOP = 10
TOOLS = {"label-studio": "JSON", "cvat": "XML"}


def findings_content(path: StrPath, tool: str | None) -> str:
    if tool is None:
        return {".json": "JSON", ".parquet": "Parquet"}.get(Path(path).suffix.lower(), "CSV")
    require_one_of(TOOLS, tool, "format")
    return TOOLS[tool]


@dataclass(frozen=True, eq=False, repr=False)
class Review(ABC):
    """Findings, views of them, and files. Each view is computed when first used."""

    alignment: Alignment

    @property
    @abstractmethod
    def _table(self) -> FindingTable: ...

    @property
    @abstractmethod
    def findings(self) -> Findings: ...

    @property
    @abstractmethod
    def ranked_images(self) -> Indices:
        """The indices in `alignment.images.name` of those with findings, worst first."""

    @abstractmethod
    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """The summary, ready for JSON. `top` bounds the rankings."""

    @abstractmethod
    def _page(self) -> "tuple[Summary, Gallery]": ...

    @property
    def format(self) -> str:
        """That of the findings' boxes: `xyxy`, or `cxcywhr` if any box is rotated."""
        return self.alignment.box_format

    @property
    def counts(self) -> dict[str, int]:
        """The number of findings of each kind."""
        return self.findings.counts

    def write_csv(self, path: StrPath, *, progress: Progress | None = None) -> None:
        """Writes every finding as a row that is safe to open in a spreadsheet."""
        check_output(path, "CSV", self.alignment.files)
        write_findings(self.findings, self.format, path, progress)

    def write_findings(
        self, path: StrPath, format: str | None = None, *, progress: Progress | None = None
    ) -> list[str]:
        """Writes CSV, JSON or Parquet, as the extension says.

        With "label-studio" or "cvat" as `format`, it writes boxes that the tool imports, and
        returns notes on how.
        """
        content = findings_content(path, format)
        check_output(path, content, self.alignment.files)
        if format:
            # This loads the writers of the file formats, which few commands need.
            from boxscore.qa.report.findings_for_tools import write_for_tool

            return write_for_tool(self.findings, format, Path(path))
        if content == "Parquet":
            save_parquet(self.findings.to_arrow(), path)
        elif content == "JSON":
            write_json(self.findings, path)
        else:
            write_findings(self.findings, self.format, path, progress)
        return []

    def write_html(
        self, path: StrPath, *, images: StrPath | None = None, progress: Progress | None = None
    ) -> None:
        """Writes one self-contained page. With a folder of `images`, boxes are drawn on them."""
        from boxscore.qa.report.html.page import write_page

        write_page(path, *self._page(), images, progress)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self.as_dict() == other.as_dict() and self.findings == other.findings

    @cached_property
    def _keys(self) -> FindingKeys:
        """In no particular order, which counting does not need."""
        return self._table.keys()

    @cached_property
    def _findings_per_picture(self) -> Indices:
        alignment = self.alignment
        return np.bincount(
            alignment.images.number[self._keys.image], None, len(alignment.distinct.images)
        )
