"""Reads what tools add to COCO: attributes, tracks, rotation and videos."""

from collections import Counter
from dataclasses import replace
from itertools import repeat
from operator import contains
from typing import Any

import msgspec
import numpy as np

from boxscore.core.columns import Categorical, encode_values
from boxscore.core.types import Floats
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.qa.formats.coco.annotations import Collector, as_number
from boxscore.qa.formats.coco.document import Document
from boxscore.qa.formats.frames import cvat_frame_number
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.attribute_tables import columns_of_records
from boxscore.qa.model.attributes import as_flag, track_id_of
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.columns import map_values, unless_empty
from boxscore.qa.model.images import ImageTable


def with_box_extras(boxes: BoxTable, collector: Collector, unread: Counter[str]) -> BoxTable:
    """Adds the attributes, the track ids and the `ignore` flags of the annotations to their boxes.

    CVAT also keeps a box's clockwise rotation, its confidence and its track among the attributes.
    """
    tracks = {key: collector.kept(key) for key in ("track_id", "instance_id")}
    if kept := collector.kept("attributes"):
        values, codes = kept
        records = [one if type(one) is dict else {} for one in values]
        is_unreadable = np.array([type(one) is not dict and bool(one) for one in values])
        unread["attributes"] += int(is_unreadable[codes].sum())
        rotation, score = (_pop_numbers(records, key)[codes] for key in ("rotation", "score"))
        if any(map(contains, records, repeat("track_id"))):
            of_cvat = Categorical([one.pop("track_id", None) for one in records], codes)
            tracks = {"attributes.track_id": of_cvat, **tracks}
        boxes = replace(
            boxes,
            geometry=boxes.geometry.rotated_clockwise(np.nan_to_num(rotation)),
            confidence=np.where(np.isnan(boxes.confidence), score, boxes.confidence),
            attributes=columns_of_records(records, codes, unread),
        )
    if kept := collector.kept("ignore"):
        flags = [one is not None and as_flag(one) for one in kept.values]
        unread["ignore"] += int(np.array([one is None for one in flags])[kept.codes].sum())
        is_optional = np.array(flags, bool)[kept.codes]
        boxes = replace(boxes, is_optional=is_optional if is_optional.any() else None)
    for key, column in tracks.items():
        ids = unless_empty(column and map_values(column, track_id_of))
        if ids and boxes.track:
            unread[key] += ids.count_present()
        elif ids:
            boxes = replace(boxes, track=ids)
    return boxes


def image_names(document: Document) -> list[str | int | None]:
    """Returns the name of each image's file, under whichever key holds it, or None.

    A key that supplies names is removed from the document's extras. URLs are tried last.
    """
    names = [one.file_name for one in document.images]
    extras = document.image_extras
    for key in sorted(extras, key=lambda key: "url" in key):
        if all(names):
            break
        values = [one if isinstance(one, str) else None for one in extras[key].decoded()]
        first_value = next(filter(None, values), "")
        if key in ("filename", "coco_url") or IMAGE_SUFFIX.search(first_value):
            names = [name or value for name, value in zip(names, values, strict=True)]
            del extras[key]
    return names


def with_image_extras(
    images: ImageTable, document: Document, has_tracks: bool, unread: Counter[str]
) -> ImageTable:
    """Adds each image's video, frame, split and attributes, taking their keys from the document."""
    video = _take_image_key(document, (int, str), "video_id")
    if video:
        names = _video_names(document, unread)
        video = map_values(video, lambda id: None if id is None else names.get(id, str(id)))

    frame = _take_image_key(document, int, "frame_id", "frame_index")
    if frame:
        frame = encode_values(list(frame.values))
    elif has_tracks:  # Only the image names show that CVAT's export is of a video.
        frame = encode_values(list(map(cvat_frame_number, images.name)))

    split = _take_image_key(document, str, "split")
    if split:
        given = sum(map(bool, split.values))
        split = map_values(split, lambda word: split_named(word) if word else None)
        unread["images.split"] += given - split.count_present()

    attributes = _take_image_key(document, dict, "attributes")
    records = [one or {} for one in attributes.values] if attributes else []
    return replace(
        images,
        sequence=unless_empty(video),
        frame=unless_empty(frame),
        split=unless_empty(split),
        attributes=columns_of_records(records, np.arange(len(records)), unread),
    )


def count_unread_keys(document: Document) -> Counter[str]:
    """Counts the values under the keys of the file, its images and its categories that are left."""
    unread = Counter(
        {key: _count_entries(msgspec.json.decode(one)) for key, one in document.rest.items()}
    )
    owners = {"images": document.image_extras, "categories": document.category_extras}
    for owner, extras in owners.items():
        unread.update({f"{owner}.{key}": one.count_present() for key, one in extras.items()})
    return unread


def _take_image_key(
    document: Document, kind: type | tuple[type, ...], *keys: str
) -> Categorical | None:
    """Removes from the images the first of the keys whose values are all null or of type `kind`.

    Returns its values, one for each image and not yet distinct, or None if no key fits.
    """
    extras = document.image_extras
    for key in keys:
        if key not in extras:
            continue
        # pandas and some JSON writers turn every integer into a float such as 1.0.
        decoded = extras[key].decoded()
        values = [int(one) if type(one) is float and one.is_integer() else one for one in decoded]
        if all(one is None or isinstance(one, kind) for one in values):
            del extras[key]
            return Categorical(values, np.arange(len(values)))
    return None


def _video_names(document: Document, unread: Counter[str]) -> dict[object, str]:
    """Takes the list of videos from the document, and returns each one's name by its id."""
    videos = msgspec.json.decode(document.rest.pop("videos", b"[]"))
    entries = [one for one in videos if isinstance(one, dict)] if isinstance(videos, list) else []
    keys = (key for one in entries for key, value in one.items() if value)
    unread.update(f"videos.{key}" for key in keys if key not in ("id", "name", "file_name"))
    return {
        one["id"]: str(one.get("name") or one.get("file_name") or one["id"])
        for one in entries
        if isinstance(one.get("id"), int | float | str)
    }


def _count_entries(value: Any) -> int:
    """Counts the items of a list, or 1 for another value, leaving out those that say nothing."""
    items = value if isinstance(value, list) else [value]
    return sum(any(one.values()) if isinstance(one, dict) else bool(one) for one in items)


def _pop_numbers(records: list[dict[str, Any]], key: str) -> Floats:
    """Removes the key from each record in which it holds a number, and returns those, or NaN."""
    if not any(map(contains, records, repeat(key))):
        return np.full(len(records), np.nan)
    numbers = np.array([as_number(one.get(key)) for one in records])
    for at in np.flatnonzero(~np.isnan(numbers)).tolist():
        del records[at][key]
    return numbers
