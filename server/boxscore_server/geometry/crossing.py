"""How training scores a crossed box, which is one with a negative side.

A network's early outputs are often crossed. If such a box scored as its mirror image, the network
could converge on the mirror image. So each negative side is collapsed to length 0, the collapsed
box is scored as usual, and a penalty is subtracted that starts at 0 and grows with the crossing.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from boxscore_server.geometry.metrics import aspect_penalty
from boxscore_server.geometry.primitives import (
    SHORTEST_SIDE,
    atan2,
    log,
    minimum,
    where,
)
from boxscore_server.geometry.symbols import Real

PENALTY_WEIGHT = 2.0
"""The factor on the crossing penalty.

It makes the penalty larger than anything a metric gains from the collapse, so that a crossed box
always scores below its mirror image.
"""

Sides = Sequence[Real]
"""The lengths of a box's two or three sides, of any sign."""


class Collapsed(NamedTuple):
    """A box whose negative sides were set to 0, with the sides that it had before."""

    box: Any
    """A box of any family, such as an `upright.Box`, with no negative side."""
    signed_sides: Sides


def crossing_penalty(pred: Sides, target: Sides) -> Real:
    """Computes what a prediction and a target lose from their score for negative sides.

    A side of −c costs 2·ln(1 + c/s), where s is the other box's shortest side. The penalty has no
    unit, and it is 0 if no side is negative.
    """

    def of_one_box(sides: Sides, other_sides: Sides) -> Real:
        """Sums ln(1 + c/s) over those of a box's sides that have a negative length −c."""
        shortest = reduce(minimum, other_sides)
        scale = where(shortest > 0.0, shortest, 0.0) + SHORTEST_SIDE
        return sum(log(1.0 + where(side < 0.0, -side, 0.0) / scale) for side in sides)

    return PENALTY_WEIGHT * (of_one_box(pred, target) + of_one_box(target, pred))


def ciou_crossing_penalty(pred: Sides, target: Sides) -> Real:
    """Adds CIoU's aspect-ratio term, for sides of any sign, to the crossing penalty.

    The collapsed boxes cannot supply that term, because a box crossed on both axes collapses to a
    point, which has no aspect ratio. So it uses the angle between (w, h) and (W, H), up to 90°.
    """
    (w, h), (W, H) = pred, target
    dot = w * W + h * H
    angle = where(dot < 0.0, math.pi / 2, atan2(abs(w * H - h * W), dot))
    return crossing_penalty(pred, target) + aspect_penalty(4.0 / math.pi**2 * angle**2, iou=0.0)


def crossed_terms(metric: str) -> tuple[str, Callable[[Sides, Sides], Real]]:
    """Splits a metric for crossed boxes into two terms, whose difference is the score.

    Returns the name of the formula for the collapsed boxes, and the penalty function.
    """
    return ("diou", ciou_crossing_penalty) if metric == "ciou" else (metric, crossing_penalty)
