"""Chooses boxes that show an annotator's habit, such as drawing too large.

Such boxes match, so they are mostly not findings, and the page would have nothing to show.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from boxscore.core.findings import FindingKeys
from boxscore.core.results import ABSENT, Matching
from boxscore.qa.alignment import Alignment
from boxscore.qa.report.html.content import DrawnBoxes, Item, ReviewItems, Shape
from boxscore.qa.report.rows import names_at

EXAMPLE = "example"
"""The kind of the items that this module makes."""
PER_ANNOTATOR, MOST_ANNOTATORS = 6, 10
"""How many examples an annotator gets, and how many of the worst annotators get any."""
_DIRECTIONS = {
    "too small": (0, -1),
    "too large": (0, 1),
    "too far left": (1, -1),
    "too far right": (1, 1),
    "too high": (2, -1),
    "too low": (2, 1),
}
"""The error that shows each habit (in size, x or y) and its sign, by the habit's last words."""


def matched_boxes(alignment: Alignment, matching: Matching) -> DrawnBoxes:
    """Returns the candidate's matched boxes, each with the reference's."""
    references, candidates = matching.matches.T
    image = alignment.candidate.image[candidates]
    return DrawnBoxes(
        image,
        alignment.images.annotator.codes[image],
        alignment.candidate.label[candidates],
        alignment.candidate.geometry.take(candidates),
        alignment.reference.geometry.take(references),
    )


def habits_to_show(scorecards: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Returns the direction of the habit, such as "too large", of those who get examples."""
    habits = [
        (one["name"], direction)
        for one in scorecards
        for direction in _DIRECTIONS
        if (one["typical"] or "").endswith(direction)
    ]
    return dict(habits[:MOST_ANNOTATORS])


@np.errstate(all="ignore")
def example_items(review_items: ReviewItems, habits: Mapping[str, str]) -> ReviewItems | None:
    """Returns the boxes that show each annotator's habit best, or None if there is no habit."""
    if not (habits and review_items.drawn_boxes):
        return None
    boxes, alignment = review_items.drawn_boxes(), review_items.alignment
    people = list(alignment.images.annotator.values)
    offsets = (boxes.drawn.centres() - boxes.right.centres()) / np.column_stack(boxes.right.sides())
    errors = np.column_stack([np.sqrt(boxes.drawn.areas() / boxes.right.areas()) - 1, offsets])
    rows, items = [], []
    for name, direction in habits.items():
        column, sign = _DIRECTIONS[direction]
        error = sign * errors[:, column]
        own = np.flatnonzero((boxes.annotator == people.index(name)) & (error > 0))
        # The largest errors are mistakes of their own, so these come from just above the median.
        own = own[np.argsort(error[own], kind="stable")]
        for row in own[max(min(len(own) // 2, len(own) - PER_ANNOTATOR), 0) :][:PER_ANNOTATOR]:
            labels = list(filter(None, names_at(alignment.classes, boxes.label[[row]])))
            drawn, right = (tuple(one.coordinates[row].tolist()) for one in boxes[3:])
            rows.append(row)
            items.append(
                Item(
                    kind=EXAMPLE,
                    labels=labels,
                    annotators=[name],
                    title=labels,
                    advice=f"{name} drew this box {error[row]:.0%} {direction}.",
                    details="",
                    shapes=[
                        Shape("candidate", name, drawn),
                        Shape("reference", review_items.sides["reference"], right),
                    ],
                )
            )
    image, none = boxes.image[rows], np.full(len(rows), ABSENT)
    return review_items._replace(
        ranked=np.unique(image),
        keys=FindingKeys(image, none + 1, none, none),
        describe=lambda chosen: [items[at] for at in chosen.tolist()],
        noun=EXAMPLE,
    )
