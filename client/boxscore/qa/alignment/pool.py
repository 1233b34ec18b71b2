"""Brings the work of any number of annotators, in any number of files, into one `Alignment`.

Its candidate holds everyone's boxes, and its reference none.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from boxscore.core import limits
from boxscore.core.groups import encode_names, is_first
from boxscore.core.results import ABSENT
from boxscore.core.types import Floats
from boxscore.errors import AnnotationError, NoCommonImageError, UnknownSizeError
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.qa.alignment.image_names import join_names
from boxscore.qa.alignment.joining import Settled, align_alone, settle
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.renaming import with_new_image_names
from boxscore.qa.alignment.result import Alignment
from boxscore.qa.alignment.sizes import SIZE_OPTIONS
from boxscore.qa.alignment.stacking import stack
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import UNLABELLED
from boxscore.qa.matcher import Matcher
from boxscore.qa.wording import RENAME_IMAGES

NO_CLASS = ABSENT
"""The label of the boxes of a file that has no classes, where another file has."""


def pool(teams: Sequence[AnnotationSet], options: JoinOptions, match: Matcher) -> Alignment:
    options = replace(options, common_images_only=True, renames_reference=True)
    # The most telling file comes first, and names what the others share with it.
    ranked = sorted(
        (with_new_image_names(one, options.new_image_names) for one in teams), key=_vagueness
    )
    notes: list[str] = []
    if len(teams) == 1:
        pooled = align_alone(Settled(ranked[0]), options)
        parts = [pooled]
    else:
        sets, sizes = _with_one_name_each(_settled(ranked, options, match, notes), options)
        parts = [align_alone(one, options, sizes) for one in sets]
        if ranked[0].has_labels:
            parts = [
                part
                if team.has_labels or set(part.classes) - {UNLABELLED}
                else _without_classes(part)
                for team, part in zip(ranked, parts, strict=True)
            ]
        pooled = _joined(parts, [one.name for team in teams for one in team.annotators])
    _require_shared_images(pooled)
    users = Counter(name for part in parts for name in part.classes)
    has_others = sum(bool(part.classes) for part in parts) > 1
    for part in parts:
        own_classes = [name for name in part.classes if users[name] == 1 and has_others]
        notes += [*part.notes, *replace(part.candidate, own_classes=own_classes).notes()]
    return replace(pooled, notes=list(dict.fromkeys(notes)))


def _vagueness(team: AnnotationSet) -> tuple[object, ...]:
    name = min(team.images, default="")
    lacks = not team.has_labels, not team.has_image_names, not team.has_class_names
    return *lacks, team.normalized, not IMAGE_SUFFIX.search(name), len(name), name, team.source


def _settled(
    teams: list[AnnotationSet], options: JoinOptions, match: Matcher, notes: list[str]
) -> list[Settled]:
    """Reads each file in the light of the first before it that shares an image."""
    settled = list(map(Settled, teams))
    for at, team in enumerate(teams):
        for earlier in range(at):
            with suppress(NoCommonImageError):
                placement, labels, own_notes = settle(teams[earlier], team, options, match)
                ours, theirs = (side.annotations for side in placement.sides)
                # Beside a file without classes, one that has some must name them by itself.
                our_labels, their_labels = (
                    None if one.has_labels and set(own.names) == {UNLABELLED} else own
                    for one, own in zip((ours, theirs), labels, strict=True)
                )
                if settled[earlier].labels is None:
                    settled[earlier] = Settled(ours, our_labels, placement.trusts_files)
                if not theirs.has_image_names:
                    our_places, their_places = (one.tolist() for one in placement.joined.places)
                    names = dict(zip(our_places, settled[earlier].annotations.images, strict=True))
                    own = zip(their_places, theirs.images, strict=True)
                    theirs = replace(theirs, images=[names[n] if n >= 0 else id for n, id in own])
                settled[at] = Settled(theirs, their_labels, placement.trusts_files)
                notes += own_notes
                break
    return settled


def _with_one_name_each(
    sets: list[Settled], options: JoinOptions
) -> tuple[list[Settled], dict[str, Floats]]:
    """Gives each image its first name, and finds its first declared size."""
    sizes: dict[str, Floats] = {}
    renamed = []
    for one in sets:
        team, known = one.annotations, list(sizes)
        own, index = encode_names(team.images)
        if known and not sizes.keys() >= set(own):
            sources = "the other sets", team.source
            places = join_names(known, own, sources, options.ignore_folders).tolist()
            own = [name if at < 0 else known[at] for name, at in zip(own, places, strict=True)]
        images = [own[at] for at in index.tolist()]
        for name, size in zip(images, team.sizes, strict=True):
            if name not in sizes or not sizes[name][0] > 0:
                sizes[name] = size
        renamed.append(one._replace(annotations=replace(team, images=images)))
    return renamed, sizes


def _joined(parts: list[Alignment], people: list[str]) -> Alignment:
    names = [name for part in parts for name in part.images]
    pooled, _ = stack(parts, encode_names(names, sorted(set(names)))[1], people)
    _require_one_unit(pooled)
    return pooled


def _without_classes(part: Alignment) -> Alignment:
    label = np.full_like(part.candidate.label, NO_CLASS)
    return replace(part, classes=[], candidate=replace(part.candidate, label=label))


def _require_one_unit(pooled: Alignment) -> None:
    drawn_on = np.unique(pooled.candidate.image)
    is_mixed = ~is_first(pooled.picture[drawn_on]) & is_first(pooled.in_pixels[drawn_on])
    for image in drawn_on[is_mixed][:1]:
        raise UnknownSizeError(
            f"{pooled.images[image]!r} has boxes in pixels and boxes in fractions, and its size is "
            f"unknown. Give it with {SIZE_OPTIONS}."
        )


def _require_shared_images(pooled: Alignment) -> None:
    people = np.bincount(pooled.picture)
    if people.max(initial=0) < 2:
        raise AnnotationError(
            "No image was done by two annotators. If they annotate the same files under other "
            f"names, give each image one name with {RENAME_IMAGES}."
        )
    busiest = f"annotators of {pooled.images[int(people[pooled.picture].argmax())]!r}"
    limits.require_within(limits.ANNOTATORS, int(people.max()), busiest, "take them in groups")


def picture_sizes(pooled: Alignment) -> Floats:
    """Of each distinct image. An annotator who drew nothing may not know it."""
    return np.asarray(np.fmax.reduceat(pooled.sizes, np.flatnonzero(is_first(pooled.picture))))


def without_lacking_classes(alignment: Alignment) -> Alignment:
    """Where a box of either side has no class, its image is compared without classes."""
    sides = alignment.reference, alignment.candidate
    lacks = np.zeros(len(alignment.images), bool)
    for side in sides:
        lacks[side.image[side.label == NO_CLASS]] = True
    ours, theirs = (replace(side, label=side.label * ~lacks[side.image]) for side in sides)
    return replace(alignment, reference=ours, candidate=theirs)
