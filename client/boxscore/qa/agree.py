"""From the work of several annotators to an `Agreement`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.options import compare_options
from boxscore.core.results import Matching
from boxscore.core.types import Progress
from boxscore.errors import AnnotationError, NoCommonImageError
from boxscore.qa.alignment import Alignment, JoinOptions, Matcher, align
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.compare import AgreeKeywords, Annotations, join_options, load
from boxscore.qa.report import Agreement
from boxscore.qa.report.agreement import AnnotatorPair, ImageLedger, mutual_tallies
from boxscore.qa.report.notes import notes_on_boxes
from boxscore.qa.report.summary import Summary
from boxscore.qa.wording import RENAME_IMAGES, itemized

Annotators: TypeAlias = Annotations | Iterable[Annotations] | Mapping[str, Annotations]

FEW_ANNOTATORS = 10
"""With more, notes speak of whole files, and only pairs that share HINT_IMAGES get hints."""
HINT_IMAGES = 10
_BOXES_AT_A_TIME = 1 << 17


class _Work(NamedTuple):
    name: str
    annotations: AnnotationSet
    export: AnnotationSet


def agree(
    match: Matcher,
    annotators: Annotators,
    iou: float,
    predictions: bool,
    keywords: AgreeKeywords,
    progress: Progress | None,
) -> Agreement:
    compare_options("xyxy", iou)  # Checked before any file is read.
    options = replace(join_options(keywords), common_images_only=True, renames_reference=True)
    works = _works(annotators, predictions, keywords)
    is_crowd = len(works) > FEW_ANNOTATORS
    pairs = {(a.name, b.name): AnnotatorPair(a.name, b.name) for a, b in combinations(works, 2)}
    ledger, notes = ImageLedger(options.ignore_folders), []
    if is_crowd:
        exports = dict.fromkeys(work.export for work in works)
        notes = [
            f"Skipped in {one.source}: {itemized(one.skipped)}." for one in exports if one.skipped
        ]

    for group in _in_groups(_alignments(works, is_crowd, options, match, progress)):
        matchings = _match_together(list(group.values()), iou, match)
        for (names, alignment), matching in zip(group.items(), matchings, strict=True):
            summary = Summary(iou, alignment, matching)
            tallies, images = mutual_tallies(summary), len(alignment.images)
            hints = summary.hints if not is_crowd or images >= HINT_IMAGES else []
            pairs[names] = AnnotatorPair(*names, images, tallies.total(), hints)
            ledger.add(alignment, tallies)
            notes += alignment.notes if is_crowd else notes_on_boxes(alignment, matching)
    if not any(pair.images for pair in pairs.values()):
        raise AnnotationError(
            "No image was done by two annotators. If they annotate the same files under other "
            f"names, give each image one name with {RENAME_IMAGES}."
        )
    names_in_order, notes = [work.name for work in works], list(dict.fromkeys(notes))
    return Agreement(names_in_order, iou, list(pairs.values()), ledger.disputes(), notes)


def _works(annotators: Annotators, predictions: bool, keywords: AgreeKeywords) -> list[_Work]:
    if isinstance(annotators, Mapping):
        named = zip(annotators, load(annotators.values(), keywords), strict=True)
        exports = [replace(one, source=str(name)) for name, one in named]
    elif isinstance(annotators, Iterable) and not isinstance(annotators, str):
        exports = load(annotators, keywords)
    else:
        exports = load([annotators], keywords)
    works: dict[str, _Work] = {}
    for export in exports:
        people = export.split(predictions=predictions) or export.split(predictions=True)
        for person, one in (people or {export.source: export}).items():
            name = person if len(exports) == 1 else one.source
            name = f"{name} #{len(works) + 1}" if name in works else name
            works[name] = _Work(name, one if people else replace(one, source=name), export)
    if len(works) < 2:
        raise AnnotationError(
            f"Agreement takes two annotators or more, and there is {', '.join(works) or 'none'} "
            "only. Give more files, name the column or key that holds the annotator with "
            "--annotator-field, or count models in with --predictions (annotator_field= and "
            "predictions= in Python)."
        )
    limits.require_within(limits.ANNOTATORS, len(works), "annotators", "compare them in groups")
    return list(works.values())


def _alignments(
    works: list[_Work],
    is_crowd: bool,
    options: JoinOptions,
    match: Matcher,
    progress: Progress | None,
) -> Iterator[tuple[tuple[str, str], Alignment]]:
    """For each two annotators who share an image."""
    images = {work.name: set(work.annotations.images) for work in works}
    pairs = list(combinations(works, 2))
    for done, (first, second) in enumerate(pairs, 1):
        sets, alignment = [first.annotations, second.annotations], None
        is_one_file = first.export is second.export and not options.new_image_names
        if not is_one_file or not images[first.name].isdisjoint(images[second.name]):
            if is_one_file:
                # Both are read alike, so their overlap says nothing of how to read them.
                sets = [
                    replace(one, rivals=(), source=first.export.source if is_crowd else one.source)
                    for one in sets
                ]
            with suppress(NoCommonImageError):
                alignment = align(sets[0], sets[1], options, match)
        if alignment:
            yield (first.name, second.name), alignment
        if progress:
            progress(done, len(pairs))


def _in_groups(
    alignments: Iterable[tuple[tuple[str, str], Alignment]],
) -> Iterator[dict[tuple[str, str], Alignment]]:
    """A request for each pair would cost more than its matching, so small pairs share one."""
    group: dict[tuple[str, str], Alignment] = {}
    boxes, format = 0, ""
    for names, alignment in alignments:
        if group and (boxes > _BOXES_AT_A_TIME or alignment.format != format):
            yield group
            group, boxes = {}, 0
        group[names], format = alignment, alignment.format
        boxes += len(alignment.reference) + len(alignment.candidate)
    if group:
        yield group


def _match_together(alignments: list[Alignment], iou: float, match: Matcher) -> Iterator[Matching]:
    """Matches them as one comparison, in which each has images of its own."""
    counts = [(len(one.images), len(one.reference), len(one.candidate)) for one in alignments]
    starts = np.vstack([[0, 0, 0], np.cumsum(counts, axis=0)]).astype(np.int32)
    reference, candidate = (
        LabelledBoxes.concatenate(
            [
                side.labelled._replace(image=side.image + first)
                for side, first in zip(sides, starts[:, 0], strict=False)
            ]
        )
        for sides in zip(*((one.reference, one.candidate) for one in alignments), strict=True)
    )
    names = [name for one in alignments for name in one.images]
    whole = match(compare_options(alignments[0].format, iou), reference, candidate, names)
    return whole.split(starts[:-1, 1:])
