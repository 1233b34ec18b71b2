"""Joins the reports on the parts of a comparison into the report on the whole."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from boxscore.core.attributes import AttributeChoice
from boxscore.core.criteria import Criteria
from boxscore.core.results import Matching
from boxscore.core.rules import Rule, parse_rules
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment.matcher import Deferred
from boxscore.qa.alignment.pooling.stacking import stack_disjoint
from boxscore.qa.report.review import Review
from boxscore.qa.report.rule_numbers import REPORT_NAMES
from boxscore.qa.report.totals import Totals
from boxscore.qa.scoring.ap import (
    AveragePrecision,
    Outcomes,
    combined_precision,
)
from boxscore.qa.scoring.tracking.evaluation import ScoredTracks, Unscored, combine_tracks


@dataclass(frozen=True, eq=False, repr=False)
class Combinable(Review):
    """The base of `Report`: what a comparison computed, in a form that adds up over its parts."""

    _matching: Deferred[Matching]
    """The engine's matching. If AP was asked for, it runs only when it is first needed."""
    criteria: Criteria
    """What counted as a match, and which unmatched boxes counted in nothing."""
    _attribute_choice: AttributeChoice
    """The attributes that the user chose to compare, or None for all that both sets have."""
    ap: AveragePrecision | None
    """The average precision and recall, or None if they were not asked for."""
    rules: Sequence[Rule]
    """The rules that the verdict tests, such as "recall>=0.95"."""
    _thresholds: Deferred[dict[float, Totals]]
    """The totals at an IoU of 0.5, 0.75 and 0.9, computed when first needed."""
    _reference_faults: Deferred[dict[str, int]]
    """The counts of the reference's own faulty boxes by kind, computed when first needed."""
    _outcomes: Outcomes | None
    """How each detection fared in AP's matching, kept so that `combine` can compute AP."""
    _settings: Mapping[str, object]
    """The options that reports must share to be combined, by keyword."""
    _tracks: Deferred[ScoredTracks | Unscored]
    """The sums behind the tracking scores and the id switches. They wait as `_matching` does."""

    @classmethod
    def combine(
        cls, reports: Iterable[Self], *, require: str | Iterable[str] | None = None
    ) -> Self:
        """Joins reports on separate images into the report that one comparison of all would give.

        Args:
            reports: One or more, made with the same settings. Tracks are scored only if all frames
                of each video are in one of them.
            require: Rules in place of the reports' own. They may name a class that some lack.

        Raises:
            InvalidRequestError: If there is no report, if one was made with `since`, or if two
                share an image or differ in settings.
        """
        parts = list(reports)
        for one in parts:
            if not isinstance(one, cls):
                raise InvalidRequestError(f"A {type(one).__name__} is not a report of `compare`.")
            if one.since is not None:
                raise InvalidRequestError(
                    f"The report on {one.alignment.candidate.source} was made with since=, and its "
                    "earlier decisions would be lost in a combined report. Compare the parts "
                    "without since=, or write each part's findings on its own."
                )
        _require_same_settings(
            [
                {**one._settings, "require": require is None and [rule.text for rule in one.rules]}
                for one in parts
            ]
        )
        first = parts[0]
        rules = first.rules if require is None else parse_rules(require, REPORT_NAMES)
        alignments = [part.alignment for part in parts]
        stack = stack_disjoint(alignments)
        stack.alignment.require_classes(rule.label for rule in rules)
        each = [part._outcomes for part in parts if part._outcomes]
        ap, outcomes = (
            combined_precision(stack, first.ap.options, each) if first.ap else (None, None)
        )
        thresholds = {
            iou: Totals.sum([part._thresholds.value[iou] for part in parts])
            for iou in first._thresholds.value
        }
        faults = sum((Counter(part._reference_faults.value) for part in parts), Counter[str]())
        return cls(
            stack.alignment,
            Deferred.done(stack.matching([part._matching.value for part in parts])),
            first.criteria,
            first._attribute_choice,
            ap,
            rules,
            Deferred.done(thresholds),
            Deferred.done(dict(faults)),
            outcomes,
            first._settings,
            Deferred.done(combine_tracks(stack, alignments, [one._tracks.value for one in parts])),
        )


def _require_same_settings(settings: Sequence[Mapping[str, object]]) -> None:
    """Raises unless there is a report, and all were made with the same value of each keyword."""
    if not settings:
        raise InvalidRequestError("There are no reports to combine.")
    first, *others = settings
    for at, other in enumerate(others, 1):
        for name, value in first.items():
            if other[name] != value:
                raise InvalidRequestError(
                    f"reports[0] was made with {name}={value!r}, and reports[{at}] with "
                    f"{name}={other[name]!r}. Compare every part with the same settings."
                )
