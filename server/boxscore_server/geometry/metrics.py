"""The metrics' formulas, as their papers give them. docs/reference/metrics.md has the references.

Each formula takes the measurements of one pair of boxes, and returns a score: higher is better.
"""

import math
from collections.abc import Callable

from boxscore.core.options import TOLERANCE
from boxscore.core.vocabulary import GRADES, INVALID
from boxscore_server.geometry.pair import Pair, into_frame
from boxscore_server.geometry.primitives import (
    atan2,
    detach,
    exp,
    log,
    maximum,
    minimum,
    ratio,
    safe_sqrt,
    where,
)
from boxscore_server.geometry.symbols import Real

POOR = GRADES["poor"]


def iou(p: Pair) -> Real:
    """Returns the intersection over the union."""
    return p.iou


def giou(p: Pair) -> Real:
    """Computes generalized IoU: IoU minus the share of the enclosing box that is empty."""
    enclosure = p.cw * p.ch
    return p.iou - ratio(enclosure - p.union, enclosure)


def diou(p: Pair) -> Real:
    """Computes distance IoU: IoU minus (centre distance / enclosing box's diagonal)²."""
    return p.iou - ratio(p.dx**2 + p.dy**2 + p.dz**2, p.cw**2 + p.ch**2 + p.cd**2)


def _aspect(w: Real, h: Real) -> Real:
    """Computes atan(w / h) in radians, which is how CIoU measures an aspect ratio."""
    # The addend is too small to change a side, but it keeps the gradient finite for a point.
    return atan2(w, h + 1e-150)


def aspect_penalty(v: Real, iou: Real) -> Real:
    """Computes CIoU's term alpha·v, where v from 0 to 1 is the mismatch of the aspect ratios.

    No gradient flows through the weight alpha, as is usual in training.
    """
    alpha = ratio(detach(v), 1.0 - detach(iou) + detach(v))
    return alpha * v


def ciou(p: Pair) -> Real:
    """Computes complete IoU: DIoU minus a penalty for differing aspect ratios."""
    has_shapes = (p.w + p.h > 0.0) & (p.W + p.H > 0.0)
    v = where(has_shapes, 4.0 / math.pi**2 * (_aspect(p.W, p.H) - _aspect(p.w, p.h)) ** 2, 0.0)
    return diou(p) - aspect_penalty(v, p.iou)


def eiou(p: Pair) -> Real:
    """Computes efficient IoU: DIoU minus penalties for differing widths and heights."""
    return diou(p) - ratio(p.dw, p.cw) ** 2 - ratio(p.dh, p.ch) ** 2


def _shape_cost(a: Real, b: Real) -> Real:
    """Computes SIoU's penalty for the difference between two boxes' widths, or their heights."""
    return (1.0 - exp(-ratio(abs(a - b), maximum(a, b)))) ** 4


def siou(p: Pair) -> Real:
    """Computes SIoU: IoU minus penalties for the centres' offset, its direction, and the sizes."""
    g = ratio(2.0 * abs(p.dx * p.dy), p.dx**2 + p.dy**2) - 2.0
    distance = 2.0 - exp(g * ratio(p.dx, p.cw) ** 2) - exp(g * ratio(p.dy, p.ch) ** 2)
    return p.iou - 0.5 * (distance + _shape_cost(p.w, p.W) + _shape_cost(p.h, p.H))


def nwd(p: Pair) -> Real:
    """Computes exp(−d / nwd_scale), for the Wasserstein distance d of the boxes as Gaussians."""
    return exp(-safe_sqrt(p.dx**2 + p.dy**2 + 0.25 * (p.dw**2 + p.dh**2)) / p.nwd_scale)


def probiou(p: Pair) -> Real:
    """Computes probabilistic IoU: 1 minus the Hellinger distance of the boxes as Gaussians."""
    # 144 det(Σ₁ + Σ₂) = areas + mismatch. No term is negative, so nothing cancels, and
    # the mismatch of equal boxes is exactly 0.
    areas = 4.0 * (p.w * p.h) * (p.W * p.H)
    mismatch = (
        (p.w * p.h - p.W * p.H) ** 2
        + ((p.w * p.H - p.h * p.W) * p.cos) ** 2
        + ((p.w * p.W - p.h * p.H) * p.sin) ** 2
    )
    du, dv = into_frame(p.dx, p.dy, p.cos, p.sin)
    offset = (p.h * du) ** 2 + (p.w * dv) ** 2 + (p.H * p.dx) ** 2 + (p.W * p.dy) ** 2
    determinant = areas + mismatch
    bhattacharyya = exp(-3.0 * ratio(offset, determinant)) * safe_sqrt(ratio(areas, determinant))
    return 1.0 - safe_sqrt(1.0 - bhattacharyya)


def ioa(p: Pair) -> Real:
    """Computes the intersection over the prediction's area or volume."""
    return ratio(p.intersection, p.volume)


def ios(p: Pair) -> Real:
    """Computes the intersection over the smaller box's area or volume."""
    return ratio(p.intersection, minimum(p.volume, p.target_volume))


def log_iou(p: Pair) -> Real:
    """Computes ln(IoU). For boxes that do not overlap it is −∞, with a gradient of 0."""
    return log(where(p.iou > 0.0, p.iou, 0.0))


FORMULAS: dict[str, Callable[[Pair], Real]] = {
    metric.__name__: metric
    for metric in (iou, giou, diou, ciou, eiou, siou, nwd, probiou, ioa, ios, log_iou)
}
"""Each metric's formula, by the name that callers use."""


def perfect_score(metric: str) -> float:
    """Returns the metric's score for two identical boxes. A loss is this minus the score."""
    return 0.0 if metric == "log_iou" else 1.0


def grade(iou: Real, good_from: Real, excellent_from: Real) -> Real:
    """Grades an IoU as poor, good or excellent, or as invalid if it is NaN.

    Returns the grade's number in the `Grade` enum. The two thresholds are IoUs.
    """
    steps = sum(where(iou >= bound - TOLERANCE, 1.0, 0.0) for bound in (good_from, excellent_from))
    return where(iou == iou, POOR + steps, INVALID)
