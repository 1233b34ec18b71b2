"""The kinds of job. A job is one request, as validated options and arrays of boxes.

The SDK, the gRPC front and the JSON front all build these same jobs. Each class says what the
server needs to know about its kind: its limits, its queue, and what it costs.
"""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from boxscore.core import limits
from boxscore.core.arrays import result_type
from boxscore.core.criteria import CompareOptions
from boxscore.core.layouts import width_of
from boxscore.core.options import MatrixOptions, ScoreOptions
from boxscore.core.results import Matching, Result, ScoreResult, SparseScores
from boxscore.core.runs import is_first
from boxscore.core.search_bounds import is_indexable
from boxscore.core.types import Dtype, Floats, Indices, Mask, Rows
from boxscore.core.vocabulary import FAMILIES
from boxscore.errors import InvalidRequestError, TooLargeError

JobResult = TypeVar("JobResult", bound=Result, covariant=True)

CELLS_PER_PAIR = 16
"""How many cells of a matrix count as one pair in a job's `load`."""

USE_SPARSE = "ask for the sparse form, with a threshold or top_k (score_sparse in the SDK)"
"""The advice that ends an error about a dense matrix that is too large."""


@dataclass(slots=True, eq=False)
class Job(Generic[JobResult]):
    """The base of every kind of job. The type parameter is the type of the job's result."""

    queue_group: ClassVar[Literal["score", "compare"]]
    """The server's pair of queues, for small and for large jobs, in which this kind waits.

    Jobs of the group "score" run in batches. Jobs of the group "compare" run one at a time.
    """

    size: int = field(init=False)
    """How many pairs of boxes the job covers. Progress and the metrics count these."""
    stop_check: Callable[[], object] | None = field(default=None, init=False)
    """A function that raises once the result is no longer wanted. Any thread may set it."""

    @property
    @abstractmethod
    def load(self) -> int:
        """How much room the job takes in a queue or a batch, in pairs of boxes."""

    @property
    @abstractmethod
    def effort(self) -> int:
        """The job's rough CPU time, in units of the time to score one pair of upright boxes."""

    @abstractmethod
    def check_limits(self) -> None:
        """Raises `TooLargeError` if the job is more than a server takes in one request."""

    def raise_if_stopped(self) -> None:
        """Raises if the result is no longer wanted. Long work calls this between its steps."""
        if self.stop_check:
            self.stop_check()


AnyJob: TypeAlias = Job[Result]
"""A job of any kind."""


@dataclass(slots=True, eq=False)
class ScoreJob(Job[ScoreResult]):
    """A job that scores each prediction against the target at the same index.

    `pred` and `target` are N×4, or N×5 if rotated. Either may instead hold a single box, which
    is scored against every box of the other. An array of more than SMALL_PAIRS boxes may have any
    strides, and may hold integers. A shorter one is contiguous, and has the type `dtype`.
    """

    queue_group = "score"

    options: ScoreOptions
    pred: Floats
    target: Floats
    into: ScoreResult | None = None
    """The part of a larger job's result to write to, or None to allocate a new result."""
    dtype: Dtype = field(init=False)
    """The type of the result: float32 if both sides are float32, and otherwise float64."""

    def __post_init__(self) -> None:
        """Works out `dtype` and `size`, and raises if the sides' lengths cannot be paired."""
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
        """The room that the job takes in a queue or a batch, which is its number of pairs."""
        return self.size

    @property
    def effort(self) -> int:
        """The job's rough CPU time, in upright pairs. Each gradient costs as much as a score."""
        options = self.options
        passes = 1 + len(options.losses) if options.gradients else 1
        return self.size * passes * FAMILIES[options.format].pair_cost

    @property
    def merge_key(self) -> Hashable:
        """A value that is equal for jobs which can be merged: those of equal options and dtype."""
        return self.options, self.dtype

    def check_limits(self) -> None:
        """Raises `TooLargeError` if the pairs, or the numbers in the reply, are too many."""
        if self.size > limits.SMALL_PAIRS:
            limits.require_within(
                max_pairs_per_request(self.options),
                self.size,
                "pairs in a request with these outputs",
                "send them in several requests, as the SDK does",
            )

    def destination(self) -> ScoreResult:
        """Returns the result to fill: `into` if it is set, and otherwise a new, unfilled one."""
        if self.into is not None:
            return self.into
        return ScoreResult.allocate(self.options, self.size, self.dtype)

    def part(self, start: int, stop: int, whole: ScoreResult) -> "ScoreJob":
        """Returns a job of the pairs `start:stop`, which writes to the same rows of `whole`."""
        pred = self.pred if len(self.pred) == 1 else self.pred[start:stop]
        target = self.target if len(self.target) == 1 else self.target[start:stop]
        return ScoreJob(self.options, pred, target, whole.part(start, stop))

    def per_pair(self, side: Floats) -> Floats:
        """Returns `pred` or `target` with one row for each pair, repeating a single box."""
        return side if len(side) == self.size else np.broadcast_to(side, (self.size, side.shape[1]))

    @staticmethod
    def merge(jobs: Sequence["ScoreJob"], options: ScoreOptions) -> "ScoreJob":
        """Returns one job with these options that holds the pairs of all the jobs, in order."""
        pred = np.concatenate([job.per_pair(job.pred) for job in jobs])
        target = np.concatenate([job.per_pair(job.target) for job in jobs])
        # Concatenating broadcast arrays can give a column-major result.
        return ScoreJob(options, np.ascontiguousarray(pred), np.ascontiguousarray(target))


def values_per_pair(options: ScoreOptions) -> int:
    """Counts the numbers that each pair gets: its scores, its losses and their gradients."""
    per_loss = 1 + width_of(options.format) if options.gradients else 1
    return len(options.metrics) + len(options.losses) * per_loss


def max_pairs_per_request(options: ScoreOptions) -> int:
    """Returns how many pairs fit in one request that asks for these scores and gradients."""
    return min(limits.REQUEST_PAIRS, limits.REQUEST_VALUES // max(values_per_pair(options), 1))


@dataclass(slots=True, eq=False)
class MatrixJob(Job[Floats | SparseScores]):
    """A job that scores each of N predictions against each of M targets.

    The result is an N×M matrix, or `SparseScores` if the options have a threshold or `top_k`.
    `pred` and `target` are contiguous, and have the same dtype.
    """

    queue_group = "score"

    options: MatrixOptions
    pred: Floats
    target: Floats
    into: Floats | None = None
    """The tile of a larger dense matrix to write to, or None to allocate a new matrix."""

    def __post_init__(self) -> None:
        """Sets `size` to the number of cells."""
        self.size = len(self.pred) * len(self.target)

    @property
    def load(self) -> int:
        """The room that the job takes in a queue or a batch: its boxes and a share of its cells."""
        # A spatial index seldom leaves many cells to score, however many there are.
        cells = min(self.size, limits.MATRIX_VALUES) if is_indexable(self.options) else self.size
        return len(self.pred) + len(self.target) + cells // CELLS_PER_PAIR

    @property
    def effort(self) -> int:
        """The job's rough CPU time, in units of the time to score one pair of upright boxes."""
        return 4 * self.load * FAMILIES[self.options.format].pair_cost

    def check_limits(self) -> None:
        """Raises `TooLargeError` if the boxes, the cells or the reply's entries are too many."""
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
        """Returns the N×M matrix to fill: `into` if it is set, or else a new, unfilled one."""
        if self.into is not None:
            return self.into
        return np.empty((len(self.pred), len(self.target)), self.pred.dtype)


def too_many_pairs() -> TooLargeError:
    """Returns the error for a sparse request that must score more than SPARSE_PAIRS pairs."""
    return TooLargeError(
        f"the pairs to score in a sparse request are over the limit of {limits.SPARSE_PAIRS:,}; "
        "send it in tiles, as the SDK does"
    )


def check_entries(count: int) -> None:
    """Raises `TooLargeError` if a search has found more entries than one reply may hold."""
    advice = "raise the threshold, set top_k, or send fewer boxes in a request"
    limits.require_within(limits.MATRIX_VALUES, count, "entries found", advice)


ScoringJob: TypeAlias = ScoreJob | MatrixJob
"""The kinds of job that a `Worker` runs in batches, on the CPU or on a GPU."""


class LabelledBoxes(NamedTuple):
    """One side of a comparison, as columns with a row for each box, sorted by image."""

    boxes: Floats
    """The coordinates: N×4, or N×5 if rotated."""
    image: Indices
    """The number of each box's image, as int32, in ascending order."""
    label: Indices
    """The number of each box's class, as int32."""
    crowd: Mask
    """Whether each box surrounds a group of objects, as COCO's `iscrowd` says."""

    def take(self, rows: Rows) -> "LabelledBoxes":
        """Returns the given rows of every column."""
        return LabelledBoxes(self.boxes[rows], self.image[rows], self.label[rows], self.crowd[rows])

    @staticmethod
    def concatenate(parts: "Sequence[LabelledBoxes]") -> "LabelledBoxes":
        """Returns the rows of all the parts, one part after another. It does not sort them."""
        return LabelledBoxes(*map(np.concatenate, zip(*parts, strict=True)))


def image_groups(first: Indices, second: Indices) -> Indices:
    """Finds the rows of each image that occurs in both of two sorted columns of image numbers.

    Returns:
        G×4, with a row for each such image: where it starts and stops in `first`, and then where
        it starts and stops in `second`.
    """
    own, other = (np.append(np.flatnonzero(is_first(one)), len(one)) for one in (first, second))
    images, other_images = first.take(own[:-1]), second.take(other[:-1])
    at = other_images.searchsorted(images)
    shared = np.flatnonzero(at < len(other_images))
    shared = shared.compress(other_images.take(at.take(shared)) == images.take(shared))
    at = at.take(shared)
    return np.column_stack([own[shared], own[shared + 1], other[at], other[at + 1]])


def cells_in(groups: Indices) -> int:
    """Counts the cells in G×4 rectangles of a matrix, each given as (top, bottom, left, right)."""
    return int((groups[:, 1] - groups[:, 0]) @ (groups[:, 3] - groups[:, 2]))


@dataclass(slots=True, eq=False)
class ImagesJob(Job[JobResult]):
    """The base of the jobs that set candidates against references, within each of many images."""

    queue_group = "compare"

    options: CompareOptions
    reference: LabelledBoxes
    candidate: LabelledBoxes
    groups: Indices = field(init=False)
    """The rows of each image that has boxes on both sides, as `image_groups` gives them.

    The candidates' start and stop come first, and then the references'.
    """

    def __post_init__(self) -> None:
        """Works out `groups` and `size`. Raises if the columns are uneven or not sorted."""
        for name, side in (("reference", self.reference), ("candidate", self.candidate)):
            if len(lengths := {len(column) for column in side}) > 1:
                raise InvalidRequestError(f"the {name} columns differ in length: {sorted(lengths)}")
            if (side.image[1:] < side.image[:-1]).any():
                raise InvalidRequestError(f"the {name} images are not in ascending order")
        self.groups = image_groups(self.candidate.image, self.reference.image)
        self.size = cells_in(self.groups)

    @property
    def load(self) -> int:
        """The room that the job takes in a queue, in pairs, from its boxes and their pairings."""
        boxes = len(self.reference.boxes) + len(self.candidate.boxes)
        return 4 * boxes + self.size // CELLS_PER_PAIR

    @property
    def effort(self) -> int:
        """The job's rough CPU time, in upright pairs. Even an empty job takes many NumPy calls."""
        weight = FAMILIES[self.options.format].pair_cost
        return 4 * self.load * weight + (1 << 16)

    def check_limits(self) -> None:
        """Raises `TooLargeError` for too many boxes or pairs, in all or on one image."""
        advice = "send fewer images in a request, as the SDK does"
        boxes = max(len(self.reference.boxes), len(self.candidate.boxes))
        limits.require_within(limits.REQUEST_PAIRS, boxes, "boxes on a side", advice)
        check_image_boxes(int((self.groups[:, 1::2] - self.groups[:, ::2]).max(initial=0)))
        limits.require_within(limits.COMPARE_PAIRS, self.size, "pairs within images", advice)


class CompareJob(ImagesJob[Matching]):
    """A job that matches candidates to references, image by image, and finds the mistakes."""

    __slots__ = ()


class OverlapJob(ImagesJob[SparseScores]):
    """A job that lists every candidate and reference of one image and class that overlap.

    Two boxes overlap if their IoU is at least the criteria's `iou`. For a reference crowd, IoA is
    used in place of IoU. An `iou` of 0 asks for every pair that shares any area. In the result,
    rows are candidates and columns are references.
    """

    __slots__ = ()


def check_image_boxes(count: int, image: str = "one image") -> None:
    """Raises `TooLargeError`, naming `image`, if one side has too many boxes there to match."""
    limits.require_within(limits.IMAGE_BOXES, count, f"boxes in {image}", "cut it into tiles")
