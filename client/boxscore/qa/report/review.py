"""The base class of the results of `compare` and `check`, which both list findings."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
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
from boxscore.qa.report.since import Since
from boxscore.qa.report.track_findings import TrackFindings

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import ReviewItems, Summary

TOP = 10
"""How many rows a ranking has by default."""
TOOLS = {"label-studio": "JSON", "cvat": "XML"}
"""The labeling tools that findings can be written for, with the type of file that each imports."""


def findings_content(path: StrPath, tool: str | None) -> str:
    """Returns the type of file, such as "CSV" or "XML", that findings are written as.

    The labeling `tool` decides if there is one, and otherwise the path's extension.
    """
    if tool is None:
        return {".json": "JSON", ".parquet": "Parquet"}.get(Path(path).suffix.lower(), "CSV")
    require_one_of(TOOLS, tool, "format")
    return TOOLS[tool]


@dataclass(frozen=True, eq=False, repr=False)
class Review(ABC):
    """A result that has findings, and can write them to files.

    Each view is computed on first use.
    """

    alignment: Alignment
    """The boxes that were judged and those they were judged by, on one table of images."""
    since: Since | None = field(default=None, kw_only=True)
    """What has changed since the earlier findings, or None if none were given."""

    @property
    @abstractmethod
    def _table(self) -> FindingTable:
        """The findings as arrays, with the boxes that they point to."""

    @property
    @abstractmethod
    def findings(self) -> Findings:
        """The list of all findings."""

    @property
    @abstractmethod
    def ranked_images(self) -> Indices:
        """The rows of `alignment.images` that have findings, worst first."""

    @abstractmethod
    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """Returns the summary, ready for JSON.

        Each ranking has at most `top` rows, or all if None.
        """

    @abstractmethod
    def _page(self) -> "tuple[Summary, ReviewItems]":
        """Builds what the HTML page shows: the summary at its top, and the findings to review."""

    @property
    def format(self) -> str:
        """The box format of the findings: `xyxy`, or `cxcywhr` if any box is rotated."""
        return self.alignment.box_format

    @property
    def counts(self) -> dict[str, int]:
        """The number of findings of each kind."""
        return self.findings.counts

    @cached_property
    def track_findings(self) -> TrackFindings:
        """The findings of one kind on consecutive frames of one track, joined into one row.

        It is empty if no image is a frame of a video.
        """
        return TrackFindings(self.findings, self._table, is_comparison=False)

    def write_csv(self, path: StrPath, *, progress: Progress | None = None) -> None:
        """Writes every finding as a row that is safe to open in a spreadsheet."""
        check_output(path, "CSV", self.alignment.files)
        write_findings(self.findings, self.format, path, progress)

    def write_findings(
        self, path: StrPath, format: str | None = None, *, progress: Progress | None = None
    ) -> list[str]:
        """Writes every finding as CSV, JSON or Parquet, as the path's extension says.

        With "label-studio" or "cvat" as `format`, it writes boxes that this tool imports, and
        returns notes on how to import them. For video, it writes a box for each track finding.
        """
        content = findings_content(path, format)
        check_output(path, content, self.alignment.files)
        if format:
            # This loads the writers of the file formats, which few commands need.
            from boxscore.qa.report.findings_for_tools import write_for_tool

            return write_for_tool(self.findings, self.track_findings, format, Path(path))
        if content == "Parquet":
            save_parquet(self.findings.to_arrow(), path)
        elif content == "JSON":
            write_json(self.findings, path)
        else:
            write_findings(self.findings, self.format, path, progress)
        return []

    def write_html(
        self,
        path: StrPath,
        *,
        images: StrPath | None = None,
        all_images: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Writes the summary and the findings as one self-contained HTML page.

        Boxes are drawn on the image files in the folder `images`, if it is given. With
        `all_images`, every image is shown, on further linked pages if need be.
        """
        from boxscore.qa.report.html.changes import add_changes
        from boxscore.qa.report.html.content import DecisionFile
        from boxscore.qa.report.html.page import write_page
        from boxscore.qa.report.html.track_items import join_by_track

        def write_rows(rows: Indices, to: Path) -> None:
            """Writes the findings at these positions as CSV."""
            write_findings(self.findings.take(rows), self.format, to, None)

        summary, items = self._page()
        if self.track_findings:
            items = join_by_track(summary, items, self.findings, self.track_findings)
        if since := self.since:
            add_changes(summary, since.as_dict(), (one._asdict() for one in since.fixed_findings))
        file = DecisionFile("findings.csv", "finding", "id", len(self.findings), write_rows)
        write_page(path, summary, items._replace(file=file), images, progress, all_images)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self.as_dict() == other.as_dict() and self.findings == other.findings

    @cached_property
    def _keys(self) -> FindingKeys:
        """Each finding's image, kind and classes as arrays. They are unsorted, to count quickly."""
        return self._table.keys()

    @cached_property
    def _findings_per_image(self) -> Indices:
        """The number of findings on each distinct image."""
        alignment = self.alignment
        return np.bincount(
            alignment.images.number[self._keys.image], None, len(alignment.distinct.images)
        )
