"""Settles the size of each scored image."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Mask
from boxscore.errors import UnknownSizeError
from boxscore.qa.alignment.images import JoinedImages
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.annotations import AnnotationSet

SIZE_OPTIONS = "--images DIR or --image-size WxH (images= or image_size= in Python)"
_SAME_SHAPE = 0.01
"""How far two aspect ratios may differ, as resizing rounds to whole pixels."""


class Sizes(NamedTuple):
    settled: Floats
    """NaN where unknown."""
    declared: Floats
    """2×N×2: what each side says."""
    overruled: Mask
    """Where a size that the user passed replaces a declared one."""
    unusable: dict[str, str]
    """By image, why its picture gave no size."""


def settle_sizes(
    sets: Sequence[AnnotationSet], joined: JoinedImages, options: JoinOptions, trusts_files: bool
) -> Sizes:
    """What the user passes, else what the sets declare. `trusts_files` turns that order round."""
    declared = np.full((2, len(joined.names), 2), np.nan)
    for own, annotations, place in zip(declared, sets, joined.places, strict=True):
        known = np.flatnonzero((place >= 0) & ~np.isnan(annotations.sizes[:, 0]))
        own[place[known]] = annotations.sizes.take(known, axis=0)
    # Fractions fit a picture at any scale, so the size that goes with pixels comes first.
    first, second = declared[::-1] if sets[0].normalized > sets[1].normalized else declared
    sizes: Floats = first.copy()
    np.copyto(sizes, second, where=np.isnan(first))
    disputed = _differ(first, second)
    has_fractions = sets[0].normalized or sets[1].normalized
    if has_fractions:
        shapes = (side[:, 0] / side[:, 1] for side in declared)
        disputed &= np.abs(np.divide(*shapes) - 1) > _SAME_SHAPE

    passed, unusable = np.full_like(sizes, np.nan), {}
    is_open = np.isnan(sizes[:, 0]) | disputed
    if (pictures := options.pictures) and (wanted := is_open | has_fractions).any():
        found = pictures.find(joined.names)
        for index in np.flatnonzero(wanted).tolist():
            if isinstance(size := pictures.size(found[index]), str):
                unusable[joined.names[index]] = size
            else:
                passed[index] = size
    if options.image_size:
        # Beside pictures, it only stands in for those that cannot be used.
        wanted = is_open | (has_fractions and not pictures)
        passed[wanted & np.isnan(passed[:, 0])] = options.image_size

    for index in np.flatnonzero(disputed & np.isnan(passed[:, 0]))[:1]:
        one, other = ("{:g}×{:g}".format(*side[index]) for side in declared)
        raise UnknownSizeError(
            f"{joined.names[index]!r} is {one} in {sets[0].source} but {other} in "
            f"{sets[1].source}. Give the true size with {SIZE_OPTIONS}."
        )
    overruled = _differ(passed, sizes) | disputed
    replaced = np.isnan(sizes[:, 0]) if trusts_files else ~np.isnan(passed[:, 0])
    sizes[replaced] = passed[replaced]
    return Sizes(sizes, declared, overruled, unusable)


def _differ(sizes: Floats, others: Floats) -> Mask:
    """False where either is unknown."""
    differs = np.abs(sizes - others) > 0
    return differs[:, 0] | differs[:, 1]
