"""From the work of several annotators to an `Agreement`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import TypeAlias

from boxscore.core import limits
from boxscore.core.types import Progress
from boxscore.errors import AnnotationError, NoCommonImageError
from boxscore.qa.alignment.renaming import RENAME_OPTION, renamed
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.compare import (
    AgreeKeywords,
    Annotations,
    CompareKeywords,
    Matcher,
    as_set,
    compare,
)
from boxscore.qa.report import Agreement
from boxscore.qa.report.agreement import AnnotatorPair, ImageLedger
from boxscore.qa.report.notes import notes_on_boxes

Annotators: TypeAlias = Annotations | Iterable[Annotations] | Mapping[str, Annotations]


def agree(
    match: Matcher,
    annotators: Annotators,
    iou: float,
    predictions: bool,
    keywords: AgreeKeywords,
    progress: Progress | None,
) -> Agreement:
    sets = {
        name: renamed(one, keywords.get("rename_images"))
        for name, one in _by_name(annotators, predictions).items()
    }
    options = CompareKeywords(common_images_only=True)
    options.update(keywords | {"rename_images": None})  # type: ignore[typeddict-item]
    ledger = ImageLedger(keywords.get("ignore_folders", False))
    pairs: list[AnnotatorPair] = []
    notes: list[str] = []
    for first, second in combinations(sets, 2):
        try:
            report = compare(match, sets[first], sets[second], iou, options)
        except NoCommonImageError:
            pairs.append(AnnotatorPair(first, second))
        else:
            images, tally = len(report.alignment.images), report.totals
            pairs.append(AnnotatorPair(first, second, images, tally, report.hints))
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
        given = [replace(as_set(one), source=str(name)) for name, one in annotators.items()]
    elif isinstance(annotators, Iterable) and not isinstance(annotators, str):
        given = list(map(as_set, annotators))
    else:
        given = [as_set(annotators)]
    for export in given:
        people = export.split(predictions=predictions) or export.split(predictions=True)
        for name, one in (people or {export.source: export}).items():
            yield name if len(given) == 1 else one.source, one
