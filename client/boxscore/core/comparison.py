"""A comparison as arrays: the annotations of many images in, matches and findings out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxscore.core import limits
from boxscore.core.jobs import CELLS_PER_PAIR
from boxscore.core.options import number_between
from boxscore.core.results import Floats, Indices
from boxscore.core.vocabulary import FORMATS, KINDS, ROTATED, require_one_of
from boxscore.errors import InvalidRequestError

MATCH_IOU, LOWEST_IOU = 0.5, 1e-6
ABSENT = -1
"""The index of the box that a finding lacks."""
FINDING_METRICS = ("iou", "giou", "diou", "ciou")


class CompareOptions(NamedTuple):
    format: str
    iou: float


def compare_options(format: str, iou: float = MATCH_IOU) -> CompareOptions:
    require_one_of(FORMATS, format, "format")
    return CompareOptions(format, number_between(LOWEST_IOU, 1, iou, "iou"))


class Columns(NamedTuple):
    """One side's annotations, in the order of their images. Images and labels are numbers."""

    boxes: Floats
    images: NDArray[np.int32]
    labels: NDArray[np.int32]
    crowds: NDArray[np.bool_]

    def cut(self, rows: slice | Indices) -> "Columns":
        return Columns(self.boxes[rows], self.images[rows], self.labels[rows], self.crowds[rows])


def image_groups(first: Indices, second: Indices) -> Indices:
    """For each image in both sorted columns: its start and stop in the first, then the second."""
    starts = np.flatnonzero(np.diff(first, prepend=first[:1] - 1))
    left, right = (second.searchsorted(first[starts], side) for side in ("left", "right"))
    groups = np.column_stack([starts, np.append(starts, len(first))[1:], left, right])
    return groups[left < right]


@dataclass(slots=True, eq=False)
class CompareJob:
    options: CompareOptions
    reference: Columns
    candidate: Columns
    given: Any = None
    """The readable annotations behind the columns, for a reply in the same form."""
    groups: Indices = field(init=False)
    """The `image_groups` of the candidates and the references."""
    size: int = field(init=False)

    def __post_init__(self) -> None:
        for name, side in (("reference", self.reference), ("candidate", self.candidate)):
            if len(lengths := {len(column) for column in side}) > 1:
                raise InvalidRequestError(f"the {name} columns differ in length: {sorted(lengths)}")
            if (side.images[1:] < side.images[:-1]).any():
                raise InvalidRequestError(f"the {name} images are not in ascending order")
        self.groups = groups = image_groups(self.candidate.images, self.reference.images)
        self.size = int((groups[:, 1] - groups[:, 0]) @ (groups[:, 3] - groups[:, 2]))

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


def check_image_boxes(count: int, image: str = "one image") -> None:
    limits.require_within(limits.IMAGE_BOXES, count, f"boxes in {image}", "cut it into tiles")


class Matching(NamedTuple):
    """The outcome of a comparison. Indices point into the two sides' columns."""

    matches: NDArray[np.int32]
    """Rows of (reference, candidate)."""
    match_ious: Floats
    ignored: NDArray[np.int32]
    """The candidates that lie in a crowd."""
    findings: NDArray[np.int32]
    """Rows of (kind, grade or 0, reference or ABSENT, candidate or ABSENT)."""
    finding_scores: NDArray[np.float64]
    """Rows of FINDING_METRICS, with NaN where one has no meaning."""

    def unmatched(self) -> tuple[Indices, Indices]:
        """The references that count in `fn`, and the candidates that count in `fp`."""
        kinds, _, references, candidates = self.findings.T
        paired = (kinds == KINDS["wrong_label"]) | (kinds == KINDS["misplaced"])
        spare = (kinds == KINDS["extra"]) | (kinds == KINDS["duplicate"])
        return references[paired | (kinds == KINDS["missing"])], candidates[paired | spare]


@dataclass(frozen=True)
class Tally:
    """Counts of matches and mistakes. A rate with nothing to count is None."""

    tp: int
    fp: int
    fn: int
    total_iou: float

    @property
    def precision(self) -> float | None:
        return _rate(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float | None:
        return _rate(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float | None:
        return _rate(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def mean_iou(self) -> float | None:
        return _rate(self.total_iou, self.tp)

    def as_dict(self) -> dict[str, Any]:
        names = ("tp", "fp", "fn", "precision", "recall", "f1", "mean_iou")
        return {name: getattr(self, name) for name in names}

    @staticmethod
    def of(matching: Matching) -> "Tally":
        fn, fp = map(len, matching.unmatched())
        # Sorted, so that not even its rounding depends on the order of the boxes.
        return Tally(len(matching.matches), fp, fn, float(np.sort(matching.match_ious).sum()))


def _rate(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def is_upright(boxes: Floats, format: str) -> NDArray[np.bool_]:
    upright: NDArray[np.bool_] = np.ones(len(boxes), bool)
    return boxes[:, 4] % 180 == 0 if format == ROTATED else upright


def edge_moves(reference: Floats, candidate: Floats, format: str) -> Floats:
    """What to add to each candidate's left, top, right and bottom. NaN if a box is rotated."""
    change = reference[:, :4] - candidate[:, :4]
    position, rest = change[:, :2], change[:, 2:]
    if format == "xywh":
        change = np.hstack([position, position + rest])
    elif format in ("cxcywh", ROTATED):
        change = np.hstack([position - rest / 2, position + rest / 2])
    change[~(is_upright(reference, format) & is_upright(candidate, format))] = np.nan
    return change
