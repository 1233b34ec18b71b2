"""From one annotation set, and perhaps a model's output, to a `CheckReport`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from boxscore.core.findings import FindingTable
from boxscore.core.options import MATCH_IOU, number_between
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
from boxscore.qa.jobs.inputs import Annotations, JoiningKeywords, join_options, load
from boxscore.qa.model.annotators import team_of
from boxscore.qa.model.columns import are_percentages
from boxscore.qa.report import CheckReport
from boxscore.qa.report.meanings import CHECK_MEANINGS, FAULT_MEANINGS
from boxscore.qa.report.notes import hints_on, notes_on_spelling, similar_names
from boxscore.qa.scoring.suspects.faults import find_faults
from boxscore.qa.scoring.suspects.label_errors import find_label_errors
from boxscore.qa.scoring.suspects.outliers import find_outliers
from boxscore.qa.scoring.suspects.suspects import Suspects


def check(
    annotations: Annotations,
    predictions: Annotations | None,
    require: str | Iterable[str],
    min_suspicion: float,
    keywords: JoiningKeywords,
    match: Matcher,
    progress: Progress | None,
) -> CheckReport:
    # These are checked before any file is read.
    rules = _rules(require, predictions is not None)
    number_between(0, 1, min_suspicion, "min_suspicion")
    options = replace(join_options(keywords), renames_reference=True)
    ours, *model = (
        with_new_image_names(one, options.new_image_names)
        for one in load(
            [annotations] if predictions is None else [annotations, predictions], keywords
        )
    )
    if model:
        alignment = align_with_model(ours, model[0], options, match)
    else:
        alignment = align_alone(team_of(ours), options)
    alignment.require_classes(rule.label for rule in rules)

    boxes, guesses = alignment.candidate, alignment.reference
    faults, is_sound = find_faults(alignment, boxes, match, progress)
    suspects = [*faults, find_outliers(alignment, is_sound)]
    # The set's own boxes follow the model's, as the boxes that speak against one.
    suspects = [
        one._replace(others=np.where(one.others == ABSENT, ABSENT, one.others + len(guesses)))
        for one in suspects
    ]
    if predictions is not None:
        suspects += find_label_errors(alignment, is_sound, min_suspicion, match, progress)
    used = np.flatnonzero(np.bincount(boxes.label)).tolist()
    similar = similar_names(alignment.classes[at] for at in used)
    notes = notes_on_spelling(similar) + _notes(alignment, predictions is not None)
    shown, table, suspicion = _tabulate(alignment, suspects)
    return CheckReport(
        shown,
        table,
        notes,
        similar,
        suspicion,
        Deferred(partial(_hints, alignment), match),
        rules,
        predictions is not None,
    )


def _rules(require: str | Iterable[str], has_model: bool) -> list[Rule]:
    rules = parse_rules(require, CHECK_MEANINGS)
    for rule in rules:
        if not has_model and rule.name not in FAULT_MEANINGS:
            raise InvalidRequestError(
                f"the rule {rule.text!r} could never fail without --predictions (predictions= in "
                "Python)"
            )
    return rules


def _hints(alignment: Alignment, match: Matcher) -> list[Hint]:
    if not len(alignment.reference):
        return []
    both = replace(alignment, reference=alignment.candidate, candidate=alignment.reference)
    lead = "Taking the set as the reference and the predictions as the candidate"
    return hints_on(both, both.matched(match, MATCH_IOU), lead)


def _tabulate(
    alignment: Alignment, suspects: list[Suspects]
) -> tuple[Alignment, FindingTable, Floats]:
    """Those of a comparison whose reference holds the boxes that speak against the set's."""
    parts = [finding_rows(one.kind, one.others, one.boxes) for one in suspects]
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
    witnesses = Side.concat(
        [alignment.reference, replace(boxes, confidence=np.full(len(boxes), np.nan))]
    )
    cited = np.flatnonzero(rows[:, 2] != ABSENT)
    cited = cited[stable_order(witnesses.image[rows[cited, 2]])]
    reference = witnesses.take(rows[cited, 2])
    rows[cited, 2] = np.arange(len(cited))
    table = FindingTable(
        rows, scores, reference.labelled, boxes.labelled, alignment.box_format, alignment.classes
    )
    return replace(alignment, reference=reference), table, suspicion.round(9)


def _notes(alignment: Alignment, has_model: bool) -> list[str]:
    boxes, guesses = alignment.candidate, alignment.reference
    notes = [*boxes.notes(), *alignment.notes]
    if has_model:
        notes += guesses.notes()
        if are_percentages(guesses.confidence):
            notes.append(f"The confidences of {guesses.source} were read as percentages.")
        unseen = len(
            np.setdiff1d(
                alignment.images.number[boxes.image], alignment.images.number[guesses.image]
            )
        )
        if unseen:
            notes.append(f"{guesses.source} has nothing on {counted(unseen, 'image')} with boxes.")
        if strangers := alignment.images_not_in_candidate:
            notes.append(f"{counted(strangers, 'image')} only in {guesses.source}.")
    distinct = alignment.distinct
    if unsized := int((distinct.images.in_pixels & np.isnan(distinct.images.size[:, 0])).sum()):
        notes.append(
            f"The size of {counted(unsized, 'image')} is unknown, so a box past the right or "
            "bottom edge goes unseen. --images or --image-size gives it."
        )
    return notes
