"""Makes one `Alignment` of several: those of annotators, or those of the parts of a data set."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, encode_names, take_present
from boxscore.core.results import ABSENT, Matching
from boxscore.core.runs import is_first
from boxscore.core.sorting import stable_order
from boxscore.core.types import Array, Indices, Keywords
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment.result import Alignment, ScoredImages, Side
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.geometry import Geometry


class Stack(NamedTuple):
    """An alignment that was made of parts, and where the boxes of each part went."""

    alignment: Alignment
    rows: tuple[list[Indices], list[Indices]]
    """The new rows of each part's boxes, for the reference and then for the candidate."""

    def matching(self, parts: Sequence[Matching]) -> Matching:
        """Joins the matchings of the parts into one that refers to the new rows."""
        moved = list(map(Matching.renumbered, parts, *self.rows))
        return Matching(*map(np.concatenate, zip(*moved, strict=True)))

    def by_candidate(self, parts: Sequence[Array]) -> Array:
        """Joins arrays that have a value for each of a part's candidate boxes, in the new order."""
        column = np.empty(sum(map(len, parts)), parts[0].dtype)
        column[np.concatenate(self.rows[1])] = np.concatenate(parts)
        return column


def stack(parts: Sequence[Alignment], number: Indices, people: Sequence[str] = ()) -> Stack:
    """Joins the images, classes and boxes of alignments. Everything else is the first part's.

    Args:
        parts: The alignments.
        number: The new number of each image of each part, one part after another.
        people: Names that come first, in this order, among the annotators.
    """
    images = ScoredImages.concat([part.images for part in parts])
    people, _ = encode_names(list(images.annotator.values), people)
    person = _recoded(list(images.annotator.values), images.annotator.codes, people)
    order = np.lexsort([person, number])
    images = replace(images, number=number, annotator=Categorical(people, person)).take(order)
    image_rows = _new_rows(order, [len(part.images) for part in parts])
    classes = sorted({name for part in parts for name in part.classes})

    def joined(sides: list[Side]) -> tuple[Side, list[Indices]]:
        """Joins one side of all parts, sorted by image, and returns each part's new rows too."""
        sides = [
            replace(side, image=rows[side.image], label=_recoded(part.classes, side.label, classes))
            for part, side, rows in zip(parts, sides, image_rows, strict=True)
        ]
        by_image = stable_order(np.concatenate([side.image for side in sides]))
        return _sorted_concat(sides, by_image), _new_rows(by_image, list(map(len, sides)))

    reference, reference_rows = joined([part.reference for part in parts])
    candidate, candidate_rows = joined([part.candidate for part in parts])
    alignment = replace(
        parts[0],
        images=images,
        classes=classes,
        declared_classes=[one for part in parts for one in part.declared_classes],
        reference=reference,
        candidate=candidate,
        files=[path for part in parts for path in part.files],
    )
    return Stack(alignment, (reference_rows, candidate_rows))


def stack_disjoint(parts: Sequence[Alignment]) -> Stack:
    """Joins alignments that share no image into what aligning everything at once would give."""
    whole, rows = stack(parts, _image_numbers(parts))
    in_reference, in_candidate = (
        {whole.classes[at] for at in np.flatnonzero(np.bincount(side.label)).tolist()}
        for side in (whole.reference, whole.candidate)
    )
    lacked, added = (
        next(filter(None, (part.unshared_examples[at] for part in parts)), "") for at in (0, 1)
    )
    lacking = next((part for part in parts if part.images_not_in_candidate), whole)
    whole = replace(
        whole,
        reference=_summed(
            whole.reference, [part.reference for part in parts], in_reference - in_candidate
        ),
        candidate=_summed(
            whole.candidate, [part.candidate for part in parts], in_candidate - in_reference
        ),
        images_not_in_candidate=sum(part.images_not_in_candidate for part in parts),
        images_not_in_reference=sum(part.images_not_in_reference for part in parts),
        unshared_examples=(lacked, added),
        scores_missing_images=lacking.scores_missing_images,
        candidate_images_not_scored=sum(part.candidate_images_not_scored for part in parts),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
    )
    return Stack(whole, rows)


def _sorted_concat(sides: Sequence[Side], order: Indices) -> Side:
    """Joins sides and puts their rows in this order.

    The coordinates go apart from the other columns, so that not all of them are held twice at once.
    """
    geometry = Geometry.concat([side.geometry for side in sides]).take(order)
    without: Keywords = {"geometry": None}
    rest = Side.concat([replace(side, **without) for side in sides]).take(order)
    return replace(rest, geometry=geometry)


def _image_numbers(parts: Sequence[Alignment]) -> Indices:
    """Numbers the images of all parts in the order of their names. Raises if parts share one."""
    seen: set[str] = set()
    for part in parts:
        if shared := seen.intersection(part.images.name):
            first = next(one for one in parts if min(shared) in one.images.name)
            raise InvalidRequestError(
                f"The image {min(shared)!r} is in two reports, those on {first.reference.source} "
                f"and on {part.reference.source}. Put all boxes of an image, of both sides, in "
                "one part."
            )
        seen.update(part.images.name)
    names = [name for part in parts for name in part.images.name]
    order = np.array(sorted(range(len(names)), key=names.__getitem__), int)
    # Two images of one name that a part keeps apart stay apart.
    own = np.concatenate([part.images.number + (at << 32) for at, part in enumerate(parts)])
    number = np.empty_like(order)
    number[order] = is_first(own[order]).cumsum() - 1
    return number


def _summed(whole: Side, parts: list[Side], own_classes: set[str]) -> Side:
    """Gives a joined side the counts and the names that describe all of its parts."""
    first, *others = dict.fromkeys(part.source for part in parts)
    return replace(
        whole,
        source=f"{first} and {len(others):,} more" if others else first,
        own_classes=sorted(own_classes),
        own_names={new: old for part in parts for new, old in part.own_names.items()},
        below_confidence=sum(part.below_confidence for part in parts),
        set_aside=sum(part.set_aside for part in parts),
        skipped=add_counts(part.skipped for part in parts),
    )


def _recoded(names: Sequence[str], codes: Indices, known: Sequence[str]) -> Indices:
    """Turns indices into `names` into indices into `known`. ABSENT stays ABSENT."""
    return take_present(encode_names(names, known)[1], codes, ABSENT)


def _new_rows(order: Indices, lengths: list[int]) -> list[Indices]:
    """Returns for each part where its rows go, given an order of the rows of all parts."""
    rows = np.empty(len(order), np.int32)
    rows[order] = np.arange(len(order), dtype=np.int32)
    return list(np.split(rows, np.cumsum(lengths)[:-1]))
