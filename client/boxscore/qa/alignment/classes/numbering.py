"""The ways in which class numbers can refer to a list of names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from boxscore.qa.model.classes import ClassList

# COCO's 80 classes have ids up to 90, which models trained on it write in their results.
_COCO_IDS = [id for id in range(1, 91) if id not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]
"""The ids, which have gaps, of the 80 classes of the COCO data set."""


class Numbering(NamedTuple):
    """One way to give the names of a list their numbers."""

    names: Mapping[str, str]
    """Each name, by its number as text."""
    description: str
    """Completes the words "was read with"."""


def usual_numberings(
    names: ClassList, first_class: int | None, counts_from_one: bool
) -> list[Numbering]:
    """Returns the numberings that a results list or a table may use, the most usual first.

    Args:
        names: The list that the numbers refer to.
        first_class: The number of the first class, if the user stated it.
        counts_from_one: Whether the program that wrote the file is known to count from 1.
    """
    by_id, as_coco = by_ids(names), []
    if len(names.ordered) == len(_COCO_IDS):
        as_coco.append(_numbered(_COCO_IDS, names, "under COCO's own 80 ids"))
    if first_class is not None:
        lowest = list(names.by_id or [])[names.has_root :][:1]
        same_start = by_id if lowest == [str(first_class)] else []
        return [
            *same_start,
            counted_from(first_class, names),
            *(as_coco if first_class == 1 else []),
        ]
    if counts_from_one:
        return [counted_from(1, names), *by_id, *as_coco, counted_from(0, names)]
    return [*by_id, counted_from(0, names), counted_from(1, names), *as_coco]


def counted_from(first: int, names: ClassList) -> Numbering:
    """Numbers the names in their order, starting at `first`."""
    return _numbered(range(first, first + (1 << 31)), names, f"counted from {first}")


def by_ids(names: ClassList) -> list[Numbering]:
    """Returns the numbering by the list's own ids, or an empty list if it has none."""
    return [Numbering(names.by_id, f"the ids of {names.origin}")] if names.by_id else []


def _numbered(numbers: Sequence[int], names: ClassList, description: str) -> Numbering:
    """Gives the name at each position of the list the number at that position of `numbers`."""
    named = {str(numbers[at]): name for at, name in names.ordered.items() if at < len(numbers)}
    return Numbering(named, f"the classes of {names.origin} {description}")
