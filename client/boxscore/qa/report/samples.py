"""Groups the scored boxes by what their mistakes may have in common, for the intervals.

A still image is one group. In a video, neighbouring frames repeat each other, so a group is one
object. Frames are also grouped by stretch of time and by video, since those share mistakes too.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from boxscore.core.results import ABSENT, Matching
from boxscore.core.runs import rank_in_run
from boxscore.core.types import Indices, Mask
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.result import ScoredImages
from boxscore.qa.report.intervals import Groups

STRETCHES = 10
"""The number of stretches of time that the frames are cut into, besides the cuts between videos."""
MOMENTS, MOMENT_FRAMES = 40, 30
"""The fewest moments that the frames are cut into, and the most frames in one moment."""
OBJECT_FRAMES = 300
"""The number of frames for which an object is taken to stay in view, if no track id says."""


class Grouping(NamedTuple):
    """The group of each reference box and of each candidate box."""

    reference: Indices
    candidate: Indices


class Sample:
    """The scored boxes of a comparison, taken as a sample of all the work."""

    def __init__(self, alignment: Alignment, matching: Matching) -> None:
        self._alignment = alignment
        self._matched = matching.matches[:, 0]
        self._missed, self._false = matching.unmatched()

    def rate(self, name: str, under: tuple[Mask, Mask] | None = None) -> list[Groups]:
        """Returns the counts of "precision", "recall" or "f1" in each grouping.

        `under` chooses the references and the candidates that count. By default all do.
        """
        matched, false, missed = self._matched, self._false, self._missed
        if under is not None:
            matched, missed = matched[under[0][matched]], missed[under[0][missed]]
            false = false[under[1][false]]
        return self._counted(name, matched, false, missed)

    def accuracy(self, is_compared: Mask, differs: Mask) -> list[Groups]:
        """Returns the counts of an attribute's accuracy, given two masks over the matches."""
        agreed, wrong = (self._matched[is_compared & one] for one in (~differs, differs))
        return self._counted("recall", agreed, wrong[:0], wrong)

    def _counted(
        self, name: str, matched: Indices, false: Indices, missed: Indices
    ) -> list[Groups]:
        """Counts these rows of matched references, false candidates and missed references."""
        counted = []
        for reference, candidate in self._groupings:
            groups = reference[matched], candidate[false], reference[missed]
            count = max(int(one.max(initial=0)) for one in groups) + 1
            counted.append(Groups.of_rate(name, *(np.bincount(one, None, count) for one in groups)))
        return counted

    @cached_property
    def _groupings(self) -> list[Grouping]:
        """The boxes by image or object. For video, also as `frame_groups` says."""
        alignment = self._alignment
        images, reference, candidate = alignment.images, alignment.reference, alignment.candidate
        wider = [
            Grouping(one[reference.image], one[candidate.image]) for one in frame_groups(images)
        ]
        if not wider:
            return [Grouping(images.number[reference.image], images.number[candidate.image])]
        objects = (
            _objects(images, reference, self._missed),
            _objects(images, candidate, self._false),
        )
        # An object of the reference and a false one are apart, but a still image is one group.
        is_frame = objects[1] >= len(images)
        return [Grouping(objects[0], objects[1] + is_frame * len(reference)), *wider]


def frame_groups(images: ScoredImages) -> list[Indices]:
    """Returns each image's moment, stretch of time and video, or nothing if there is no video.

    A still image is a group of its own in each.
    """
    video, frame = images.videos()
    if not (frames := np.flatnonzero(video != ABSENT)).size:
        return []
    # The videos are ranked by their first images, since their codes depend on the files' order.
    _, first, own = np.unique(video, return_index=True, return_inverse=True)
    video = first[own]
    frames = frames[np.lexsort([frame[frames], video[frames]])]
    groupings = []
    for parts in (max(MOMENTS, len(frames) // MOMENT_FRAMES), STRETCHES, 1):
        groupings.append(group := images.number.copy())
        group[frames] = len(images) + video[frames] + np.arange(len(frames)) * parts // len(frames)
    return groupings


def _objects(images: ScoredImages, side: Side, wrong: Indices) -> Indices:
    """Numbers the object of each box of a video, from `len(images)`. Others get their image's.

    Without a track id, the worst is assumed: that the boxes in the rows `wrong` are the same
    objects from frame to frame.
    """
    video, frame = (column[side.image].astype(np.int64) for column in images.videos())
    track = np.full(len(side), ABSENT) if side.track is None else side.track.codes
    _, keys, lengths = np.unique(video << 32 | track + 1, return_inverse=True, return_counts=True)
    # An id that lasts for a single frame says nothing on where the object is next.
    if len(loose := np.flatnonzero((track == ABSENT) | (lengths[keys] == 1))):
        loose = loose[np.lexsort([~np.isin(loose, wrong), side.image[loose]])]
        when = np.unique(video[loose] << 40 | frame[loose] // OBJECT_FRAMES, return_inverse=True)[1]
        keys[loose] = (when + 1) << 32 | rank_in_run(side.image[loose])
        keys = np.unique(keys, return_inverse=True)[1]
    return np.where(video == ABSENT, images.number[side.image], len(images) + keys)
