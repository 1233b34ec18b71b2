"""Runs `compare`, which judges a candidate set of annotations against a reference."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from boxscore.core.attributes import attribute_choice
from boxscore.core.rules import Rule
from boxscore.core.types import Progress
from boxscore.core.vocabulary import require_one_of
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment.align import align
from boxscore.qa.alignment.matcher import Deferred, Matcher
from boxscore.qa.jobs.compare_thresholds import totals_by_threshold
from boxscore.qa.jobs.inputs import Annotations, CompareKeywords, join_options, load
from boxscore.qa.jobs.spec import criteria_of, rules_of, with_spec
from boxscore.qa.report import Report
from boxscore.qa.report.attribute_notes import require_attributes
from boxscore.qa.report.rule_numbers import REPORT_NAMES, needs_ap
from boxscore.qa.report.saved_findings import read_findings
from boxscore.qa.report.since import changes_since
from boxscore.qa.scoring.ap import average_precision, precision_options
from boxscore.qa.scoring.suspects.faults import count_faults
from boxscore.qa.scoring.tracking.evaluation import score_tracks

GROUPINGS = ("annotator",)
"""The values that `by` accepts, to score parts of the candidate separately."""
_SCORING_OPTIONS = ("min_confidence", "inclusive", "unlisted_images", "common_images_only")
"""The options that change which boxes count, so that reports must share them to be combined."""


def compare(
    reference: Annotations,
    candidate: Annotations,
    keywords: CompareKeywords,
    match: Matcher,
    progress: Progress | None,
) -> Report:
    """Reads and aligns two sets, matches their boxes, and returns the report.

    `Client.compare` describes the keywords. `match` does the matching, in this process or in a
    service.
    """
    # These are checked before any file is read.
    keywords = with_spec(keywords, CompareKeywords)
    criteria, choice = criteria_of(keywords), attribute_choice(keywords.get("attributes"))
    precision = precision_options(
        keywords.get("ap"), keywords.get("ap_protocol"), keywords.get("max_detections")
    )
    by, ap = keywords.get("by"), precision is not None
    rules, notes = comparison_rules(keywords.get("require") or (), ap)
    if by is not None:
        require_one_of(GROUPINGS, by, "by")
    joining = join_options(keywords)
    earlier = read_findings(since) if (since := keywords.get("since")) else None

    reference_set, candidate_set = load([reference, candidate], keywords)
    alignment = align(reference_set, candidate_set, joining, match, by_annotator=by is not None)
    alignment = replace(
        alignment, notes=[*notes, *alignment.check_criteria(criteria), *alignment.notes]
    )
    alignment.require_classes(rule.label for rule in rules)
    require_attributes(alignment, choice, rules)
    scores, outcomes = None, None
    if precision is not None:
        is_dota = reference_set.file_format == "dota"
        scores, outcomes = average_precision(alignment, precision, criteria.iou, match, is_dota)
    # A caller who asks for AP may want nothing else, and a detector's many boxes match slowly.
    matching = Deferred(
        partial(alignment.matched, criteria=criteria, progress=progress), match, now=not ap
    )
    report = Report(
        alignment,
        matching,
        criteria,
        choice,
        scores,
        rules,
        Deferred(partial(totals_by_threshold, alignment, criteria, matching), match),
        Deferred(partial(count_faults, alignment), match),
        outcomes,
        criteria._asdict()
        | {"attributes": choice, "by": by, "ap": ap}
        | (precision._asdict() if precision else {})
        | {name: getattr(joining, name) for name in _SCORING_OPTIONS},
        Deferred(partial(score_tracks, alignment, matching, by is not None), match, now=not ap),
    )
    if earlier is not None:
        kinds = report.kinds_looked_for
        changes = changes_since(earlier, report.findings, kinds, report.attributes, match)
        report = replace(report, since=changes)
    report.verdict  # noqa: B018 (a rule on a number that the summary lacks must fail this call)
    return report


def comparison_rules(require: str | Iterable[str], ap: bool) -> tuple[list[Rule], list[str]]:
    """Parses the rules of a comparison, and returns them with a note on any that do not apply."""
    rules, notes = rules_of(require, REPORT_NAMES)
    for rule in rules:
        if needs_ap(rule) and not ap:
            raise InvalidRequestError(f"the rule {rule.text!r} needs --ap (ap=True in Python)")
    return rules, notes
