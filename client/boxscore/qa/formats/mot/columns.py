"""Works out what the columns of a MOT file mean after the frame, the id and the box.

Ground truth goes on with a flag, a class and a visibility, or in MOT15 with world coordinates.
A tracker's output goes on with a confidence, and then −1s or a class.
"""

import re
from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Indices, Mask

_PEDESTRIAN = 1
"""The number of the only class that MOTChallenge evaluates."""
_DISTRACTORS = (2, 7, 8, 12)
"""MOTChallenge's classes for a person on a vehicle, a static person, a distractor, a reflection."""
_NON_MOTORISED_VEHICLE = 6
"""The number of the class that is a distractor only in MOT20."""
_BENCHMARK = re.compile(r"MOT(16|17|20)", re.IGNORECASE)
"""Matches MOTChallenge's name in a sequence's name. Group 1 is the year."""


class Columns(NamedTuple):
    """What a file says about each row, besides its frame, id and box."""

    confidence: Floats
    """A tracker's confidence, or NaN."""
    class_number: Indices
    """The number in the column of classes, or −1 if the file has no such column."""
    visibility: Floats | None
    """The share of the object that can be seen, or NaN."""
    is_flagged_off: Mask
    """Whether ground truth marks the row as one not to score."""
    is_truth: bool
    """Whether the file is ground truth, and not a tracker's output."""
    has_further_values: Mask
    """Whether each row has values in further columns, such as world coordinates."""


def interpret(table: Floats, is_named_as_truth: bool) -> Columns:
    """Interprets the seventh and later columns of a table that has a row for each box."""
    count, width = table.shape
    seventh, eighth, ninth = (
        table[:, at] if width > at else np.full(count, -1.0) for at in (6, 7, 8)
    )
    rest = table[:, 8:]
    # World coordinates are seldom whole, and the two after the first are not small.
    is_class = ((np.abs(eighth) < 2**31) & (eighth == eighth.round())).all()
    is_class &= width < 10 or bool(((rest >= -1) & (rest <= 2)).all())
    may_be_visibility = (
        is_class and (ninth <= 1).all() and (ninth >= 0).any() and (rest[:, 1:] == -1).all()
    )
    has_only_flags = np.isin(seventh, (-1, 0, 1)).all()
    # A tracker's confidences can be all 0 or all 1, but they are hardly a mix of just those two.
    is_truth = is_named_as_truth or bool(
        has_only_flags
        and (seventh == 1).any()
        and ((seventh == 0).any() or (width == 9 and (ninth >= 0).any()))
    )
    # Some trackers write the index of a detection where ground truth has the visibility.
    has_visibility = may_be_visibility and (is_truth or (ninth % 1 != 0).any())
    has_confidence = not (is_truth and has_only_flags) and (seventh != -1).any()
    further = table[:, 9 if has_visibility else 8 if is_class else 7 :]
    return Columns(
        confidence=np.where(has_confidence, seventh, np.nan),
        class_number=eighth.astype(np.int64) if is_class else np.full(count, -1),
        visibility=np.where(ninth >= 0, ninth, np.nan) if has_visibility else None,
        is_flagged_off=(seventh == 0) & is_truth,
        is_truth=is_truth,
        has_further_values=np.asarray((further != -1).any(axis=1)),
    )


def with_shared_classes(files: list[Columns]) -> list[Columns]:
    """Decides for all files of a set together whether their boxes have classes.

    TrackEval takes 0, like −1, for the one class that it evaluates, so a set with no higher number
    has no classes. In any other set, a file without classes holds that class, which is number 1.
    """
    if any((one.class_number >= _PEDESTRIAN).any() for one in files):
        return [
            one
            if (one.class_number >= 0).any()
            else one._replace(class_number=np.full_like(one.class_number, _PEDESTRIAN))
            for one in files
        ]
    return [
        one._replace(
            class_number=np.full_like(one.class_number, -1),
            has_further_values=one.has_further_values | (one.class_number == 0),
        )
        for one in files
    ]


def find_distractors(columns: Columns, sequence: str) -> Mask:
    """Marks the rows of ground truth that MOTChallenge neither asks for nor holds against anyone.

    Other data sets use the same numbers for ordinary classes. So a box of these classes is a
    distractor only if it is flagged off, or if its sequence is named after one of the benchmarks.
    """
    benchmark = _BENCHMARK.search(sequence)
    is_mot20 = benchmark and benchmark[1] == "20"
    classes = (*_DISTRACTORS, _NON_MOTORISED_VEHICLE) if is_mot20 else _DISTRACTORS
    is_distractor = np.isin(columns.class_number, classes) & columns.is_truth
    return is_distractor if benchmark else is_distractor & columns.is_flagged_off
