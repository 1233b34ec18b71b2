"""What `compare` returns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from boxscore.core.findings import ComparisonTable, Confusion
from boxscore.core.results import Matching
from boxscore.core.rules import COMPARISON_NAMES, Rule, Verdict, judge, parse_rules
from boxscore.core.tally import Tallies, Tally
from boxscore.core.types import Indices
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.errors import InvalidRequestError
from boxscore.hints.search import Hint
from boxscore.qa.alignment import Side
from boxscore.qa.alignment.matcher import Deferred
from boxscore.qa.alignment.pooling.stacking import stack_disjoint
from boxscore.qa.report.combining import require_same_settings
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.intervals import Interval, intervals_of
from boxscore.qa.report.matches import Matches
from boxscore.qa.report.notes import (
    hints_on,
    notes_on_boxes,
    notes_on_images,
    notes_on_reference_faults,
)
from boxscore.qa.report.review import TOP, Review
from boxscore.qa.report.scorecards import Scorecard, scorecards
from boxscore.qa.report.totals import ImageTally, Totals
from boxscore.qa.scoring.ap import (
    SIZES,
    AveragePrecision,
    Outcomes,
    combined_precision,
    size_classes,
)

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import Gallery, Summary


@dataclass(frozen=True, eq=False, repr=False)
class Report(Review):
    """The outcome of comparing two annotation sets."""

    _matching: Deferred[Matching]
    iou: float
    """The lowest IoU that counted as a match."""
    ap: AveragePrecision | None
    """COCO's numbers, if they were asked for."""
    rules: Sequence[Rule]
    _thresholds: Deferred[dict[float, Totals]]
    _reference_faults: Deferred[dict[str, int]]
    _outcomes: Outcomes | None
    _settings: Mapping[str, object]
    """What reports must agree in to be combined, by keyword."""

    @staticmethod
    def combine(
        reports: "Iterable[Report]", *, require: str | Iterable[str] | None = None
    ) -> "Report":
        """The report of one comparison of everything, from reports on disjoint sets of images.

        Args:
            reports: One or more, made with the same settings.
            require: Rules in place of the reports' own. They may name a class that some lack.

        Raises:
            InvalidRequestError: If there is no report, or two share an image or differ in settings.
        """
        parts = list(reports)
        for one in parts:
            if not isinstance(one, Report):
                raise InvalidRequestError(f"A {type(one).__name__} is not a report of `compare`.")
        require_same_settings(
            [
                {**one._settings, "require": require is None and [rule.text for rule in one.rules]}
                for one in parts
            ]
        )
        first = parts[0]
        rules = first.rules if require is None else parse_rules(require, COMPARISON_NAMES)
        stack = stack_disjoint([part.alignment for part in parts])
        stack.alignment.require_classes(rule.label for rule in rules)
        each = [part._outcomes for part in parts if part._outcomes]
        ap, outcomes = combined_precision(stack, each) if each else (None, None)
        thresholds = {
            iou: Totals.sum([part._thresholds.value[iou] for part in parts])
            for iou in first.thresholds
        }
        faults = sum((Counter(part._reference_faults.value) for part in parts), Counter[str]())
        return Report(
            stack.alignment,
            Deferred.done(stack.matching([part.matching for part in parts])),
            first.iou,
            ap,
            rules,
            Deferred.done(thresholds),
            Deferred.done(dict(faults)),
            outcomes,
            first._settings,
        )

    @property
    def matching(self) -> Matching:
        return self._matching.value

    @cached_property
    def totals(self) -> Tally:
        return Tally.of(self.matching)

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

    @cached_property
    def verdict(self) -> Verdict | None:
        """None if there were no rules."""
        return judge(self.rules, self._table.facts, empty_passes=False)

    @property
    def unsettled_rules(self) -> list[str]:
        """Those whose bound is within the 95% interval, so that other images could turn them."""
        return [
            rule.text
            for rule in self.rules
            if rule.label is None
            and (interval := self.intervals.get(rule.name))
            and rule.is_met_by(interval.low) != rule.is_met_by(interval.high)
        ]

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.alignment, self._table)

    @cached_property
    def matches(self) -> Matches:
        return Matches(self.alignment, self.matching)

    @cached_property
    def hints(self) -> list[Hint]:
        """Conventions in which the sets seem to differ. Settle these before any finding."""
        return hints_on(self.alignment, self.matching)

    @cached_property
    def notes(self) -> list[str]:
        """What was left out or taken for granted on the way."""
        return [
            *notes_on_reference_faults(self._reference_faults.value),
            *notes_on_images(self.alignment),
            *notes_on_boxes(self.alignment, self.matching),
            *(self.ap.notes if self.ap else ()),
        ]

    @cached_property
    def intervals(self) -> dict[str, Interval | None]:
        """95% intervals of precision, recall and F1."""
        return intervals_of(self._picture_tallies)

    @cached_property
    def sizes(self) -> dict[str, Tally]:
        """By the area of the reference's box, or for an `fp` of the candidate's."""
        alignment = self.alignment
        ours, theirs = (
            size_classes(side.geometry, alignment.images.in_pixels[side.image])
            for side in (alignment.reference, alignment.candidate)
        )
        tallies = Tallies.of(self.matching, ours, theirs, len(SIZES) + 1)
        return dict(zip(SIZES, tallies.each(), strict=False))

    @property
    def thresholds(self) -> dict[float, Tally]:
        """The totals that an `iou` of 0.5, 0.75 and 0.9 gives."""
        return {iou: totals.tally for iou, totals in self._thresholds.value.items()}

    @cached_property
    def annotators(self) -> list[Scorecard]:
        """Worst first. Empty if the candidate names none."""
        return scorecards(self.alignment, self._table, self._image_tallies)

    @cached_property
    def classes(self) -> dict[str, Tally]:
        """By name. A wrong label is an `fn` of the true class and an `fp` of the given one."""
        return dict(zip(self.alignment.classes, self._table.class_tallies().each(), strict=True))

    def worst_classes(self, count: int | None = TOP) -> dict[str, Tally]:
        """The classes with the most unmatched boxes first."""
        ranked = sorted(self.classes.items(), key=lambda item: -item[1].fp - item[1].fn)
        return dict(ranked[:count])

    def confusions(self, count: int | None = TOP) -> list[Confusion]:
        """The most frequent wrong labels first."""
        return self._table.confusions(count)

    def worst_images(self, count: int | None = TOP) -> list[ImageTally]:
        """The images with the most findings. None gives all scored images, the clean ones last."""
        names, findings = self.alignment.distinct.images.name, self._findings_per_picture
        ranked = self._ranked(self.alignment.images.number)[:count]
        if count is None:
            ranked = np.append(ranked, np.flatnonzero(findings == 0))
        return [
            ImageTally(names[at], int(findings[at]), self._picture_tallies.at(at))
            for at in ranked.tolist()
        ]

    @cached_property
    def ranked_images(self) -> Indices:
        return self._ranked(np.arange(len(self.alignment.images)))

    @property
    def images_with_findings(self) -> int:
        return int(np.count_nonzero(self._findings_per_picture))

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        alignment = self.alignment
        return {
            "hints": [hint._asdict() for hint in self.hints],
            "verdict": None if self.verdict is None else self.verdict.as_dict(),
            **self.totals.as_dict(),
            "intervals": {name: one and list(one) for name, one in self.intervals.items()},
            "findings": self.counts,
            "iou": self.iou,
            "images": len(alignment.distinct.images),
            "images_not_in_candidate": alignment.images_not_in_candidate,
            "images_not_in_reference": alignment.images_not_in_reference,
            "candidate_images_not_scored": alignment.candidate_images_not_scored,
            "ignored": len(self.matching.ignored) + alignment.candidate.set_aside,
            "reference": _describe(alignment.distinct.reference),
            "reference_faults": self._reference_faults.value,
            "candidate": _describe(alignment.candidate),
            "notes": self.notes,
            "sizes": {name: tally.as_dict() for name, tally in self.sizes.items()},
            "thresholds": {str(iou): tally.as_dict() for iou, tally in self.thresholds.items()},
            "ap": self.ap and self.ap.as_dict(),
            "annotators": [one.as_dict() for one in self.annotators],
            "classes": {name: tally.as_dict() for name, tally in self.classes.items()},
            "confusions": [confusion._asdict() for confusion in self.confusions(top)],
            "worst_images": [image.as_dict() for image in self.worst_images(top)],
        }

    def __repr__(self) -> str:
        return f"<Report tp={self.tp:,} fp={self.fp:,} fn={self.fn:,} findings={self.findings!r}>"

    def _page(self) -> "tuple[Summary, Gallery]":
        from boxscore.qa.report.html.finding_items import finding_gallery
        from boxscore.qa.report.html.summaries import comparison_summary, iou_histogram

        summary = comparison_summary(
            self.as_dict(0), self.confusions(None), self.rules, self.unsettled_rules
        )
        summary.histogram = iou_histogram(self.matching)
        return summary, finding_gallery(self.findings, self.ranked_images, self.iou)

    def _ranked(self, groups: Indices) -> Indices:
        """Loose boxes and the reference's own duplicates only break ties."""
        group, kind = groups[self._keys.image], self._keys.kind
        is_minor = (kind == FINDING_KINDS["loose"]) | (kind == FINDING_KINDS["reference_duplicate"])
        findings = np.bincount(group)
        serious = np.bincount(group[~is_minor], None, len(findings))
        return np.lexsort([-findings, -serious])[: np.count_nonzero(findings)]

    @cached_property
    def _table(self) -> ComparisonTable:
        return self.alignment.table(self.matching)

    @cached_property
    def _image_tallies(self) -> Tallies:
        return self.alignment.tallies(self.matching)

    @cached_property
    def _picture_tallies(self) -> Tallies:
        alignment = self.alignment
        return self._image_tallies.summed(alignment.images.number, len(alignment.distinct.images))


def _describe(side: Side) -> dict[str, Any]:
    return {
        "source": side.source,
        "boxes": len(side),
        "crowds": int(side.crowd.sum()),
        "below_confidence": side.below_confidence,
        "own_classes": list(side.own_classes),
        "skipped": dict(side.skipped),
    }
