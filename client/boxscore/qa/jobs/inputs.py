"""What callers pass to annotation QA: sets or their paths, and keywords on how to read them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

import numpy as np

from boxscore.core.types import Keywords, StrPath
from boxscore.core.wording import itemized
from boxscore.errors import AnnotationError
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.images.renaming import NewNames
from boxscore.qa.alignment.options import ImageSize
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.formats.class_names import ClassNames
from boxscore.qa.formats.reading import read_source, require_annotator_field
from boxscore.qa.formats.source import Source
from boxscore.qa.model.annotators import source_of, team_of
from boxscore.qa.model.dataset import Annotator, Dataset

Annotations: TypeAlias = AnnotationSet | StrPath
Annotators: TypeAlias = Annotations | Iterable[Annotations] | Mapping[str, Annotations]

ONLY_FOR_READING = ("annotator_field", "box_format")


class ReadingKeywords(TypedDict, total=False):
    """Options of every method on annotation sets."""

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
    """Options of `compare` and `check`."""

    unlisted_images: Literal["ignore", "extra"] | None
    common_images_only: bool


def join_options(keywords: ReadingKeywords) -> JoinOptions:
    others: Keywords = {
        name: value for name, value in keywords.items() if name not in ONLY_FOR_READING
    }
    return JoinOptions.of(**others)


def load(given: Iterable[Annotations], keywords: ReadingKeywords) -> list[Dataset]:
    """Reads those that are paths."""
    classes, field = keywords.get("classes"), keywords.get("annotator_field")
    sets, was_read = [], False
    for item in given:
        if isinstance(item, str | os.PathLike):
            was_read = True
            one = read_source(Source(Path(item), None, classes, field, keywords.get("box_format")))
        elif isinstance(item, AnnotationSet):
            one = item.dataset
        else:
            raise AnnotationError(
                f"a {type(item).__name__} is neither a path nor an AnnotationSet; "
                "AnnotationSet.from_arrays makes one from boxes in memory"
            )
        if one.skipped and not len(one):
            raise AnnotationError(
                f"{one.source} holds no box, as everything in it was skipped: "
                f"{itemized(one.skipped)}. Export boxes, or check that this is the right file."
            )
        sets.append(one)
    require_annotator_field(sets, field if was_read else None)
    return sets


def load_teams(given: Annotators, predictions: bool, keywords: ReadingKeywords) -> list[Dataset]:
    """Sets that all name their annotators, with no name twice. A plain file is one annotator."""
    if isinstance(given, Mapping):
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
