"""Decides which images are scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boxscore.core.types import Indices
from boxscore.errors import AnnotationError, NoCommonImageError
from boxscore.qa.alignment.image_names import join_names
from boxscore.qa.alignment.renaming import RENAME_OPTION
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import find_ids


@dataclass(frozen=True)
class JoinedImages:
    names: Sequence[str]
    places: tuple[Indices, Indices]
    """For each side, where each of its images is in `names`, or −1 if it is not scored."""
    not_in_candidate: int
    not_in_reference: int


def join_images(
    reference: AnnotationSet,
    candidate: AnnotationSet,
    *,
    unlisted: str | None,
    common_only: bool,
    ignore_folders: bool,
) -> JoinedImages:
    partner = _partners(reference, candidate, ignore_folders)
    joined, strangers = np.flatnonzero(partner >= 0), np.flatnonzero(partner < 0)
    if not len(joined) and len(strangers) and (reference.images or unlisted != "extra"):
        example = f"has {reference.images[0]!r}" if reference.images else "has no images"
        raise NoCommonImageError(
            f"No image is in both sets: {reference.source} {example}, and {candidate.source} has "
            f"{candidate.images[0]!r}. If they annotate the same files under other names, give "
            f"the candidate's images the reference's names with {RENAME_OPTION}."
        )
    if len(strangers) and not (unlisted or common_only or reference.lists_images):
        raise AnnotationError(
            f"{candidate.source} has {len(strangers):,} images that {reference.source} lacks, such "
            f"as {candidate.images[strangers[0]]!r}. The reference does not list empty images, so "
            "say which they are: --unlisted-images ignore leaves them unscored, and "
            "--unlisted-images extra counts their boxes as extra (unlisted_images= in Python)."
        )

    # Number the reference's images first, then those that only the candidate has.
    count = len(reference.images)
    names = [*reference.images, *(candidate.images[index] for index in strangers.tolist())]
    if candidate.has_image_names and not reference.has_image_names:
        for index in joined.tolist():
            names[partner[index]] = candidate.images[index]
    partner[strangers] = np.arange(count, len(names))
    if common_only:
        scored = partner[joined].tolist()
    else:
        scored = list(range(len(names) if unlisted == "extra" else count))
    scored.sort(key=names.__getitem__)
    place = np.full(len(names), -1, np.int32)
    place[scored] = np.arange(len(scored))
    return JoinedImages(
        names=[names[index] for index in scored],
        places=(place[:count], place[partner]),
        not_in_candidate=count - len(joined),
        not_in_reference=len(strangers),
    )


def _partners(reference: AnnotationSet, candidate: AnnotationSet, ignore_folders: bool) -> Indices:
    """For each of the candidate's images, its index in the reference, or −1."""
    if not reference.images or not candidate.images:
        return np.full(len(candidate.images), -1, np.int32)
    for side, other in ((reference, candidate), (candidate, reference)):
        if side.has_image_names or side.image_ids is None:
            continue
        # Some models write the file's name as its id, which then joins like any name.
        are_numbers = side.image_ids.dtype != object
        if reference.image_ids is not None and candidate.image_ids is not None:
            partner = find_ids(candidate.image_ids, reference.image_ids)
            if are_numbers or (partner >= 0).any():
                return partner
        elif are_numbers:
            remedy = f"name its ids with {RENAME_OPTION}"
            raise AnnotationError(
                f"{side.source} knows its images only by COCO ids, and {other.source} has none. "
                "Compare it with the COCO file that it was made for, or "
                f"{remedy if side is candidate else 'add the images of that file to it'}."
            )
    sources = reference.source, candidate.source
    return join_names(
        reference.images, candidate.images, sources=sources, ignore_folders=ignore_folders
    )
