"""The losses, box formats and tensors that the tests of training share."""

import numpy as np
import torch

from boxscore.core.vocabulary import LOSSES, supported

# Every loss and every box format, though not every combination, since each one is compiled.
CASES = [
    *(("xyxy", name) for name in LOSSES),
    *(("cxcywhr", name) for name in supported(LOSSES, "cxcywhr")),
    ("cxcyczlwhr", "iou"),
    ("cxcyczlwhr", "diou"),
    ("xywh", "giou"),
    ("cxcywh", "siou"),
    ("xyxy_inclusive", "eiou"),
]


def leaves(arrays, device, dtype=torch.float64):
    """Turns each array into a tensor that requires a gradient."""
    return [torch.tensor(one, dtype=dtype, device=device, requires_grad=True) for one in arrays]


def crossed(boxes, format):
    """Returns a copy of the boxes, with the left and right edges of every other one swapped."""
    boxes = boxes.copy()
    if format == "cxcyczlwhr":  # The length, the width and the height take turns.
        rows = np.arange(0, len(boxes), 2)
        boxes[rows, 3 + rows % 3] *= -1
        return boxes
    left, other = boxes[::2, 0].copy(), boxes[::2, 2].copy()
    boxes[::2, 0], boxes[::2, 2] = {
        "xyxy": (other, left),
        "xyxy_inclusive": (other + 1, left - 1),
        "xywh": (left + other, -other),
    }.get(format, (left, -other))
    return boxes
