"""The result of `compare`: totals, findings, and views of them by class, image and annotator."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from boxscore.core.attributes import AttributeScore, compare_attributes
from boxscore.core.comparison import ComparisonTable
from boxscore.core.findings import Confusion
from boxscore.core.parallel import warming_up
from boxscore.core.results import Matching
from boxscore.core.rules import COMPARISON_NAMES, Measure, Rule, Verdict, judge
from boxscore.core.tally import Tallies, Tally
from boxscore.core.types import Indices
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.hints.search import Hint
from boxscore.qa.alignment import Side
from boxscore.qa.report.attribute_notes import notes_on_attributes
from boxscore.qa.report.combining import Combinable
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.intervals import Interval
from boxscore.qa.report.matches import Matches
from boxscore.qa.report.meanings import MEANINGS
from boxscore.qa.report.notes import (
    AP_WITHOUT_SPEC,
    count_ignored_references,
    hints_on,
    notes_on_boxes,
    notes_on_images,
    notes_on_reference_faults,
)
from boxscore.qa.report.review import TOP
from boxscore.qa.report.rule_numbers import needs_only_tracking, number_at
from boxscore.qa.report.scorecards import Scorecard, scorecards
from boxscore.qa.report.totals import ImageTally
from boxscore.qa.report.track_findings import TrackFindings
from boxscore.qa.report.track_notes import findings_on_ids, notes_on_tracks
from boxscore.qa.report.uncertainty import Uncertainty, UnsettledRule
from boxscore.qa.scoring.suspects.faults import REFERENCE_FAULTS
from boxscore.qa.scoring.tracking.evaluation import ScoredTracks
from boxscore.qa.scoring.tracking.scores import Tracking

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import ReviewItems, Summary


@dataclass(frozen=True, eq=False, repr=False)
class Report(Combinable):
    """The outcome of comparing two annotation sets."""

    @property
    def matching(self) -> Matching:
        """The engine's result as arrays, whose indices are rows of the alignment's two sides."""
        return self._matching.value

    @property
    def iou(self) -> float:
        """The lowest IoU that counted as a match, for a class with none of its own."""
        return self.criteria.iou

    @cached_property
    def totals(self) -> Tally:
        """The counts of matched and unmatched boxes over all images, with their rates."""
        return Tally.of(self.matching)

    @property
    def tp(self) -> int:
        """The number of true positives: pairs of a reference box and a candidate box that match."""
        return self.totals.tp

    @property
    def fp(self) -> int:
        """The number of false positives: candidate boxes with no match."""
        return self.totals.fp

    @property
    def fn(self) -> int:
        """The number of false negatives: reference boxes with no match."""
        return self.totals.fn

    @property
    def precision(self) -> float | None:
        """The share of the candidate's boxes that match, or None if it has none."""
        return self.totals.precision

    @property
    def recall(self) -> float | None:
        """The share of the reference's boxes that are matched, or None if it has none."""
        return self.totals.recall

    @property
    def f1(self) -> float | None:
        """The harmonic mean of precision and recall, or None if neither side has a box."""
        return self.totals.f1

    @property
    def mean_iou(self) -> float | None:
        """The mean IoU of the matches, or None if there are none."""
        return self.totals.mean_iou

    @cached_property
    def verdict(self) -> Verdict | None:
        """Whether the comparison passed each of the rules, or None if there were no rules."""
        return judge(self.rules, self.measure, self.totals.is_empty) if self.rules else None

    @cached_property
    def unsettled(self) -> list[UnsettledRule]:
        """The rules whose bound is inside the 95% interval, so other images could reverse them."""
        return list(filter(None, map(self._uncertainty.unsettled, self.rules)))

    @property
    def unsettled_rules(self) -> list[str]:
        """The text of each rule in `unsettled`."""
        return [one.rule for one in self.unsettled]

    @cached_property
    def findings(self) -> Findings:
        """Every mistake of the candidate, sorted by image and then by kind."""
        return Findings(
            self.alignment, self._table, history=self.since.history if self.since else None
        )

    @cached_property
    def track_findings(self) -> TrackFindings:
        """The findings of one kind on consecutive frames of one track, joined into one row.

        It is empty if no image is a frame of a video.
        """
        tracks = self._tracks.value
        switches = tracks.switches if isinstance(tracks, ScoredTracks) else None
        return TrackFindings(self.findings, self._table, is_comparison=True, switches=switches)

    @cached_property
    def tracking(self) -> Tracking | None:
        """HOTA, IDF1, MOTA and their parts, or None unless both sets have track ids on frames."""
        if self.alignment.reference.track is None or self.alignment.candidate.track is None:
            return None
        tracks = self._tracks.value
        return tracks.scores() if isinstance(tracks, ScoredTracks) else None

    @property
    def kinds_looked_for(self) -> list[str]:
        """The kinds of finding that this comparison could make. Some need tracks or attributes."""
        has_ids = bool(self.alignment.candidate.track and self.alignment.images.frame)
        needs = {"repeated_id": has_ids, "id_switch": self.tracking is not None}
        needs["wrong_attribute"] = bool(self.attributes)
        return [kind for kind in MEANINGS if needs.get(kind, True)]

    @cached_property
    def matches(self) -> Matches:
        """Every pair of boxes that matched, sorted by image."""
        return Matches(self.alignment, self.matching)

    @cached_property
    def hints(self) -> list[Hint]:
        """Conventions in which the sets seem to differ. Settle these before any finding."""
        return hints_on(self.alignment, self.matching)

    @cached_property
    def notes(self) -> list[str]:
        """Sentences on what was left out or assumed."""
        return [
            *notes_on_reference_faults(self._reference_faults.value),
            *notes_on_images(self.alignment),
            *notes_on_boxes(self.alignment, self.matching, self.criteria),
            *notes_on_attributes(self.alignment, self._attribute_choice),
            *notes_on_tracks(self.alignment, self._tracks.value),
            *(self.ap.notes if self.ap else ()),
            *([AP_WITHOUT_SPEC] if self.ap and not self.criteria.is_plain else []),
        ]

    @cached_property
    def intervals(self) -> dict[str, Interval | None]:
        """The 95% confidence intervals of "precision", "recall" and "f1".

        None means that the rate has nothing to count.
        """
        return self._uncertainty.intervals()

    @cached_property
    def attributes(self) -> dict[str, AttributeScore]:
        """How far the matched boxes agree in each attribute that was compared, by its name."""
        return {name: one.score() for name, one in self._table.attributes.items()}

    @cached_property
    def sizes(self) -> dict[str, Tally]:
        """The counts for "small", "medium" and "large" boxes, as COCO defines them.

        The reference's box decides the size, except for a false positive.
        """
        return self._table.size_tallies()

    @property
    def thresholds(self) -> dict[float, Tally]:
        """The totals that an `iou` of 0.5, 0.75 and 0.9 gives."""
        return {iou: totals.tally for iou, totals in self._thresholds.value.items()}

    @cached_property
    def annotators(self) -> list[Scorecard]:
        """A scorecard for each annotator that the candidate names, worst first."""
        return scorecards(self.alignment, self._table, self._image_tallies)

    @cached_property
    def classes(self) -> dict[str, Tally]:
        """The counts for each class, by name.

        A wrong label is an `fn` of the true class and an `fp` of the given one.
        """
        return dict(zip(self.alignment.classes, self._table.class_tallies().each(), strict=True))

    def worst_classes(self, count: int | None = TOP) -> dict[str, Tally]:
        """Returns the counts of up to `count` classes, the most unmatched boxes first."""
        ranked = sorted(self.classes.items(), key=lambda item: -item[1].fp - item[1].fn)
        return dict(ranked[:count])

    def confusions(self, count: int | None = TOP) -> list[Confusion]:
        """Returns up to `count` pairs of classes that were mixed up, the most frequent first."""
        return self._table.confusions(count)

    def worst_images(self, count: int | None = TOP) -> list[ImageTally]:
        """Returns up to `count` images with findings, those with the most first.

        With None it returns all scored images, the clean ones last.
        """
        names, findings = self.alignment.distinct.images.name, self._findings_per_image
        ranked = self._rank_groups(self.alignment.images.number)[:count]
        if count is None:
            ranked = np.append(ranked, np.flatnonzero(findings == 0))
        return [
            ImageTally(names[at], int(findings[at]), self._distinct_image_tallies.at(at))
            for at in ranked.tolist()
        ]

    @cached_property
    def ranked_images(self) -> Indices:
        """The rows of `alignment.images` that have findings, worst first."""
        return self._rank_groups(np.arange(len(self.alignment.images)))

    @property
    def images_with_findings(self) -> int:
        """The number of distinct images that have at least one finding."""
        return int(np.count_nonzero(self._findings_per_image))

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """Returns the summary, ready for JSON, with at most `top` rows in each ranking."""
        self._table  # noqa: B018 (both threads need it)
        # The intervals take about as long as all the other parts together.
        with warming_up(lambda: self.intervals):
            self.thresholds, self.hints, self._reference_faults.value  # noqa: B018
            self.sizes, self.classes, self.annotators  # noqa: B018
        return {
            "hints": [hint._asdict() for hint in self.hints],
            "verdict": None if self.verdict is None else self.verdict.as_dict(),
            "unsettled": [one.as_dict() for one in self.unsettled],
            **self._numbers(),
            "notes": self.notes,
            "confusions": [confusion._asdict() for confusion in self.confusions(top)],
            "worst_images": [image.as_dict() for image in self.worst_images(top)],
            "track_findings": [one.as_dict() for one in self.track_findings[:top]],
        }

    def _numbers(self) -> dict[str, Any]:
        """Returns the part of the summary that holds the numbers, any of which a rule may test."""
        alignment = self.alignment
        return {
            **self.totals.as_dict(),
            "intervals": {name: one and list(one) for name, one in self.intervals.items()},
            "findings": self.counts,
            "track_findings_count": len(self.track_findings),
            "iou": self.iou,
            "criteria": self.criteria.as_dict(),
            "images": len(alignment.distinct.images),
            "images_not_in_candidate": alignment.images_not_in_candidate,
            "images_not_in_reference": alignment.images_not_in_reference,
            "candidate_images_not_scored": alignment.candidate_images_not_scored,
            "ignored": len(self.matching.ignored) + alignment.candidate.set_aside,
            "ignored_references": count_ignored_references(alignment, self.matching, self.criteria),
            "reference": _side_summary(alignment.distinct.reference),
            "reference_faults": self._reference_faults.value,
            "candidate": _side_summary(alignment.candidate),
            "sizes": {name: tally.as_dict() for name, tally in self.sizes.items()},
            "thresholds": {str(iou): tally.as_dict() for iou, tally in self.thresholds.items()},
            "since": self.since and self.since.as_dict(),
            "ap": self.ap and self.ap.as_dict(),
            "tracking": self.tracking and self.tracking.as_dict(),
            "attributes": {name: score.as_dict() for name, score in self.attributes.items()},
            "annotators": [one.as_dict() for one in self.annotators],
            "classes": {name: tally.as_dict() for name, tally in self.classes.items()},
        }

    def __repr__(self) -> str:
        return f"<Report tp={self.tp:,} fp={self.fp:,} fn={self.fn:,} findings={self.findings!r}>"

    def _page(self) -> "tuple[Summary, ReviewItems]":
        """Builds what the HTML page shows: the summary at its top, and the findings to review."""
        from boxscore.qa.report.html.finding_items import finding_items
        from boxscore.qa.report.html.precision import curve_panel
        from boxscore.qa.report.html.summaries import comparison_summary, iou_histogram

        summary = comparison_summary(
            self.as_dict(0), self.confusions(None), self.rules, self.unsettled
        )
        summary.histogram = iou_histogram(self.matching)
        summary.curves = curve_panel(self.ap, self.iou) if self.ap else None
        return summary, finding_items(
            self.findings, self.ranked_images, self.criteria, self.matching
        )

    def _rank_groups(self, groups: Indices) -> Indices:
        """Returns the numbers of the groups that have findings, those with the most first.

        `groups` gives the group of each row of `alignment.images`. Loose boxes and the reference's
        own duplicates only break ties.
        """
        group, kind = groups[self._keys.image], self._keys.kind
        is_minor = (kind == FINDING_KINDS["loose"]) | (kind == FINDING_KINDS["reference_duplicate"])
        findings = np.bincount(group)
        serious = np.bincount(group[~is_minor], None, len(findings))
        return np.lexsort([-findings, -serious])[: np.count_nonzero(findings)]

    @cached_property
    def _table(self) -> ComparisonTable:
        """The findings and matches as arrays, with the boxes that they point to."""
        alignment, matching = self.alignment, self.matching
        sides = alignment.reference.attributes, alignment.candidate.attributes
        attributes = compare_attributes(matching.matches, *sides, self._attribute_choice)
        on_ids = findings_on_ids(alignment, matching, self._tracks.value)
        return alignment.table(matching).with_attributes(attributes).with_findings(on_ids)

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        """What other images of the same work could do to the rates."""
        return Uncertainty(self.alignment, self._table)

    def measure(self, rule: Rule) -> Measure:
        """Returns the number that a rule tests."""
        if needs_only_tracking(rule):
            return Measure(number_at({"tracking": self.tracking and self.tracking.as_dict()}, rule))
        if rule.name in MEANINGS and rule.name not in self.kinds_looked_for:
            return Measure(None)
        if rule.name == "findings":
            return Measure(len(self._table.kinds_of(rule.label)))
        if rule.name in MEANINGS or COMPARISON_NAMES.knows(rule.name):
            return self._table.measure(rule)
        faults = dict.fromkeys(REFERENCE_FAULTS, 0) | self._reference_faults.value
        return Measure(number_at(self._numbers() | {"reference_faults": faults}, rule))

    @cached_property
    def _image_tallies(self) -> Tallies:
        """The counts on each row of `alignment.images`: one annotator's work on one image."""
        return self._table.image_tallies()

    @cached_property
    def _distinct_image_tallies(self) -> Tallies:
        """The counts on each distinct image, summed over its annotators."""
        alignment = self.alignment
        return self._image_tallies.summed(alignment.images.number, len(alignment.distinct.images))


def _side_summary(side: Side) -> dict[str, Any]:
    """Returns one side's source, and counts of its used and dropped boxes, ready for JSON."""
    return {
        "source": side.source,
        "boxes": len(side),
        "crowds": int(side.crowd.sum()),
        "below_confidence": side.below_confidence,
        "own_classes": list(side.own_classes),
        "skipped": dict(side.skipped),
    }
