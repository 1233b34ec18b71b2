"""Runs `check`, which finds the likely mistakes of one set, with or without a model's help."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from boxscore.core.criteria import Criteria
from boxscore.core.findings import FindingTable
from boxscore.core.options import MIN_SUSPICION, as_names, number_between
from boxscore.core.results import ABSENT, FINDING_METRICS, finding_rows
from boxscore.core.rules import Rule, parse_rules
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Progress
from boxscore.core.wording import counted
from boxscore.errors import InvalidRequestError
from boxscore.hints.search import Hint
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.align import align_with_model
from boxscore.qa.alignment.images.renaming import with_new_image_names
from boxscore.qa.alignment.matcher import Deferred, Matcher
from boxscore.qa.alignment.single import align_alone
from boxscore.qa.jobs.inputs import Annotations, CheckKeywords, join_options, load
from boxscore.qa.jobs.spec import criteria_of, rules_of, with_spec
from boxscore.qa.model.annotators import team_of
from boxscore.qa.model.columns import are_percentages
from boxscore.qa.report import CheckReport
from boxscore.qa.report.excused import excused_by_check
from boxscore.qa.report.meanings import CHECK_MEANINGS, CHECK_NAMES, FAULT_MEANINGS, TRACK_FAULTS
from boxscore.qa.report.notes import hints_on, notes_on_spelling, similar_names
from boxscore.qa.report.saved_findings import read_findings
from boxscore.qa.report.since import changes_since
from boxscore.qa.scoring.suspects.faults import find_faults
from boxscore.qa.scoring.suspects.label_errors import find_label_errors
from boxscore.qa.scoring.suspects.outliers import find_outliers
from boxscore.qa.scoring.suspects.spec_faults import find_spec_faults, without_excused
from boxscore.qa.scoring.suspects.suspects import Suspects
from boxscore.qa.scoring.suspects.track_faults import find_track_faults


def check(
    annotations: Annotations,
    predictions: Annotations | None,
    keywords: CheckKeywords,
    match: Matcher,
    progress: Progress | None,
) -> CheckReport:
    """Reads one set, and perhaps a model's predictions, and reports the set's likely mistakes.

    `Client.check` describes the arguments. `match` finds the overlaps, in this process or in a
    service.
    """
    # These are checked before any file is read.
    keywords = with_spec(keywords, CheckKeywords)
    criteria, allowed = criteria_of(keywords), keywords.get("allowed_classes")
    allowed = None if allowed is None else set(as_names(allowed, "allowed_classes"))
    lacking = _kinds_not_looked_for(predictions is not None, criteria, allowed is not None)
    rules, notes = _rules(keywords.get("require") or (), lacking)
    min_suspicion = number_between(
        0, 1, keywords.get("min_suspicion", MIN_SUSPICION), "min_suspicion"
    )
    options = replace(join_options(keywords), renames_reference=True)
    earlier = read_findings(since) if (since := keywords.get("since")) else None
    checked, *model = (
        with_new_image_names(one, options.new_image_names)
        for one in load(
            [annotations] if predictions is None else [annotations, predictions], keywords
        )
    )
    if model:
        alignment = align_with_model(checked, model[0], options, match)
    else:
        alignment = align_alone(team_of(checked), options)
    alignment.require_classes(rule.label for rule in rules)
    notes += alignment.check_criteria(criteria)

    boxes, predicted = alignment.candidate, alignment.reference
    faults, is_usable = find_faults(alignment, boxes, match, progress)
    faults += find_spec_faults(alignment, criteria, allowed, is_usable)
    is_usable &= ~criteria.numbered(alignment.classes).are_regions(boxes.label)
    track_faults, mending_boxes = find_track_faults(alignment, is_usable)
    if not track_faults:
        lacking |= dict.fromkeys(TRACK_FAULTS, "tracks")
    suspects = [*faults, *track_faults, find_outliers(alignment, is_usable)]
    # Evidence is numbered through the predictions, the set's own boxes, and those that mend tracks.
    suspects = [
        one._replace(
            evidence=np.where(one.evidence == ABSENT, ABSENT, one.evidence + len(predicted))
        )
        for one in suspects
    ]
    if predictions is not None:
        errors = find_label_errors(alignment, is_usable, min_suspicion, match, progress)
        suspects += without_excused(errors, alignment, criteria, match)
    used = np.flatnonzero(np.bincount(boxes.label)).tolist()
    similar = similar_names(alignment.classes[at] for at in used)
    notes += notes_on_spelling(similar) + _notes(alignment, predictions is not None)
    shown, table, suspicion = _tabulate(alignment, suspects, mending_boxes)
    kinds = [kind for kind in CHECK_MEANINGS if kind not in lacking]
    report = CheckReport(
        shown,
        table,
        notes,
        similar,
        suspicion,
        Deferred(partial(_hints, alignment), match),
        rules,
        kinds,
    )
    if earlier is not None:
        excused = excused_by_check(alignment, match)
        changes = changes_since(earlier, report.findings, kinds, (), match, excused)
        report = replace(report, since=changes)
    report.verdict  # noqa: B018 (a rule on a number that the summary lacks must fail this call)
    return report


def _kinds_not_looked_for(has_model: bool, criteria: Criteria, has_allowed: bool) -> dict[str, str]:
    """Returns the kinds of finding whose option was not given, each with that option."""
    lacking = (
        {} if has_model else dict.fromkeys(CHECK_MEANINGS.keys() - FAULT_MEANINGS, "predictions")
    )
    if not criteria.uses("min_size"):
        lacking["too_small"] = "min_size"
    if not has_allowed:
        lacking["unknown_class"] = "allowed_classes"
    return lacking


def _rules(
    require: str | Iterable[str], lacking: Mapping[str, str]
) -> tuple[list[Rule], list[str]]:
    """Parses the rules of a check, and returns them with a note on any that do not apply.

    The user's own rule on one of the `lacking` kinds is refused, since it could never fail.
    """
    given = [require] if isinstance(require, str) else list(require)
    for rule in parse_rules([one for one in given if isinstance(one, str)], CHECK_NAMES):
        if option := lacking.get(rule.name):
            raise InvalidRequestError(
                f"the rule {rule.text!r} could never fail without --{option.replace('_', '-')} "
                f"({option}= in Python)"
            )
    counts = [name for name in CHECK_NAMES.counts if name not in lacking]
    return rules_of(given, CHECK_NAMES._replace(counts=counts))


def _hints(alignment: Alignment, match: Matcher) -> list[Hint]:
    """Looks for conventions in which the set and the predictions differ, if there are any."""
    if not len(alignment.reference):
        return []
    both = replace(alignment, reference=alignment.candidate, candidate=alignment.reference)
    preface = "Taking the set as the reference and the predictions as the candidate"
    return hints_on(both, both.matched(match, Criteria()), preface)


def _tabulate(
    alignment: Alignment, suspects: list[Suspects], mending_boxes: Side
) -> tuple[Alignment, FindingTable, Floats]:
    """Turns the suspects into a table of findings, and returns it with each finding's suspicion.

    The alignment that is returned first has the evidence against the set's boxes as its reference,
    with one box for each finding that has any.
    """
    parts = [finding_rows(one.kind, one.evidence, one.boxes) for one in suspects]
    rows, scores = (
        np.concatenate(parts),
        np.full((sum(map(len, parts)), len(FINDING_METRICS)), np.nan),
    )
    scores[:, 0], suspicion = np.hstack(
        [
            [np.broadcast_to(column, len(part)) for column in (one.ious, one.suspicion)]
            for one, part in zip(suspects, parts, strict=True)
        ]
    )
    boxes = alignment.candidate
    own = (replace(one, confidence=np.full(len(one), np.nan)) for one in (boxes, mending_boxes))
    evidence = Side.concat([alignment.reference, *own])
    cited = np.flatnonzero(rows[:, 2] != ABSENT)
    cited = cited[stable_order(evidence.image[rows[cited, 2]])]
    reference = evidence.take(rows[cited, 2])
    rows[cited, 2] = np.arange(len(cited))
    table = FindingTable(
        rows, scores, reference.labelled, boxes.labelled, alignment.box_format, alignment.classes
    )
    return replace(alignment, reference=reference), table, suspicion.round(9)


def _notes(alignment: Alignment, has_model: bool) -> list[str]:
    """Returns sentences on what the check left out, assumed, or was not able to see."""
    boxes, predicted = alignment.candidate, alignment.reference
    notes = [*boxes.notes(), *alignment.notes]
    if has_model:
        notes += predicted.notes()
        if are_percentages(predicted.confidence):
            notes.append(f"The confidences of {predicted.source} were read as percentages.")
        unseen = len(
            np.setdiff1d(
                alignment.images.number[boxes.image], alignment.images.number[predicted.image]
            )
        )
        if unseen:
            notes.append(
                f"{predicted.source} has nothing on {counted(unseen, 'image')} with boxes."
            )
        if only_predicted := alignment.images_not_in_candidate:
            notes.append(f"{counted(only_predicted, 'image')} only in {predicted.source}.")
    distinct = alignment.distinct
    if unsized := int((distinct.images.in_pixels & np.isnan(distinct.images.size[:, 0])).sum()):
        notes.append(
            f"The size of {counted(unsized, 'image')} is unknown, so a box past the right or "
            "bottom edge goes unseen. --images or --image-size gives it."
        )
    return notes
