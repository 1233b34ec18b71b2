"""The boxes of some clips, in the order of time, with the pairs of them that overlap.

A clip is the boxes of one class on one timeline. Every clip is scored apart.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boxscore.core.assignment import Members
from boxscore.core.results import SparseScores
from boxscore.core.types import Array, Indices


class TrackedBoxes(NamedTuple):
    """One side's boxes, sorted by clip and then frame, and within a frame by their ids."""

    rows: Indices
    """Each box's row in its side of the alignment."""
    frame: Indices
    """The number of each box's frame, as int32. The numbers run on from clip to clip."""
    track: Indices
    """The number of each box's track, as int32. The numbers run on from clip to clip."""
    track_clip: Indices
    """The number of each track's clip."""
    track_length: Indices
    """The number of boxes of each track."""

    def members(self, with_tracks: bool = False) -> Members:
        """Returns the boxes as one side of an assignment, in which each frame is a group."""
        return Members(self.frame, self.track) if with_tracks else Members(self.frame)


class Links(NamedTuple):
    """The pairs of a candidate track and a reference track whose boxes overlap on any frame."""

    of_overlap: Indices
    """The link that each pair of overlapping boxes belongs to."""
    candidate: Indices
    """Each link's candidate track. Links are sorted by it, and then by their reference track."""
    reference: Indices
    """Each link's reference track."""


@dataclass(frozen=True, eq=False)
class Clips:
    """Both sides of several clips."""

    count: int
    """The number of clips."""
    reference: TrackedBoxes
    candidate: TrackedBoxes
    overlaps: SparseScores
    """The IoU of every candidate (row) and reference (column) of one frame that share any area."""

    @cached_property
    def links(self) -> Links:
        """The pairs of tracks that ever overlap. No table of all pairs of tracks is kept."""
        width = len(self.reference.track_clip)
        keys = self.candidate.track.astype(np.int64).take(self.overlaps.rows) * width
        keys += self.reference.track.take(self.overlaps.columns)
        distinct, number = numbered(keys)
        return Links(number, *np.divmod(distinct, max(width, 1)))

    def total(self, reference_tracks: Indices, values: Array | None = None) -> Array:
        """Adds up, for each clip, values that belong to these tracks. None counts the tracks."""
        return np.bincount(self.reference.track_clip.take(reference_tracks), values, self.count)


def numbered(keys: Indices) -> tuple[Indices, Indices]:
    """Returns the sorted distinct keys, and each key's index among them. None may be negative."""
    if keys.max(initial=0) >= 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    # A table of all possible keys is small here, and several times as fast as sorting.
    is_used = np.zeros(keys.max() + 1, bool)
    is_used[keys] = True
    distinct, number = np.flatnonzero(is_used), np.empty(len(is_used), np.intp)
    number[distinct] = np.arange(len(distinct))
    return distinct, number.take(keys)
