"""The scores, as their papers give them. docs/metrics.md has the references."""

import math
from collections.abc import Callable

from boxscore.core.options import TIE
from boxscore.core.vocabulary import GRADES, INVALID
from boxscore_server.geometry.pair import Pair, into_frame, union
from boxscore_server.geometry.primitives import (
    atan2,
    constant,
    exp,
    log,
    maximum,
    minimum,
    ratio,
    root,
    where,
)
from boxscore_server.geometry.symbols import Real

POOR = GRADES["poor"]


def iou(p: Pair) -> Real:
    return p.iou


def giou(p: Pair) -> Real:
    enclosure = p.cw * p.ch
    return p.iou - ratio(enclosure - union(p.w, p.h, p.W, p.H, p.intersection), enclosure)


def diou(p: Pair) -> Real:
    return p.iou - ratio(p.dx**2 + p.dy**2, p.cw**2 + p.ch**2)


def _aspect(w: Real, h: Real) -> Real:
    # Too small to change a side, this keeps the gradient finite for a point.
    return atan2(w, h + 1e-150)


def ciou(p: Pair) -> Real:
    has_shapes = (p.w + p.h > 0.0) & (p.W + p.H > 0.0)
    v = where(has_shapes, 4.0 / math.pi**2 * (_aspect(p.W, p.H) - _aspect(p.w, p.h)) ** 2, 0.0)
    alpha = ratio(constant(v), 1.0 - constant(p.iou) + constant(v))
    return diou(p) - alpha * v


def eiou(p: Pair) -> Real:
    return diou(p) - ratio(p.dw, p.cw) ** 2 - ratio(p.dh, p.ch) ** 2


def _shape_cost(a: Real, b: Real) -> Real:
    return (1.0 - exp(-ratio(abs(a - b), maximum(a, b)))) ** 4


def siou(p: Pair) -> Real:
    g = ratio(2.0 * abs(p.dx * p.dy), p.dx**2 + p.dy**2) - 2.0
    distance = 2.0 - exp(g * ratio(p.dx, p.cw) ** 2) - exp(g * ratio(p.dy, p.ch) ** 2)
    return p.iou - 0.5 * (distance + _shape_cost(p.w, p.W) + _shape_cost(p.h, p.H))


def nwd(p: Pair) -> Real:
    return exp(-root(p.dx**2 + p.dy**2 + 0.25 * (p.dw**2 + p.dh**2)) / p.nwd_scale)


def probiou(p: Pair) -> Real:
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
    bhattacharyya = exp(-3.0 * ratio(offset, determinant)) * root(ratio(areas, determinant))
    return 1.0 - root(1.0 - bhattacharyya)


def ioa(p: Pair) -> Real:
    return ratio(p.intersection, p.w * p.h)


def ios(p: Pair) -> Real:
    return ratio(p.intersection, minimum(p.w * p.h, p.W * p.H))


def log_iou(p: Pair) -> Real:
    return log(where(p.iou > 0.0, p.iou, 0.0))  # The gradient is 0 for boxes apart.


FORMULAS: dict[str, Callable[[Pair], Real]] = {
    metric.__name__: metric
    for metric in (iou, giou, diou, ciou, eiou, siou, nwd, probiou, ioa, ios, log_iou)
}


def perfect_score(name: str) -> float:
    """A loss is how far its formula falls short of this."""
    return 0.0 if name == "log_iou" else 1.0


def grade(iou: Real, good_from: Real, excellent_from: Real) -> Real:
    """The number of the grade. An invalid pair's IoU is NaN."""
    steps = sum(where(iou >= bound - TIE, 1.0, 0.0) for bound in (good_from, excellent_from))
    return where(iou == iou, POOR + steps, INVALID)
