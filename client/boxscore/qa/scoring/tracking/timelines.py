"""Puts the frames of each video in order."""

from typing import NamedTuple

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first
from boxscore.core.types import Indices
from boxscore.qa.alignment import Alignment


class Timelines(NamedTuple):
    """Where each scored image stands in time.

    A timeline is the frames within which a track id has one meaning: those of one video, or of one
    annotator's work on it.
    """

    timeline: Indices
    """The number of each image's timeline, or ABSENT for a still image."""
    moment: Indices
    """Each image's place among all images, in the order of timelines and then of frames.

    So two scored frames follow each other if their moments differ by 1, whatever the video's step.
    """
    videos: list[str]
    """The name of each timeline's video, which is empty if it has none."""

    @classmethod
    def of(cls, alignment: Alignment, by_annotator: bool) -> "Timelines":
        """Finds the timelines. With `by_annotator`, each person has their own."""
        images = alignment.images
        video, frame = images.videos()
        keys = video.astype(np.int64) << 32 | (images.annotator.codes + 1 if by_annotator else 0)
        order = np.lexsort([frame, keys])
        starts = is_first(keys[order]) & (video[order] != ABSENT)
        timeline, moment = np.empty_like(order), np.empty_like(order)
        timeline[order], moment[order] = starts.cumsum() - 1, np.arange(len(order))
        names = [*(images.sequence.values if images.sequence else ()), ""]
        return cls(timeline, moment, [str(names[at]) for at in video[order[starts]].tolist()])
