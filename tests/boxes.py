"""Seeded boxes, from the everyday to the numerically hostile."""

import numpy as np

UPRIGHT = ("xyxy", "xywh", "cxcywh", "xyxy_inclusive")
FORMATS_2D = (*UPRIGHT, "cxcywhr")
BOX_FORMATS = (*FORMATS_2D, "cxcyczlwhr")


def from_xywh(boxes, format):
    corner, size = boxes[:, :2], boxes[:, 2:]
    columns = {
        "xywh": (corner, size),
        "xyxy": (corner, corner + size),
        "xyxy_inclusive": (corner, corner + np.maximum(size - 1, 0)),
        "cxcywh": (corner + size / 2, size),
    }
    return np.hstack(columns[format])


def everyday(count, format="xyxy", seed=0, dtype=np.float64):
    """Boxes of which about half overlap any other."""
    random = np.random.default_rng(seed)
    boxes = np.hstack([random.uniform(0, 100, (count, 2)), random.uniform(5, 100, (count, 2))])
    if format in UPRIGHT:
        return from_xywh(boxes, format).astype(dtype)
    boxes = np.hstack([boxes, random.uniform(-400, 400, (count, 1))])
    if format == "cxcyczlwhr":
        boxes = in_3d(boxes, random.uniform(0, 30, count), random.uniform(5, 100, count))
    return boxes.astype(dtype)


def in_3d(footprints, z, heights):
    """Makes cxcyczlwhr boxes of cxcywhr ones, which turn the other way."""
    cx, cy, length, width, degrees = np.transpose(footprints)
    return np.column_stack(np.broadcast_arrays(cx, cy, z, length, width, heights, -degrees))


def turned(upright, degrees, format):
    """Gives cxcywh boxes an angle. In 3D, z is as hard a case as y is in another of the boxes."""
    footprints = np.column_stack([upright, degrees])
    return footprints if format == "cxcywhr" else in_3d(footprints, *np.roll(upright, 1, 0).T[1::2])


def pairs(count, format="xyxy", seed=0, dtype=np.float64):
    return everyday(count, format, 2 * seed, dtype), everyday(count, format, 2 * seed + 1, dtype)


def hostile(count, format, dtype=np.float64):
    """Pairs by the name of what makes them hard."""
    random = np.random.default_rng(1)
    pred, target = pairs(count, "xywh")

    def powers(low, high, columns=1):
        return 10.0 ** random.uniform(low, high, (count, columns))

    tiny, flat, huge = powers(-25, -4), np.tile(powers(-12, 6, 2), 2), powers(8, 12)
    far = np.hstack([powers(6, 14.9, 2) * random.choice([-1, 1], (count, 2)), np.zeros((count, 2))])
    giant = np.hstack([-powers(9, 14, 2), np.zeros((count, 2))]) @ (np.eye(4) - np.eye(4, k=2))
    speck = (pred - [60, 60, 0, 0]) * powers(-9, -3)
    cases = {
        "everyday": (pred, target),
        "tiny": (pred * tiny, target * tiny),
        "flat": (pred * flat, target * flat),
        "far from the origin": (pred + far, target + far),
        "identical": (pred * flat + far, pred * flat + far),
        "nearly identical": (pred, pred * (1 + powers(-15, -5, 4))),
        "huge and a few pixels apart": (
            pred * huge,
            pred * huge + random.uniform(0, 9, (count, 4)),
        ),
        "a speck at a giant's corner": (speck, giant),
        "flat and concentric": tuple(
            np.hstack([-side[:, 2:] / 2, side[:, 2:]]) * [1e9, 1e-3, 1e9, 1e-3] + [*offset, 0, 0]
            for side, offset in ((pred, (0.03, 0.02)), (target, (0, 0)))
        ),
        "on a grid, with points and lines": tuple(random.integers(0, 4, (2, count, 4)) * 1.0),
    }
    return {
        name: tuple(from_xywh(side, format).astype(dtype) for side in sides)
        for name, sides in cases.items()
    }
