"""Scenes of xywh boxes that could make a spatial index slow."""

import numpy as np


def spread_out(count, seed=0):
    """Boxes of like size, whose density does not depend on their number."""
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
