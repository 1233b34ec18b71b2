"""Writes "CVAT for video 1.1": a task for one video, or a project for several."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import numpy as np

from boxscore.core.columns import Categorical, as_list
from boxscore.core.runs import is_first
from boxscore.core.sorting import distinct
from boxscore.core.types import Array, Indices, Mask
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
from boxscore.qa.model.attributes import Attributes, as_flag, as_text
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.columns import map_values
from boxscore.qa.model.dataset import Dataset

_NUMBERED_FILE = re.compile(r"(?:^|/)(\d{1,9})(?:\.\w+)?$")
_XML_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


class Videos(NamedTuple):
    """How the images of a set lie in CVAT's tasks."""

    names: list[str]
    """The name of each video."""
    frames: list[range]
    """The numbers of each video's frames."""
    video_of_image: Indices
    frame_of_image: Indices
    """Each image's number in its video, counted from 0 as CVAT does."""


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
    """Writes a <track> for each track, with its boxes and these attributes of theirs."""
    boxes, images = dataset.boxes, dataset.images
    assert boxes.track is not None
    first_image = np.unique(videos.video_of_image, return_index=True)[1]
    splits = as_list(images.split.take(first_image)) if images.split else [None] * len(first_image)
    subsets = [SUBSETS[split] for split in splits]
    video, frame = videos.video_of_image[boxes.image], videos.frame_of_image[boxes.image]
    ids = boxes.track.values
    rank = np.argsort(sorted(range(len(ids)), key=lambda at: (isinstance(ids[at], str), ids[at])))
    rows = np.lexsort([frame, rank[boxes.track.codes], video])
    boxes = replace(boxes, attributes=attributes).take(rows)
    video, frame = video[rows], frame[rows]
    assert boxes.track is not None
    starts_track = is_first(video << 32 | boxes.track.codes)

    step, last = np.array([(one.step, one[-1]) for one in videos.frames])[video].T
    starts_run = starts_track | (np.diff(frame, prepend=0) != step)
    leaves = np.append(starts_run[1:], True) & (frame < last)
    frame = frame + _offsets(videos, subsets)[video]
    own = dict(boxes.attributes)
    is_keyframe = starts_run | _keyframes(own, len(boxes))
    of_track = {
        name: own.pop(name)
        for name in ("source", "group_id")
        if _is_constant(own.get(name), starts_track)
        and all(built_in_text(name, value) for value in own[name].values)
    }

    contents = box_contents(boxes, own, np.arange(len(boxes)))
    exits = box_contents(_exits(boxes, leaves, is_keyframe), own, np.flatnonzero(leaves))
    elements = (
        f'    <box frame="{at}" keyframe="{key:d}" outside="0" {content}'
        + (f'    <box frame="{at + gap}" keyframe="1" outside="1" {next(exits)}' if is_last else "")
        for at, gap, key, is_last, content in zip(
            *(one.tolist() for one in (frame, step, is_keyframe, leaves)), contents, strict=True
        )
    )
    described = {
        name: column.take(first_image)
        for name, column in images.attributes.items()
        if _XML_NAME.fullmatch(name)
        and _count_distinct(videos.video_of_image, column.codes) == len(first_image)
    }
    is_project = len(videos.names) > 1
    starts = np.flatnonzero(starts_track)
    with whole_file(path, "utf-8") as file:
        labels = labels_element(replace(dataset, boxes=boxes), own, is_video=True)
        sizes = list(known_sizes(replace(dataset, images=images.take(first_image))))
        file.write(OPENING + _meta(videos, subsets, sizes, described, labels))
        for row, count in zip(
            starts.tolist(), np.diff(starts, append=len(boxes)).tolist(), strict=True
        ):
            values = {"id": boxes.track.values[boxes.track.codes[row]]}
            values["label"] = dataset.classes.names[boxes.label[row]]
            values |= {
                name: one.values[one.codes[row]]
                for name, one in of_track.items()
                if one.codes[row] >= 0
            }
            values |= (
                {"task_id": video[row] + 1, "subset": subsets[video[row]]} if is_project else {}
            )
            opening = " ".join(f"{name}={quoteattr(str(one))}" for name, one in values.items())
            file.write(f"  <track {opening}>\n{''.join(islice(elements, count))}  </track>\n")
        file.write(CLOSING)
    renamed = sum(
        cvat_frame_number(name) != at
        for name, at in zip(
            images.name,
            (videos.frame_of_image + _offsets(videos, subsets)[videos.video_of_image]).tolist(),
            strict=True,
        )
    )
    return Written(
        ["sequences", "frames", *attribute_keys(described, "images.")],
        lost={"image names": renamed},
    )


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


def _keyframes(attributes: Attributes, count: int) -> Mask:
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
    described: Attributes,
    labels: str,
) -> str:
    """Returns <meta>. `described` holds the attributes of whole videos, with a row for each."""
    tasks = []
    for at, (name, frames, subset, size) in enumerate(
        zip(videos.names, videos.frames, subsets, sizes, strict=True)
    ):
        values = {key: as_list(column.take(np.array([at])))[0] for key, column in described.items()}
        settings = {
            "id": at + 1,
            "name": xml_text(name),
            "size": len(frames),
            "mode": "interpolation",
            "subset": subset,
            "start_frame": frames[0],
            "stop_frame": frames[-1],
            "frame_filter": f"step={frames.step}" if frames.step > 1 else "",
            "original_size": _elements(size) or None,
            "video_attributes": _elements(
                {
                    key: None if one is None else xml_text(as_text(one))
                    for key, one in values.items()
                }
            )
            or None,
        }
        tasks.append(_elements(settings))
    if len(tasks) == 1:
        return f"  <meta><task>{tasks[0]}{labels}</task></meta>\n"
    listed = "".join(f"<task>{task}</task>" for task in tasks)
    return f"  <meta><project><tasks>{listed}</tasks>{labels}</project></meta>\n"


def _elements(contents: Mapping[str, object]) -> str:
    """Returns an element for each tag whose content, which is already escaped, is not None."""
    return "".join(f"<{tag}>{one}</{tag}>" for tag, one in contents.items() if one is not None)
