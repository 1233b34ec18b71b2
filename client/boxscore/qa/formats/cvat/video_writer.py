"""Writes "CVAT for video 1.1": a task for one video, or a project for several."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import numpy as np

from boxscore.core.attributes import Attributes, as_text
from boxscore.core.columns import Categorical, as_list
from boxscore.core.runs import is_first
from boxscore.core.sorting import distinct
from boxscore.core.types import Array, Indices, Mask
from boxscore.core.wording import counted
from boxscore.output.files import whole_file
from boxscore.qa.formats.cvat.elements import (
    CLOSING,
    OPENING,
    SUBSETS,
    box_contents,
    built_in_text,
    labels_element,
)
from boxscore.qa.formats.frames import MAX_FRAMES, cvat_frame_number
from boxscore.qa.formats.writing import Written, attribute_keys, known_sizes, xml_text
from boxscore.qa.model.attributes import as_flag
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.columns import map_values
from boxscore.qa.model.dataset import Dataset

_NUMBERED_FILE = re.compile(r"(?:^|/)(\d{1,9})(?:\.\w+)?$")
"""Matches a file name that is only a number, such as "000001.jpg". Group 1 is the number."""
_XML_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
"""Matches a name that can be an XML tag."""


class Videos(NamedTuple):
    """How the images of a set lie in CVAT's tasks."""

    names: list[str]
    """The name of each video."""
    frames: list[range]
    """The numbers of each video's frames."""
    video_of_image: Indices
    """Each image's index among the videos."""
    frame_of_image: Indices
    """Each image's number in its video, counted from 0 as CVAT does."""


class _SortedBoxes(NamedTuple):
    """The boxes in the order in which they are written: by video, track and frame."""

    boxes: BoxTable
    video: Indices
    """Each box's index among the videos."""
    frame: Indices
    """Each box's frame number within its own video."""
    starts_track: Mask
    """Whether each box is the first of its track."""


def plan_videos(dataset: Dataset) -> Videos | None:
    """Lays a set out as videos, or returns None if that would lose something.

    The format has no box outside a track, no name for a frame, and one class for each track.
    """
    boxes, images = dataset.boxes, dataset.images
    if not boxes.track or boxes.track.count_present() < len(boxes):
        return None
    if not images.frame or images.frame.count_present() < len(images):
        return None
    frame = np.array(as_list(images.frame), np.int64)
    sequence = images.sequence or Categorical([], np.full(len(images), -1))
    used, video = np.unique(sequence.codes, return_inverse=True)
    if None in map(cvat_frame_number, images.name):
        # Files that are only numbered are MOT's frames, which count from 1.
        numbers = [found and int(found[1]) for found in map(_NUMBERED_FILE.search, images.name)]
        if numbers != frame.tolist():
            return None
        frame -= frame.min() > 0
    track = video[boxes.image] << 32 | boxes.track.codes
    splits = images.split.codes if images.split else 0 * video
    if not (
        _count_distinct(video, frame) == len(images)
        and _count_distinct(track, boxes.image) == len(boxes)
        and _count_distinct(track, boxes.label) == len(distinct(track))
        and _count_distinct(video, splits, *np.nan_to_num(images.size).T) == len(used)
    ):
        return None
    frames = [_evenly_spaced(np.sort(frame[video == at])) for at in range(len(used))]
    names = [sequence.values[code] if code >= 0 else "video" for code in used.tolist()]
    return Videos(names, frames, video, frame) if sum(map(len, frames)) <= MAX_FRAMES else None


def write_videos(dataset: Dataset, videos: Videos, attributes: Attributes, path: Path) -> Written:
    """Writes a <track> for each track, holding its boxes with the given box attributes."""
    images = dataset.images
    first_image = np.unique(videos.video_of_image, return_index=True)[1]
    splits = as_list(images.split.take(first_image)) if images.split else [None] * len(first_image)
    subsets = [SUBSETS[split] for split in splits]
    offsets = _offsets(videos, subsets)
    video_attributes = {
        name: column.take(first_image)
        for name, column in images.attributes.items()
        if _XML_NAME.fullmatch(name)
        and _count_distinct(videos.video_of_image, column.codes) == len(first_image)
    }

    rows = _sort_boxes(replace(dataset.boxes, attributes=attributes), videos)
    box_attributes = dict(rows.boxes.attributes)
    is_keyframe = _take_keyframes(box_attributes, len(rows.boxes))
    track_attributes = _take_track_attributes(box_attributes, rows.starts_track)
    elements = _box_elements(rows, videos, offsets, is_keyframe, box_attributes)
    openings = _track_openings(rows, dataset.classes.names, track_attributes, subsets)
    track_lengths = np.diff(np.flatnonzero(rows.starts_track), append=len(rows.boxes)).tolist()

    with whole_file(path, "utf-8") as file:
        labels = labels_element(replace(dataset, boxes=rows.boxes), box_attributes, is_video=True)
        sizes = list(known_sizes(replace(dataset, images=images.take(first_image))))
        file.write(OPENING + _meta(videos, subsets, sizes, video_attributes, labels))
        for opening, length in zip(openings, track_lengths, strict=True):
            file.write(f"{opening}{''.join(islice(elements, length))}  </track>\n")
        file.write(CLOSING)

    numbers = (videos.frame_of_image + offsets[videos.video_of_image]).tolist()
    renamed = sum(
        cvat_frame_number(name) != number for name, number in zip(images.name, numbers, strict=True)
    )
    kept = ["sequences", "frames", *attribute_keys(video_attributes, "images.")]
    added = sum(map(len, videos.frames)) - len(images)
    note = f"A task has no gaps, so the file also has {counted(added, 'frame')} with no boxes."
    return Written(kept, [note] if added else [], {"image names": renamed})


def _sort_boxes(boxes: BoxTable, videos: Videos) -> _SortedBoxes:
    """Sorts boxes by video, track id and frame. Integer ids come before those that are text."""
    assert boxes.track is not None
    ids, codes = boxes.track
    video, frame = videos.video_of_image[boxes.image], videos.frame_of_image[boxes.image]
    rank = np.argsort(sorted(range(len(ids)), key=lambda at: (isinstance(ids[at], str), ids[at])))
    order = np.lexsort([frame, rank[codes], video])
    video = video[order]
    return _SortedBoxes(
        boxes.take(order), video, frame[order], is_first(video << 32 | codes[order])
    )


def _take_track_attributes(attributes: Attributes, starts_track: Mask) -> Attributes:
    """Removes and returns `source` and `group_id`, if they can be written once for each track."""
    return {
        name: attributes.pop(name)
        for name in ("source", "group_id")
        if _is_constant(attributes.get(name), starts_track)
        and all(built_in_text(name, value) for value in attributes[name].values)
    }


def _track_openings(
    rows: _SortedBoxes, class_names: Sequence[str], track_attributes: Attributes, subsets: list[str]
) -> Iterator[str]:
    """Yields the opening <track> tag of each track. `subsets` holds the subset of each video."""
    boxes, is_project = rows.boxes, len(subsets) > 1
    assert boxes.track is not None
    for row in np.flatnonzero(rows.starts_track).tolist():
        values = {
            "id": boxes.track.values[boxes.track.codes[row]],
            "label": class_names[boxes.label[row]],
        }
        for name, column in track_attributes.items():
            if column.codes[row] >= 0:
                values[name] = column.values[column.codes[row]]
        if is_project:
            values |= {"task_id": rows.video[row] + 1, "subset": subsets[rows.video[row]]}
        pairs = " ".join(f"{name}={quoteattr(str(one))}" for name, one in values.items())
        yield f"  <track {pairs}>\n"


def _box_elements(
    rows: _SortedBoxes, videos: Videos, offsets: Indices, is_keyframe: Mask, attributes: Attributes
) -> Iterator[str]:
    """Yields each box's <box>, followed by one marked `outside` if its track then leaves the view.

    `offsets` holds what is added to the frame numbers of each video.
    """
    steps, last_frames = np.array([(one.step, one[-1]) for one in videos.frames])[rows.video].T
    appears = rows.starts_track | (np.diff(rows.frame, prepend=0) != steps)
    leaves = np.append(appears[1:], True) & (rows.frame < last_frames)
    is_keyframe = is_keyframe | appears
    frames = rows.frame + offsets[rows.video]
    contents = box_contents(rows.boxes, attributes, np.arange(len(rows.boxes)))
    hidden = box_contents(
        _exits(rows.boxes, leaves, is_keyframe), attributes, np.flatnonzero(leaves)
    )
    columns = (one.tolist() for one in (frames, steps, is_keyframe, leaves))
    for frame, step, is_key, is_last, content in zip(*columns, contents, strict=True):
        element = f'    <box frame="{frame}" keyframe="{is_key:d}" outside="0" {content}'
        if is_last:
            element += f'    <box frame="{frame + step}" keyframe="1" outside="1" {next(hidden)}'
        yield element


def _count_distinct(*columns: Array) -> int:
    """Counts the distinct rows that the columns make together."""
    order = np.lexsort(columns)
    return int(np.logical_or.reduce([is_first(column[order]) for column in columns]).sum())


def _is_constant(column: Categorical | None, starts_track: Mask) -> bool:
    """Tells whether a column of boxes, which are sorted by track, changes only between tracks."""
    return column is not None and not (is_first(column.codes) & ~starts_track).any()


def _evenly_spaced(numbers: Indices) -> range:
    """Returns the shortest range that holds all of some sorted frame numbers."""
    return range(numbers[0], numbers[-1] + 1, max(np.gcd.reduce(np.diff(numbers)), 1))


def _offsets(videos: Videos, subsets: list[str]) -> Indices:
    """Returns what to add to each video's frames. A project numbers on within each subset."""
    offsets, frames_before = [], Counter[str]()
    for frames, subset in zip(videos.frames, subsets, strict=True):
        offsets.append(frames_before[subset])
        frames_before[subset] += frames.start + frames.step * len(frames)
    return np.array(offsets)


def _take_keyframes(attributes: Attributes, count: int) -> Mask:
    """Removes the attribute `keyframe`, and returns it. A box that does not say is a keyframe."""
    column = attributes.get("keyframe")
    if column is None or None in map(as_flag, column.values):
        return np.ones(count, bool)
    flags = map_values(attributes.pop("keyframe"), as_flag)
    return np.array([*flags.values, True])[flags.codes]


def _exits(boxes: BoxTable, leaves: Mask, is_keyframe: Mask) -> BoxTable:
    """Returns the boxes with those that `leaves` marks as they lie one frame later, out of view.

    CVAT interpolates up to that hidden box, so after a box that is no keyframe it must lie where
    the movement leads.
    """
    coordinates, rows = boxes.coordinates.copy(), np.flatnonzero(leaves & ~is_keyframe)
    coordinates[rows] += coordinates[rows] - coordinates[rows - 1]
    return replace(boxes, geometry=replace(boxes.geometry, coordinates=coordinates))


def _meta(
    videos: Videos,
    subsets: list[str],
    sizes: list[Mapping[str, float]],
    video_attributes: Attributes,
    labels: str,
) -> str:
    """Returns the <meta> element: a task for one video, or a project with a task for each.

    `subsets`, `sizes` and `video_attributes` have an entry for each video. `labels` is XML.
    """
    tasks = []
    for at, frames in enumerate(videos.frames):
        settings = {
            "id": at + 1,
            "name": xml_text(videos.names[at]),
            "size": len(frames),
            "mode": "interpolation",
            "subset": subsets[at],
            "start_frame": frames[0],
            "stop_frame": frames[-1],
            "frame_filter": f"step={frames.step}" if frames.step > 1 else "",
            "original_size": _elements(sizes[at]) or None,
            "video_attributes": _attribute_elements(video_attributes, at) or None,
        }
        tasks.append(_elements(settings))
    if len(tasks) == 1:
        return f"  <meta><task>{tasks[0]}{labels}</task></meta>\n"
    listed = "".join(f"<task>{task}</task>" for task in tasks)
    return f"  <meta><project><tasks>{listed}</tasks>{labels}</project></meta>\n"


def _attribute_elements(attributes: Attributes, row: int) -> str:
    """Returns an XML element for each attribute that has a value in this row."""
    values = {name: as_list(column.take(np.array([row])))[0] for name, column in attributes.items()}
    return _elements(
        {name: xml_text(as_text(one)) for name, one in values.items() if one is not None}
    )


def _elements(contents: Mapping[str, object]) -> str:
    """Returns an element for each tag whose content, which is already escaped, is not None."""
    return "".join(f"<{tag}>{one}</{tag}>" for tag, one in contents.items() if one is not None)
