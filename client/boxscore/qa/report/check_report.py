"""What `check` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boxscore.core.findings import FindingTable, count_kinds
from boxscore.core.rules import Rule, RuleValues, Verdict, judge
from boxscore.core.runs import best_rows
from boxscore.core.types import Floats, Indices
from boxscore.hints.search import Hint
from boxscore.qa.alignment.matcher import Deferred
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.meanings import CHECK_MEANINGS
from boxscore.qa.report.review import TOP, Review

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import Gallery, Summary


class SuspectImage(NamedTuple):
    image: str
    suspicion: float
    """That of its worst finding."""
    findings: int


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport(Review):
    """The outcome of checking one set. Its boxes are the findings' candidates."""

    _finding_table: FindingTable
    notes: Sequence[str]
    similar_classes: Sequence[Sequence[str]]
    """Groups of class names that differ only in spelling."""
    _suspicion: Floats
    _hints: Deferred[list[Hint]]
    _rules: Sequence[Rule]
    _has_model: bool

    @property
    def _table(self) -> FindingTable:
        return self._finding_table

    @cached_property
    def findings(self) -> Findings:
        """The most suspect first."""
        return Findings(self.alignment, self._table, CHECK_MEANINGS, self._suspicion)

    @cached_property
    def verdict(self) -> Verdict | None:
        """None if there were no rules."""
        return judge(self._rules, self._facts, empty_passes=False)

    @property
    def hints(self) -> list[Hint]:
        """Conventions in which the set and the predictions seem to differ."""
        return self._hints.value

    def worst_images(self, count: int | None = TOP) -> list[SuspectImage]:
        """The most suspect first. None gives all images, the clean ones last."""
        names, findings = self.alignment.distinct.images.name, self._findings_per_picture
        ranked, suspicion = self._ranked(self.alignment.images.number)
        ranked = ranked if count is None else ranked[: min(count, np.count_nonzero(findings))]
        columns = (column.tolist() for column in (ranked, suspicion[ranked], findings[ranked]))
        return [SuspectImage(names[at], *rest) for at, *rest in zip(*columns, strict=True)]

    @cached_property
    def ranked_images(self) -> Indices:
        ranked, _ = self._ranked(np.arange(len(self.alignment.images)))
        return ranked[: len(np.unique(self._keys.image))]

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        return {
            "hints": [hint._asdict() for hint in self.hints],
            "verdict": None if self.verdict is None else self.verdict.as_dict(),
            "findings": self.counts,
            "source": self.alignment.candidate.source,
            "boxes": len(self.alignment.candidate),
            "images": len(self.alignment.distinct.images),
            "similar_classes": list(map(list, self.similar_classes)),
            "notes": list(self.notes),
            "worst_images": [image._asdict() for image in self.worst_images(top)],
            "worst_findings": [one.as_dict() for one in self.findings[:top]],
        }

    def __repr__(self) -> str:
        return f"<CheckReport {self.alignment.candidate.source}: {self.findings!r}>"

    def _page(self) -> "tuple[Summary, Gallery]":
        from boxscore.qa.report.html.finding_items import finding_gallery
        from boxscore.qa.report.html.summaries import check_summary

        alignment, flagged = self.alignment, int(np.count_nonzero(self._findings_per_picture))
        names, done_by = alignment.images.annotator
        counts = (
            np.bincount(done_by[images] + 1, minlength=len(names) + 1)[1:].tolist()
            for images in (self._keys.image, alignment.candidate.image)
        )
        workloads = list(zip(names, *counts, strict=True))
        model = alignment.reference.source if self._has_model else None
        summary = check_summary(self.as_dict(0), model, flagged, workloads)
        return summary, finding_gallery(self.findings, self.ranked_images, None)

    def _facts(self, name: str | None) -> RuleValues:
        counts = count_kinds(self._table.kinds_of(name), CHECK_MEANINGS)
        return RuleValues(counts, is_empty=not len(self.alignment.candidate))

    def _ranked(self, groups: Indices) -> tuple[Indices, Floats]:
        """All groups of images in order, and the suspicion of each."""
        group, count = groups[self._keys.image], int(groups.max(initial=-1)) + 1
        suspicion = np.append(self._suspicion, 0)[best_rows(group, self._suspicion, count)]
        return np.lexsort([-np.bincount(group, minlength=count), -suspicion]), suspicion
