"""From two annotation sets, or their paths, to a `Report`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

from boxscore.core.options import compare_options
from boxscore.core.types import Keywords, Progress, StrPath
from boxscore.errors import AnnotationError
from boxscore.qa.alignment import JoinOptions, Matcher, align
from boxscore.qa.alignment.options import ImageSize
from boxscore.qa.alignment.renaming import NewNames
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats import read_source, require_annotator_field
from boxscore.qa.formats.class_names import ClassNames
from boxscore.qa.formats.source import Source
from boxscore.qa.report import Report
from boxscore.qa.wording import itemized

Annotations: TypeAlias = AnnotationSet | StrPath


class AgreeKeywords(TypedDict, total=False):
    """Options of `agree` and `compare`."""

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


class CompareKeywords(AgreeKeywords, total=False):
    """Options of `compare`."""

    unlisted_images: Literal["ignore", "extra"] | None
    common_images_only: bool


def compare(
    match: Matcher,
    reference: Annotations,
    candidate: Annotations,
    iou: float,
    keywords: CompareKeywords,
    progress: Progress | None,
) -> Report:
    options = compare_options("xyxy", iou)  # Checked before any file is read.
    joining = join_options(keywords)
    ours, theirs = load([reference, candidate], keywords)
    alignment = align(ours, theirs, joining, match)
    options = options._replace(format=alignment.format)
    sides = alignment.reference.labelled, alignment.candidate.labelled
    return Report(options.iou, alignment, match(options, *sides, alignment.images, progress))


def join_options(keywords: AgreeKeywords) -> JoinOptions:
    others: Keywords = {
        name: value for name, value in keywords.items() if name != "annotator_field"
    }
    return JoinOptions.of(**others)


def load(given: Iterable[Annotations], keywords: AgreeKeywords) -> list[AnnotationSet]:
    """Reads those that are paths."""
    classes, field = keywords.get("classes"), keywords.get("annotator_field")
    sets = []
    for one in given:
        if isinstance(one, str | os.PathLike):
            one = read_source(Source(Path(one), None, classes, field))
        if not isinstance(one, AnnotationSet):
            raise AnnotationError(
                f"a {type(one).__name__} is neither a path nor an AnnotationSet; "
                "AnnotationSet.from_arrays makes one from boxes in memory"
            )
        if one.skipped and not len(one):
            raise AnnotationError(
                f"{one.source} holds no box, as everything in it was skipped: "
                f"{itemized(one.skipped)}. Export boxes, or check that this is the right file."
            )
        sets.append(one)
    require_annotator_field(sets, field)
    return sets
