"""Settles the size of each scored image.

Pixels belong to the size that their own file declares, so that size comes first. Next is the size
that the user passes, and last the one that a file of fractions declares, as those fit any scale.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.wording import counted, listed
from boxscore.errors import UnknownSizeError
from boxscore.qa.alignment.image_joining import JoinedImages
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.model.advice import SIZE_OPTIONS
from boxscore.qa.model.dataset import Dataset

_SAME_SHAPE = 0.01
"""How far two aspect ratios may differ, since resizing rounds to whole pixels."""


class Sizes(NamedTuple):
    """The widths and heights of the scored images, as N×2 arrays with NaN where unknown."""

    settled: Floats
    """The size in whose pixels each image's boxes are compared."""
    declared: Sequence[Floats]
    """The sizes that each set's own coordinates refer to."""
    second_choice: Floats
    """Where a declared size and the user's differ, the one that was not settled on."""
    unusable: dict[str, str]
    """Why an image's file gave no size, by the image's name."""
    notes: list[str]
    """Sentences for the user on sizes that conflict, and on image files that gave none."""


class SharedSizes(NamedTuple):
    """The sizes that any of several annotators' sets declare, by the name of the image."""

    with_pixels: Mapping[str, Floats]
    """The sizes that sets in pixels declare."""
    with_fractions: Mapping[str, Floats]
    """The sizes that sets in fractions declare."""

    @staticmethod
    def of(sets: Sequence[Dataset]) -> "SharedSizes":
        """Collects the sizes. Where sets differ, the first one's size counts."""
        shared: tuple[dict[str, Floats], dict[str, Floats]] = {}, {}
        for one in reversed(sets):
            known = one.images.take(~np.isnan(one.images.size[:, 0]))
            shared[one.normalized].update(zip(known.name, known.size, strict=True))
        return SharedSizes(*shared)


def settle_sizes(
    sets: Sequence[Dataset],
    joined: JoinedImages,
    options: JoinOptions,
    true_sizes: Floats | None = None,
    shared: SharedSizes | None = None,
) -> Sizes:
    """Chooses the width and height in pixels of each scored image.

    Raises UnknownSizeError if two sets declare different sizes and the user gives none.
    `true_sizes` replace all others where they are not NaN. `shared` is what further sets declare.
    """
    names = joined.names
    declared = [
        _declared_sizes(dataset, rows, len(names))
        for dataset, rows in zip(sets, joined.rows, strict=True)
    ]
    of_pixels, of_fractions = _sizes_by_unit(names, sets, declared, shared)
    of_files = _first_known([of_pixels, of_fractions])

    has_fractions = any(one.normalized for one in sets)
    is_disputed = _are_incompatible(declared[0], declared[-1], has_fractions)
    is_open = np.isnan(of_pixels[:, 0] if shared else of_files[:, 0]) | is_disputed
    given, unusable = _given_sizes(names, options, is_open, has_fractions)
    if (is_unsettled := is_disputed & np.isnan(given[:, 0])).any():
        at = is_unsettled.argmax()
        one, other = ("{:g}×{:g}".format(*sizes[at]) for sizes in declared)
        raise UnknownSizeError(
            f"{names[at]!r} is {one} in {sets[0].source} but {other} in "
            f"{sets[1].source}. Give the true size with {SIZE_OPTIONS}."
        )

    settled = _first_known([of_pixels, given, of_fractions])
    is_conflict = _differ(given, of_files) | is_disputed
    second_choice = np.where(np.isnan(of_pixels), of_files, given)
    second_choice[~is_conflict] = np.nan
    if true_sizes is not None:
        settled, *declared = (_first_known([true_sizes, sizes]) for sizes in (settled, *declared))
    is_kept = is_conflict & _differ(given, settled)
    notes = _notes(names, is_conflict & ~is_kept, is_kept, unusable)
    return Sizes(settled, declared, second_choice, unusable, notes)


def _declared_sizes(dataset: Dataset, rows: Indices, count: int) -> Floats:
    """Returns the count×2 sizes that a set declares for the scored images, with NaN for none.

    `rows` holds the index among the scored images of each of the set's images, or −1.
    """
    sizes = np.full((count, 2), np.nan)
    known = np.flatnonzero((rows >= 0) & ~np.isnan(dataset.images.size[:, 0]))
    sizes[rows[known]] = dataset.images.size.take(known, axis=0)
    return sizes


def _sizes_by_unit(
    names: Sequence[str],
    sets: Sequence[Dataset],
    declared: Sequence[Floats],
    shared: SharedSizes | None,
) -> tuple[Floats, Floats]:
    """Returns each image's first declared size among the sets in pixels, and those in fractions.

    Both are N×2, with NaN where none is declared. The `shared` sizes come before the sets' own.
    """
    unknown = np.full((len(names), 2), np.nan)
    of_pixels, of_fractions = [unknown], [unknown]
    for choices, by_name in zip((of_pixels, of_fractions), shared or (), strict=False):
        if by_name and names:
            choices.append(np.array([by_name.get(name, (np.nan, np.nan)) for name in names]))
    for dataset, sizes in zip(sets, declared, strict=True):
        (of_fractions if dataset.normalized else of_pixels).append(sizes)
    return _first_known(of_pixels), _first_known(of_fractions)


def _are_incompatible(sizes: Floats, others: Floats, has_fractions: bool) -> Mask:
    """Tells for each image whether two sizes are known and differ.

    With `has_fractions`, only a different aspect ratio counts, since fractions fit any scale.
    """
    differs = _differ(sizes, others)
    if has_fractions:
        ratio = (sizes[:, 0] / sizes[:, 1]) / (others[:, 0] / others[:, 1])
        differs &= np.abs(ratio - 1) > _SAME_SHAPE
    return differs


def _given_sizes(
    names: Sequence[str], options: JoinOptions, is_open: Mask, has_fractions: bool
) -> tuple[Floats, dict[str, str]]:
    """Returns the sizes that the user passed where they matter, and why some files gave none."""
    given, unusable = np.full((len(names), 2), np.nan), {}
    if (files := options.image_files) and (wanted := is_open | has_fractions).any():
        found = files.find(names)
        for at in np.flatnonzero(wanted).tolist():
            if isinstance(size := files.size(found[at]), str):
                unusable[names[at]] = size
            else:
                given[at] = size
    if options.image_size:
        # Beside image files, it only stands in for those that cannot be used.
        wanted = is_open | (has_fractions and not files)
        given[wanted & np.isnan(given[:, 0])] = options.image_size
    return given, unusable


def _notes(
    names: Sequence[str], is_replaced: Mask, is_kept: Mask, unusable: dict[str, str]
) -> list[str]:
    """Names the images whose declared size was replaced or kept, and the files left out."""
    notes = []
    if replaced := [names[at] for at in np.flatnonzero(is_replaced).tolist()]:
        notes.append(
            f"The sizes given replace different sizes that are declared for {listed(replaced)}."
        )
    if kept := [names[at] for at in np.flatnonzero(is_kept).tolist()]:
        notes.append(
            "The boxes were drawn on the image sizes that the files declare, and not on those "
            f"given, for {listed(kept)}."
        )
    if causes := [f"{name} ({cause})" for name, cause in unusable.items()]:
        notes.append(f"Left out {counted(len(causes), 'image file')}: {listed(causes)}.")
    return notes


def _first_known(choices: Iterable[Floats]) -> Floats:
    """Returns for each image the first of several sizes that is not NaN."""
    first, *others = choices
    sizes = first.copy()
    for other in others:
        np.copyto(sizes, other, where=np.isnan(sizes))
    return sizes


def _differ(sizes: Floats, others: Floats) -> Mask:
    """Tells for each image whether both sizes are known and differ."""
    differs = np.abs(sizes - others) > 0
    return np.asarray(differs[:, 0] | differs[:, 1])
