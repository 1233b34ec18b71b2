"""Puts detections in the order in which average precision takes them."""

from dataclasses import dataclass

import numpy as np

from boxscore.core.greedy import Candidates
from boxscore.core.runs import is_first
from boxscore.core.sorting import distinct, stable_order
from boxscore.core.types import Array, Floats, Indices
from boxscore.qa.alignment import Side


@dataclass(frozen=True, eq=False)
class Ranking:
    """The detections of all images, sorted by class and then by falling confidence."""

    order: Indices
    """The rows of the detections, in that order."""
    bounds: Indices
    """Where each class starts in `order`, followed by where the last one ends."""

    @classmethod
    def of(cls, detections: Side, classes: int, image_rank: Indices) -> "Ranking":
        """Sorts detections. Ties go by their image's rank, and then by their order in the file."""
        label, doubt = detections.label, _doubt(detections.confidence)
        on_a_tie = stable_order(detections.position)
        on_a_tie = on_a_tie[stable_order(image_rank[detections.image[on_a_tie]])]
        row_bits = len(label).bit_length()
        if classes.bit_length() + 32 + row_bits < 64:
            # One sort of class, doubt and row packed into a number is several times as fast.
            packed = label.astype(np.int64) << 32
            packed |= doubt
            packed = packed[on_a_tie]
            packed <<= row_bits
            packed |= np.arange(len(label))
            packed.sort()
            packed &= (1 << row_bits) - 1
            order = on_a_tie[packed]
        else:
            order = on_a_tie[np.lexsort([doubt[on_a_tie], label[on_a_tie]])]
        return cls(order, np.append(0, np.bincount(label, minlength=classes).cumsum()))

    @property
    def classes(self) -> int:
        """The number of classes, including those with no detection."""
        return len(self.bounds) - 1

    def turns(self, detections: Side) -> Candidates:
        """Returns the detections with their places in the order, for a greedy matching."""
        places = np.empty(len(self.order), np.int32)
        places[self.order] = np.arange(len(self.order), dtype=np.int32)
        return Candidates(detections.image, detections.label, places)


@np.errstate(over="ignore")
def _doubt(confidence: Floats) -> Array:
    """Returns a 32-bit whole number for each confidence, which falls as the confidence rises."""
    single = confidence.astype(np.float32)
    # A model's scores stay apart in 32 bits, and the bits of a positive float sort as it does.
    stay_apart = (single == confidence).all() or is_first(distinct(confidence).astype("f4")).all()
    if stay_apart and not np.signbit(single).any():
        return ~single.view(np.uint32)
    return np.unique(-confidence, return_inverse=True)[1]
