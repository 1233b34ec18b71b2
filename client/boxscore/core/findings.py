"""Sorts and describes the findings of a matching, for reports and replies alike."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, Column, Coordinates, Tuples, as_list, take_present
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.layouts import LAYOUTS, is_upright
from boxscore.core.results import ABSENT, Matching
from boxscore.core.rules import Facts
from boxscore.core.tally import Tallies, Tally
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.vocabulary import ALL_KINDS, GRADES, KINDS

_KIND_NAMES, _GRADE_NAMES = [None, *ALL_KINDS], [None, *GRADES]


class FindingKeys(NamedTuple):
    """The numbers that findings are sorted and counted by. A missing box has the label ABSENT."""

    image: Indices
    kind: Indices
    reference_label: Indices
    candidate_label: Indices

    def has_label(self, label: int | None) -> Mask:
        """On either side. None is a class that no box has."""
        return np.asarray((self.reference_label == label) | (self.candidate_label == label))


class Confusion(NamedTuple):
    """How many boxes of one class the candidate gave another."""

    reference_label: str
    candidate_label: str
    boxes: int


class FindingValues(NamedTuple):
    """A list of Python values for each field of some findings. None has no meaning."""

    kind: list[str]
    iou: list[float | None]
    giou: list[float | None]
    diou: list[float | None]
    ciou: list[float | None]
    grade: list[str | None]
    move: list[Coordinates | None]
    cause: list[str | None]


class FindingTable(NamedTuple):
    """A matching, with the boxes that its indices point into."""

    matching: Matching
    reference: LabelledBoxes
    candidate: LabelledBoxes
    format: str
    classes: Sequence[str]

    def keys(self, rows: Indices | slice = slice(None)) -> FindingKeys:
        kinds, _, references, candidates = self.matching.findings[rows].T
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
        return self.classes.index(name) if name in self.classes else None

    def class_tallies(self) -> Tallies:
        labels = self.reference.label, self.candidate.label
        return Tallies.of(self.matching, *labels, len(self.classes))

    def kinds_of(self, name: str | None) -> Indices:
        """The kind of each finding of a class, or of all."""
        kinds = self.matching.findings[:, 0]
        return kinds if name is None else kinds[self.keys().has_label(self.label_of(name))]

    def facts(self, name: str | None) -> Facts:
        """The totals and counts of a class, or of all."""
        if name is None:
            tally = Tally.of(self.matching)
        else:
            label = self.label_of(name)
            tally = Tally() if label is None else self.class_tallies().at(label)
        return Facts(tally.as_dict() | count_kinds(self.kinds_of(name), KINDS), tally.is_empty)

    def confusions(self, count: int | None = None) -> list[Confusion]:
        """The most frequent wrong labels first."""
        names = self.classes
        keys = self.keys(np.flatnonzero(self.matching.findings[:, 0] == KINDS["wrong_label"]))
        pairs = keys.reference_label.astype(np.int64) * len(names) + keys.candidate_label
        pairs, boxes = np.unique(pairs, return_counts=True)
        top = np.argsort(-boxes, kind="stable")[:count]
        return [
            Confusion(names[key // len(names)], names[key % len(names)], times)
            for key, times in zip(pairs[top].tolist(), boxes[top].tolist(), strict=True)
        ]

    def order(self) -> Indices:
        """The rows by image, then kind, then each side's label, coordinates and position."""
        keys = self.keys()
        _, _, references, candidates = self.matching.findings.T
        groups = self._groups(keys, references, candidates)
        rows = np.argsort(groups)
        # Sorting by every key is slow, so only the findings that share a group get that.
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
        ]
        rows[is_tied] = tied[np.lexsort(columns[::-1])]
        return rows

    def _groups(self, keys: FindingKeys, references: Indices, candidates: Indices) -> Indices:
        """One number for the image, the kind, and the first box's label and rough left edge."""
        has_reference, count = references != ABSENT, len(self.classes)
        label = np.where(has_reference, keys.reference_label + count, keys.candidate_label)
        groups = (keys.image.astype(np.int64) * len(_KIND_NAMES) + keys.kind) * 2 * count + label
        bits = min(20, 62 - int(groups.max(initial=0)).bit_length())
        ours, theirs = (  # NaN comes last, as in a sort.
            np.fmin(side.boxes[:, 0], 2**bits - 1).clip(0).astype(np.int32)
            for side in (self.reference, self.candidate)
        )
        left = np.where(
            has_reference, take_present(ours, references, 0), take_present(theirs, candidates, 0)
        )
        return np.asarray(groups << bits | left)

    def boxes(self, rows: Indices) -> tuple[Floats, Floats]:
        """The references' boxes and the candidates', with NaN for a box that is missing."""
        _, _, references, candidates = self.matching.findings.take(rows, axis=0).T
        return (
            take_present(self.reference.boxes, references, np.nan),
            take_present(self.candidate.boxes, candidates, np.nan),
        )

    def values(self, rows: Indices) -> FindingValues:
        return FindingValues._make(map(as_list, self.columns(rows, *self.boxes(rows))))

    def columns(
        self, rows: Indices, ours: Floats, theirs: Floats, in_pixels: Mask | bool = True
    ) -> list[Column]:
        """Those of `values`, from `boxes`. DIoU, CIoU and moves are given only `in_pixels`."""
        kinds, grades, _, candidates = self.matching.findings.take(rows, axis=0).T
        iou, giou, diou, ciou = self.matching.finding_scores.take(rows, axis=0).T
        moves = edge_moves(ours, theirs, self.format)
        invalid = kinds == KINDS["invalid"]
        faulty = np.where(candidates[invalid, None] == ABSENT, ours[invalid], theirs[invalid])
        return [
            Categorical(_KIND_NAMES, kinds),
            iou,
            giou,
            np.where(in_pixels, diou, np.nan),
            np.where(in_pixels, ciou, np.nan),
            Categorical(_GRADE_NAMES, grades),
            Tuples(moves, in_pixels & ~np.isnan(iou) & ~np.isnan(moves[:, 0])),
            Categorical(
                LAYOUTS[self.format].faults(faulty), np.where(invalid, invalid.cumsum() - 1, ABSENT)
            ),
        ]


def count_kinds(kinds: Indices, names: Collection[str]) -> dict[str, int]:
    counts = np.bincount(kinds, minlength=len(_KIND_NAMES)).tolist()
    return {name: counts[ALL_KINDS[name]] for name in names}


@np.errstate(invalid="ignore", over="ignore")
def edge_moves(reference: Floats, candidate: Floats, format: str) -> Floats:
    """What to add to each candidate's left, top, right and bottom. NaN if a box is rotated."""
    # Subtracting first keeps the precision of far-off boxes. It also cancels an end pixel.
    moves = LAYOUTS[format]._replace(is_inclusive=False).corners(reference - candidate)
    moves[~(is_upright(reference) & is_upright(candidate))] = np.nan
    return moves
