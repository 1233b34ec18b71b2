"""Requests as arrays: what every front hands to a worker, and what the SDK sends."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from boxscore.core import limits
from boxscore.core.arrays import result_type
from boxscore.core.layouts import width_of
from boxscore.core.options import CompareOptions, MatrixOptions, ScoreOptions
from boxscore.core.reach import is_indexable
from boxscore.core.results import ScoreResult
from boxscore.core.types import Dtype, Floats, Indices, Mask, Rows
from boxscore.errors import InvalidRequestError, TooLargeError

CELLS_PER_PAIR = 16
"""In a queue or a batch, so many cells of a matrix count as one pair."""

USE_SPARSE = "ask for the sparse form, with a threshold or top_k (score_sparse in the SDK)"


@dataclass(slots=True, eq=False)
class Stoppable:
    stop_check: Callable[[], object] | None = field(default=None, init=False)

    def raise_if_stopped(self) -> None:
        if self.stop_check:
            self.stop_check()


@dataclass(slots=True, eq=False)
class ScoreJob(Stoppable):
    """Pairs of boxes. Either side may be a single box.

    A side of more than SMALL_PAIRS may have any strides, and be of integers. The others are
    contiguous, and of the result's type.
    """

    options: ScoreOptions
    pred: Floats
    target: Floats
    into: ScoreResult | None = None
    """Where the result goes, if the job is a part of a larger one."""
    size: int = field(init=False)
    dtype: Dtype = field(init=False)

    def __post_init__(self) -> None:
        self.dtype = result_type(self.pred, self.target)
        preds, targets = len(self.pred), len(self.target)
        if preds != targets and preds != 1 and targets != 1:
            raise InvalidRequestError(
                f"pred has {preds:,} boxes and target has {targets:,}; give as many of each or "
                "a single box on one side, or ask for a matrix to score all against all"
            )
        self.size = targets if preds == 1 else preds

    @property
    def load(self) -> int:
        """The job's weight in a queue or a batch, in pairs."""
        return self.size

    @property
    def kind(self) -> Hashable:
        """Jobs of one kind can be merged."""
        return self.options, self.dtype

    def check_limits(self) -> None:
        if self.size > limits.SMALL_PAIRS and self.size > (most := most_pairs(self.options)):
            advice = "send them in several requests, as the SDK does"
            limits.require_within(most, self.size, "pairs in a request with these outputs", advice)

    def destination(self) -> ScoreResult:
        if self.into is not None:
            return self.into
        return ScoreResult.allocate(self.options, self.size, self.dtype)

    def part(self, start: int, stop: int, whole: ScoreResult) -> "ScoreJob":
        """Some of the pairs, to be scored into their place in `whole`."""
        pred = self.pred if len(self.pred) == 1 else self.pred[start:stop]
        target = self.target if len(self.target) == 1 else self.target[start:stop]
        return ScoreJob(self.options, pred, target, whole.part(start, stop))

    def per_pair(self, side: Floats) -> Floats:
        """One side, with a row for each pair."""
        return side if len(side) == self.size else np.broadcast_to(side, (self.size, side.shape[1]))

    @staticmethod
    def merge(jobs: Sequence["ScoreJob"], options: ScoreOptions) -> "ScoreJob":
        pred = np.concatenate([job.per_pair(job.pred) for job in jobs])
        target = np.concatenate([job.per_pair(job.target) for job in jobs])
        # Concatenating broadcast arrays can give a column-major result.
        return ScoreJob(options, np.ascontiguousarray(pred), np.ascontiguousarray(target))


def most_pairs(options: ScoreOptions) -> int:
    """How many pairs fit in one request."""
    per_loss = 1 + options.gradients * width_of(options.format)
    per_pair = len(options.metrics) + len(options.losses) * per_loss
    return min(limits.REQUEST_PAIRS, limits.REQUEST_VALUES // max(per_pair, 1))


@dataclass(slots=True, eq=False)
class MatrixJob(Stoppable):
    """Every prediction against every target. Both sides are contiguous and of one type."""

    options: MatrixOptions
    pred: Floats
    target: Floats
    into: Floats | None = None
    """Where a dense result goes, if the job is a tile of a larger one."""

    @property
    def size(self) -> int:
        return len(self.pred) * len(self.target)

    @property
    def load(self) -> int:
        # An index seldom leaves many cells to score, however many there are.
        cells = min(self.size, limits.MATRIX_VALUES) if is_indexable(self.options) else self.size
        return len(self.pred) + len(self.target) + cells // CELLS_PER_PAIR

    def check_limits(self) -> None:
        advice = "send it in tiles, as the SDK does"
        boxes = max(len(self.pred), len(self.target))
        limits.require_within(limits.REQUEST_PAIRS, boxes, "boxes on a side", advice)
        if not self.options.is_sparse:
            limits.require_within(
                limits.MATRIX_VALUES, self.size, "cells in a request", f"{advice}, or {USE_SPARSE}"
            )
            return
        if self.size > limits.SPARSE_PAIRS and not is_indexable(self.options):
            raise too_many_pairs()
        entries = len(self.pred) * min(self.options.top_k or 0, len(self.target))
        limits.require_within(limits.MATRIX_VALUES, entries, "entries in a reply", advice)

    def destination(self) -> Floats:
        if self.into is not None:
            return self.into
        return np.empty((len(self.pred), len(self.target)), self.pred.dtype)


def too_many_pairs() -> TooLargeError:
    return TooLargeError(
        f"the pairs to score in a sparse request are over the limit of {limits.SPARSE_PAIRS:,}; "
        "send it in tiles, as the SDK does"
    )


def check_entries(count: int) -> None:
    advice = "raise the threshold, set top_k, or send fewer boxes in a request"
    limits.require_within(limits.MATRIX_VALUES, count, "entries found", advice)


class LabelledBoxes(NamedTuple):
    """One side of a comparison, sorted by image. Images and labels are int32 numbers."""

    boxes: Floats
    image: Indices
    label: Indices
    crowd: Mask

    def take(self, rows: Rows) -> "LabelledBoxes":
        return LabelledBoxes(self.boxes[rows], self.image[rows], self.label[rows], self.crowd[rows])

    @staticmethod
    def concatenate(parts: "Sequence[LabelledBoxes]") -> "LabelledBoxes":
        return LabelledBoxes(*map(np.concatenate, zip(*parts, strict=True)))


def image_groups(first: Indices, second: Indices) -> Indices:
    """For each image in both sorted columns: its start and stop in the first, then the second."""
    starts = np.flatnonzero(np.diff(first, prepend=first[:1] - 1))
    left, right = (second.searchsorted(first[starts], side) for side in ("left", "right"))
    groups = np.column_stack([starts, np.append(starts, len(first))[1:], left, right])
    return groups[left < right]


def cells_in(groups: Indices) -> int:
    return int((groups[:, 1] - groups[:, 0]) @ (groups[:, 3] - groups[:, 2]))


@dataclass(slots=True, eq=False)
class CompareJob(Stoppable):
    """The annotations of many images, to be matched image by image."""

    options: CompareOptions
    reference: LabelledBoxes
    candidate: LabelledBoxes
    groups: Indices = field(init=False)
    """The `image_groups` of the candidates and the references."""
    size: int = field(init=False)

    def __post_init__(self) -> None:
        for name, side in (("reference", self.reference), ("candidate", self.candidate)):
            if len(lengths := {len(column) for column in side}) > 1:
                raise InvalidRequestError(f"the {name} columns differ in length: {sorted(lengths)}")
            if (side.image[1:] < side.image[:-1]).any():
                raise InvalidRequestError(f"the {name} images are not in ascending order")
        self.groups = image_groups(self.candidate.image, self.reference.image)
        self.size = cells_in(self.groups)

    @property
    def load(self) -> int:
        boxes = len(self.reference.boxes) + len(self.candidate.boxes)
        return 4 * boxes + self.size // CELLS_PER_PAIR

    def check_limits(self) -> None:
        advice = "send fewer images in a request, as the SDK does"
        boxes = max(len(self.reference.boxes), len(self.candidate.boxes))
        limits.require_within(limits.REQUEST_PAIRS, boxes, "boxes on a side", advice)
        check_image_boxes(int((self.groups[:, 1::2] - self.groups[:, ::2]).max(initial=0)))
        limits.require_within(limits.COMPARE_PAIRS, self.size, "pairs within images", advice)


class OverlapJob(CompareJob):
    """Asks for every pair of one image and label at the IoU, in place of a matching.

    A reference crowd is measured by IoA.
    """

    __slots__ = ()


def check_image_boxes(count: int, image: str = "one image") -> None:
    limits.require_within(limits.IMAGE_BOXES, count, f"boxes in {image}", "cut it into tiles")


ScoringJob: TypeAlias = ScoreJob | MatrixJob
"""What a worker runs."""
Job: TypeAlias = ScoringJob | CompareJob
