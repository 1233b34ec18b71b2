"""Seeded float32 boxes, the same for every contender."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

FOUR_METRICS = ("iou", "giou", "diou", "ciou")
SMALL_CALL = 8


def box_pairs(count: int, canvas: float = 1000) -> tuple[Array, Array]:
    """xyxy predictions, each near its target."""
    random = np.random.default_rng(0)
    corner = random.uniform(0, canvas, (count, 2))
    target = np.hstack([corner, corner + random.uniform(30, 200, (count, 2))])
    pred = target + random.uniform(-12, 12, (count, 4))
    return pred.astype(np.float32), target.astype(np.float32)


def overlapping_rotated_boxes(count: int) -> tuple[Array, Array]:
    """Two cxcywhr sets around one point, so that no early rejection helps."""
    low, high = [90, 90, 30, 30, -90], [110, 110, 80, 80, 90]
    pred, target = np.random.default_rng(0).uniform(low, high, (2, count, 5)).astype(np.float32)
    return pred, target


def car_pairs(count: int) -> tuple[Array, Array]:
    """Makes cxcyczlwhr boxes of cars in metres, and a prediction that overlaps each."""
    random = np.random.default_rng(0)
    low, high = [-50, -50, -1, 3.5, 1.5, 1.3, -180], [50, 50, 1, 5, 2, 2, 180]
    target = random.uniform(low, high, (count, 7))
    pred = target + random.uniform(-1, 1, (count, 7)) * [0.5, 0.5, 0.2, 0.4, 0.2, 0.2, 15]
    return pred.astype(np.float32), target.astype(np.float32)


def scattered_pairs(count: int, huge: int = 20) -> tuple[Array, Array]:
    """xyxy boxes with sides from 8 to 256, and a few across half the scene. Each has a partner."""
    random, canvas = np.random.default_rng(0), 64 * count**0.5
    sides = 2 ** random.uniform(3, 8, (count, 1)) * random.uniform(0.7, 1, (count, 2))
    sides[random.choice(count, huge)] = random.uniform(canvas / 4, canvas, (huge, 2))
    corner = random.uniform(0, canvas - sides)
    target = np.hstack([corner, corner + sides])
    pred = target + random.uniform(-0.15, 0.15, (count, 4)) * np.tile(sides, 2)
    return random.permutation(pred).astype(np.float32), target.astype(np.float32)
