"""The job that pairs references with candidates for the largest total weight, group by group.

Tracking scores are made of such assignments. A group is usually one frame of a video.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import CELLS_PER_PAIR, Job, cells_in, check_image_boxes, image_groups
from boxscore.core.results import SparseScores
from boxscore.core.types import Indices, Rows
from boxscore.errors import InvalidRequestError

CONTINUITY_BONUS = 1000.0
"""The weight that a pair gains if its two tracks were paired in the group before, as in MOTA."""
TRACKEVAL_TOLERANCE = 2.0**-52
"""How far an IoU may be under one of TrackEval's thresholds, and still meet it."""


class Members(NamedTuple):
    """The references or the candidates of an assignment, sorted by group."""

    group: Indices
    """The number of each member's group, as int32, in ascending order."""
    track: Indices = np.empty(0, np.int32)
    """The number of each member's track, as int32. It is empty if tracks play no part."""

    def take(self, rows: Rows) -> "Members":
        """Returns the members in a slice of the rows."""
        return Members(self.group[rows], self.track[rows])


@dataclass(slots=True, eq=False)
class AssignJob(Job[Indices]):
    """A job that chooses pairs which share no member and have the largest total weight.

    The result is the indices of the chosen pairs, as int32, in ascending order.
    """

    queue_group = "compare"

    reference: Members
    candidate: Members
    pairs: SparseScores
    """The pairs to choose from, with positive weights as their scores. Rows are candidates and
    columns are references. They are sorted by row and then by column."""
    any_best: bool = False
    """Whether any of several equally good answers will do, which is faster for large groups.

    Otherwise the answer is that of SciPy's `linear_sum_assignment` on each group's matrix.
    """
    groups: Indices = field(init=False)
    """The rows of each group that has members on both sides, as `image_groups` gives them.

    The candidates' start and stop come first, and then the references'.
    """

    def __post_init__(self) -> None:
        """Works out `groups` and `size`, and raises if the columns do not fit together."""
        self._check_members()
        self._check_pairs()
        self.groups = image_groups(self.candidate.group, self.reference.group)
        self.size = cells_in(self.groups)

    @property
    def follows_tracks(self) -> bool:
        """Whether a pair gains CONTINUITY_BONUS by continuing a pair of the group before."""
        return bool(len(self.reference.track) or len(self.candidate.track))

    @property
    def load(self) -> int:
        """The room that the job takes in a queue, from its members, pairs and cells."""
        cells = 0 if self.any_best else self.size // CELLS_PER_PAIR
        return len(self.reference.group) + len(self.candidate.group) + len(self.pairs.rows) + cells

    @property
    def effort(self) -> int:
        """The job's rough CPU time, in upright pairs. Even an empty job takes many NumPy calls."""
        return 16 * self.load + (1 << 16)

    def check_limits(self) -> None:
        """Raises `TooLargeError` for too many members or pairs, in all or in one group."""
        advice = "send fewer groups in a request, as the SDK does"
        members = max(len(self.reference.group), len(self.candidate.group))
        limits.require_within(limits.MATRIX_VALUES, members, "members on a side", advice)
        limits.require_within(limits.MATRIX_VALUES, len(self.pairs.rows), "pairs", advice)
        if not self.any_best:
            check_image_boxes(int((self.groups[:, 1::2] - self.groups[:, ::2]).max(initial=0)))
            limits.require_within(limits.COMPARE_PAIRS, self.size, "cells within groups", advice)

    def _check_members(self) -> None:
        """Raises unless each side is sorted by group, and both or neither have tracks."""
        for name, (group, track) in (("reference", self.reference), ("candidate", self.candidate)):
            if (group[1:] < group[:-1]).any():
                raise InvalidRequestError(f"the {name} groups are not in ascending order")
            if self.follows_tracks and len(track) != len(group):
                raise InvalidRequestError(f"give a track for every {name}, or no tracks at all")
        if self.follows_tracks and self.any_best:
            raise InvalidRequestError("give tracks or any_best, but not both")

    def _check_pairs(self) -> None:
        """Raises unless the pairs are sorted, within one group each, and of a sound weight."""
        candidates, references, weights = self.pairs
        if len(lengths := set(map(len, self.pairs))) > 1:
            raise InvalidRequestError(f"the columns of pairs differ in length: {sorted(lengths)}")
        if not len(weights):
            return
        for name, rows, side in (
            ("reference", references, self.reference),
            ("candidate", candidates, self.candidate),
        ):
            if rows.min() < 0 or rows.max() >= len(side.group):
                raise InvalidRequestError(f"a pair names a {name} that the request does not have")
        keys = candidates.astype(np.int64) << 32 | references
        if (keys[1:] <= keys[:-1]).any():
            raise InvalidRequestError("sort the pairs by candidate and reference, each pair once")
        if (self.candidate.group.take(candidates) != self.reference.group.take(references)).any():
            raise InvalidRequestError("a pair's reference and candidate are in different groups")
        if not (weights.min() > 0 and weights.max() <= limits.MAX_COORDINATE):
            raise InvalidRequestError(
                f"a weight must be above 0 and at most {limits.MAX_COORDINATE:g}"
            )
