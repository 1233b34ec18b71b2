"""Writes findings as boxes that a labeling tool imports, each with a remark on what is wrong."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from boxscore.core.columns import Categorical, as_list, encode_names
from boxscore.core.results import ABSENT
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.vocabulary import ALL_FINDING_KINDS
from boxscore.core.wording import counted
from boxscore.qa.conversion.fitting import as_valid, fit
from boxscore.qa.formats.cvat import writer as cvat
from boxscore.qa.formats.label_studio import writer as label_studio
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable
from boxscore.qa.model.tasks import CvatFrame, StudioTask
from boxscore.qa.report.advice import ADVICE
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.rows import names_at
from boxscore.qa.report.track_findings import TrackFinding, TrackFindings

_REMARK = "boxscore"
"""The name of the attribute that says what is wrong with a box in CVAT."""

_WITH_REMARK = [kind for kind, advice in ADVICE.items() if advice.remark]
"""The kinds of finding that a labeling tool can show."""
_SHOWING_REFERENCE = [kind for kind, advice in ADVICE.items() if advice.shows_reference]
"""The kinds for which the tool gets the reference's box. The others point at the candidate's."""


def write_for_tool(findings: Findings, runs: TrackFindings, tool: str, path: Path) -> list[str]:
    """Writes the findings as a file for `tool`, which is "cvat" or "label-studio".

    If there are `runs`, only the first finding of each is written, and its remark names the frames.
    Returns notes on what was left out, and on how to import the file.
    """
    if runs:
        findings = findings.take(runs.first_members())
    alignment = findings.alignment
    own = CvatFrame if tool == "cvat" else StudioTask
    has_tasks = np.array([isinstance(task, own) for task in alignment.images.task], bool)
    is_for_tasks, keys = has_tasks.any(), findings.keys()
    images = keys.image
    if not is_for_tasks:  # An image that several annotators did comes once for each.
        _, first, number = np.unique(alignment.images.number, True, True)
        images = first[number[images]]
    is_chosen = _is_one_of(_SHOWING_REFERENCE, keys.kind) | (
        _is_one_of(_WITH_REMARK, keys.kind) & (keys.candidate_label != ABSENT)
    )
    rows = np.flatnonzero(is_chosen & (has_tasks[images] | ~is_for_tasks))
    rows = rows[stable_order(images[rows])]
    used, image = np.unique(images[rows], return_inverse=True)
    labels, shown, words = _boxes_to_show(findings.take(rows))
    if runs:
        words = list(map(_with_frames, words, runs.take(rows)))
    (classes, label), count = encode_names(labels), len(rows)
    own_names = as_list(alignment.images.candidate_name.take(used))
    scored = alignment.images.take(used)
    names = [
        own if task else name
        for own, name, task in zip(own_names, scored.name, scored.task.tolist(), strict=True)
    ]
    dataset = Dataset(
        source=alignment.candidate.source,
        file_format="arrays",
        images=ImageTable(name=names, size=scored.size, task=scored.task),
        boxes=BoxTable(
            image=image,
            label=label,
            geometry=_drawable(Geometry(coordinates=shown, box_format=alignment.box_format)),
            ids=np.arange(count),
            confidence=np.full(count, np.nan),
            crowd=np.zeros(count, bool),
        ),
        classes=Classes(names=classes),
    )
    boxes = fit(
        dataset, scored.in_pixels, (cvat if tool == "cvat" else label_studio).WRITER
    ).dataset
    remarks = [words[at] for at in boxes.boxes.ids.tolist()]
    notes = []
    if left_out := len(findings) - len(boxes):
        notes.append(
            f"Left out {counted(left_out, 'finding')} of the reference's own, or with no "
            "place in the tool; a CSV file of findings has them all."
        )
    if tool == "cvat":
        cvat.write_images(boxes, {_REMARK: Categorical(*encode_names(remarks))}, path)
        step = (
            "Upload it as CVAT 1.1 to a copy of the task, since an upload can replace what a task "
            f"holds. Give its labels a text attribute called {_REMARK} first."
        )
    elif is_for_tasks:
        label_studio.write_predictions(boxes, path, remarks)
        step = "POST it to /api/projects/ID/import/predictions of the project that was exported."
    else:
        label_studio.write(boxes, path, remarks)
        step = "Import it into a project: it holds a new task for each image with findings."
    return [*notes, step]


def _is_one_of(names: Iterable[str], kinds: Indices) -> Mask:
    """Tells for each number in `kinds` whether it stands for one of the named kinds of finding."""
    return np.isin(kinds, [ALL_FINDING_KINDS[name] for name in names])


def _boxes_to_show(findings: Findings) -> tuple[list[str], Floats, list[str]]:
    """Returns the class, the coordinates and the remark of the box that shows each finding."""
    alignment = findings.alignment
    columns: dict[str, Any] = findings.columns()
    shows_reference = _is_one_of(_SHOWING_REFERENCE, columns["kind"].codes)
    names = [alignment.candidate.own_names.get(name, name) for name in alignment.classes]
    wanted, given = columns["reference_label"].codes, columns["candidate_label"].codes
    remarks = map(
        cache(_remark),
        as_list(columns["kind"]),
        names_at(names, wanted),
        names_at(names, given),
        as_list(columns["cause"]),
        as_list(columns["attribute"]),
        as_list(columns["reference_value"]),
        [one if one is None else f"{one:.2f}" for one in as_list(columns["suspicion"])],
        as_list(columns["annotator"]) if alignment.has_team else repeat(None),
    )
    return (
        as_list(Categorical(names, np.where(shows_reference, wanted, given))),
        np.where(
            shows_reference[:, None], columns["reference_box"].table, columns["candidate_box"].table
        ),
        list(remarks),
    )


def _remark(
    kind: str,
    wanted: str | None,
    given: str | None,
    cause: str | None,
    attribute: str | None,
    value: str | None,
    suspicion: str | None,
    annotator: str | None,
) -> str:
    """Words the advice for one finding.

    `wanted` is the reference's class, `given` the candidate's.
    """
    words = str(ADVICE[kind].remark).format(
        wanted=wanted or "",
        given=given or "",
        cause=cause,
        attribute=attribute,
        value=value or "no value",
    )
    if suspicion:
        words += f" Suspicion: {suspicion}."
    if annotator:
        words += f" Annotator: {annotator}."
    return as_valid(words)


def _with_frames(remark: str, run: TrackFinding) -> str:
    """Adds to a remark the sentence that names the track and its frames, if it has a track."""
    if run.reference_track is None and run.candidate_track is None:
        return remark
    return as_valid(f"{remark} {run.description[0].upper()}{run.description[1:]}.")


def _drawable(geometry: Geometry) -> Geometry:
    """Makes each negative side positive, so that a tool draws the box where its corners are."""
    low, high, angle = np.split(geometry.coordinates, [2, 4], axis=1)
    if geometry.is_rotated:
        return replace(geometry, coordinates=np.hstack([low, np.abs(high), angle]))
    return Geometry(coordinates=np.hstack([np.minimum(low, high), np.maximum(low, high)]))
