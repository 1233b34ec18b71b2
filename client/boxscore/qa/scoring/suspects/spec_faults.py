"""Applies a spec to one set: finds the boxes that break it, and excuses those that it ignores."""

from collections.abc import Collection

import numpy as np

from boxscore.core.criteria import REGION_IOA, Criteria, compare_options
from boxscore.core.types import Mask
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.suspects.suspects import Suspects


def find_spec_faults(
    alignment: Alignment, criteria: Criteria, allowed: Collection[str] | None, is_usable: Mask
) -> list[Suspects]:
    """Finds the usable boxes that are too small, and all of a class that is not `allowed`.

    A class that marks regions is always allowed, and a region or a crowd may have any size.
    """
    boxes, numbered = alignment.candidate, criteria.numbered(alignment.classes)
    is_region = numbered.are_regions(boxes.label)
    is_small = numbered.are_too_small(boxes.label, boxes.coordinates, alignment.box_format)
    is_known = np.array([allowed is None or name in allowed for name in alignment.classes], bool)
    return [
        Suspects(
            "too_small", 1.0, np.flatnonzero(is_small & is_usable & ~is_region & ~boxes.crowd)
        ),
        Suspects("unknown_class", 1.0, np.flatnonzero(~is_known[boxes.label] & ~is_region)),
    ]


def without_excused(
    errors: list[Suspects], alignment: Alignment, criteria: Criteria, match: Matcher
) -> list[Suspects]:
    """Drops the missing and extra boxes that are too small to count, or lie in a region."""
    if criteria.is_plain:
        return errors
    boxes, numbered = alignment.candidate, criteria.numbered(alignment.classes)
    regions = boxes.labelled.take(np.flatnonzero(numbered.are_regions(boxes.label)))
    regions = regions._replace(label=0 * regions.label, crowd=np.ones_like(regions.crowd))
    options = compare_options(alignment.box_format, REGION_IOA)

    def is_excused(side: Side) -> Mask:
        """Tells for each of a side's boxes whether it counts in nothing if it is unmatched."""
        excused = numbered.are_too_small(side.label, side.coordinates, alignment.box_format)
        unlabelled = side.labelled._replace(label=0 * side.label)
        excused[match.overlaps(options, regions, unlabelled, alignment.images.name).rows] = True
        return np.asarray(excused | numbered.are_regions(side.label))

    kept = []
    for one in errors:
        if one.kind in ("missing", "extra"):
            side, rows = (
                (alignment.reference, one.evidence) if one.kind == "missing" else (boxes, one.boxes)
            )
            one = one.take(~is_excused(side)[rows])
        kept.append(one)
    return kept
