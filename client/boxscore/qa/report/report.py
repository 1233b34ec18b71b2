"""What `compare` returns."""

from boxscore.core.types import Progress, StrPath
from boxscore.qa.report.output import check_output, whole_file
from boxscore.qa.report.spreadsheet import write_findings
from boxscore.qa.report.summary import Summary


class Report(Summary):
    """The outcome of comparing two annotation sets, and the files that are written from it."""

    @property
    def tp(self) -> int:
        return self.totals.tp

    @property
    def fp(self) -> int:
        return self.totals.fp

    @property
    def fn(self) -> int:
        return self.totals.fn

    @property
    def precision(self) -> float | None:
        return self.totals.precision

    @property
    def recall(self) -> float | None:
        return self.totals.recall

    @property
    def f1(self) -> float | None:
        return self.totals.f1

    @property
    def mean_iou(self) -> float | None:
        return self.totals.mean_iou

    def write_csv(self, path: StrPath, *, progress: Progress | None = None) -> None:
        """Writes every finding as a row that is safe to open in a spreadsheet."""
        check_output(path, "CSV", self.alignment.files)
        write_findings(self.findings, self.format, path, progress)

    def write_html(
        self, path: StrPath, *, images: StrPath | None = None, progress: Progress | None = None
    ) -> None:
        """Writes one self-contained page. With a folder of `images`, boxes are drawn on them."""
        from boxscore.qa.report.html.page import render_page  # Pillow is slow to load.

        check_output(path, "HTML", self.alignment.files)
        page = render_page(self, images, progress)
        with whole_file(path, "utf-8") as file:
            file.write(page)

    def __repr__(self) -> str:
        return f"<Report tp={self.tp:,} fp={self.fp:,} fn={self.fn:,} findings={self.findings!r}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Report):
            return NotImplemented
        return self.as_dict() == other.as_dict() and self.findings == other.findings
