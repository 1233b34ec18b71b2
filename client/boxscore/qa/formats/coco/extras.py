"""Reads what tools add to COCO: attributes, tracks, rotation and videos."""

from collections import Counter
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.types import Floats
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.qa.formats.coco.annotations import Collector, as_number
from boxscore.qa.formats.coco.document import Document
from boxscore.qa.formats.frames import cvat_frame_number
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.attributes import attribute_columns
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.columns import encode_values, map_values, unless_empty
from boxscore.qa.model.images import ImageTable


def with_box_extras(boxes: BoxTable, collector: Collector, unread: Counter[str]) -> BoxTable:
    """Adds the attributes and the track ids of the annotations to their boxes.

    CVAT also keeps a box's clockwise rotation, its confidence and its track among the attributes.
    """
    tracks = [collector.kept("track_id"), collector.kept("instance_id")]
    if kept := collector.kept("attributes"):
        values, codes = kept
        records = [dict(one) if isinstance(one, dict) else {} for one in values]
        unread["attributes"] += int(
            np.array([not isinstance(one, dict) and bool(one) for one in values])[codes].sum()
        )
        rotation, score = (_pop_numbers(records, key)[codes] for key in ("rotation", "score"))
        tracks.insert(0, Categorical([one.pop("track_id", None) for one in records], codes))
        boxes = replace(
            boxes,
            geometry=boxes.geometry.rotated_clockwise(np.nan_to_num(rotation)),
            confidence=np.where(np.isnan(boxes.confidence), score, boxes.confidence),
            attributes=attribute_columns([one.items() for one in records], codes, unread),
        )
    found = (unless_empty(map_values(one, _track_id)) for one in tracks if one)
    return replace(boxes, track=next(filter(None, found), None))


def image_names(document: Document) -> list[str | int | None]:
    """Returns the name of each image's file, under whichever key holds it, or None."""
    names = [one.file_name for one in document.images]
    extras = document.image_extras
    for key in sorted(extras, key=lambda key: "url" in key) if not all(names) else ():
        values = [one if isinstance(one, str) else None for one in extras[key].decoded()]
        is_name = key in ("filename", "coco_url") or IMAGE_SUFFIX.search(
            next(filter(None, values), "")
        )
        if is_name and not all(names):
            names = [name or value for name, value in zip(names, values, strict=True)]
            del extras[key]
    return names


def with_image_extras(
    images: ImageTable, document: Document, has_tracks: bool, unread: Counter[str]
) -> ImageTable:
    """Adds each image's video, frame, split and attributes, taking their keys from the document."""

    def take(kind: type | tuple[type, ...], *keys: str) -> Categorical | None:
        """Takes the first of the keys whose values are all of one kind."""
        for key in filter(document.image_extras.__contains__, keys):
            values = document.image_extras[key].decoded()
            if all(one is None or isinstance(one, kind) for one in values):
                del document.image_extras[key]
                return Categorical(values, np.arange(len(values)))
        return None

    video, frame = take((int, str), "video_id"), take(int, "frame_id", "frame_index")
    if frame is None and has_tracks:  # CVAT's export says only through names that it is of a video.
        frame = encode_values(list(map(cvat_frame_number, images.name)))
    names = _video_names(document) if video else {}
    split, described = take(str, "split"), take(dict, "attributes")
    split = split and map_values(split, lambda word: word and split_named(word))
    records = [(one or {}).items() for one in described.values] if described else []
    return replace(
        images,
        sequence=unless_empty(
            video and map_values(video, lambda id: None if id is None else names.get(id, str(id)))
        ),
        frame=unless_empty(frame and map_values(frame, lambda number: number)),
        split=unless_empty(split),
        attributes=attribute_columns(records, np.arange(len(records)), unread),
    )


def count_unread_keys(document: Document) -> Counter[str]:
    """Counts the values under the keys of the file, its images and its categories that are left."""
    unread = Counter(
        {key: _count_entries(msgspec.json.decode(one)) for key, one in document.rest.items()}
    )
    for owner, extras in (
        ("images", document.image_extras),
        ("categories", document.category_extras),
    ):
        unread.update({f"{owner}.{key}": one.count_present() for key, one in extras.items()})
    return unread


def _video_names(document: Document) -> dict[object, str]:
    """Takes the list of videos from the document, and returns each one's name by its id."""
    videos = msgspec.json.decode(document.rest.pop("videos", b"[]"))
    entries = [one for one in videos if isinstance(one, dict)] if isinstance(videos, list) else []
    return {
        one["id"]: str(one.get("name") or one.get("file_name") or one["id"])
        for one in entries
        if isinstance(one.get("id"), int | str)
    }


def _count_entries(value: Any) -> int:
    """Counts the items of a list, or 1 for another value, leaving out those that say nothing."""
    items = value if isinstance(value, list) else [value]
    return sum(any(one.values()) if isinstance(one, dict) else bool(one) for one in items)


def _pop_numbers(records: list[dict[str, Any]], key: str) -> Floats:
    """Removes the key from each record in which it holds a number, and returns those, or NaN."""
    numbers = np.array([as_number(one.get(key)) for one in records])
    for at in np.flatnonzero(~np.isnan(numbers)).tolist():
        del records[at][key]
    return numbers


def _track_id(value: object) -> int | str | None:
    """Reads a track id. Tools write −1 for a box that is in no track."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, int | str) and value not in (-1, "") else None
