"""Edits a COCO data set or results list."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from boxscore.qa.editing.changes import (
    LACKS_MASK,
    MASK_NO_LONGER_FITS,
    Box,
    Change,
    Contents,
    Edit,
    Label,
    NewImage,
)
from boxscore.qa.editing.formats.single_file import edit_single_file
from boxscore.qa.editing.text.json_text import JsonText, Node
from boxscore.qa.editing.text.splices import plain_number
from boxscore.qa.formats.coco.annotations import as_number
from boxscore.qa.formats.coco.document import decode_document
from boxscore.qa.model.attributes import integer_or_text
from boxscore.qa.model.geometry import Geometry


def edit(job: Edit) -> Contents:
    """Returns the edited JSON file."""
    return edit_single_file(job, _Editor)


class _Editor:
    """A COCO file that is being edited."""

    def __init__(self, job: Edit) -> None:
        self._dataset, self._remarks = job.dataset, job.remarks
        self._annotator_field = job.source.annotator_field
        self._document = JsonText(job.source.data, str(job.source))
        self._root, boxes = self._document.root, job.dataset.boxes
        self._is_results = self._root.is_list or (not job.dataset.lists_images and len(boxes) > 0)
        self._positions, ids = np.arange(len(boxes)), boxes.ids
        """The index in the file's list of each of the set's boxes."""
        if job.dataset.skipped:
            columns = decode_document(job.source).annotations.finish()
            self._positions, ids = np.flatnonzero(columns.has_box), columns.id
        self._free_ids = _free_ids(ids.tolist())
        self._model: dict[str, Any] = self._annotation(0).value if len(boxes) else {}
        """An annotation of the file, whose keys a new one gets."""
        self._added: dict[str, list[Any]] = {"images": [], "annotations": [], "categories": []}
        self._new_images: dict[tuple[NewImage, str | None], Any] = {}
        self.holds_rotation = (
            boxes.geometry.is_rotated
            or "rbox" in self._model
            or "rotation" in _attributes_in(self._model)
        )

    def encoded(self) -> bytes:
        """Returns the content of the edited file."""
        if self._root.is_list:
            for annotation in self._added["annotations"]:
                self._root.append(annotation)
        else:
            for key, entries in self._added.items():
                self._root.extend(key, entries)
        return self._document.encoded()

    def alter(self, row: int, change: Change) -> None:
        """Removes or changes the annotation of the box in this row of the set."""
        if change.is_removed:
            self._annotations.remove(int(self._positions[row]))
            return
        node, attributes = self._annotation(row), dict(change.attributes)
        old = node.value
        if change.label:
            node.set("category_id", self._category_id(change.label))
        if box := change.box:
            placed = _placement(box, old)
            if _has_area_of_box(old):
                placed["area"] = _area(box)
            for key, value in placed.items():
                node.set(key, value)
            if "rbox" not in old and (box.degrees or "rotation" in _attributes_in(old)):
                attributes["rotation"] = plain_number(box.degrees)
            self._remarks[MASK_NO_LONGER_FITS] += bool(
                old.get("segmentation") or old.get("keypoints")
            )
        if isinstance(old.get("attributes"), dict):
            for name, value in attributes.items():
                if value is not None:
                    node["attributes"].set(name, value)
                elif name in node["attributes"]:
                    node["attributes"].remove(name)
        elif given := {name: value for name, value in attributes.items() if value is not None}:
            node.set("attributes", given)

    def add(self, change: Change) -> None:
        """Adds an annotation that has the keys of the file's others, as far as they are known."""
        model, box = self._model, change.box
        assert box is not None
        assert change.label is not None
        if (new := self._image_keys(change)) is None:
            change.obstacle = "the results list lacks the image, and the findings lack its id"
            return
        is_first = not model and not self._is_results
        if "id" in model or is_first:
            new["id"] = _typed_like(next(self._free_ids), model.get("id"))
        new |= {"category_id": self._category_id(change.label), **_placement(box, model)}
        usual = {
            "area": _area(box),
            "iscrowd": False if isinstance(model.get("iscrowd"), bool) else 0,
        }
        new |= {key: value for key, value in usual.items() if key in model or is_first}
        empty = {"segmentation": [], "keypoints": [0] * len(model.get("keypoints") or ())}
        new |= {key: value for key, value in (empty | {"num_keypoints": 0}).items() if key in model}
        self._remarks[LACKS_MASK] += bool(model.get("segmentation") or model.get("keypoints"))

        attributes, modelled = dict(change.attributes), _attributes_in(model)
        if "rbox" not in model and (box.degrees or "rotation" in modelled):
            attributes["rotation"] = plain_number(box.degrees)
        if change.confidence is not None or (self._is_results and not model):
            key = "confidence" if "confidence" in model and "score" not in model else "score"
            (attributes if "score" in modelled else new)[key] = float(change.confidence or 1)
        if change.track is not None:
            tracked = self._first_tracked
            key = "instance_id" if tracked.get("track_id") is None else "track_id"
            if "track_id" in _attributes_in(tracked):
                attributes["track_id"] = change.track
            else:
                new[key] = change.track
        if attributes or isinstance(model.get("attributes"), dict):
            new["attributes"] = attributes
        if self._annotator_field in (work := self._work_of(change.annotator)[0]):
            new[str(self._annotator_field)] = work[str(self._annotator_field)]
        self._added["annotations"].append({key: new[key] for key in model if key in new} | new)

    @cached_property
    def _annotations(self) -> Node:
        """The file's list of annotations."""
        return self._root if self._root.is_list else self._root["annotations"]

    def _annotation(self, row: int) -> Node:
        """Returns the annotation of the box in this row of the set."""
        return self._annotations[int(self._positions[row])]

    @cached_property
    def _first_tracked(self) -> Any:
        """The first annotation that has a track id."""
        assert self._dataset.boxes.track is not None
        return self._annotation(int((self._dataset.boxes.track.codes >= 0).argmax())).value

    @cached_property
    def _images(self) -> list[dict[str, Any]]:
        """The file's list of images."""
        return self._root.get("images") or []

    @cached_property
    def _first_boxes(self) -> dict[int, int]:
        """The row of the first box on each image that has any."""
        images, rows = np.unique(self._dataset.boxes.image, return_index=True)
        return dict(zip(images.tolist(), rows.tolist(), strict=True))

    @cached_property
    def _works(self) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
        """An annotation and an image of each annotator, which show how the file names them."""
        works, drawn_by = {}, self._dataset.boxes.annotator
        for index, author in enumerate(self._dataset.authors):
            rows = np.flatnonzero(drawn_by == index)[:1].tolist()
            image = self._images[author.images[0]] if self._images else {}
            works[author.name] = self._annotation(rows[0]).value if rows else {}, image
        return works

    def _work_of(self, annotator: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
        """Returns an annotation and an image of an annotator, which are empty for nobody."""
        return self._works.get(annotator or "", ({}, {}))

    def _image_keys(self, change: Change) -> dict[str, Any] | None:
        """Returns the keys that tie a new annotation to its image, which is added if need be."""
        image, model = change.image, self._model
        if not self._is_results:
            id = (
                self._images[image]["id"]
                if isinstance(image, int)
                else self._add_image(image, change)
            )
            return {"image_id": id}
        if isinstance(image, int):
            beside = self._annotation(self._first_boxes[image]).value
            return {key: beside[key] for key in ("image_id", "file_name") if key in beside}
        # Ultralytics uses the stem of the file's name as its id.
        path, own_id = PurePosixPath(image.name), str(model.get("image_id", ""))
        is_stem, id = bool(model) and not image.is_known_by_id, image.coco_id
        if "file_name" in model:
            is_stem = PurePosixPath(str(model["file_name"])).stem.lstrip("0") == own_id.lstrip("0")
        if is_stem:
            id = path.name if PurePosixPath(own_id).suffix == path.suffix else path.stem
            id = id.lstrip("0") or "0" if id.isdecimal() and own_id.isdecimal() else id
        if id is None:
            return None
        named = {"file_name": path.name} if "file_name" in model else {}
        return {"image_id": _typed_like(integer_or_text(id), model.get("image_id")), **named}

    def _add_image(self, image: NewImage, change: Change) -> Any:
        """Returns the id of a new image, which is added when it is first asked for."""
        signed, field = self._work_of(change.annotator)[1], self._annotator_field or ""
        key = image, change.annotator if field in signed else None
        if key not in self._new_images:
            model = self._images[0] if self._images else {}
            new: dict[str, Any] = {"id": _typed_like(self._new_image_id(image), model.get("id"))}
            new |= {"file_name": image.name} if self._dataset.has_image_names else {}
            new |= zip(("width", "height"), map(plain_number, change.size or ()), strict=False)
            new |= {field: signed[field]} if field in signed else {}
            videos = {one.get("name") or one.get("file_name"): one["id"] for one in self._videos}
            if image.sequence in videos and image.frame is not None:
                frame = "frame_index" if "frame_index" in model else "frame_id"
                new |= {"video_id": videos[image.sequence], frame: image.frame}
            self._added["images"].append(new)
            self._new_images[key] = new["id"]
        return self._new_images[key]

    def _new_image_id(self, image: NewImage) -> int | str:
        """Returns the reference's id for an image, which a results list goes by, if it is free."""
        id = image.coco_id
        while id is None or id in self._image_ids:
            id = str(next(self._free_image_ids))
        self._image_ids.add(id)
        return integer_or_text(id)

    @cached_property
    def _image_ids(self) -> set[str]:
        """The ids of all images so far, as text."""
        return {str(one["id"]) for one in self._images}

    @cached_property
    def _videos(self) -> list[dict[str, Any]]:
        """The entries of the file's list of videos."""
        videos = self._root.get("videos")
        entries = videos if isinstance(videos, list) else []
        return [one for one in entries if isinstance(one, dict) and "id" in one]

    @cached_property
    def _free_image_ids(self) -> Iterator[int]:
        """The ids that new images get."""
        return _free_ids(one["id"] for one in self._images)

    @cached_property
    def _categories(self) -> list[dict[str, Any]]:
        """The file's list of categories, and then those that have been added."""
        return self._root.get("categories") or []

    @cached_property
    def _category_ids(self) -> dict[str, Any]:
        """The id of each category by its name, or by that id as text if it has none."""
        classes = self._dataset.classes
        pairs = zip(classes.names, (one["id"] for one in self._categories), strict=False)
        return dict(list(pairs)[classes.has_root :][::-1])

    def _category_id(self, label: Label) -> Any:
        """Returns the id of a class, and adds the class to the file's list if it lacks it."""
        classes, categories = self._dataset.classes, self._categories
        if label.name in self._category_ids:
            return self._category_ids[label.name]
        if not categories and label.number is not None:
            return _typed_like(label.number, self._model.get("category_id"))
        model = categories[-1] if categories else {}
        id = next(_free_ids(one["id"] for one in categories))
        new = {"id": _typed_like(id, model.get("id")), "name": label.name}
        if not classes.has_names and label.number is not None:
            new = {"id": _typed_like(label.number, model.get("id"))}
        if "supercategory" in model:
            new["supercategory"] = model["supercategory"] if classes.has_root else ""
        categories.append(new)
        self._added["categories"].append(new)
        self._category_ids[label.name] = new["id"]
        return new["id"]


def _placement(box: Box, model: dict[str, Any]) -> dict[str, Any]:
    """Returns the keys that say where a box is, for an annotation like the `model`."""
    placed = {"bbox": box.in_format("xywh")} if "bbox" in model or "rbox" not in model else {}
    numbers: dict[str, Iterable[float]] = dict(placed)
    if "rbox" in model:  # Ultralytics' oriented box, with its corners.
        centred = box.in_format("cxcywh")
        numbers["rbox"] = *centred, math.radians(box.degrees)
        if "poly" in model:
            rotated = Geometry.of(np.array([[*centred, -box.degrees]]), "cxcywhr")
            numbers["poly"] = rotated.corner_points().ravel().tolist()
    return {key: list(map(plain_number, own)) for key, own in numbers.items()}


def _area(box: Box) -> float:
    """Returns the area of a box."""
    return plain_number(math.prod(box.in_format("xywh")[2:]))


def _has_area_of_box(annotation: dict[str, Any]) -> bool:
    """Tells whether an annotation's `area` is that of its box, and not that of a mask."""
    width, height = map(as_number, (annotation.get("rbox") or annotation["bbox"])[2:4])
    # Tools round the sides but not the area. A mask may nearly fill its box, so it gets less slack.
    slack = 1 + (width + height) * (0.01 if annotation.get("segmentation") else 1)
    return abs(as_number(annotation.get("area")) - width * height) <= slack


def _attributes_in(annotation: dict[str, Any]) -> dict[str, Any]:
    """Returns an annotation's attributes, which are empty unless they are an object."""
    attributes = annotation.get("attributes")
    return attributes if isinstance(attributes, dict) else {}


def _free_ids(used: Iterable[int | str]) -> Iterator[int]:
    """Counts on from the highest of the ids that is a number."""
    numbers = (integer_or_text(one) if isinstance(one, str) else int(one) for one in used)
    return count(max((one for one in numbers if isinstance(one, int)), default=0) + 1)


def _typed_like(id: int | str, example: object) -> int | str:
    """Returns an id as text if the example, another id of its kind, is text."""
    return str(id) if isinstance(example, str) else id
