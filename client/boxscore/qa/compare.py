"""From annotation sets or their paths to a `Report` or an `Agreement`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any, Literal, TypeAlias, TypedDict

from boxscore.core import limits
from boxscore.core.comparison import Columns, Tally, compare_options
from boxscore.errors import AnnotationError, NoCommonImageError
from boxscore.parsing.files import StrPath
from boxscore.qa.alignment import align
from boxscore.qa.alignment.classes import ClassNames
from boxscore.qa.alignment.renaming import RENAME_OPTION, NewNames, renamed
from boxscore.qa.alignment.sizes import ImageSize
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats import read
from boxscore.qa.report import Agreement, Report
from boxscore.qa.report.agreement import ImageLedger, Pair
from boxscore.qa.report.notes import notes_on_boxes
from boxscore.sdk.call import Call
from boxscore.sdk.image_chunks import match
from boxscore.sdk.session import Session

Annotations: TypeAlias = AnnotationSet | StrPath
Annotators: TypeAlias = Annotations | Iterable[Annotations] | Mapping[str, Annotations]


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
    session: Session,
    reference: Annotations,
    candidate: Annotations,
    iou: float,
    keywords: Mapping[str, Any],
    call: Call,
) -> Report:
    options = compare_options("xyxy", iou)  # Checked before any file is read.
    alignment = align(_as_set(reference), _as_set(candidate), **keywords)
    ours, theirs = (
        Columns(side.boxes, side.image, side.label, side.crowd)
        for side in (alignment.reference, alignment.candidate)
    )
    options = options._replace(format=alignment.format)
    matching = match(session, options, ours, theirs, alignment.images, call)
    return Report(
        **vars(Tally.of(matching)),
        iou=options.iou,
        common_images_only=keywords.get("common_images_only", False),
        alignment=alignment,
        matching=matching,
    )


def agree(
    session: Session,
    annotators: Annotators,
    iou: float,
    predictions: bool,
    keywords: Mapping[str, Any],
    call: Call,
) -> Agreement:
    sets = {
        name: renamed(one, keywords.get("rename_images"))
        for name, one in _by_name(annotators, predictions).items()
    }
    progress, call.progress = call.progress, None  # It counts pairs of annotators instead.
    keywords = {**keywords, "common_images_only": True, "rename_images": None}
    ledger = ImageLedger(keywords.get("ignore_folders", False))
    pairs: list[Pair] = []
    notes: list[str] = []
    for first, second in combinations(sets, 2):
        try:
            report = compare(session, sets[first], sets[second], iou, keywords, call)
        except NoCommonImageError:
            pairs.append(Pair(first, second))
        else:
            images, tally = len(report.alignment.images), Tally.of(report.matching)
            pairs.append(Pair(first, second, images, tally, report.hints))
            ledger.add(report)
            notes += notes_on_boxes(report.alignment, len(report.matching.ignored))
        if progress:
            progress(len(pairs), len(sets) * (len(sets) - 1) // 2)
    if not any(pair.images for pair in pairs):
        raise AnnotationError(
            "No image was done by two annotators. If they annotate the same files under other "
            f"names, give each image one name with {RENAME_OPTION}."
        )
    return Agreement(list(sets), iou, pairs, ledger.disputes(), list(dict.fromkeys(notes)))


def _as_set(annotations: Annotations) -> AnnotationSet:
    if isinstance(annotations, AnnotationSet):
        return annotations
    if isinstance(annotations, str | os.PathLike):
        return read(annotations)
    raise AnnotationError(
        f"a {type(annotations).__name__} is neither a path nor an AnnotationSet; "
        "AnnotationSet.from_arrays makes one from boxes in memory"
    )


def _by_name(annotators: Annotators, predictions: bool) -> dict[str, AnnotationSet]:
    sets: dict[str, AnnotationSet] = {}
    for name, one in _each_annotator(annotators, predictions):
        sets[f"{name} #{len(sets) + 1}" if name in sets else name] = one
    if len(sets) < 2:
        raise AnnotationError(
            f"Agreement takes two annotators or more, and there is {', '.join(sets) or 'none'} "
            "only. Give more files, or count models in with --predictions (predictions= in Python)."
        )
    limits.require_within(limits.ANNOTATORS, len(sets), "annotators", "compare them in groups")
    return sets


def _each_annotator(
    annotators: Annotators, predictions: bool
) -> Iterator[tuple[str, AnnotationSet]]:
    if isinstance(annotators, Mapping):
        given = [replace(_as_set(one), source=str(name)) for name, one in annotators.items()]
    elif isinstance(annotators, Iterable) and not isinstance(annotators, str):
        given = list(map(_as_set, annotators))
    else:
        given = [_as_set(annotators)]
    for export in given:
        people = export.split(predictions=predictions) or export.split(predictions=True)
        for name, one in (people or {export.source: export}).items():
            yield name if len(given) == 1 else one.source, one
