"""What a search for overlaps within one set of boxes needs, and what it shows about them."""

import numpy as np

from boxscore.core.jobs import LabelledBoxes
from boxscore.core.results import SparseScores
from boxscore.core.types import Mask


def without_classes(boxes: LabelledBoxes) -> LabelledBoxes:
    """Relabels boxes so that a search pairs those of any classes, but a crowd only with a crowd."""
    return boxes._replace(label=boxes.crowd.astype(np.int32), crowd=np.zeros_like(boxes.crowd))


def valid_boxes(overlaps: SparseScores, count: int) -> Mask:
    """Tells for each of `count` boxes whether it is valid, from a search of them among themselves.

    Only a valid box scores 1 against itself, and an invalid box is in no pair at all.
    """
    return np.bincount(overlaps.rows, minlength=count) > 0
