"""Runs `apply`, which makes the changes that findings ask for in a copy of the set's own files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from boxscore.core.attributes import attribute_choice
from boxscore.core.types import Progress, StrPath
from boxscore.core.vocabulary import ALL_FINDING_KINDS
from boxscore.core.wording import listed, require_known
from boxscore.qa.editing.applied import Applied, LeftFinding
from boxscore.qa.editing.changes import Change
from boxscore.qa.editing.files import edit_files, require_editable, write_edited
from boxscore.qa.editing.fitting import Fit, best_fit
from boxscore.qa.editing.plan import Plan
from boxscore.qa.editing.requests import ADDING, Request, error_for, reading_of, requests_of
from boxscore.qa.formats.reading import read_source
from boxscore.qa.formats.source import Source
from boxscore.qa.jobs.inputs import JoiningKeywords, MatchingKeywords, join_options
from boxscore.qa.jobs.spec import criteria_of, with_spec
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.report.saved_findings import read_findings


class ApplyKeywords(JoiningKeywords, MatchingKeywords, total=False):
    """The keyword options of `apply`, which are those of the run that made the findings."""


def apply(
    annotations: StrPath,
    findings: StrPath,
    output: StrPath,
    *,
    all: bool = False,
    format: str | None = None,
    annotator: str | int | None = None,
    progress: Progress | None = None,
    **options: Unpack[ApplyKeywords],
) -> Applied:
    """Writes a copy of a set in which the accepted findings are mended, and nothing else differs.

    Args:
        annotations: The file, folder or zip archive that was compared or checked.
        findings: The CSV, JSON or Parquet file of findings, with its decisions.
        output: Where the copy goes: a file, a new or empty folder, or a zip, as the input is.
        all: Whether to apply the findings that have no decision too.
        format: The set's file format, such as "coco". By default the content decides.
        annotator: Who gets the boxes that are added to images which nobody in a team annotated.
        progress: Called with (files done, files in all) as a folder is read, and as it is written.
        options: The keywords of `Client.compare` that were used for the findings, such as `spec`.

    Raises:
        AnnotationError: If a finding does not fit the set. Nothing has been written then.
    """
    keywords = with_spec(options, ApplyKeywords)
    criteria, attributes = criteria_of(keywords), attribute_choice(keywords.get("attributes"))
    joining, field = join_options(keywords), keywords.get("annotator_field")
    saved = read_findings(findings)
    source = Source(
        Path(annotations), progress, keywords.get("classes"), field, keywords.get("box_format")
    )
    dataset = read_source(source, format)
    inputs = [*dataset.files, *joining.files, findings, *filter(None, [options.get("spec")])]
    require_editable(source, dataset.file_format, Path(output), inputs)

    requests = requests_of(saved)
    chosen = [one for one in requests if one.decision == "accept" or (all and not one.decision)]
    own = [one for one in chosen if not _is_in_reference(one)]
    changes: list[Change] = []
    doubts: dict[int, str] = {}
    if own:
        fit = best_fit(dataset, saved, requests, joining)
        _require_same_set(fit, requests, own)
        plan = Plan(fit, requests, joining, criteria, attributes, _author(dataset, annotator))
        dataset, changes, doubts = fit.dataset, plan.changes(own), plan.doubts
    remarks: Counter[str] = Counter()
    write_edited(source, edit_files(source, dataset, changes, remarks), Path(output), progress)

    doubts |= {row: one.obstacle for one in changes if one.obstacle for row in one.findings}
    doubts |= {row: reason for one in changes for row, reason in one.declined.items()}
    kinds = Counter(one.kind for one in own if one.row not in doubts)
    done = Counter(_effect(one) for one in changes if one.is_made)
    rejected = sum(one.decision == "reject" for one in requests)
    return Applied(
        source=str(source),
        output=str(output),
        format=dataset.file_format,
        applied={kind: kinds[kind] for kind in ALL_FINDING_KINDS if kinds[kind]},
        needs_person=[
            LeftFinding(one.id, one.image, one.kind, doubts[one.row])
            for one in own
            if one.row in doubts
        ],
        in_reference=len(chosen) - len(own),
        rejected=rejected,
        undecided=len(requests) - len(chosen) - rejected,
        boxes={effect: done[effect] for effect in ("added", "removed", "changed")},
        notes=[f"{remark}: {count:,}." for remark, count in remarks.items() if count]
        + _note_on_new_classes(dataset, changes),
    )


def _is_in_reference(request: Request) -> bool:
    """Tells whether a finding is a fault of the reference, which no change to the set can mend."""
    is_invalid = request.kind == "invalid" and request.candidate_label is None
    return is_invalid or request.kind == "reference_duplicate"


def _require_same_set(fit: Fit, requests: Sequence[Request], chosen: Sequence[Request]) -> None:
    """Raises if the findings cannot be laid over the set, or if none of their boxes is in it."""
    fit.require_sizes(chosen)
    # Findings that only add boxes would fit nearly any set, so the others are asked too.
    only_adds = not any(one.candidate_label for one in chosen)
    if only_adds and not fit.boxes and any(one.candidate_label for one in requests):
        cause = f"the file is of another set, as none of its boxes is in {fit.dataset.source}"
        raise error_for(fit.saved, chosen[0], cause)
    ambiguities, added = fit.dataset.ambiguities, [one for one in chosen if one.kind in ADDING]
    is_open = ambiguities.frame_names or any(
        not one.is_about_images for one in ambiguities.alternatives
    )
    if added and is_open and not reading_of(requests) and (fit.misfits or not fit.boxes):
        cause = (
            f"{fit.dataset.source} can be read in several ways, and the findings do not show which "
            "one they used. Compare it again with --since to keep the decisions"
        )
        raise error_for(fit.saved, added[0], cause)


def _author(dataset: Dataset, annotator: str | int | None) -> str | None:
    """Returns the name of the annotator whom the user named, perhaps by an e-mail address."""
    if annotator is None:
        return None
    names = {key: one.name for one in dataset.authors for key in (one.email, one.name) if key}
    require_known(str(annotator), names, "annotator")
    return names[str(annotator)]


def _note_on_new_classes(dataset: Dataset, changes: Sequence[Change]) -> list[str]:
    """Names the classes that the set has gained, as one may be a slip or another's other name."""
    used = {one.label.name for one in changes if one.label and one.is_made and not one.is_removed}
    new = sorted(used - {*dataset.classes.names, UNLABELLED}) if dataset.classes.has_names else []
    return [f"Classes that are new to the set: {listed(list(map(repr, new)))}."] if new else []


def _effect(change: Change) -> str:
    """Says in one word what a change does to its box."""
    return "added" if change.row is None else "removed" if change.is_removed else "changed"
