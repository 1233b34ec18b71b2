"""Reads "CVAT for images 1.1" and "CVAT for video 1.1", of a job, a task or a project."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, as_list, encode_names, encode_values
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.wording import counted
from boxscore.errors import AnnotationError
from boxscore.parsing.xml_documents import Element, stream
from boxscore.qa.formats.cvat.boxes import CvatBoxes, add_box, owner_values
from boxscore.qa.formats.cvat.folding import CannotFoldError, folded
from boxscore.qa.formats.cvat.tracks import EDGES, Tracks
from boxscore.qa.formats.cvat.videos import Video, videos_of
from boxscore.qa.formats.frames import cvat_frame_name, cvat_frame_number
from boxscore.qa.formats.keyframes import Filling
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.attribute_tables import columns_of_records
from boxscore.qa.model.columns import map_values, unless_empty
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.tasks import CvatFrame

_PARSED_TAGS = ("image", "meta", "tag", "track")

_ImageTag = tuple[str, str, str | None]
"""CVAT's number for an image or a frame as text, its subset, and the id of its task."""


class _Export(NamedTuple):
    """Everything that was collected from one XML file."""

    found: CvatBoxes
    """All boxes, and the images of an export for images."""
    images: list[_ImageTag]
    """The <image> elements, of which an export for video has none."""
    tracks: Tracks
    videos: dict[str | None, Video]
    """The tasks, by id."""
    classes: list[str]
    """The names of the declared labels."""
    input_types: dict[str, str]
    """The declared type of each attribute, such as "checkbox", by its name."""


def read(source: Source, only_keyframes: bool = False) -> Dataset:
    """Reads one CVAT XML file, of either images or video tracks.

    `only_keyframes` states that the tracks are to be interpolated, which is otherwise inferred.
    """
    export = None
    # An error is left to the second attempt, which has the right line numbers.
    with suppress(CannotFoldError, AnnotationError):
        export = _parse(source, is_folded=True)
    export = export or _parse(source, is_folded=False)
    found, images, tracks, videos, classes, input_types = export
    tracks.only_keyframes = only_keyframes
    if images and len(tracks):
        raise AnnotationError(f"{source}: holds both images and tracks; export it as one kind")
    if not images and (len(tracks) or any(one.size[0] for one in videos.values())):
        return _as_videos(export, str(source))
    numbers, attributes = found.take_numbers(), found.take_attributes(input_types)
    dataset = found.build(str(source), "cvat", numbers, attributes, classes)
    return _with_image_columns(dataset, images, videos)


def _as_videos(export: _Export, source: str) -> Dataset:
    """Makes a set with an image for each frame, from an export of tracks."""
    found, images, tracks, videos, classes, input_types = export
    frames = tracks.frames(list(videos.values()))
    ends = frames.image_of_box.searchsorted(np.arange(len(frames.numbers)), "right")
    for video, number, end in zip(frames.videos, frames.numbers, ends.tolist(), strict=True):
        found.add_image(cvat_frame_name(number), *video.size, end)
        images.append((str(number), video.subset, video.task_id))

    order, filling, notes = frames.element_of_box, frames.filling, []
    numbers, attributes = found.take_numbers(tracks.place), found.take_attributes(input_types)
    numbers = _interpolated(numbers, filling) if filling else numbers[order]
    attributes = {
        name: (tracks.carried_on(column) if filling else column).take(order)
        for name, column in attributes.items()
    }
    if filling and (is_added := filling.share > 0).any():
        if "keyframe" not in input_types:
            attributes["keyframe"] = _keyframe_flags(attributes.get("keyframe"), is_added)
        added = counted(int(is_added.sum()), "box")
        notes.append(f"Its tracks hold only keyframes, so CVAT's interpolation added {added}.")
    if tracks.deleted_frames:
        left_out = counted(tracks.deleted_frames, "frame")
        notes.append(f"Left out {left_out} that every track skips, as it does a deleted frame.")

    dataset = replace(found.build(source, "cvat", numbers, attributes, classes, order), notes=notes)
    if len(tracks):
        # An attribute called track_id was read as the track, but here the <track> decides.
        own_ids = {"original_track_id": dataset.boxes.track} if dataset.boxes.track else {}
        attributes = dataset.boxes.attributes | own_ids
        dataset = dataset.with_boxes(track=tracks.ids().take(order), attributes=attributes)
    return _with_image_columns(dataset, images, videos, are_frames=True)


def _interpolated(keyframes: Floats, filling: Filling) -> Floats:
    """Returns the N×6 edges, angle and confidence of every box, from those of the keyframes."""
    numbers = keyframes[filling.before]
    for edge in range(4):
        numbers[:, edge] = filling.interpolated(keyframes[:, edge])
    angles = filling.interpolated(keyframes[:, 4], turns_by_shortest_arc=True)
    numbers[:, 4] = np.where(filling.share > 0, angles % 360, angles)
    return numbers


def _keyframe_flags(stated: Categorical | None, is_added: Mask) -> Categorical:
    """Marks as keyframes the boxes that interpolation did not add, unless the file says not."""
    is_keyframe = ~is_added
    if stated:
        is_keyframe &= np.array([one is not False for one in (*stated.values, True)])[stated.codes]
    return Categorical([False, True], is_keyframe.astype(np.int8))


def _parse(source: Source, is_folded: bool) -> _Export:
    """Collects a file's images, tracks, tasks and labels in one pass over its XML."""
    found: CvatBoxes = CvatBoxes(
        (*EDGES, "rotation", "score"),
        lambda image: f"{source}, image {found.images[image]!r}",
        is_folded=is_folded,
    )
    classes: dict[str, None] = {}
    input_types: dict[str, str] = {}
    images: list[_ImageTag] = []
    videos = videos_of(None, source)
    tracks = Tracks(str(source))
    for element in _parsed_elements(source, is_folded):
        tag = element.tag
        if tag == "image":
            _add_image(element, found, source)
            images.append(
                (element.get("id", ""), element.get("subset", ""), element.get("task_id"))
            )
        elif tag == "meta":
            videos = videos_of(element, source)
            for label in element.iterfind(".//labels/*"):
                classes[label.findtext("name", "")] = None
                for one in label.iter("attribute"):
                    input_types.setdefault(one.findtext("name", ""), one.findtext("input_type", ""))
        elif tag == "tag" and element.get("frame") is not None:
            found.skipped[tag] += 1  # The tags of an <image> are counted with its other shapes.
        elif tag == "track":
            of_track = owner_values(element)
            for box in tracks.add(element, videos, found.skipped):
                add_box(box, found, of_track)
            found.pack()
    return _Export(found, images, tracks, videos, list(classes), input_types)


def _parsed_elements(source: Source, is_folded: bool) -> Iterator[Element]:
    """Yields the elements with one of the _PARSED_TAGS, even if a script wrapped them in others."""
    chunks = folded(source.chunks()) if is_folded else source.chunks()
    for child in stream(chunks, str(source), "annotations"):
        yield from (child,) if child.tag in _PARSED_TAGS else list(child.iter(*_PARSED_TAGS))


def _with_image_columns(
    dataset: Dataset,
    images: list[_ImageTag],
    videos: dict[str | None, Video],
    are_frames: bool = False,
) -> Dataset:
    """Adds each image's frame, split and video, and makes a project's image names distinct.

    Args:
        dataset: The set as built from the boxes.
        images: The id, the subset and the task's id of each image.
        videos: The tasks of the export, by id.
        are_frames: Whether the images are known to be frames, whatever their tasks say.
    """
    if not images:
        return dataset
    ids, subsets, task_ids = zip(*images, strict=True)
    default = next(iter(videos.values()))
    distinct_ids, task_of_image = encode_names(task_ids)
    tasks = [videos.get(id, default) for id in distinct_ids]
    subset = map_values(Categorical(*encode_names(subsets)), lambda name: name or default.subset)
    frames = [CvatFrame(int(id)) if re.fullmatch("[0-9]{1,18}", id) else None for id in ids]
    split = map_values(subset, split_named)
    dataset = dataset.with_images(task=np.array(frames, object), split=unless_empty(split))
    if are_frames or any(one.is_video for one in tasks):
        dataset = _with_video_columns(dataset, tasks, task_of_image)
    task_names = [tasks[at].name for at in task_of_image.tolist()]
    dataset = _with_distinct_names(dataset, as_list(subset), task_names)
    other_subsets = map_values(subset, lambda one: None if _is_usual_subset(one) else one)
    unread = add_counts([dataset.unread, {"subset": other_subsets.count_present()}])
    return replace(dataset, unread=unread)


def _with_video_columns(dataset: Dataset, tasks: list[Video], task_of_image: Indices) -> Dataset:
    """Gives each image its task's attributes, and a video and a frame if its name is a frame's."""
    video_of_image = [tasks[at] for at in task_of_image.tolist()]
    exported_numbers = map(cvat_frame_number, dataset.images.name)
    numbers = [
        None if number is None else number - video.offset
        for video, number in zip(video_of_image, exported_numbers, strict=True)
    ]
    sequences = [
        None if number is None else video.name
        for video, number in zip(video_of_image, numbers, strict=True)
    ]
    return dataset.with_images(
        sequence=unless_empty(encode_values(sequences)),
        frame=unless_empty(encode_values(numbers)),
        video_file=unless_empty(encode_values([one.file for one in tasks]).take(task_of_image)),
        attributes=columns_of_records(
            [dict(one.attributes) for one in tasks], task_of_image, Counter()
        ),
    )


def _with_distinct_names(dataset: Dataset, subsets: list[str], task_names: list[str]) -> Dataset:
    """Puts each image's subset or task before its name, if that tells more images apart.

    The subsets or tasks of a project may reuse names. Its export has a folder for each subset.
    """
    names = dataset.images.name
    for folders in (subsets, task_names):
        longer = list(map("{}/{}".format, folders, names))
        if all(folders) and len(set(longer)) > len(set(dataset.images.name)):
            dataset = dataset.with_images(name=longer)
    return dataset


def _is_usual_subset(name: str) -> bool:
    """Tells whether a CVAT subset's name is empty, "default", or that of a split."""
    return name in ("", "default") or bool(split_named(name))


def _add_image(image: Element, found: CvatBoxes, source: Source) -> None:
    """Adds one <image> and its boxes to `found`, and counts its other shapes as skipped."""
    if not (name := image.get("name")):
        raise AnnotationError(f"{source}, image {len(found.images) + 1}: it has no name")
    for shape in image:
        if shape.tag == "box":
            add_box(shape, found)
        else:
            found.skipped[shape.tag] += 1
    found.add_image(name, image.get("width"), image.get("height"), len(found.labels))
