"""Sorts, counts and describes findings, for reports and the service's replies alike."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxscore.core.columns import (
    Categorical,
    Column,
    Coordinates,
    Tuples,
    as_list,
    take_optional,
    take_present,
)
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.layouts import LAYOUTS
from boxscore.core.results import ABSENT
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.vocabulary import ALL_FINDING_KINDS, FINDING_KINDS, GRADES

_KIND_NAMES, _GRADE_NAMES = [None, *ALL_FINDING_KINDS], [None, *GRADES]
"""The name of each kind of finding and each grade, at the index of its number."""


class FindingKeys(NamedTuple):
    """The numbers that findings are sorted and counted by, with an element for each finding."""

    image: Indices
    """The number of each finding's image."""
    kind: Indices
    """The number of each finding's kind, as in `ALL_FINDING_KINDS`."""
    reference_label: Indices
    """The class number of each finding's reference, or ABSENT if it has none."""
    candidate_label: Indices
    """The class number of each finding's candidate, or ABSENT if it has none."""

    def has_label(self, label: int | None) -> Mask:
        """Says for each finding whether either of its boxes has this class. None matches no box."""
        return np.asarray((self.reference_label == label) | (self.candidate_label == label))


class Confusion(NamedTuple):
    """One pair of classes that were mixed up, and how often."""

    reference_label: str
    """The class that the boxes have in the reference."""
    candidate_label: str
    """The class that the candidate gave them instead."""
    boxes: int
    """How many boxes were labelled so."""


class FindingValues(NamedTuple):
    """The fields of some findings, each as a Python list.

    None marks a value that does not apply.
    """

    kind: list[str]
    """The name of each finding's kind, such as "missing"."""
    iou: list[float | None]
    """The IoU of each finding's two boxes. The next three fields hold their other scores."""
    giou: list[float | None]
    diou: list[float | None]
    ciou: list[float | None]
    grade: list[str | None]
    """The grade of each loose or misplaced box, such as "poor"."""
    move: list[Coordinates | None]
    """What to add to each candidate's left, top, right and bottom to make it its reference."""
    cause: list[str | None]
    """What is wrong with each invalid box, such as "a negative width"."""
    attribute: list[str | None]
    """The name of each wrong attribute. The next two fields hold its two values."""
    reference_value: list[str | None]
    candidate_value: list[str | None]


@dataclass(frozen=True, eq=False)
class FindingTable:
    """F findings, with the boxes that their indices point into, so that they can be described."""

    findings: NDArray[np.int32]
    """F×4: each finding's kind, grade or 0, reference or ABSENT, and candidate or ABSENT."""
    scores: Floats
    """F×4: the IoU, GIoU, DIoU and CIoU of each finding's two boxes, or NaN."""
    reference: LabelledBoxes
    """The reference's boxes. In a check, these are the evidence against the set's boxes."""
    candidate: LabelledBoxes
    """The boxes that are judged."""
    box_format: str
    """The box format of both sides, such as "xyxy"."""
    classes: Sequence[str]
    """The name of each class, at the index of its number."""
    details: Mapping[str, Categorical] = field(default_factory=dict, kw_only=True)
    """Columns that only some kinds of finding have, such as "attribute", with F rows each."""

    def keys(self, rows: Indices | slice = slice(None)) -> FindingKeys:
        """Returns the image, the kind and both classes of the findings in `rows`, or of all."""
        return FindingKeys._make(column[rows] for column in self._all_keys)

    @cached_property
    def _all_keys(self) -> FindingKeys:
        """The keys of every finding, which sorting, counting and the ids all need."""
        kinds, _, references, candidates = self.findings.T
        return FindingKeys(
            np.where(
                references == ABSENT,
                take_present(self.candidate.image, candidates, ABSENT),
                take_present(self.reference.image, references, ABSENT),
            ),
            kinds,
            take_present(self.reference.label, references, ABSENT),
            take_present(self.candidate.label, candidates, ABSENT),
        )

    def label_of(self, name: str) -> int | None:
        """Returns the number of the class with this name, or None if there is no such class."""
        return self.classes.index(name) if name in self.classes else None

    def kinds_of(self, name: str | None) -> Indices:
        """Returns the kind number of each finding that involves the class.

        None means all classes.
        """
        kinds = self.findings[:, 0]
        return kinds if name is None else kinds[self.keys().has_label(self.label_of(name))]

    def confusions(self, count: int | None = None) -> list[Confusion]:
        """Returns up to `count` pairs of classes that were mixed up, the most frequent first."""
        names, columns = self.classes, (one[:count].tolist() for one in self.confusion_counts())
        return [
            Confusion(names[wanted], names[given], boxes)
            for wanted, given, boxes in zip(*columns, strict=True)
        ]

    def confusion_counts(self) -> tuple[Indices, Indices, Indices]:
        """Returns all `confusions` as three arrays, with the classes as numbers."""
        _, _, references, candidates = self.findings.compress(
            self.findings[:, 0] == FINDING_KINDS["wrong_label"], axis=0
        ).T
        wanted, given = self.reference.label.take(references), self.candidate.label.take(candidates)
        pairs, boxes = np.unique(wanted.astype(np.int64) << 32 | given, return_counts=True)
        order = np.argsort(-boxes, kind="stable")
        return pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, boxes[order]

    def order(self) -> Indices:
        """Returns the indices of the findings in the order in which they are shown.

        They are sorted by image, then by kind, and then by each side's class, coordinates and
        index.
        """
        keys = self.keys()
        _, _, references, candidates = self.findings.T
        groups = self._coarse_keys(keys, references, candidates)
        rows = np.argsort(groups)
        # Sorting by every key is slow, so it is done only for findings whose coarse keys tie.
        is_tied = np.diff(groups[rows], prepend=-1) == 0
        is_tied[:-1] |= is_tied[1:].copy()
        tied = rows[is_tied]
        references, candidates = references[tied], candidates[tied]
        columns = [
            groups[tied],
            *take_present(self.reference.boxes, references, 0).T,
            keys.candidate_label[tied],
            *take_present(self.candidate.boxes, candidates, 0).T,
            references,
            candidates,
            tied,
        ]
        rows[is_tied] = tied[np.lexsort(columns[::-1])]
        return rows

    def _coarse_keys(self, keys: FindingKeys, references: Indices, candidates: Indices) -> Indices:
        """Returns an integer for each finding that sorts them nearly as `order` does.

        It packs the image, the kind, and the class and whole-pixel left edge of the reference, or
        of the candidate if there is no reference.
        """
        has_reference, count = references != ABSENT, len(self.classes)
        label = np.where(has_reference, keys.reference_label + count, keys.candidate_label)
        groups = (keys.image.astype(np.int64) * len(_KIND_NAMES) + keys.kind) * 2 * count + label
        bits = min(20, 62 - int(groups.max(initial=0)).bit_length())
        reference_left, candidate_left = (  # NaN comes last, as in a sort.
            np.fmin(side.boxes[:, 0], 2**bits - 1).clip(0).astype(np.int32)
            for side in (self.reference, self.candidate)
        )
        left = np.where(
            has_reference,
            take_present(reference_left, references, 0),
            take_present(candidate_left, candidates, 0),
        )
        return np.asarray(groups << bits | left)

    def boxes(self, rows: Indices) -> tuple[Floats, Floats]:
        """Returns the reference and candidate box of each finding in `rows`, or NaN if absent."""
        _, _, references, candidates = self.findings.take(rows, axis=0).T
        return (
            take_present(self.reference.boxes, references, np.nan),
            take_present(self.candidate.boxes, candidates, np.nan),
        )

    def values(self, rows: Indices) -> FindingValues:
        """Returns the kind, scores and other values of the findings in `rows`, as lists."""
        return FindingValues._make(map(as_list, self.columns(rows, *self.boxes(rows))))

    def columns(
        self,
        rows: Indices,
        reference_boxes: Floats,
        candidate_boxes: Floats,
        in_pixels: Mask | bool = True,
    ) -> list[Column]:
        """Returns the fields of `FindingValues` for the findings in `rows`, as columns.

        The two arrays of boxes are what `boxes(rows)` returns. DIoU, CIoU and the move are left out
        for a finding whose `in_pixels` is false, because fractions of an image distort them.
        """
        kinds, grades, _, candidates = self.findings.take(rows, axis=0).T
        iou, giou, diou, ciou = self.scores.take(rows, axis=0).T
        moves = edge_moves(reference_boxes, candidate_boxes, self.box_format)
        invalid = kinds == FINDING_KINDS["invalid"]
        faulty = np.where(
            candidates[invalid, None] == ABSENT, reference_boxes[invalid], candidate_boxes[invalid]
        )
        return [
            Categorical(_KIND_NAMES, kinds),
            iou,
            giou,
            np.where(in_pixels, diou, np.nan),
            np.where(in_pixels, ciou, np.nan),
            Categorical(_GRADE_NAMES, grades),
            Tuples(moves, in_pixels & ~np.isnan(iou) & ~np.isnan(moves[:, 0])),
            Categorical(
                LAYOUTS[self.box_format].faults(faulty),
                np.where(invalid, invalid.cumsum() - 1, ABSENT),
            ),
            *(take_optional(self.details.get(name), rows) for name in FindingValues._fields[-3:]),
        ]


def count_kinds(kinds: Indices, names: Collection[str]) -> dict[str, int]:
    """Counts how often each kind of finding in `names` occurs in an array of kind numbers."""
    counts = np.bincount(kinds, minlength=len(_KIND_NAMES)).tolist()
    return {name: counts[ALL_FINDING_KINDS[name]] for name in names}


@np.errstate(invalid="ignore", over="ignore")
def edge_moves(reference: Floats, candidate: Floats, box_format: str) -> Floats:
    """Returns what to add to each candidate's edges to make it its reference, as N×4.

    The edges are left, top, right and bottom. A row is NaN if either of its boxes is rotated.
    """
    # Subtracting first keeps the precision of far-off boxes. It also cancels an end pixel.
    layout = LAYOUTS[box_format]
    moves = layout._replace(is_inclusive=False).corners(reference - candidate)
    moves[~(layout.is_upright(reference) & layout.is_upright(candidate))] = np.nan
    return moves
