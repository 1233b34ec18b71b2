"""Finds the earlier findings that are gone only because today's terms excuse their boxes."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import as_list, encode_names
from boxscore.core.comparison import ComparisonTable
from boxscore.core.criteria import compare_options
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.results import ABSENT
from boxscore.core.sorting import stable_order
from boxscore.core.types import Indices, Mask
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.saved_findings import SavedFindings

_UNMOVED_IOU = 0.99
"""The IoU from which a box is as it was, since a file of findings holds rounded numbers."""
_OF_UNMATCHED = ("missing", "extra", "duplicate", "wrong_label", "misplaced")
"""The kinds of a comparison's findings whose boxes have no match."""
_OF_ONE_BOX = ("too_small", "unknown_class", "outlier", "extra", "wrong_label", "misplaced")
"""The kinds of a check's findings that only a change to their own box can fix."""


class Excused(NamedTuple):
    """Boxes that today's run does not hold against the set."""

    kinds: Collection[str]
    """The kinds of earlier finding that are not fixed if they are on one of these boxes."""
    reference: Side | None = None
    candidate: Side | None = None
    """If there are boxes for both sides, a finding must have one of each."""


def excused_by_comparison(findings: Findings) -> list[Excused]:
    """Returns the boxes that count in nothing, and the matches, which laxer terms may pass.

    An attribute is compared only on a match, so it is not fixed by losing its box.
    """
    table, alignment = findings.table, findings.alignment
    assert isinstance(table, ComparisonTable)
    matches, (_, _, missed, _) = table.matching.matches, table.matching.findings.T
    is_counted = np.zeros(len(alignment.reference), bool)
    is_counted[matches[:, 0]] = True
    sides = alignment.reference, alignment.candidate
    uncompared = Excused(("wrong_attribute",), reference=sides[0].take(~is_counted))
    is_counted[missed[missed != ABSENT]] = True
    return [
        uncompared,
        Excused(_OF_UNMATCHED, reference=sides[0].take(~is_counted)),
        Excused(_OF_UNMATCHED, candidate=sides[1].take(table.matching.ignored)),
        Excused(("loose", "misplaced"), *map(Side.take, sides, matches.T)),
    ]


def excused_by_check(alignment: Alignment, match: Matcher) -> list[Excused]:
    """Returns the set's boxes, and the predictions that it lacks.

    While those stay as they were, only another spec, model or `min_suspicion` ends their findings.
    """
    predicted, boxes = alignment.reference, alignment.candidate
    options, is_lacking = compare_options(alignment.box_format), np.ones(len(predicted), bool)
    drawn = match.overlaps(options, boxes.labelled, predicted.labelled, alignment.images.name)
    is_lacking[drawn.rows] = False
    return [
        Excused(_OF_ONE_BOX, candidate=boxes),
        Excused(("missing",), reference=predicted.take(is_lacking)),
    ]


def are_excused(
    earlier: SavedFindings,
    image: Indices,
    is_gone: Mask,
    excused: Sequence[Excused],
    alignment: Alignment,
    match: Matcher,
) -> Mask:
    """Tells for each earlier finding whether it is gone, and yet on one of the excused boxes.

    `image` has each finding's index among the alignment's distinct images.
    """
    is_excused = np.zeros(len(earlier), bool)
    for kinds, *sides in excused:
        rows = np.flatnonzero(is_gone & earlier.has("kind", *kinds))
        rows = rows[stable_order(image[rows])]
        for name, side in zip(("reference", "candidate"), sides, strict=True):
            if side is not None and len(rows):
                rows = rows[_found_in(side, name, earlier, rows, image, alignment, match)]
        is_excused[rows] = True
    return is_excused


def _found_in(
    side: Side,
    name: str,
    earlier: SavedFindings,
    rows: Indices,
    image: Indices,
    alignment: Alignment,
    match: Matcher,
) -> Indices:
    """Returns the indices of those `rows` whose box of this side's `name` is in it, unchanged."""
    images = alignment.images
    near = np.flatnonzero(np.isin(images.number[side.image], image[rows]))
    if not len(near):
        return near
    side = side.take(near[stable_order(side.image[near])])
    keys = as_list(earlier.texts[f"{name}_label"].take(rows))
    keys += [alignment.classes[at] for at in side.label.tolist()]
    if alignment.has_team:
        people = earlier.texts["annotator"].take(rows), images.annotator.take(side.image)
        keys = list(zip(keys, as_list(people[0]) + as_list(people[1]), strict=True))
    geometry = Geometry.concat([getattr(earlier, name).take(rows), side.geometry])
    both = LabelledBoxes(
        geometry.coordinates,
        np.append(image[rows], images.number[side.image]).astype(np.int32),
        encode_names(keys)[1],
        np.zeros(len(keys), bool),
    )
    options = compare_options(geometry.box_format, _UNMOVED_IOU)
    then, now = both.take(slice(len(rows))), both.take(slice(len(rows), None))
    return np.unique(match.overlaps(options, now, then, alignment.distinct.images.name).rows)
