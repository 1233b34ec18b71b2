"""The result of `merge`: one set of annotations, and where its annotators differed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from boxscore.core.types import Progress, StrPath
from boxscore.core.wording import counted
from boxscore.hints.search import Hint
from boxscore.output.files import check_output
from boxscore.qa.alignment.matcher import Deferred
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.report.disputes import Disputes
from boxscore.qa.report.ranking import Ranking
from boxscore.qa.report.review import TOP
from boxscore.qa.report.scorecards import Scorecard


@dataclass(frozen=True, eq=False, repr=False)
class Merged:
    """One set made from several annotators' work, with their disputes and scorecards."""

    annotations: AnnotationSet
    """The merged set. A box's confidence is the share of its image's annotators who drew it."""
    disputes: Disputes
    """The objects that some annotators did not draw, or gave another class or value."""
    notes: Sequence[str]
    """Sentences on what was left out or assumed."""
    _ranking: Deferred[Ranking]
    """The scoring of each annotator against the others, which runs when first asked for."""

    @property
    def annotators(self) -> list[Scorecard]:
        """A scorecard of each annotator against the consensus of the others, worst first."""
        return self._ranking.value.annotators

    @property
    def hints(self) -> list[Hint]:
        """Conventions in which the worst annotators seem to differ from the others."""
        return self._ranking.value.hints

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """Returns the summary, ready for JSON, with at most `top` disputes, or all if None."""
        return {
            "hints": [hint._asdict() for hint in self.hints],
            "boxes": len(self.annotations),
            "images": len(self.annotations.images),
            "unanimous": self.disputes.unanimous_boxes,
            "disputed": self.disputes.counts,
            "decided": self.disputes.decided,
            "lost": dict(self.annotations.unread),
            "notes": list(self.notes),
            "annotators": [one.as_dict() for one in self.annotators],
            "disputes": [one._asdict() for one in self.disputes[:top]],
        }

    def write_csv(self, path: StrPath, *, progress: Progress | None = None) -> None:
        """Writes every dispute as a row that is safe to open in a spreadsheet."""
        check_output(path, "CSV", self.annotations.files)
        self.disputes.write_csv(path, progress)

    def write_html(
        self,
        path: StrPath,
        *,
        images: StrPath | None = None,
        all_images: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Writes the disputes as one self-contained HTML page.

        Boxes are drawn on the image files in the folder `images`, if it is given. With
        `all_images`, every image is shown, on further linked pages if need be.
        """
        from boxscore.qa.report.html.dispute_items import open_to_decisions
        from boxscore.qa.report.html.page import write_page
        from boxscore.qa.report.html.summaries import merge_summary

        disputes = self.disputes
        items = open_to_decisions(
            disputes.review_items(),
            lambda rows: [one.dispute_id for one in disputes.take(rows)],
            lambda rows, to: disputes.take(rows).write_csv(to, None),
        )
        write_page(path, merge_summary(self.as_dict(0)), items, images, progress, all_images)

    def __repr__(self) -> str:
        return f"<Merged: {counted(len(self.annotations), 'box')}, {self.disputes!r}>"
