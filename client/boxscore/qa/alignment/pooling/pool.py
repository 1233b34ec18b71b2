"""Brings the work of any number of annotators, in any number of files, into one `Alignment`.

Its candidate holds everyone's boxes, and its reference none.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core import limits
from boxscore.core.attributes import AttributeChoice
from boxscore.core.columns import encode_names, take_present
from boxscore.core.criteria import Criteria
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first
from boxscore.core.types import Floats, Keywords
from boxscore.errors import AnnotationError, NoCommonImageError, UnknownSizeError
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.qa.alignment.align import Settled, settle
from boxscore.qa.alignment.coordinates.sizes import SharedSizes
from boxscore.qa.alignment.images.names import join_names
from boxscore.qa.alignment.images.renaming import with_new_image_names
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.pooling.attributes import (
    TeamAttribute,
    notes_on_attributes,
    pool_attributes,
)
from boxscore.qa.alignment.pooling.stacking import Stack, stack
from boxscore.qa.alignment.result import Alignment
from boxscore.qa.alignment.single import align_alone
from boxscore.qa.model.advice import RENAME_IMAGES, SIZE_OPTIONS
from boxscore.qa.model.dataset import Dataset

NO_CLASS = ABSENT
"""The label of the boxes of a file that has no classes, where another file has."""
BOXES_AT_A_TIME = 1 << 16
"""About how many of a pool's boxes are worked on in one batch, which bounds the memory used."""


class Pool(NamedTuple):
    """The work of all annotators."""

    alignment: Alignment
    """A row of images for each annotator of each image, and everyone's boxes as the candidate. A
    box's `position` is its row there, by which any selection of boxes finds their attributes."""
    attributes: dict[str, TeamAttribute]
    """The attributes to compare and to vote on, by name."""


class _Member(NamedTuple):
    """One file of a pool, read in the light of another."""

    dataset: Dataset
    is_named: bool = False
    """Whether its classes already have their final names."""


def pool(
    teams: Sequence[Dataset],
    options: JoinOptions,
    criteria: Criteria,
    choice: AttributeChoice,
    match: Matcher,
) -> Pool:
    """Aligns sets that each name their annotators.

    Raises unless two annotators share an image, and if the criteria cannot be applied.
    """
    options = replace(options, common_images_only=True, renames_reference=True)
    # The most informative file comes first, and names what the others share with it.
    ranked = sorted(
        (with_new_image_names(one, options.new_image_names) for one in teams), key=_vagueness
    )
    notes: list[str] = []
    if len(teams) == 1:
        parts = [align_alone(ranked[0], options)]
        stacked = Stack(parts[0], ([], [np.arange(len(parts[0].candidate))]))
    else:
        members = _with_one_name_each(_settled(ranked, options, match, notes), options)
        sizes = SharedSizes.of([one.dataset for one in members])
        parts = [align_alone(one.dataset, options, one.is_named, sizes) for one in members]
        if ranked[0].classes.has_labels:
            parts = [
                one if one.declared_classes[0].has_labels else _without_classes(one)
                for one in parts
            ]
        names = [name for part in parts for name in part.images.name]
        people = [one.name for team in teams for one in team.annotators]
        stacked = stack(parts, encode_names(names, sorted(set(names)))[1], people)
        _require_one_unit(stacked.alignment)
    pooled = stacked.alignment
    _require_shared_images(pooled)
    users = Counter(name for part in parts for name in part.classes)
    has_others = sum(bool(part.classes) for part in parts) > 1
    for part in parts:
        own_classes = [name for name in part.classes if users[name] == 1 and has_others]
        notes += [*part.notes, *replace(part.candidate, own_classes=own_classes).notes()]
    attributes = pool_attributes([part.candidate for part in parts], stacked, choice)
    notes += [*pooled.check_criteria(criteria), *notes_on_attributes(pooled, attributes)]
    position = np.arange(len(pooled.candidate), dtype=np.int32)
    # Nobody's work is the reference here, so a box that need not be found is an ordinary one.
    unused: Keywords = {"attributes": {}, "area": None, "is_optional": None}
    boxes = replace(pooled.candidate, position=position, ids=position, **unused)
    return Pool(replace(pooled, candidate=boxes, notes=list(dict.fromkeys(notes))), attributes)


def distinct_sizes(pooled: Alignment) -> Floats:
    """Returns the size of each distinct image, which an annotator who drew nothing may not know."""
    starts = np.flatnonzero(is_first(pooled.images.number))
    return np.asarray(np.fmax.reduceat(pooled.images.size, starts))


def without_lacking_classes(alignment: Alignment, criteria: Criteria) -> Alignment:
    """Gives all boxes of an image one class wherever a box of either side there has none.

    That class is a new one, so that no class's own criteria apply to it. Regions stay as they are.
    """
    sides = alignment.reference, alignment.candidate
    lacks = np.zeros(len(alignment.images), bool)
    for side in sides:
        lacks[side.image[side.label == NO_CLASS]] = True
    if not lacks.any():
        return alignment
    classes, are_regions = alignment.classes, criteria.numbered(alignment.classes).are_regions
    reference, candidate = (
        replace(
            side,
            label=np.where(lacks[side.image] & ~are_regions(side.label), len(classes), side.label),
        )
        for side in sides
    )
    return replace(
        alignment, classes=[*classes, "any class"], reference=reference, candidate=candidate
    )


def _vagueness(team: Dataset) -> tuple[object, ...]:
    """Returns a sort key that puts sets with classes, names and pixels before those without."""
    name = min(team.images.name, default="")
    lacks = not team.classes.has_labels, not team.has_image_names, not team.classes.has_names
    return *lacks, team.normalized, not IMAGE_SUFFIX.search(name), len(name), name, team.source


def _settled(
    teams: list[Dataset], options: JoinOptions, match: Matcher, notes: list[str]
) -> list[_Member]:
    """Reads each file in the light of the first one before it that shares an image."""
    members = list(map(_Member, teams))
    for at, team in enumerate(teams):
        for earlier in range(at):
            with suppress(NoCommonImageError):
                settled = settle(teams[earlier], team, options, match)
                if not members[earlier].is_named:
                    members[earlier] = _member(settled, 0)
                dataset, is_named = _member(settled, 1)
                if not dataset.has_image_names:
                    first_rows, rows = (one.tolist() for one in settled.placement.joined.rows)
                    known = dict(zip(first_rows, members[earlier].dataset.images.name, strict=True))
                    own = zip(rows, dataset.images.name, strict=True)
                    dataset = dataset.with_images(
                        name=[known[n] if n >= 0 else id for n, id in own]
                    )
                members[at] = _Member(dataset, is_named)
                notes += settled.notes
                break
    return members


def _member(settled: Settled, side: int) -> _Member:
    """Returns one of two settled sets, with the sizes that its coordinates refer to."""
    placement, named = settled.placement, settled.named[side]
    read = placement.sets[side]
    # Beside a file without classes, one that has some must name them by itself.
    is_named = named.classes.has_labels or not read.classes.has_labels
    sizes = take_present(placement.sizes.declared[side], placement.joined.rows[side], np.nan)
    sizes = np.where(np.isnan(sizes), read.images.size, sizes)
    return _Member((named if is_named else read).with_images(size=sizes), is_named)


def _with_one_name_each(members: list[_Member], options: JoinOptions) -> list[_Member]:
    """Gives each image the name that it has in the first file that lists it."""
    seen: dict[str, None] = {}
    renamed = []
    for dataset, is_named in members:
        known, (own, index) = list(seen), encode_names(dataset.images.name)
        if known and not seen.keys() >= set(own):
            sources = "the other sets", dataset.source
            partners = join_names(known, own, sources, options.ignore_folders).tolist()
            own = [name if at < 0 else known[at] for name, at in zip(own, partners, strict=True)]
        seen |= dict.fromkeys(own)
        renamed.append(
            _Member(dataset.with_images(name=[own[at] for at in index.tolist()]), is_named)
        )
    return renamed


def _without_classes(part: Alignment) -> Alignment:
    """Marks all boxes of one file as having no class, so that they abstain from votes on it."""
    label = np.full_like(part.candidate.label, NO_CLASS)
    return replace(part, classes=[], candidate=replace(part.candidate, label=label))


def _require_one_unit(pooled: Alignment) -> None:
    """Raises if some annotators' boxes on an image are in pixels while others' are fractions."""
    images, drawn_on = pooled.images, np.unique(pooled.candidate.image)
    is_mixed = ~is_first(images.number[drawn_on]) & is_first(images.in_pixels[drawn_on])
    for image in drawn_on[is_mixed][:1]:
        raise UnknownSizeError(
            f"{images.name[image]!r} has boxes in pixels and boxes in fractions, and its size is "
            f"unknown. Give it with {SIZE_OPTIONS}."
        )


def _require_shared_images(pooled: Alignment) -> None:
    """Raises if no image has two annotators, or if one has too many annotators or boxes."""
    images, people = pooled.images, np.bincount(pooled.images.number)
    if people.max(initial=0) < 2:
        raise AnnotationError(
            "No image was done by two annotators. If they annotate the same files under other "
            f"names, give each image one name with {RENAME_IMAGES}."
        )
    busiest = f"annotators of {images.name[int(people[images.number].argmax())]!r}"
    limits.require_within(limits.ANNOTATORS, int(people.max()), busiest, "take them in groups")
    boxes = np.bincount(pooled.candidate.image, minlength=len(images))
    fullest = f"boxes of one annotator on {images.name[int(boxes.argmax())]!r}"
    limits.require_within(limits.IMAGE_BOXES, int(boxes.max()), fullest, "cut the image into tiles")
