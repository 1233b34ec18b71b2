"""Turns Label Studio's videos into frames, and the regions on them into tracks.

The interpolation is that of Label Studio's own export with `interpolate_key_frames`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

import numpy as np
from msgspec.structs import replace as replace_fields

from boxscore.core.columns import as_list, encode_values
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.wording import counted
from boxscore.errors import AnnotationError
from boxscore.qa.formats import keyframes
from boxscore.qa.formats.frames import MAX_FRAMES, require_frames_within_limit
from boxscore.qa.formats.label_studio.frame_names import frame_names, video_names
from boxscore.qa.formats.label_studio.regions import placement_of
from boxscore.qa.formats.label_studio.tasks import Result, Value
from boxscore.qa.formats.mot.frame_names import mot_frame_name
from boxscore.qa.model.dataset import Ambiguities, Dataset
from boxscore.qa.model.images import ImageTable

_KEYFRAME_FIELDS = attrgetter("frame", "enabled", "x", "y", "width", "height", "rotation")


class VideoExtent:
    """The frames that a video is known to have, from all the regions that are drawn on it."""

    def __init__(self, results: Iterable[Result], place: str) -> None:
        """Takes the results on the video. `place` names its task in errors."""
        values = [one.value for one in results if one.value]
        stated = [one.frames_count for one in values if one.frames_count]
        drawn = [keyframe.frame for one in values for keyframe in one.sequence or ()]
        for number in stated + drawn:
            if not 0 <= number <= MAX_FRAMES:
                raise AnnotationError(
                    f"{place}: {number:,.0f} is no frame from 0 to the limit of {MAX_FRAMES:,}"
                )
        # Label Studio counts from 1, but takes the frame 0 that some models write.
        self.frames = range(min([1, *drawn]), int(max([1, *stated, *drawn])) + 1)
        self.is_stated = bool(stated)
        """Whether a region states the video's length. If none does, it may be longer."""


def as_frames(
    dataset: Dataset, videos: dict[int, VideoExtent], regions: dict[int, Value]
) -> Dataset:
    """Replaces each video by its frames, and each region on a video by its box on every frame.

    Args:
        dataset: A set that has one image for each video, and one box for each region.
        videos: The extent of each video, by its row among the images.
        regions: The value that holds each region's keyframes, by its row among the boxes.
    """
    frames = [videos[at].frames if at in videos else range(1) for at in range(len(dataset.images))]
    require_frames_within_limit(sum(len(one.frames) for one in videos.values()), dataset.source)
    lengths, first_frames = np.array([(len(one), one.start) for one in frames]).T
    starts = lengths.cumsum() - lengths

    region, frame, rectangles, notes = _boxes_of(list(regions.values()), dataset.source)
    rows = np.array(list(regions), np.intp)
    boxes = replace(dataset.boxes, image=starts[dataset.boxes.image].astype(np.int32))
    image = (starts - first_frames)[dataset.boxes.image[rows]][region] + frame
    order = stable_order(image)
    tracked = boxes.take(rows)
    tracked = replace(tracked, track=encode_values(tracked.ids.tolist())).take(region[order])
    tracked = replace(
        tracked, image=image[order].astype(np.int32), **placement_of(rectangles[order])
    )
    if len(rows) < len(boxes):
        still = np.setdiff1d(np.arange(len(boxes)), rows)
        tracked = tracked.concat([boxes.take(still), tracked])

    def rows_of_frames(rows: Indices) -> Indices:
        """Returns the new rows of all frames of the videos, or the images, that had these rows."""
        return np.flatnonzero(np.isin(np.arange(len(lengths)), rows).repeat(lengths))

    is_video = np.isin(np.arange(len(lengths)), list(videos))
    has_lengths = all(one.is_stated for one in videos.values())
    return replace(
        dataset,
        images=_frame_table(dataset.images, frames, is_video),
        boxes=tracked,
        annotators=[replace(one, images=rows_of_frames(one.images)) for one in dataset.annotators],
        ambiguities=Ambiguities(
            frame_names=frame_names, unlisted_frames="refused" if has_lengths else "extra"
        ),
        notes=[*dataset.notes, *notes],
    )


def _boxes_of(regions: Sequence[Value], source: str) -> tuple[Indices, Indices, Floats, list[str]]:
    """Interpolates the keyframes of regions.

    Returns each box's index among the regions, its frame, its x, y, width, height and rotation as
    N×5, and notes on anything that Label Studio's editor shows otherwise.
    """
    sequences = [sorted(one.sequence or (), key=attrgetter("frame")) for one in regions]
    table = np.array(list(map(_KEYFRAME_FIELDS, chain.from_iterable(sequences))), np.float64)
    table = table.reshape(-1, 7)
    frames, is_enabled, rectangles = table[:, 0].astype(np.int64), table[:, 1] > 0, table[:, 2:]
    rectangles[:, 4] = np.nan_to_num(rectangles[:, 4])
    counts = np.array(list(map(len, sequences)), np.int64)
    region, after = np.arange(len(regions)).repeat(counts), keyframes.following(counts)

    # The last keyframe stays in place to the end of the video, as far as its own region states it.
    is_last = after == np.arange(len(after))
    stated_length = np.array([one.frames_count or 0 for one in regions], np.int64)[region]
    end = np.where(is_last, stated_length + 1, frames[after])
    keyframe, later = keyframes.spread(np.maximum((end - frames) * is_enabled, 1), source)
    frame = frames[keyframe] + later
    filling = keyframes.fill(frames, after, keyframe, frame)
    filled = np.column_stack([filling.interpolated(column) for column in rectangles.T])

    notes = []
    if unended := int((is_last & is_enabled & (stated_length == 0)).sum()):
        notes.append(
            f"With no framesCount, {counted(unended, 'track')} ended on the last keyframe, though "
            "that is enabled. Label Studio's export does the same, but its editor goes on."
        )
    turns = np.abs(rectangles[after, 4] - rectangles[:, 4]) * (is_enabled & (end - frames > 1))
    if long_turns := len(np.unique(region[turns > 180])):
        notes.append(
            f"Between two keyframes, {counted(long_turns, 'track')} turned by over 180°. Label "
            "Studio's export does the same, but its editor shows the shorter turn."
        )
    return region[keyframe], frame, filled, notes


def _frame_table(images: ImageTable, frames: list[range], is_video: Mask) -> ImageTable:
    """Repeats each video's row for each of its `frames`, which are named as "clip/000007"."""
    files = [name if flag else None for name, flag in zip(images.name, is_video, strict=True)]
    name_of_file = video_names([one for one in files if one is not None])
    sequence = encode_values([None if one is None else name_of_file[one] for one in files])
    videos = replace(images, sequence=sequence, video_file=encode_values(files))
    table = videos.take(np.arange(len(images)).repeat(list(map(len, frames))))
    assert table.sequence is not None
    assert table.task is not None
    numbers = [
        None if video is None else number
        for video, number in zip(as_list(table.sequence), chain(*frames), strict=True)
    ]
    names = [
        name if number is None else f"{video}/{mot_frame_name(number)}"
        for name, video, number in zip(table.name, as_list(table.sequence), numbers, strict=True)
    ]
    tasks = [
        task and replace_fields(task, frame=number)
        for task, number in zip(table.task.tolist(), numbers, strict=True)
    ]
    return replace(table, name=names, frame=encode_values(numbers), task=np.array(tasks, object))
