"""Chooses among the ways in which two sets can be read, by how their boxes then overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.types import Mask
from boxscore.errors import AnnotationError, ImageIdError, NoCommonImageError, UnknownSizeError
from boxscore.qa.alignment.evidence import DECISIVE, find_overlaps, mostly_overlap
from boxscore.qa.alignment.images.videos import names_by_video
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.placement import Placement
from boxscore.qa.alignment.size_evidence import place_at_best_sizes
from boxscore.qa.model.dataset import Alternative, Dataset

_SAMPLE_IMAGES = 24
"""The most images on which a way of reading the files is tested."""


class _Change(NamedTuple):
    """An alternative reading of one of the two sets."""

    side: int
    """0 for the reference, and 1 for the candidate."""
    alternative: Alternative
    renamed: Mask | None = None
    """Which of the set's images get another name, if that is what it changes."""

    def applied(self, sets: Sequence[Dataset]) -> list[Dataset]:
        """Returns both sets, with this change made to one."""
        changed = _marked(self.alternative.apply(sets[self.side]), self.alternative.description)
        return [changed if at == self.side else one for at, one in enumerate(sets)]


class _Trial(NamedTuple):
    """How the boxes overlap after some changes, compared with the usual reading."""

    changes: tuple[_Change, ...]
    sets: Sequence[Dataset]
    """The reference and the candidate, with the changes made."""
    gained: int
    """How many of the reference's boxes have a partner only after the changes."""
    lost: int
    """How many have one only before them."""
    at_stake: int
    """How many could have gained one."""
    joins_more: bool
    """Whether new names make more images join."""


def place_by_evidence(usual: Sequence[Dataset], options: JoinOptions, match: Matcher) -> Placement:
    """Places two sets as usually read, unless another reading is decisively better.

    Raises:
        AnnotationError: If another reading is better, but not decisively.
    """
    usual, notes = _with_best_frame_names(usual, options, match)
    placement = _attempt(usual, options, match)
    changes = [one for one in _changes(usual) if not _is_ruled_out(one, placement, match)]
    trials = _trials(usual, changes, options, match)
    best = max(trials, key=lambda one: (one.gained - one.lost, one.joins_more), default=None)
    if best is not None:
        is_ample = best.gained > best.lost and 4 * best.gained >= best.at_stake
        is_about_images = all(one.alternative.is_about_images for one in best.changes)
        # One box can land on another by chance, but hardly on an image that a name picked out.
        is_decisive = best.gained >= max(DECISIVE * best.lost, 1 if is_about_images else 2)
        if (is_ample and is_decisive) or (best.joins_more and not best.lost):
            placement = place_at_best_sizes(best.sets, options, match)
            gain = (
                f"{best.gained:,} more of the reference's boxes" if best.gained else "more images"
            )
            notes.append(f"{_described(usual, best, 'was')}: {gain} then have a partner.")
        elif is_ample:
            advice = " ".join(one.alternative.advice for one in best.changes)
            raise AnnotationError(
                f"{_described(usual, best, 'could also be')}, which changes the result, and the "
                f"boxes do not show which is right. {advice}"
            )
    if isinstance(placement, AnnotationError):
        raise placement
    return replace(placement, notes=placement.notes + notes)


def _with_best_frame_names(
    sets: Sequence[Dataset], options: JoinOptions, match: Matcher
) -> tuple[Sequence[Dataset], list[str]]:
    """Gives numbered frames the names under which the boxes have the most IoU, with a note.

    Objects move little from one frame to the next, so a count of overlaps would not tell.
    """
    choices: list[tuple[Sequence[Dataset], list[str]]] = [(sets, [])]
    for at, own in enumerate(sets):
        list_names = own.ambiguities.frame_names
        for description, names in (list_names(own, sets[1 - at]) if list_names else {}).items():
            reading = description.replace(sets[1 - at].source, "the other set")
            changed = _marked(_with_frame_names(own, names), reading)
            renamed = [changed if one == at else sets[one] for one in (0, 1)]
            choices.append((renamed, [f"{own.source} was read with {description}."]))
    reference, candidate = sets
    is_only_numbered = reference.ambiguities.frame_names or candidate.ambiguities.frame_names
    if not is_only_numbered and (by_video := names_by_video(reference.images, candidate.images)):
        note = f"The frames of {candidate.source} were joined by their video and their number."
        choices.append(([reference, _with_frame_names(candidate, by_video)], [note]))
    shared_only = replace(options, common_images_only=True)

    def total_iou(choice: tuple[Sequence[Dataset], list[str]]) -> float:
        """Sums the IoU of overlapping boxes, or is negative if the sets cannot be joined."""
        placement = _attempt(choice[0], shared_only, match)
        if isinstance(placement, AnnotationError):
            return -1 if isinstance(placement, UnknownSizeError) else -2
        return round(float(find_overlaps(placement, match).ious.sum()), 6)

    return max(choices, key=total_iou) if len(choices) > 1 else choices[0]


def _with_frame_names(dataset: Dataset, names: list[str]) -> Dataset:
    """Gives a set's frames the other set's names, and remembers their own."""
    images = dataset.images
    own = images.original_name or Categorical(images.name, np.arange(len(images)))
    return dataset.with_images(name=names, original_name=own)


def _marked(dataset: Dataset, description: str) -> Dataset:
    """Adds to the record of how a set was read, by which `apply` reads it in the same way."""
    if not (count := len(dataset.images)):
        return dataset
    earlier = dataset.images.reading.values if dataset.images.reading else []
    reading = Categorical([", and ".join([*earlier, description])], np.zeros(count, np.int32))
    return dataset.with_images(reading=reading)


def _described(usual: Sequence[Dataset], trial: _Trial, verb: str) -> str:
    """Puts a trial's changes into words, such as "a.csv was read with x and y as the centre"."""
    return " and ".join(
        f"{usual[one.side].source} {verb} read with {one.alternative.description}"
        for one in trial.changes
    )


def _attempt(
    sets: Sequence[Dataset], options: JoinOptions, match: Matcher
) -> Placement | AnnotationError:
    """Places the sets, and returns the error instead of raising it if they cannot be."""
    try:
        return place_at_best_sizes(sets, options, match)
    except AnnotationError as error:
        return error


def _changes(usual: Sequence[Dataset]) -> Iterator[_Change]:
    """Yields every alternative reading of either set."""
    for side, dataset in enumerate(usual):
        for alternative in dataset.ambiguities.alternatives:
            old = dataset.images.name
            new = alternative.apply(dataset).images.name if alternative.is_about_images else old
            yield _Change(side, alternative, None if new is old else np.array(new, object) != old)


def _is_ruled_out(change: _Change, placement: Placement | AnnotationError, match: Matcher) -> bool:
    """Tells whether most of a sample of the boxes that it would change already have a partner."""
    if isinstance(placement, AnnotationError):
        return False
    joined, among = placement.joined, None
    if change.alternative.is_about_images and joined.not_in_candidate and joined.not_in_reference:
        return False
    if change.renamed is not None:
        among = np.isin(np.arange(len(joined.names)), joined.rows[change.side][change.renamed])
    return mostly_overlap(placement, match, _SAMPLE_IMAGES, among)


def _trials(
    usual: Sequence[Dataset], changes: list[_Change], options: JoinOptions, match: Matcher
) -> Iterator[_Trial]:
    """Tries each change alone, and every two together, on the images that both sets have."""
    if not changes:
        return
    options = replace(options, common_images_only=True)
    before = _attempt(usual, options, match)
    covered, images = np.empty(0, int), 0
    if isinstance(before, Placement):
        covered, images = find_overlaps(before, match).rows[0], len(before.joined.names)
    for chosen in chain(combinations(changes, 1), combinations(changes, 2)):
        sets = usual
        for change in chosen:
            sets = change.applied(sets)
        after = _attempt(sets, options, match)
        if isinstance(after, UnknownSizeError) and isinstance(
            before, NoCommonImageError | ImageIdError
        ):
            raise after  # Only this reading joins any image, and it needs sizes to be judged.
        if isinstance(after, AnnotationError):
            continue
        overlaps = find_overlaps(after, match)
        kept = int(np.isin(overlaps.rows[0], covered).sum())
        gained, lost = len(overlaps.rows[0]) - kept, len(covered) - kept
        at_stake = min(overlaps.possible, sum(_count_changed(one, usual) for one in chosen))
        # A file's own name is evidence by itself. A number that happens to fit is not.
        renames = all(one.renamed is not None for one in chosen)
        yield _Trial(
            chosen, sets, gained, lost, at_stake, renames and len(after.joined.names) > images
        )


def _count_changed(change: _Change, usual: Sequence[Dataset]) -> int:
    """Counts the boxes that a change affects."""
    boxes = usual[change.side].boxes
    return len(boxes) if change.renamed is None else int(change.renamed[boxes.image].sum())
