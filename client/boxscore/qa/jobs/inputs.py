"""Loads what callers pass to annotation QA: sets or their paths, and options for reading them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

import numpy as np

from boxscore.core.criteria import PerClass
from boxscore.core.rules import Rule
from boxscore.core.types import Keywords, StrPath
from boxscore.core.wording import itemized
from boxscore.errors import AnnotationError
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.images.renaming import NewNames
from boxscore.qa.alignment.options import ImageSize
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.formats.class_names import ClassNames
from boxscore.qa.formats.in_memory.joining import beside_each_other
from boxscore.qa.formats.in_memory.reader import (
    Detections,
    are_detections,
    dataset_from_detections,
    is_one_image,
)
from boxscore.qa.formats.reading import read_source, require_annotator_field
from boxscore.qa.formats.source import Source
from boxscore.qa.model.annotators import source_of, team_of
from boxscore.qa.model.dataset import Annotator, Dataset

Annotations: TypeAlias = AnnotationSet | StrPath | Detections
"""One set of annotations, the path to read it from, or a model's detections in memory."""
Annotators: TypeAlias = Annotations | Iterable[Annotations] | Mapping[str, Annotations]
"""Several annotators' work: one export of them all, a list of sets, or sets by annotator's name."""

ONLY_FOR_READING = ("annotator_field", "box_format")
"""The keywords that say how to parse a file, and play no part in aligning sets."""


class ReadingKeywords(TypedDict, total=False):
    """The keyword options that every method on annotation sets takes."""

    spec: StrPath | None
    classes: ClassNames | None
    first_class: int | None
    images: StrPath | None
    image_size: ImageSize | None
    min_confidence: float | None
    inclusive: bool
    ignore_folders: bool
    rename_images: NewNames | None
    rename_classes: NewNames | None
    annotator_field: str | None
    box_format: str | None


class JoiningKeywords(ReadingKeywords, total=False):
    """The keyword options of `compare` and `check`, which add what to do with unshared images."""

    unlisted_images: Literal["ignore", "extra"] | None
    common_images_only: bool


class CriteriaKeywords(ReadingKeywords, total=False):
    """The keyword options that say which boxes count, which every job on annotations takes."""

    min_size: float | None
    ignore_classes: str | Iterable[str] | None
    per_class: PerClass | None


class MatchingKeywords(CriteriaKeywords, total=False):
    """The keyword options of the jobs that match boxes: `compare`, `agree` and `merge`."""

    iou: float | None
    edge_tolerance: float | None
    attributes: str | Iterable[str] | None


class CompareKeywords(JoiningKeywords, MatchingKeywords, total=False):
    """The keyword options of `compare`."""

    require: str | Iterable[str] | None
    by: Literal["annotator"] | None
    ap: bool | None
    ap_protocol: Literal["coco", "voc07", "voc"] | None
    max_detections: int | None
    since: StrPath | None


class CheckKeywords(JoiningKeywords, CriteriaKeywords, total=False):
    """The keyword options of `check`."""

    require: str | Iterable[str] | None
    min_suspicion: float | None
    since: StrPath | None
    allowed_classes: str | Iterable[str] | None


class AgreeKeywords(MatchingKeywords, total=False):
    """The keyword options of `agree`."""

    require: str | Iterable[str] | None
    predictions: bool | None


class MergeKeywords(MatchingKeywords, total=False):
    """The keyword options of `merge`."""

    predictions: bool | None
    min_votes: int | None
    min_share: float | None
    decisions: StrPath | None
    require: Iterable[Rule] | None
    """The rules of a spec, which `merge` only names in a note."""


def join_options(keywords: ReadingKeywords) -> JoinOptions:
    """Validates the keywords that say how to align sets, and returns them as one object."""
    joining = JoiningKeywords.__annotations__.keys() - {"spec", *ONLY_FOR_READING}
    others: Keywords = {name: value for name, value in keywords.items() if name in joining}
    return JoinOptions.of(**others)


def load(given: Iterable[Annotations], keywords: ReadingKeywords) -> list[Dataset]:
    """Returns the dataset of each item, reading it first if it is a path.

    Raises if a set has no boxes because everything in it was skipped.
    """
    classes, field = keywords.get("classes"), keywords.get("annotator_field")
    items, sets, was_read = list(given), [], False
    for item in items:
        if isinstance(item, str | os.PathLike):
            was_read = True
            one = read_source(Source(Path(item), None, classes, field, keywords.get("box_format")))
        elif isinstance(item, AnnotationSet):
            one = item.dataset
        elif are_detections(item):
            one = dataset_from_detections(item, keywords.get("box_format") or "xyxy")
        else:
            raise AnnotationError(
                f"a {type(item).__name__} is neither a path nor an AnnotationSet, and holds no "
                "supervision.Detections or dictionary with 'boxes'; "
                "AnnotationSet.from_arrays makes a set from other boxes in memory"
            )
        if one.skipped and not len(one):
            raise AnnotationError(
                f"{one.source} holds no box, as everything in it was skipped: "
                f"{itemized(one.skipped)}. Export boxes, or check that this is the right file."
            )
        sets.append(one)
    require_annotator_field(sets, field if was_read else None)
    return beside_each_other(items, sets)


def load_teams(given: Annotators, predictions: bool, keywords: ReadingKeywords) -> list[Dataset]:
    """Loads the inputs of `agree` or `merge`, and gives each annotator in them a unique name.

    A file that names no annotator counts as one. Models count too if `predictions` is true. Raises
    if there are fewer than two annotators in all.
    """
    if is_one_image(given):
        exports = load([given], keywords)
    elif isinstance(given, Mapping):
        named = zip(given, load(given.values(), keywords), strict=True)
        exports = [replace(one, source=str(name)) for name, one in named]
    elif isinstance(given, Iterable) and not isinstance(given, str):
        exports = load(given, keywords)
    else:
        exports = load([given], keywords)
    teams = []
    names: dict[str, None] = {}
    for export in exports:
        team, people = team_of(export, predictions), []
        for one in team.annotators or [Annotator(export.source, np.arange(len(team.images)))]:
            name = one.name if len(exports) == 1 else source_of(export, one.name)
            name = f"{name} #{len(names) + 1}" if name in names else name
            names[name] = None
            people.append(one if name == one.name else replace(one, name=name))
        if team.boxes.annotator is None:
            team = team.with_boxes(annotator=np.zeros(len(team), np.int32))
        teams.append(replace(team, annotators=people))
    if len(names) < 2:
        raise AnnotationError(
            f"This takes two annotators or more, and there is {', '.join(names) or 'none'} "
            "only. Give more files, name the column or key that holds the annotator with "
            "--annotator-field, or count models in with --predictions (annotator_field= and "
            "predictions= in Python)."
        )
    return teams
