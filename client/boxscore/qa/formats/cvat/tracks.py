"""Sorts the tracks of "CVAT for video" into frames, and fills in those that hold only keyframes."""

import re
from array import array
from collections import Counter, defaultdict
from functools import cached_property
from itertools import compress, count, filterfalse, pairwise
from typing import NamedTuple

import numpy as np
from lxml import etree

from boxscore.core.columns import Categorical, encode_values
from boxscore.core.sorting import stable_order
from boxscore.core.types import Indices, Mask
from boxscore.errors import AnnotationError
from boxscore.parsing.xml_documents import Element
from boxscore.qa.formats import keyframes
from boxscore.qa.formats.cvat.videos import Video
from boxscore.qa.formats.frames import require_frames_within_limit
from boxscore.qa.model.attributes import as_flag, integer_or_text

_FRAME = re.compile(r"\d{1,9}")
_HAS_FILLED_FRAME = etree.XPath("boolean(*/@keyframe[.='0' or .='false' or .='False'])")
"""Tests whether a <track> has a shape that CVAT interpolated, and so is no keyframe."""
EDGES = ("xtl", "ytl", "xbr", "ybr")
"""What CVAT calls a box's left, top, right and bottom."""


class Frames(NamedTuple):
    """The frames of all videos of an export, in order, and the boxes on them, frame by frame."""

    videos: list[Video]
    """The video of each frame."""
    numbers: list[int]
    """The number that the export gives to each frame."""
    image_of_box: Indices
    """Each box's index among the frames."""
    element_of_box: Indices
    """The index of the <box> that each box comes from, among those that `Tracks.add` returned."""
    filling: keyframes.Filling | None
    """Where each box lies between two of those elements, if the file holds only keyframes."""


class _Gap(NamedTuple):
    """Two frames between which a track has no shape, though it is not marked `outside`."""

    track: int
    """The index of the track."""
    before: int
    """The number of the last frame with a shape before the gap."""
    after: int
    """The number of the first frame with a shape after the gap."""


class Tracks:
    """Collects the tracks of one export. Its length is their number of <box> elements."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._ids: list[str | None] = []
        self._videos: list[Video] = []
        self._box_counts: list[int] = []
        self._is_filled: list[bool] = []
        """Whether each track has a shape that is no keyframe."""
        self._frame_of_box = array("q")
        self._is_in_view = bytearray()
        self._frames_with_shapes: dict[Video, set[int]] = defaultdict(set)
        self._gaps: dict[Video, list[_Gap]] = defaultdict(list)
        self._steps = 0
        """How many shapes in view are followed by another of their track on the very next frame."""
        self.only_keyframes = False
        """Whether the tracks are known to hold only keyframes, whatever their gaps suggest."""
        self.deleted_frames = 0
        """How many frames `frames` has left out."""

    def __len__(self) -> int:
        return len(self._frame_of_box)

    def add(
        self, track: Element, videos: dict[str | None, Video], skipped: Counter[str]
    ) -> list[Element]:
        """Records a <track>, and returns the boxes that must be read, in the order of frames.

        Those are the boxes in view. In a track of keyframes, they are also those marked `outside`,
        since the track moves towards them.
        """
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
        flags = [shape.get(b"outside") for shape in shapes]
        is_in_view = [flag == "0" or not as_flag(flag) for flag in flags]
        gaps = [
            _Gap(len(self._ids), frames[at], frames[later])
            for at, later in pairwise(order)
            if frames[later] - frames[at] > video.step and is_in_view[at]
        ]
        in_view = list(filter(is_in_view.__getitem__, order))
        self._gaps[video] += gaps
        self._steps += sum(map(is_in_view.__getitem__, order[:-1])) - len(gaps)
        self._frames_with_shapes[video].update(map(frames.__getitem__, in_view))
        boxes = [at for at in in_view if shapes[at].tag == "box"]
        if len(boxes) < len(in_view):
            skipped.update(shapes[at].tag for at in in_view if shapes[at].tag != "box")
        self._is_filled.append(bool(_HAS_FILLED_FRAME(track)))
        if boxes and len(in_view) < len(order) and not self._is_filled[-1]:
            boxes = [at for at in order if shapes[at].tag == "box"]
            for at in filterfalse(is_in_view.__getitem__, boxes):
                # Scripts leave out the place of a box that nobody sees.
                shapes[at].attrib.update({edge: shapes[at].get(edge) or "nan" for edge in EDGES})
        self._frame_of_box.extend(map(frames.__getitem__, boxes))
        self._is_in_view.extend(map(is_in_view.__getitem__, boxes))
        self._ids.append(id)
        self._videos.append(video)
        self._box_counts.append(len(boxes))
        return [shapes[at] for at in boxes]

    def place(self, box: int) -> str:
        """Names the track and the frame of the <box> with this index, for an error."""
        track = int(np.cumsum(self._box_counts).searchsorted(box, "right"))
        return f"{self._source}, track {self._ids[track]}, frame {self._frame_of_box[box]}"

    def ids(self) -> Categorical:
        """Returns each <box>'s track id."""
        values, codes = encode_values(track_ids(self._ids))
        return Categorical(values, codes.repeat(self._box_counts))

    def carried_on(self, attribute: Categorical) -> Categorical:
        """Gives each <box> that lacks an attribute the last value that its track had before."""
        counts = np.array(self._box_counts)
        is_stated = attribute.codes >= 0
        is_stated[(counts.cumsum() - counts)[counts > 0]] = True
        return attribute.take(np.maximum.accumulate(is_stated * np.arange(len(self))))

    def frames(self, videos: list[Video]) -> Frames:
        """Lists the frames of the videos, without those that were deleted, and their boxes."""
        position = {video: at for at, video in enumerate(videos)}
        is_sparse = [self.only_keyframes or self._holds_only_keyframes(one) for one in videos]
        keys = np.empty(0, np.int64)
        for at, video in enumerate(videos):
            keys = np.append(keys, at << 32 | self._numbers_of(video, is_sparse[at]))
            require_frames_within_limit(len(keys), self._source)
        numbers = keys & 0xFFFFFFFF
        video_of_track = np.array([position.get(one, 0) for one in self._videos], np.int64)
        frame_of_box = np.frombuffer(self._frame_of_box, np.int64)
        image = keys.searchsorted(video_of_track.repeat(self._box_counts) << 32 | frame_of_box)
        is_in_view = np.frombuffer(self._is_in_view, bool)

        filling = None
        is_interpolated = np.array(is_sparse)[video_of_track] & ~np.array(self._is_filled, bool)
        if is_interpolated.any():
            after = keyframes.following(np.array(self._box_counts))
            end_of_video = keys.searchsorted((video_of_track + 1) << 32).repeat(self._box_counts)
            end = np.where(after > np.arange(len(self)), image[after], end_of_video)
            lengths = (end - image) * is_interpolated.repeat(self._box_counts)
            element, later = keyframes.spread(np.maximum(lengths, 1) * is_in_view, self._source)
            image = image[element] + later
            order = stable_order(image)
            element, image = element[order], image[order]
            filling = keyframes.fill(frame_of_box, after, element, numbers[image])
        else:
            element = np.flatnonzero(is_in_view)
            element = element[stable_order(image[element])]
            image = image[element]
        of_frame = [videos[at] for at in (keys >> 32).tolist()]
        return Frames(of_frame, numbers.tolist(), image, element, filling)

    def _drawn_on(self, video: Video) -> Indices:
        """Returns the sorted numbers of the frames on which the file has a shape in view."""
        return np.array(sorted(self._frames_with_shapes[video]), np.int64)

    def _holds_only_keyframes(self, video: Video) -> bool:
        """Tells whether the gaps in a video's tracks are to be interpolated.

        CVAT exports a track on every frame except deleted ones, on which nothing else is drawn.
        Any other gap shows a file of keyframes, and so do gaps that outnumber the single steps.
        """
        gaps = self._gaps[video]
        missing = sum((gap.after - gap.before) // video.step - 1 for gap in gaps)
        is_dense = video.is_sample or missing < self._steps or self._has_filled_track
        return not is_dense or bool(_have_shapes_within(gaps, self._drawn_on(video)).any())

    @cached_property
    def _has_filled_track(self) -> bool:
        """Whether any track has a shape that is no keyframe. Read it after the last `add`."""
        return any(self._is_filled)

    def _numbers_of(self, video: Video, is_sparse: bool) -> Indices:
        """Returns the sorted numbers of a video's frames. `is_sparse` says if it has keyframes."""
        drawn_on, gaps = self._drawn_on(video), self._gaps[video]
        if len(drawn_on) and drawn_on[0] < video.offset:
            video.offset = 0  # Older versions of CVAT count from 0 in every task of a project.
        declared = video.frames()
        if is_sparse and gaps and not declared and not video.is_sample:
            end = max(drawn_on[-1] + 1, *(gap.after for gap in gaps))
            declared = range(drawn_on[0], end, video.step)
            require_frames_within_limit(len(declared), self._source)
        numbers = np.union1d(np.arange(declared.start, declared.stop, declared.step), drawn_on)

        deleted = [gap for gap in gaps if self._is_filled[gap.track] or not is_sparse]
        for track, before, after in compress(deleted, _have_shapes_within(deleted, drawn_on)):
            raise AnnotationError(
                f"{self._source}, track {self._ids[track]}: it has no boxes between the frames "
                f"{before} and {after}, though others are filled in; export the task from CVAT, "
                "or keep only the track's keyframes"
            )
        is_kept = np.ones(len(numbers), bool)
        for before, after in {gap[1:] for gap in deleted}:
            is_kept[numbers.searchsorted(before, "right") : numbers.searchsorted(after)] = False
        self.deleted_frames += int((~is_kept).sum())
        return numbers[is_kept]


def track_ids(texts: list[str | None]) -> list[int | str]:
    """Reads the ids of a file's tracks. A track that has none gets the lowest unused number."""
    given = [integer_or_text(id) if id else None for id in texts]
    taken = set(given)
    unused = (number for number in count() if number not in taken)
    return [next(unused) if id is None else id for id in given]


def _have_shapes_within(gaps: list[_Gap], drawn_on: Indices) -> Mask:
    """Tells for each gap whether any of the sorted frame numbers `drawn_on` lies inside it."""
    _, before, after = np.array(gaps, np.int64).reshape(-1, 3).T
    return np.asarray(drawn_on.searchsorted(after) > drawn_on.searchsorted(before, "right"))
