"""Works out what the columns of a MOT file mean after the frame, the id and the box.

Ground truth goes on with a flag, a class and a visibility, or in MOT15 with world coordinates.
A tracker's output goes on with a confidence, and then −1s or a class.
"""

import re
from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Indices, Mask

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
    """The number of the row's class, or −1 if the file has no classes."""
    visibility: Floats | None
    """The share of the object that can be seen, or NaN."""
    is_flagged_off: Mask
    """Whether ground truth marks the row as one not to score."""
    is_truth: bool
    """Whether the file is ground truth, and not a tracker's output."""
    unread_rows: int
    """How many rows have values in further columns, such as world coordinates."""


def interpret(table: Floats, is_named_as_truth: bool) -> Columns:
    """Interprets the seventh and later columns of a table that has a row for each box."""
    count, width = table.shape
    seventh = table[:, 6] if width > 6 else np.full(count, -1.0)
    is_truth = bool(np.isin(seventh, (-1, 0, 1)).all()) and (is_named_as_truth or width == 9)
    eighth, rest = table[:, 7] if width > 7 else np.full(count, -1.0), table[:, 8:]
    # World coordinates are seldom whole, and the two after the first are not small.
    is_class = ((np.abs(eighth) < 2**31) & (eighth == eighth.round())).all()
    is_class &= width < 10 or bool(((rest >= -1) & (rest <= 2)).all())
    # TrackEval takes a tracker's 0, like its −1, for the one class that is evaluated.
    has_classes = is_class and eighth.max(initial=-1) >= (0 if is_named_as_truth else 1)
    ninth = rest[:, 0] if is_class and width > 8 else np.full(count, -1.0)
    has_visibility = bool((ninth <= 1).all() and (rest[:, 1:] == -1).all() and (ninth >= 0).any())
    unread = table[:, 9 if has_visibility else 8 if is_class else 7 :]
    return Columns(
        confidence=np.where(is_truth or (seventh == -1).all(), np.nan, seventh),
        class_number=eighth.astype(np.int64) if has_classes else np.full(count, -1),
        visibility=np.where(ninth >= 0, ninth, np.nan) if has_visibility else None,
        is_flagged_off=(seventh == 0) & is_truth,
        is_truth=is_truth,
        unread_rows=int((unread != -1).any(axis=1).sum()),
    )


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
