"""Fills in the boxes between the keyframes of tracks, for the formats that store only those."""

from typing import NamedTuple

import numpy as np

from boxscore.core.types import Floats, Indices
from boxscore.errors import AnnotationError

MAX_FILLED_BOXES = 1 << 23
"""The most boxes that interpolation may add to one file, since a few keyframes can imply any."""


class Filling(NamedTuple):
    """Says for each box of some tracks which two keyframes it lies between."""

    before: Indices
    """The index of the keyframe on the box's frame, or else of the last one before it."""
    after: Indices
    """The index of the keyframe that the box moves towards. It is `before` if there is none."""
    share: Floats
    """How much of the way from `before` to `after` the box has gone, from 0 to 1."""

    @np.errstate(invalid="ignore", over="ignore")
    def interpolated(self, values: Floats, turns_by_shortest_arc: bool = False) -> Floats:
        """Returns each box's value on the straight line between those of its two keyframes.

        With `turns_by_shortest_arc`, the values are degrees, and 350 reaches 10 by way of 0.
        """
        start = values[self.before]
        change = values[self.after] - start
        if turns_by_shortest_arc:
            change = (change + 180) % 360 - 180
        # A keyframe keeps its own value even if the next one is NaN.
        return np.where(self.share > 0, start + change * self.share, start)


def spread(box_counts: Indices, source: str) -> tuple[Indices, Indices]:
    """Lists the boxes that keyframes stand for, given how many each does, counting itself.

    Returns each box's keyframe and its position among that keyframe's boxes, from 0. Raises
    AnnotationError, which starts with `source`, if that adds more than MAX_FILLED_BOXES.
    """
    if (added := int(box_counts.sum()) - np.count_nonzero(box_counts)) > MAX_FILLED_BOXES:
        raise AnnotationError(
            f"{source}: its keyframes stand for {added:,} more boxes, which is over the limit of "
            f"{MAX_FILLED_BOXES:,}; export fewer videos at a time"
        )
    keyframe = np.arange(len(box_counts)).repeat(box_counts)
    return keyframe, np.arange(len(keyframe)) - (box_counts.cumsum() - box_counts)[keyframe]


def fill(frames: Indices, after: Indices, keyframe: Indices, frame_of_box: Indices) -> Filling:
    """Places boxes between keyframes.

    Args:
        frames: The frame number of each keyframe.
        after: For each keyframe, the index of the next in its track, or its own if it is the last.
        keyframe: For each box, the index of the last keyframe on or before its frame.
        frame_of_box: The frame number of each box.
    """
    distance = np.maximum(frames[after] - frames, 1)
    share = (frame_of_box - frames[keyframe]) / distance[keyframe]
    return Filling(keyframe, after[keyframe], share)


def following(track_lengths: Indices) -> Indices:
    """Returns the index of the next keyframe in each one's track, or its own if it is the last.

    The keyframes are listed track by track, and `track_lengths` says how many each track has.
    """
    after = np.arange(1, track_lengths.sum() + 1)
    after[track_lengths.cumsum()[track_lengths > 0] - 1] -= 1
    return after
