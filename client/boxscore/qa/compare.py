"""From two annotation sets, or their paths, to a `Report`."""

import os
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, TypedDict

from boxscore.core.jobs import LabelledBoxes
from boxscore.core.options import CompareOptions, compare_options
from boxscore.core.results import Matching
from boxscore.core.types import StrPath
from boxscore.errors import AnnotationError
from boxscore.qa.alignment import align
from boxscore.qa.alignment.classes import ClassNames
from boxscore.qa.alignment.renaming import NewNames
from boxscore.qa.alignment.sizes import ImageSize
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats import read
from boxscore.qa.report import Report

Annotations: TypeAlias = AnnotationSet | StrPath
Matcher: TypeAlias = Callable[
    [CompareOptions, LabelledBoxes, LabelledBoxes, Sequence[str]], Matching
]
"""Matches references and candidates. It takes the images' names too, for its messages."""


class AgreeKeywords(TypedDict, total=False):
    """Options of `agree` and `compare`."""

    classes: ClassNames | None
    images: StrPath | None
    image_size: ImageSize | None
    min_confidence: float | None
    inclusive: bool
    ignore_folders: bool
    rename_images: NewNames | None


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
) -> Report:
    options = compare_options("xyxy", iou)  # Checked before any file is read.
    alignment = align(as_set(reference), as_set(candidate), **keywords)
    options = options._replace(format=alignment.format)
    sides = alignment.reference.labelled, alignment.candidate.labelled
    matching = match(options, *sides, alignment.images)
    return Report(options.iou, keywords.get("common_images_only", False), alignment, matching)


def as_set(annotations: Annotations) -> AnnotationSet:
    if isinstance(annotations, AnnotationSet):
        return annotations
    if isinstance(annotations, str | os.PathLike):
        return read(annotations)
    raise AnnotationError(
        f"a {type(annotations).__name__} is neither a path nor an AnnotationSet; "
        "AnnotationSet.from_arrays makes one from boxes in memory"
    )
