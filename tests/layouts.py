"""Scenes that could make a spatial index wrong or slow."""

import numpy as np

from tests.boxes import UPRIGHT, from_xywh


def in_format(xywh, format, random):
    if format in UPRIGHT:
        return from_xywh(xywh, format)
    angles = random.choice([0, 0, 30, 90, -171.5], (len(xywh), 1))
    if format == "cxcywhr":
        return np.hstack([xywh, angles])
    z, height = random.choice([1, 2, 6], (2, len(xywh), 1))
    return np.hstack([xywh[:, :2], z, xywh[:, 2:], height, angles])


def detections(count, format="xyxy", seed=0, flat=True):
    """Clusters of every size, half of them on a grid, which makes ties and exact thresholds."""
    random = np.random.default_rng(seed)
    objects = np.hstack([random.uniform(0, 200, (count, 2)), 2 ** random.uniform(1, 6, (count, 2))])
    xywh = objects[random.integers(0, 1 + count // 6, count)]
    xywh += random.uniform(-0.2, 0.2, xywh.shape) * np.tile(xywh[:, 2:], 2)
    xywh[::2] = np.ceil(xywh[::2] / 4) * 4
    if flat:
        xywh[::23, 2:] *= random.choice([0, 1e-3, 1, 30], xywh[::23, 2:].shape)
        xywh[::41] = 0
    return in_format(xywh, format, random), random.normal(size=count).round(1)


def spread_out(count, seed=0):
    """xywh boxes of like size, whose density does not depend on their number."""
    random = np.random.default_rng(seed)
    places = random.uniform(0, 50 * count**0.5, (count, 2))
    return np.hstack([places, random.uniform(10, 40, (count, 2))])


def changed(rows, factor=1, shift=0):
    def change(boxes):
        boxes[rows] = boxes[rows] * factor + shift
        return boxes

    return change


def on_a_band(boxes):
    random = np.random.default_rng(1)
    boxes[:, :2] = random.uniform(0, (25 * len(boxes), 100), (len(boxes), 2))
    return boxes


def with_strays(boxes):
    boxes[::7, :2] *= 10 ** np.random.default_rng(1).uniform(0, 9, (len(boxes[::7]), 1))
    return boxes


AWKWARD_LAYOUTS = {
    "padding in every other row": changed(slice(0, None, 2), factor=0),
    "padding at the end": changed(slice(500, None), factor=0),
    "flat boxes on one line": changed(slice(0, None, 2), factor=[0, 0, 1, 0]),
    "two far clusters in turn": changed(slice(0, None, 2), shift=[1e7, 1e7, 0, 0]),
    "two very far clusters": changed(slice(1, None, 2), shift=[1e13, 0, 0, 0]),
    "two scales in turn": changed(slice(0, None, 2), factor=-1e-6 * np.array([1, 1, -1, -1])),
    "long and thin": changed(slice(None), factor=[1e4, 1, 1e4, 1]),
    "a narrow band": on_a_band,
    "strays at every distance": with_strays,
}
"""Functions that change the boxes of `spread_out` in place, and return them."""
