"""Finds the boxes that nobody need draw, by a spec's `min_size` and `ignore_classes`."""

import numpy as np

from boxscore.core.criteria import REGION_IOA, Criteria, compare_options
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.sorting import stable_order
from boxscore.core.types import Mask
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher


def are_excused(
    boxes: Side, regions: Side, alignment: Alignment, criteria: Criteria, match: Matcher
) -> Mask:
    """Tells for each box whether it is too small, or lies in one of the regions on its image.

    Both tables use the images and the classes of `alignment`. A region is never excused itself.
    """
    criteria = criteria.numbered(alignment.classes)
    is_excused = criteria.are_too_small(boxes.label, boxes.coordinates, alignment.box_format)
    if len(regions) and len(boxes):
        region_order, order = stable_order(regions.image), stable_order(boxes.image)
        inside = match.overlaps(
            compare_options(alignment.box_format, REGION_IOA),
            _of_one_class(regions.take(region_order), are_crowds=True),
            _of_one_class(boxes.take(order), are_crowds=False),
            alignment.images.name,
        )
        is_excused[order[inside.rows]] = True
    return is_excused & ~criteria.are_regions(boxes.label)


def reasons_to_excuse(criteria: Criteria) -> str:
    """Says which boxes the criteria excuse, as in "under min_size". It is empty if none are."""
    reasons = {
        "under min_size": criteria.uses("min_size"),
        "in a region of ignore_classes": bool(criteria.ignore_classes),
    }
    return " or ".join(reason for reason, applies in reasons.items() if applies)


def _of_one_class(side: Side, are_crowds: bool) -> LabelledBoxes:
    """Relabels boxes for a search across classes. The engine scores a crowd by IoA."""
    return side.labelled._replace(
        label=np.zeros_like(side.label), crowd=np.full(len(side), are_crowds)
    )
