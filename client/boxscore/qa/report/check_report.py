"""The result of `check`: the likely mistakes of one set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boxscore.core.findings import FindingTable, count_kinds
from boxscore.core.rules import Measure, Rule, Verdict, judge
from boxscore.core.runs import best_rows
from boxscore.core.types import Floats, Indices
from boxscore.hints.search import Hint
from boxscore.qa.alignment.matcher import Deferred
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.meanings import CHECK_MEANINGS
from boxscore.qa.report.review import TOP, Review
from boxscore.qa.report.rule_numbers import number_at

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import ReviewItems, Summary


class SuspectImage(NamedTuple):
    """An image of a checked set, with how suspect it is."""

    image: str
    """The image's name."""
    suspicion: float
    """The highest suspicion among the image's findings, from 0 to 1, or 0 if it has none."""
    findings: int
    """How many findings the image has."""


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport(Review):
    """The likely mistakes of one set.

    In each finding the set's own box is the candidate. The reference is the evidence against it: a
    prediction, or a box that it repeats.
    """

    _finding_table: FindingTable
    """The findings as arrays, with the boxes that they point to."""
    notes: Sequence[str]
    """Sentences on what was left out or assumed."""
    similar_classes: Sequence[Sequence[str]]
    """Groups of class names that differ only in spelling."""
    _suspicion: Floats
    """How likely each row of the table of findings is a real mistake, from 0 to 1."""
    _hints: Deferred[list[Hint]]
    """The search for hints, which runs when they are first asked for."""
    _rules: Sequence[Rule]
    """The rules that the verdict tests, such as "duplicate<=0"."""
    _kinds: Sequence[str]
    """The kinds of finding that the check looked for. Some need predictions, a spec or tracks."""

    @property
    def _table(self) -> FindingTable:
        """The findings as arrays, with the boxes that they point to."""
        return self._finding_table

    @cached_property
    def findings(self) -> Findings:
        """Every likely mistake, the most suspect first."""
        history = self.since.history if self.since else None
        return Findings(self.alignment, self._table, CHECK_MEANINGS, self._suspicion, history)

    @cached_property
    def verdict(self) -> Verdict | None:
        """Whether the set passed each of the rules, or None if there were no rules."""
        return judge(self._rules, self._measure, is_empty=not len(self.alignment.candidate))

    @property
    def hints(self) -> list[Hint]:
        """Conventions in which the set and the predictions seem to differ."""
        return self._hints.value

    def worst_images(self, count: int | None = TOP) -> list[SuspectImage]:
        """Returns up to `count` images with findings, the most suspect first.

        With None it returns all images, the clean ones last.
        """
        names, findings = self.alignment.distinct.images.name, self._findings_per_image
        ranked, suspicion = self._rank_groups(self.alignment.images.number)
        ranked = ranked if count is None else ranked[: min(count, np.count_nonzero(findings))]
        columns = (column.tolist() for column in (ranked, suspicion[ranked], findings[ranked]))
        return [SuspectImage(names[at], *rest) for at, *rest in zip(*columns, strict=True)]

    @cached_property
    def ranked_images(self) -> Indices:
        """The rows of `alignment.images` that have findings, the most suspect first."""
        ranked, _ = self._rank_groups(np.arange(len(self.alignment.images)))
        return ranked[: len(np.unique(self._keys.image))]

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """Returns the summary, ready for JSON, with at most `top` worst images and findings."""
        return {
            "hints": [hint._asdict() for hint in self.hints],
            "verdict": None if self.verdict is None else self.verdict.as_dict(),
            **self._numbers(),
            "similar_classes": list(map(list, self.similar_classes)),
            "notes": list(self.notes),
            "worst_images": [image._asdict() for image in self.worst_images(top)],
            "worst_findings": [one.as_dict() for one in self.findings[:top]],
            "track_findings": [one.as_dict() for one in self.track_findings[:top]],
        }

    def __repr__(self) -> str:
        return f"<CheckReport {self.alignment.candidate.source}: {self.findings!r}>"

    def _page(self) -> "tuple[Summary, ReviewItems]":
        """Builds what the HTML page shows: the summary at its top, and the findings to review."""
        from boxscore.qa.report.html.finding_items import finding_items
        from boxscore.qa.report.html.summaries import check_summary

        alignment, flagged = self.alignment, int(np.count_nonzero(self._findings_per_image))
        names, done_by = alignment.images.annotator
        counts = (
            np.bincount(done_by[images] + 1, minlength=len(names) + 1)[1:].tolist()
            for images in (self._keys.image, alignment.candidate.image)
        )
        workloads = list(zip(names, *counts, strict=True))
        model = alignment.reference.source if "missing" in self._kinds else None
        summary = check_summary(self.as_dict(0), model, flagged, workloads)
        return summary, finding_items(self.findings, self.ranked_images, None)

    def _numbers(self) -> dict[str, Any]:
        """Returns the part of the summary that holds the numbers, any of which a rule may test."""
        return {
            "findings": self.counts,
            "track_findings_count": len(self.track_findings),
            "since": self.since and self.since.as_dict(),
            "source": self.alignment.candidate.source,
            "boxes": len(self.alignment.candidate),
            "images": len(self.alignment.distinct.images),
        }

    def _measure(self, rule: Rule) -> Measure:
        """Returns the number that a rule tests. It is undefined if nothing could be found."""
        if rule.name != "findings" and rule.name not in CHECK_MEANINGS:
            return Measure(number_at(self._numbers(), rule))
        if not len(self.alignment.candidate) or rule.name not in ("findings", *self._kinds):
            return Measure(None)
        kinds = self._table.kinds_of(rule.label)
        counts = count_kinds(kinds, self._kinds) | {"findings": len(kinds)}
        return Measure(counts[rule.name])

    def _rank_groups(self, groups: Indices) -> tuple[Indices, Floats]:
        """Returns the group numbers, most suspect first, and each group's highest suspicion.

        `groups` gives the group of each row of `alignment.images`.
        """
        group, count = groups[self._keys.image], int(groups.max(initial=-1)) + 1
        suspicion = np.append(self._suspicion, 0)[best_rows(group, self._suspicion, count)]
        return np.lexsort([-np.bincount(group, minlength=count), -suspicion]), suspicion
