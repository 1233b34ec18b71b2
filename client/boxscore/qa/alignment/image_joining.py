"""Decides which images are scored, and which image of one set is which of the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boxscore.core.columns import Categorical, encode_names
from boxscore.core.types import Indices, Mask
from boxscore.core.wording import counted
from boxscore.errors import AnnotationError, ImageIdError, NoCommonImageError
from boxscore.qa.alignment.images.names import join_names
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.model.advice import RENAME_IMAGES
from boxscore.qa.model.columns import find_ids
from boxscore.qa.model.dataset import Dataset

_UNLISTED_ADVICE = (
    "--unlisted-images ignore leaves them unscored, and --unlisted-images extra counts their "
    "boxes as extra (unlisted_images= in Python)."
)


@dataclass(frozen=True)
class JoinedImages:
    """The images that are scored, and where each set's own images are among them."""

    names: list[str]
    """The sorted names of the scored images, as the reference spells them."""
    rows: Sequence[Indices]
    """The index in `names` of each image of each set, or −1 if it is not scored."""
    not_in_candidate: int = 0
    """How many of the reference's images the candidate lacks."""
    not_in_reference: int = 0
    """How many of the candidate's images the reference lacks."""
    examples: tuple[str, str] = ("", "")
    """The name of an image that only the reference has, and of one that only the candidate has."""
    scores_missing: bool = False
    """Whether the images that the candidate lacks are scored."""


def list_images(dataset: Dataset) -> JoinedImages:
    """Lists the images of a single set, with each name once."""
    names, rows = encode_names(dataset.images.name, sorted(dataset.images.name))
    if len(names) < len(rows):
        _refuse_repeats(dataset, rows)
    return JoinedImages(names, [rows])


def join_images(reference: Dataset, candidate: Dataset, options: JoinOptions) -> JoinedImages:
    """Joins the images of two sets by name or id. Raises if that would take a guess."""
    known, offered, partner = _partners(reference, candidate, options.ignore_folders)
    joined, unlisted = np.flatnonzero(partner >= 0), np.flatnonzero(partner < 0)
    # The reference's images are numbered first, and then those that only the candidate has.
    count = len(known.values)
    names = [*known.values, *(offered.values[at] for at in unlisted.tolist())]
    if candidate.has_image_names and not reference.has_image_names:
        for at in joined.tolist():
            names[partner[at]] = offered.values[at]
    partner[unlisted] = np.arange(count, len(names))
    is_scored = np.zeros(len(names), bool)
    is_scored[partner[joined]] = True
    lacking = np.flatnonzero(~is_scored[:count])
    if len(lacking) and len(unlisted):
        _refuse_garbled(reference, [names[at] for at in lacking.tolist()])
        _refuse_garbled(candidate, names[count:])
    if len(unlisted):
        is_scored[count:] = _are_unlisted_scored(
            reference, candidate, offered, joined, unlisted, options
        )
    # One person among several answers only for the images that they did.
    scores_missing = not options.common_images_only and not candidate.is_share
    is_scored[lacking] = scores_missing
    scored = sorted(np.flatnonzero(is_scored).tolist(), key=names.__getitem__)
    row = np.full(len(names), -1, np.int32)
    row[scored] = np.arange(len(scored))
    rows = row[known.codes], row[partner[offered.codes]]
    for dataset, entries, own in zip((reference, candidate), (known, offered), rows, strict=True):
        if len(entries.values) < len(entries.codes):
            _refuse_repeats(dataset, own)
    return JoinedImages(
        names=[names[at] for at in scored],
        rows=rows,
        not_in_candidate=len(lacking),
        not_in_reference=len(unlisted),
        examples=(names[lacking[0]] if len(lacking) else "", names[count] if len(unlisted) else ""),
        scores_missing=scores_missing,
    )


def _are_unlisted_scored(
    reference: Dataset,
    candidate: Dataset,
    offered: Categorical,
    joined: Indices,
    unlisted: Indices,
    options: JoinOptions,
) -> Mask | bool:
    """Tells whether each image that only the candidate has is scored, or raises if that is open.

    `joined` and `unlisted` are indices into the candidate's distinct images, which are `offered`.
    """
    example, choice = offered.values[unlisted[0]], options.unlisted_images
    if not len(candidate) and not (choice or options.common_images_only or candidate.is_share):
        return False  # A model that found nothing leaves empty files, whose names do not matter.
    if not len(joined) and (len(reference.images) or choice != "extra"):
        own = f"has {reference.images.name[0]!r}" if len(reference.images) else "has no images"
        raise NoCommonImageError(
            f"No image is in both sets: {reference.source} {own}, and {candidate.source} has "
            f"{example!r}. If they annotate the same files under other names, give the "
            f"candidate's images the reference's names with {RENAME_IMAGES}."
        )
    if choice or options.common_images_only:
        return choice == "extra" and not options.common_images_only
    if not reference.lists_images:
        raise AnnotationError(
            f"{candidate.source} has {counted(len(unlisted), 'image')} that {reference.source} "
            f"lacks, such as {example!r}. The reference does not list empty images, so say which "
            f"they are: {_UNLISTED_ADVICE}"
        )
    if (rule := reference.ambiguities.unlisted_frames) == "unscored":
        return False
    _, video = encode_names([name.rpartition("/")[0] for name in offered.values])
    if candidate.images.sequence:  # The frames of a CVAT project do not name their video.
        video[offered.codes] = candidate.images.sequence.codes
    is_frame = np.isin(video[unlisted], video[joined])
    beyond = unlisted[is_frame & np.isin(unlisted, offered.codes[candidate.boxes.image])]
    if rule == "refused" and len(beyond):
        raise AnnotationError(
            f"{candidate.source} has boxes on {counted(len(beyond), 'frame')} outside the length "
            f"that {reference.source} states, such as {offered.values[beyond[0]]!r}. Check that "
            f"both are of one video. If they are, {_UNLISTED_ADVICE}"
        )
    return is_frame


def _partners(
    reference: Dataset, candidate: Dataset, ignore_folders: bool
) -> tuple[Categorical, Categorical, Indices]:
    """Returns each set's distinct images, and the reference's index of each of the candidate's."""
    sets = reference, candidate
    known, offered = (Categorical(one.images.name, np.arange(len(one.images))) for one in sets)
    if not len(reference.images) or not len(candidate.images):
        return known, offered, np.full(len(candidate.images), -1, np.int32)
    reference_ids, candidate_ids = reference.images.coco_id, candidate.images.coco_id
    for dataset, other in (sets, sets[::-1]):
        if dataset.has_image_names or dataset.images.coco_id is None:
            continue
        # Some models write the file's name as its id, which then joins like any name.
        are_numbers = dataset.images.coco_id.dtype != object
        if reference_ids is not None and candidate_ids is not None:
            partner = find_ids(candidate_ids, reference_ids)
            if are_numbers or (partner >= 0).any():
                return known, offered, partner
        elif are_numbers:
            remedy = f"name its ids with {RENAME_IMAGES}"
            raise ImageIdError(
                f"{dataset.source} knows its images only by COCO ids, and {other.source} has none. "
                "Compare it with the COCO file that it was made for, or "
                f"{remedy if dataset is candidate else 'add the images of that file to it'}."
            )
    if reference.images.name == candidate.images.name:
        return known, offered, offered.codes.astype(np.int32)
    (known_names, known_codes), (names, codes) = (encode_names(one.images.name) for one in sets)
    partner = join_names(known_names, names, (reference.source, candidate.source), ignore_folders)
    return Categorical(known_names, known_codes), Categorical(names, codes), partner


def _refuse_garbled(dataset: Dataset, unjoined: list[str]) -> None:
    """Raises if an image may have failed to join because its name was decoded wrongly."""
    for name in unjoined if dataset.ambiguities.has_unknown_encoding else ():
        if not name.isascii():
            raise NoCommonImageError(
                f"{dataset.source}: the archive does not say how its names are encoded, and "
                f"{name!r} fits no image of the other set. Unpack it with the encoding that it was "
                "made in, as with `unzip -O gbk`, or zip it again with UTF-8 names."
            )


def _refuse_repeats(dataset: Dataset, rows: Indices) -> None:
    """Raises if a scored image is listed twice, and one annotator drew on both entries."""
    boxes = dataset.boxes
    person = 0 if boxes.annotator is None else boxes.annotator
    drawn_on, person = np.divmod(np.unique(boxes.image.astype(np.int64) << 32 | person), 1 << 32)
    drawn_on, person = (column[rows[drawn_on] >= 0] for column in (drawn_on, person))
    _, first, times = np.unique(person << 32 | rows[drawn_on], True, return_counts=True)
    if times.max(initial=0) > 1:
        name = dataset.images.name[drawn_on[first[times.argmax()]]]
        raise AnnotationError(
            f"{dataset.source}: two images are called {name!r}, and both have boxes; rename or "
            "remove one"
        )
