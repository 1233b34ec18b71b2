"""The peers of non-maximum suppression, each at the settings that could make it fastest."""

from functools import partial

import numpy as np

from benchmarks.boxes import Array
from benchmarks.timing import Entrant

TORCHVISION_BOXES = 10_000
"""The most boxes that torchvision is given, since its time grows with their square."""


def upright(boxes: Array, scores: Array, threshold: float) -> list[Entrant]:
    import lsnms
    import torch
    import torchvision

    entrants = [
        Entrant(
            "lsnms",
            f"leaves of {size}",
            partial(lsnms.nms, boxes, scores, threshold, rtree_leaf_size=size),
        )
        for size in (16, 32, 64)
    ]
    if len(boxes) <= TORCHVISION_BOXES:
        tensors = torch.from_numpy(boxes), torch.from_numpy(scores)
        call = partial(torchvision.ops.nms, *tensors, threshold)
        entrants.append(Entrant("torchvision", "", call, np.asarray))
    return entrants


def rotated(boxes: Array, scores: Array, threshold: float) -> list[Entrant]:
    import powerboxes

    # powerboxes turns boxes the other way round, and takes only float64 scores.
    arguments = boxes * np.array([1, 1, 1, 1, -1.0]), scores.astype(np.float64), threshold, 0.0
    return [
        Entrant(
            "powerboxes",
            "R-tree",
            partial(powerboxes.rtree_rotated_nms, *arguments),
            lambda kept: kept.astype(np.int64),
        )
    ]
