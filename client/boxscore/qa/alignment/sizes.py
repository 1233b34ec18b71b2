"""Settles the size of each scored image."""

import re

import numpy as np

from boxscore.core.types import Floats, StrPath
from boxscore.errors import AnnotationError
from boxscore.qa.alignment.images import JoinedImages
from boxscore.qa.alignment.pictures import find_pictures, picture_size
from boxscore.qa.annotations import AnnotationSet

ImageSize = tuple[float, float] | str
"""(width, height), or "WxH"."""

SIZE_OPTIONS = "--images DIR or --image-size WxH (images= or image_size= in Python)"


def settle_sizes(
    sets: tuple[AnnotationSet, AnnotationSet],
    joined: JoinedImages,
    folder: StrPath | None,
    image_size: ImageSize | None,
    notes: list[str],
) -> Floats:
    """What the sets declare. Where they are silent or differ, the files, then `image_size`."""
    ours, theirs = declared = np.full((2, len(joined.names), 2), np.nan)
    for own, annotations, place in zip(declared, sets, joined.places, strict=True):
        own[place[place >= 0]] = annotations.sizes[place >= 0]
    differs = np.abs(ours - theirs) > 0
    disputed = np.flatnonzero(differs[:, 0] | differs[:, 1])
    sizes: Floats = np.fmax(ours, theirs)
    sizes[disputed] = np.nan

    if folder is not None and np.isnan(sizes).any():
        pictures = find_pictures(joined.names, folder)
        for index in np.flatnonzero(np.isnan(sizes[:, 0])).tolist():
            if picture := pictures[index]:
                sizes[index] = picture_size(picture)
    if image_size is not None:
        sizes[np.isnan(sizes[:, 0])] = _parse_size(image_size)

    if unsettled := disputed[np.isnan(sizes[disputed, 0])].tolist():
        index = unsettled[0]
        one, other = ("{:g}×{:g}".format(*side[index]) for side in declared)
        raise AnnotationError(
            f"{joined.names[index]!r} is {one} in {sets[0].source} but {other} in "
            f"{sets[1].source}. If one side annotated resized images, scale its boxes back. If "
            f"only the declared size is wrong, give the true one with {SIZE_OPTIONS}."
        )
    if len(disputed):
        notes.append(
            f"The sets declare different sizes for {len(disputed):,} images, such as "
            f"{joined.names[disputed[0]]!r}. Their boxes were not scaled."
        )
    return sizes


def _parse_size(size: ImageSize) -> tuple[float, float]:
    try:
        width, height = map(float, re.split("[xX×]", size) if isinstance(size, str) else size)
    except (TypeError, ValueError):
        width = height = 0
    if not (0 < width < np.inf and 0 < height < np.inf):
        raise AnnotationError(f"The image size {size!r} is not a width and a height, like 640x480")
    return width, height
