"""Groups an annotation's results into regions, and reads their classes and attributes."""

from collections import Counter
from typing import Any

import msgspec
import numpy as np

from boxscore.core.types import Floats
from boxscore.errors import AnnotationError
from boxscore.qa.formats.label_studio.tasks import VIDEO_RECTANGLE, Keyframe, Result, Value
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.geometry import Geometry

RECTANGLES = ("rectanglelabels", "rectangle", VIDEO_RECTANGLE)
"""The types of control that draw a box."""
VALUE_KEYS = {
    "choices": "choices",
    "taxonomy": "taxonomy",
    "textarea": "text",
    "number": "number",
    "rating": "rating",
    "datetime": "datetime",
}
"""The key that holds the value of each type of control that can describe a region."""
_OWN_KEY = {control: [(control, key)] for control, key in VALUE_KEYS.items()}
"""Where to look in a result of each of those types. A result of any other may hold all the keys."""
TAXONOMY_SEPARATOR = " > "
"""Joins the steps of a taxonomy's path into one text."""


class Region(msgspec.Struct, gc=False):
    """One box, with a result for each control that describes it."""

    number: int
    """The position of its first result in the annotation, from 1."""
    box: Value
    """The value that holds its rectangle, in percentages of the image."""
    results: list[Result]
    """All of its results, starting with the one that drew the rectangle."""


def regions_of(results: list[Result], skipped: Counter[str], place: str) -> list[Region]:
    """Groups an annotation's results into a region for each box.

    Results that belong to no box, such as polygons, are counted by type in `skipped`. `place` names
    the task in errors.
    """
    regions: list[Region] = []
    latest: dict[object, Region] = {}
    others = []
    for number, one in enumerate(results, 1):
        if one.type not in RECTANGLES:
            others.append(one)
            continue
        box = one.value
        if one.type == VIDEO_RECTANGLE:
            if box is None or not box.sequence:
                skipped["track without keyframes"] += 1
                continue
            _require_rectangles(box.sequence, f"{place}, result {number}")
            # The keys below then tell tracks apart as they do boxes, even if they have no ids.
            box.x, box.y = box.sequence[0].x, box.sequence[0].y
        elif box is None or None in (box.x, box.y, box.width, box.height):
            raise AnnotationError(f"{place}, result {number}: needs x, y, width and height")
        # JSON-MIN has no ids, and scripts repeat them, so the position is a part of the key.
        key = one.id, one.to_name, one.item_index, box.x, box.y, box.width, box.height
        region = latest.get(key)
        if region and all(one.from_name != other.from_name for other in region.results):
            region.results.append(one)
        else:
            latest[key] = region = Region(number, box, [one])
            regions.append(region)
    by_id = {region.results[0].id: region for region in regions} if others else {}
    shapes = {one.id for one in others if one.type != "labels"}
    for one in others:
        box = one.value or Value()
        key = one.id, one.to_name, one.item_index, box.x, box.y, box.width, box.height
        if region := latest.get(key) or (None if one.id is None else by_id.get(one.id)):
            region.results.append(one)
        elif one.type != "labels" or one.id not in shapes:
            skipped[one.type.removesuffix("labels") or "labels"] += 1
    return regions


def _require_rectangles(keyframes: list[Keyframe], place: str) -> None:
    """Raises AnnotationError, which starts with `place`, if a keyframe lacks a coordinate."""
    for one in keyframes:
        if None in (one.x, one.y, one.width, one.height):
            raise AnnotationError(f"{place}, frame {one.frame}: needs x, y, width and height")


@np.errstate(invalid="ignore", over="ignore")
def placement_of(rectangles: Floats) -> dict[str, Any]:
    """Returns the columns of a `BoxTable` that hold N×5 x, y, width, height and rotation."""
    # A box that was dragged past its own edge has a negative side, and is drawn as usual.
    pivot, far = rectangles[:, :2] / 100, (rectangles[:, :2] + rectangles[:, 2:4]) / 100
    edges, degrees = np.hstack([np.minimum(pivot, far), np.maximum(pivot, far)]), rectangles[:, 4]
    return {
        "geometry": Geometry(coordinates=edges),
        "pending_rotation": np.column_stack([pivot, degrees]) if degrees.any() else None,
    }


def class_of(region: Region) -> str:
    """Returns a region's class: its sorted labels joined by "+", or else its choices."""
    only = region.box.rectanglelabels
    if len(region.results) == 1 and isinstance(only, tuple) and len(only) == 1:
        return str(only[0]).strip() or UNLABELLED
    values = [one.value for one in region.results if one.value]
    labels = filter(None, [value.rectanglelabels or value.labels for value in values])
    names = [name for own in labels for name in _class_names(own)]
    names = names or [
        name for value in values for name in _class_names(value.choices or value.taxonomy)
    ]
    return "+".join(sorted(set(names))) or UNLABELLED


def attributes_of(region: Region) -> list[tuple[str, str, object]]:
    """Returns the name, the type and the value of each control that describes a region.

    Several choices become a tuple. Choices that stand in for the class are left out.
    """
    has_labels, attributes = False, list[tuple[str, str, object]]()
    for one in region.results:
        if (value := one.value) is None:
            continue
        has_labels = has_labels or bool(value.rectanglelabels or value.labels)
        for control, key in _OWN_KEY.get(one.type) or VALUE_KEYS.items():
            if (found := getattr(value, key)) is None:
                continue
            if isinstance(found, (tuple, list)):
                found = _item_text(found[0]) if len(found) == 1 else tuple(map(_item_text, found))
            elif isinstance(found, dict):
                found = str(found)
            attributes.append((one.from_name or one.type, control, found))
    if has_labels:
        return attributes
    return [one for one in attributes if one[1] not in ("choices", "taxonomy")]


def _item_text(item: object) -> str:
    """Returns one choice as text. A taxonomy's choice is a path, whose steps are joined."""
    return TAXONOMY_SEPARATOR.join(map(str, item)) if isinstance(item, list) else str(item)


def _class_names(choices: Any) -> list[str]:
    """Returns a control's labels or choices as class names.

    A taxonomy's path gives its last step.
    """
    if not isinstance(choices, list | tuple):
        return [str(choices).strip()] if choices else []
    return [str(one[-1] if isinstance(one, list) and one else one).strip() for one in choices]
