"""Sorts the tracks of "CVAT for video" into frames."""

import re
from collections import Counter, defaultdict
from itertools import count, filterfalse, pairwise
from typing import NamedTuple

import numpy as np
from lxml import etree

from boxscore.core.columns import Categorical
from boxscore.core.types import Indices
from boxscore.errors import AnnotationError
from boxscore.parsing.xml_documents import Element
from boxscore.qa.formats.cvat.videos import Video
from boxscore.qa.model.attributes import integer_or_text
from boxscore.qa.model.columns import encode_values

_FRAME = re.compile(r"\d{1,9}")
_HAS_FILLED_FRAME = etree.XPath("boolean(*[@keyframe='0'])")
"""Tests whether a <track> has a shape that CVAT interpolated, and so is no keyframe."""


class Frames(NamedTuple):
    """The frames of all videos of an export, in order, and which frame each box is on."""

    videos: list[Video]
    """The video of each frame."""
    numbers: list[int]
    """The number that the export gives to each frame."""
    image_of_box: Indices
    """Each box's index among the frames."""


class _Gap(NamedTuple):
    """Two frames between which a track has no shape, though it is not marked `outside`."""

    track: str | None
    """The id of the track."""
    before: int
    """The number of the last frame with a shape before the gap."""
    after: int
    """The number of the first frame with a shape after the gap."""


class Tracks:
    """Collects the tracks of one export. Its length is their number of boxes."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._ids: list[str | None] = []
        self._videos: list[Video] = []
        self._box_counts: list[int] = []
        self._frame_of_box: list[int] = []
        self._frames_with_shapes: dict[Video, set[int]] = defaultdict(set)
        self._gaps: dict[Video, list[_Gap]] = defaultdict(list)
        self._steps = 0
        self._has_filled_frames = False
        self.deleted_frames = 0
        """How many frames `frames` has left out."""

    def __len__(self) -> int:
        return len(self._frame_of_box)

    def add(
        self, track: Element, videos: dict[str | None, Video], skipped: Counter[str]
    ) -> list[Element]:
        """Records a <track>, and returns its boxes that are in view, in the order of frames."""
        id, task_id = track.get("id"), track.get("task_id")
        if task_id not in videos and len(videos) > 1:
            raise AnnotationError(f"{self._source}, track {id}: its task_id names no task")
        video = videos.get(task_id) or next(iter(videos.values()))
        shapes = list(track)
        texts = [shape.get(b"frame", "").strip() for shape in shapes]
        for text in filterfalse(_FRAME.fullmatch, texts):
            raise AnnotationError(
                f"{self._source}, track {id}: {text!r} is not the number of a frame"
            )
        frames = list(map(int, texts))
        order = sorted(range(len(frames)), key=frames.__getitem__)
        is_in_view = [shape.get(b"outside") != "1" for shape in shapes]
        self._gaps[video] += [
            _Gap(id, frames[at], frames[later])
            for at, later in pairwise(order)
            if frames[later] - frames[at] > video.step and is_in_view[at]
        ]
        in_view = list(filter(is_in_view.__getitem__, order))
        self._steps += max(len(in_view) - 1, 0)
        self._has_filled_frames = self._has_filled_frames or bool(_HAS_FILLED_FRAME(track))
        self._frames_with_shapes[video].update(map(frames.__getitem__, in_view))
        boxes = [at for at in in_view if shapes[at].tag == "box"]
        if len(boxes) < len(in_view):
            skipped.update(shapes[at].tag for at in in_view if shapes[at].tag != "box")
        self._frame_of_box += map(frames.__getitem__, boxes)
        self._ids.append(id)
        self._videos.append(video)
        self._box_counts.append(len(boxes))
        return [shapes[at] for at in boxes]

    def ids(self) -> Categorical:
        """Returns each box's track id. A track that has none gets the lowest unused number."""
        given = [integer_or_text(id) if id else None for id in self._ids]
        taken = set(given)
        unused = (number for number in count() if number not in taken)
        values, codes = encode_values([next(unused) if id is None else id for id in given])
        return Categorical(values, codes.repeat(self._box_counts))

    def frames(self, videos: list[Video]) -> Frames:
        """Lists the frames of the videos, without those that were deleted in CVAT."""
        frame_of_box = np.array(self._frame_of_box, np.int64)
        position = {video: at for at, video in enumerate(videos)}
        video_of_track = np.array([position.get(one, 0) for one in self._videos], np.int64)
        keys = np.concatenate([at << 32 | self._numbers_of(one) for one, at in position.items()])
        image = keys.searchsorted(video_of_track.repeat(self._box_counts) << 32 | frame_of_box)
        of_frame = [videos[at] for at in (keys >> 32).tolist()]
        return Frames(of_frame, (keys & 0xFFFFFFFF).tolist(), image)

    def _numbers_of(self, video: Video) -> Indices:
        """Returns the sorted numbers of a video's frames."""
        drawn_on = np.array(sorted(self._frames_with_shapes[video]), np.int64)
        if len(drawn_on) and drawn_on[0] < video.offset:
            video.offset = 0  # Older versions of CVAT count from 0 in every task of a project.
        numbers = np.union1d(np.array(video.frames(), np.int64), drawn_on)
        gaps = self._gaps[video]
        # CVAT writes a track on every frame except deleted ones, on which nothing else is drawn.
        # Any other gap means that the file holds only keyframes.
        missing = sum((gap.after - gap.before) // video.step - 1 for gap in gaps)
        is_filled = self._has_filled_frames or missing < self._steps
        is_kept = np.ones(len(numbers), bool)
        for track, before, after in {gap[1:]: gap for gap in gaps}.values():
            has_others = drawn_on.searchsorted(after) > drawn_on.searchsorted(before, "right")
            if has_others or not is_filled:
                raise AnnotationError(
                    f"{self._source}, track {track}: it has no boxes between the frames {before} "
                    f"and {after}; export the task from CVAT, which fills those in"
                )
            is_kept[numbers.searchsorted(before, "right") : numbers.searchsorted(after)] = False
        self.deleted_frames += int((~is_kept).sum())
        return numbers[is_kept]
