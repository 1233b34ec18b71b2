"""What kernels compute for one pair, from coordinates to scores and back to gradients."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from boxscore_server.geometry import derived
from boxscore_server.geometry.formats import SHAPES, Coordinates, is_in_range
from boxscore_server.geometry.metrics import FORMULAS, grade, perfect_score
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import maximum, minimum, where
from boxscore_server.geometry.symbols import Real


class Scoring(NamedTuple):
    """One score or loss of one format."""

    format: str
    metric: str
    reorders: bool = False
    """Whether edges that have crossed are put in order. Otherwise such a box is invalid."""
    is_loss: bool = False

    @property
    def name(self) -> str:
        return f"{self.format}_{self.metric}{'_reordered' * self.reorders}{'_loss' * self.is_loss}"


class _Side:
    def __init__(self, format: str, coordinates: Coordinates, reorders: bool) -> None:
        shape = SHAPES[format]
        self._format, self._coordinates, self._reorders = format, coordinates, reorders
        self._as_read = shape.read(coordinates)
        self.box = shape.ordered(self._as_read) if reorders else self._as_read
        is_valid = is_in_range(coordinates)
        is_valid = is_valid if reorders else is_valid & shape.is_ordered(self.box)
        self.fault = where(is_valid, 0.0, math.nan)
        """Added to a result, it makes that of an invalid box NaN."""

    def gradient(self, of_box: Any) -> Sequence[Real]:
        """Takes a gradient with respect to the box back to the coordinates."""
        if self._reorders:
            (of_box,) = derived.ORDERED[SHAPES[self._format].family](self._as_read, of_box)
        return derived.READ[self._format](self._coordinates, of_box)[0]


class Sides:
    """A prediction and its target."""

    def __init__(
        self,
        format: str,
        pred: Coordinates,
        target: Coordinates,
        nwd_scale: Real,
        reorders: bool = False,
    ) -> None:
        self._shape = SHAPES[format]
        self._sides = _Side(format, pred, reorders), _Side(format, target, reorders)
        self._boxes = self._sides[0].box, self._sides[1].box
        self.pair = self._shape.measure(*self._boxes, nwd_scale)

    def checked(self, value: Real) -> Real:
        """The value, or NaN if a box is invalid."""
        return value + (self._sides[0].fault + self._sides[1].fault)

    def score(self, metric: str) -> Real:
        return self.checked(FORMULAS[metric](self.pair))

    def graded(self, good_from: Real, excellent_from: Real) -> tuple[Pair, Real]:
        """The pair and its grade. An invalid pair has NaN for its IoU."""
        iou = self.score("iou")
        return self.pair._replace(iou=iou), grade(iou, good_from, excellent_from)

    def value(self, scoring: Scoring) -> Real:
        score = self.score(scoring.metric)
        return perfect_score(scoring.metric) - score if scoring.is_loss else score

    def value_gradient(
        self, scoring: Scoring, side: int, weight: Real, largest: Real
    ) -> list[Real]:
        of_pair = loss_gradient(scoring.metric, self.pair)
        return self.gradient(of_pair, largest, side, weight if scoring.is_loss else -weight)

    def gradient(
        self, of_pair: Pair, largest: Real, side: int = 0, weight: Real = 1.0
    ) -> list[Real]:
        """Takes a gradient with respect to the pair back to one side's coordinates.

        It saturates at ±`largest`. A weight of 0 gives 0 even for an invalid box.
        """
        of_boxes = derived.MEASURE[self._shape.family](*self._boxes, of_pair)
        slopes = [weight * slope for slope in self._sides[side].gradient(of_boxes[side])]
        finite = [where(s == s, maximum(minimum(s, largest), -largest), 0.0) for s in slopes]
        # A weight that overflowed must show, since mixed-precision training looks for it.
        overflow = where(abs(weight) < math.inf, 0.0, math.nan)
        return [where(weight == 0.0, 0.0, self.checked(slope) + overflow) for slope in finite]


def score(metric: str, pair: Pair) -> Real:
    """Of a pair from `Sides.graded`."""
    return where(pair.iou == pair.iou, FORMULAS[metric](pair), math.nan)


def loss(name: str, pair: Pair) -> Real:
    return perfect_score(name) - score(name, pair)


def loss_gradient(name: str, pair: Pair) -> Pair:
    """d loss / d pair. It is 0 at the kink of a perfect score."""
    of_score = where(FORMULAS[name](pair) < perfect_score(name), -1.0, 0.0)
    return derived.SCORE[name](pair, of_score)[0]
