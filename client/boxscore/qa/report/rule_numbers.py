"""Finds the number that a rule names in the summary of a comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from boxscore.core.rules import COMPARISON_NAMES, Rule, RuleNames
from boxscore.core.wording import require_known
from boxscore.errors import InvalidRequestError
from boxscore.qa.report.meanings import MEANINGS
from boxscore.qa.scoring.ap import AveragePrecision
from boxscore.qa.scoring.tracking.scores import TRACKING_NAMES, TrackingScores

AP_NAMES = tuple(one.name for one in fields(AveragePrecision) if one.type == float | None)
"""The names of the numbers that `--ap` adds."""
TRACKING_RATES = tuple(one.name for one in fields(TrackingScores) if one.type is float)
"""The names of the tracking scores that are at most 1."""

_SUMMARY_COUNTS = (
    *("findings", "images", "images_not_in_candidate", "images_not_in_reference"),
    *("candidate_images_not_scored", "ignored", "ignored_references", "track_findings_count"),
)
_SECTIONS = (
    *("intervals", "thresholds", "sizes", "classes", "annotators", "ap", "tracking"),
    *("findings", "reference", "candidate", "reference_faults", "since"),
)

REPORT_NAMES = COMPARISON_NAMES.joined(
    RuleNames(
        [*MEANINGS, *TRACKING_NAMES[len(TRACKING_RATES) :], *_SUMMARY_COUNTS],
        [*AP_NAMES, *TRACKING_RATES],
        tuple(f"{name}." for name in _SECTIONS),
    )
)
"""The numbers that a rule on a report may test. A name with dots is a path in the summary."""


def needs_ap(rule: Rule) -> bool:
    """Tells whether the rule tests a number that only `--ap` gives."""
    return rule.name in AP_NAMES or rule.name.startswith("ap.")


def needs_only_tracking(rule: Rule) -> bool:
    """Tells whether the rule tests one of the tracking scores."""
    return rule.name in TRACKING_NAMES or rule.name.startswith("tracking.")


def summary_path(rule: Rule) -> str:
    """Returns where the rule's number is in the summary, as keys joined by dots."""
    if rule.name in TRACKING_NAMES:
        of_class = "" if rule.label is None else f"classes.{rule.label}."
        return f"tracking.{of_class}{rule.name}"
    if rule.label is None:
        return f"ap.{rule.name}" if rule.name in AP_NAMES else rule.name
    if rule.name == "ap":
        return f"ap.classes.{rule.label}"
    raise InvalidRequestError(f"the rule {rule.text!r} names a class, but {rule.name} has none")


def number_at(summary: Mapping[str, Any], rule: Rule) -> float | None:
    """Returns the rule's number from the summary, or None if it is undefined.

    A path that the user wrote in full must lead to a number. A short name is merely undefined
    where the summary lacks it, as "idf1" is for sets with no tracks.
    """
    path = summary_path(rule)
    numbers = dict(_numbers("", {(key := path.partition(".")[0]): summary.get(key)}))
    is_undefined = any(path.startswith(f"{name}.") for name, one in numbers.items() if one is None)
    if "." in rule.name and not is_undefined:
        require_known(path, numbers, "number of the summary")
    return numbers.get(path)


def _numbers(start: str, section: Mapping[str, Any]) -> Iterator[tuple[str, float | None]]:
    """Yields the path and the value of each number in a section of the summary."""
    for key, value in section.items():
        if isinstance(value, list) and start == "intervals.":
            value = dict(zip(("low", "high"), value, strict=True))
        elif isinstance(value, list) and key == "annotators" and not start:
            value = {one["name"]: one for one in value}
        if isinstance(value, Mapping):
            yield from _numbers(f"{start}{key}.", value)
        elif value is None or isinstance(value, int | float):
            yield start + key, value
