"""Puts detections in the order in which average precision takes them."""

from typing import NamedTuple

import numpy as np

from boxscore.core.runs import rank_in_run
from boxscore.core.sorting import stable_order
from boxscore.core.types import Indices
from boxscore.qa.alignment import Side


class Ranking(NamedTuple):
    """The detections of all images, sorted by class and then by falling confidence."""

    order: Indices
    """The rows of the detections, in that order."""
    bounds: Indices
    """Where each class starts in `order`, followed by where the last one ends."""

    @classmethod
    def of(cls, detections: Side, classes: int, image_rank: Indices) -> "Ranking":
        """Sorts detections. Ties go by their image's rank, and then by their order in the file."""
        order = stable_order(detections.position)
        order = order[stable_order(image_rank[detections.image[order]])]
        doubt = np.unique(-detections.confidence, return_inverse=True)[1]
        order = order[stable_order(doubt[order])]
        order = order[stable_order(detections.label[order])]
        return cls(order, np.append(0, np.bincount(detections.label, minlength=classes).cumsum()))

    @property
    def classes(self) -> int:
        """The number of classes, including those with no detection."""
        return len(self.bounds) - 1

    def places(self) -> Indices:
        """Returns each detection's place in the order."""
        places = np.empty(len(self.order), np.int32)
        places[self.order] = np.arange(len(self.order))
        return places

    def ranks_in_image(self, detections: Side, cap: int) -> Indices:
        """Returns each detection's rank among those of its image and class, from 0 up to `cap`."""
        by_image = self.order[stable_order(detections.image[self.order])]
        groups = detections.image.astype(np.int64) * self.classes + detections.label
        ranks = np.empty(len(detections), np.min_scalar_type(cap))
        ranks[by_image] = rank_in_run(groups[by_image]).clip(max=cap)
        return ranks
