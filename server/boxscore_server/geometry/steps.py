"""Joins the formulas into what a kernel computes for one pair of boxes.

The forward steps go from coordinates to boxes, to a `Pair`, and to a score. The backward steps
take a gradient the opposite way, through the functions in `derived`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from boxscore_server.geometry import derived
from boxscore_server.geometry.box_formats import GEOMETRIES, Coordinates, is_in_range
from boxscore_server.geometry.crossing import Collapsed, crossed_terms
from boxscore_server.geometry.metrics import FORMULAS, grade, perfect_score
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import maximum, minimum, where
from boxscore_server.geometry.symbols import Real, Truth


class Scoring(NamedTuple):
    """What a kernel is compiled to compute: one metric's score or loss, for one box format."""

    box_format: str
    metric: str
    allows_crossed: bool = False
    """Whether a box with a negative side gets a penalized score, as in training, or else NaN."""
    is_loss: bool = False
    """Whether the result is the loss, which is the perfect score minus the score."""

    @property
    def name(self) -> str:
        """An identifier for the compiled code, such as "xyxy_ciou_crossed_loss"."""
        crossed = "_crossed" if self.allows_crossed else ""
        return f"{self.box_format}_{self.metric}{crossed}{'_loss' if self.is_loss else ''}"


class PairScorer:
    """Builds the scores and gradients of one predicted box and its target, from their coordinates.

    Every result is NaN if either box is invalid: it has a negative side, or a coordinate that is
    NaN or out of range.
    """

    def __init__(
        self, box_format: str, pred: Coordinates, target: Coordinates, nwd_scale: Real
    ) -> None:
        self._box_format, self._geometry = box_format, GEOMETRIES[box_format]
        self._coordinates = pred, target
        self._boxes, is_valid = zip(*map(self._read, self._coordinates), strict=True)
        self.nan_if_invalid = where(is_valid[0], 0.0, math.nan) + where(is_valid[1], 0.0, math.nan)
        """0 if both boxes are valid, and otherwise NaN. It is added to every result."""
        self.pair = self._geometry.measure(self._boxes[0], self._boxes[1], nwd_scale)
        """The measurements of the two boxes, which mean nothing if a box is invalid."""

    def _read(self, coordinates: Coordinates) -> tuple[object, Truth]:
        """Returns the box that the coordinates describe, and whether it is valid."""
        box = self._geometry.read(coordinates)
        return box, is_in_range(coordinates) & self._geometry.is_ordered(box)

    def score(self, metric: str) -> Real:
        """Computes the pair's score under the named metric."""
        return FORMULAS[metric](self.pair) + self.nan_if_invalid

    def graded(self, good_from: Real, excellent_from: Real) -> tuple[Pair, Real]:
        """Returns the pair's measurements, and the number of its grade under two IoU thresholds.

        The measurements of an invalid pair have NaN as their `iou`.
        """
        iou = self.score("iou")
        return self.pair._replace(iou=iou), grade(iou, good_from, excellent_from)

    def value(self, scoring: Scoring) -> Real:
        """Computes the score or the loss that `scoring` asks for."""
        score = self.score(scoring.metric)
        return perfect_score(scoring.metric) - score if scoring.is_loss else score

    def value_gradient(self, scoring: Scoring, wrt: int, weight: Real, largest: Real) -> list[Real]:
        """Computes `weight` times the gradient of the score or loss, for each coordinate of a box.

        Args:
            wrt: The box to differentiate with respect to: 0 for pred, or 1 for target.
            weight: The upstream gradient. If it is 0, the result is 0 even for an invalid box.
            largest: The magnitude to which each result is clamped.
        """
        slopes = self._loss_slopes(scoring.metric, wrt)
        return self._weighted(slopes, weight if scoring.is_loss else -weight, largest)

    def pred_gradient(self, d_pair: Pair, largest: Real) -> list[Real]:
        """Takes a gradient with respect to the measurements back to the prediction's coordinates.

        Each result is clamped to ±`largest`.
        """
        return self._weighted(self._slopes(d_pair, wrt=0), 1.0, largest)

    def _loss_slopes(self, metric: str, wrt: int) -> Sequence[Real]:
        """Differentiates the metric's loss by each coordinate of pred (`wrt` 0) or target (1)."""
        return self._slopes(loss_gradient(metric, self.pair), wrt)

    def _slopes(self, d_pair: Pair, wrt: int) -> Sequence[Real]:
        """Backpropagates from the measurements to the coordinates of pred (0) or target (1)."""
        return derived.READ[self._box_format](self._coordinates[wrt], self._d_box(d_pair, wrt))[0]

    def _d_box(self, d_pair: Pair, wrt: int) -> object:
        """Backpropagates from the measurements to the fields of the pred (0) or target (1) box."""
        return derived.MEASURE[self._geometry.family](*self._boxes, d_pair)[wrt]

    def _weighted(self, slopes: Sequence[Real], weight: Real, largest: Real) -> list[Real]:
        """Multiplies each derivative by `weight`, and clamps it to ±`largest`.

        The results are 0 if the weight is 0. Otherwise they are NaN if a box is invalid or the
        weight is not finite.
        """
        slopes = [weight * slope for slope in slopes]
        finite = [where(s == s, maximum(minimum(s, largest), -largest), 0.0) for s in slopes]
        # A weight that overflowed must show, since mixed-precision training looks for it.
        overflow = where(abs(weight) < math.inf, 0.0, math.nan)
        return [where(weight == 0.0, 0.0, one + self.nan_if_invalid + overflow) for one in finite]


class CrossedPairScorer(PairScorer):
    """Builds the penalized scores and gradients of a pair in which a box has a negative side.

    `crossing` has the rule. A kernel that allows crossed boxes first runs `PairScorer`, and runs
    this only where that finds an invalid box, so valid boxes do not pay for it.
    """

    def __init__(
        self, box_format: str, pred: Coordinates, target: Coordinates, nwd_scale: Real
    ) -> None:
        super().__init__(box_format, pred, target, nwd_scale)
        boxes = map(self._geometry.read_collapsed, (pred, target))
        self._signed_sides = [box.signed_sides for box in boxes]

    def _read(self, coordinates: Coordinates) -> tuple[object, Truth]:
        """Returns the box with negative sides set to 0, and whether its numbers are in range."""
        return self._geometry.read_collapsed(coordinates).box, is_in_range(coordinates)

    def score(self, metric: str) -> Real:
        """Computes the score of the collapsed boxes, minus the penalty for their negative sides."""
        formula, penalty = crossed_terms(metric)
        return super().score(formula) - penalty(*self._signed_sides)

    def _loss_slopes(self, metric: str, wrt: int) -> Sequence[Real]:
        """Differentiates the penalized loss by each coordinate of pred (`wrt` 0) or target (1)."""
        formula, penalty = crossed_terms(metric)
        d_box = self._d_box(loss_gradient(formula, self.pair), wrt)
        backward = derived.PENALTY[f"{penalty.__name__}_{len(self._signed_sides[0])}d"]
        d_collapsed = Collapsed(d_box, backward(*self._signed_sides, 1.0)[wrt])
        return derived.READ_COLLAPSED[self._box_format](self._coordinates[wrt], d_collapsed)[0]


def score(metric: str, pair: Pair) -> Real:
    """Computes a metric from a pair's measurements. It is NaN if their `iou` marks them invalid."""
    return where(pair.iou == pair.iou, FORMULAS[metric](pair), math.nan)


def loss(metric: str, pair: Pair) -> Real:
    """Computes a metric's loss from a pair's measurements, as the perfect score minus the score."""
    return perfect_score(metric) - score(metric, pair)


def loss_gradient(metric: str, pair: Pair) -> Pair:
    """Differentiates a metric's loss by each of a pair's measurements.

    All derivatives are 0 at a perfect score, so that a box on its target stays there.
    """
    d_score = where(FORMULAS[metric](pair) < perfect_score(metric), -1.0, 0.0)
    return derived.SCORE[metric](pair, d_score)[0]
