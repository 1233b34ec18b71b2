"""Writes what Label Studio imports: new tasks, or predictions for the tasks that it has."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count, islice, repeat
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from boxscore.core.attributes import Attributes, as_text
from boxscore.core.columns import as_list, without_nan
from boxscore.core.wording import listed
from boxscore.output.json_lists import write_list
from boxscore.qa.formats.label_studio.regions import TAXONOMY_SEPARATOR, VALUE_KEYS
from boxscore.qa.formats.writing import (
    Writer,
    Written,
    attribute_keys,
    clockwise_degrees,
    fraction_scales,
    known_sizes,
    render_attributes,
    render_values,
    tidy,
)
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.tasks import Controls, StudioTask

MODEL_VERSION = "boxscore"
"""The model that written predictions name as their author."""

_LEFT_OUT = ("z_order", "keyframe", "source", Controls().image, Controls().box)
"""CVAT's bookkeeping would mean nothing here, and the last two are the names of other tags."""


class _Value(msgspec.Struct, gc=False, omit_defaults=True):
    """A result's value as it is written: a rectangle in percentages, and one control's value."""

    x: float
    y: float
    width: float
    height: float
    rotation: float
    rectanglelabels: tuple[str] | None = None
    labels: tuple[str] | None = None
    choices: Any = None
    taxonomy: Any = None
    text: Any = None
    number: Any = None
    rating: Any = None
    datetime: Any = None


class _TrackValue(msgspec.Struct, gc=False):
    """A result's value on a video: a track of one keyframe, and its class."""

    sequence: tuple[dict[str, Any]]
    labels: tuple[str]
    # Label Studio drops a prediction that lacks these two, and its editor works them out anew.
    frames_count: int = msgspec.field(default=0, name="framesCount")
    duration: float = 0


class _Meta(msgspec.Struct, gc=False):
    """The note that Label Studio shows on a region."""

    text: tuple[str]


class _Result(msgspec.Struct, gc=False, omit_defaults=True, kw_only=True):
    """What one control says of one region, as it is written. Defaults are left out."""

    id: str
    to_name: str
    original_width: float | None = None
    original_height: float | None = None
    image_rotation: int
    item_index: int | None = None
    score: float | None = None
    meta: _Meta | None = None
    from_name: str | None
    type: str
    value: _Value | _TrackValue


def write(dataset: Dataset, path: Path, remarks: Sequence[str] | None = None) -> Written:
    """Writes a task for each image. With a remark for each box, the boxes become predictions."""
    images, controls = dataset.images, dataset.attribute_controls
    attributes = {
        name: column
        for name, column in dataset.boxes.attributes.items()
        if name not in _LEFT_OUT or (name in controls and name not in Controls())
    }
    results = _results(dataset, [StudioTask(0)] * len(images), attributes, remarks)
    # Label Studio takes an imported annotation for ground truth unless it is told otherwise.
    key, extra = "annotations", dict[str, object](ground_truth=False)
    if remarks is not None:
        key, extra = "predictions", {"model_version": MODEL_VERSION}
    splits = as_list(images.split) if images.split else [None] * len(images)
    tasks = (
        {
            "data": {"image": name, "split": split} if split else {"image": name},
            key: [{"result": own, **extra}],
        }
        for name, split, own in zip(images.name, splits, results, strict=True)
    )
    write_list(tasks, path)
    note = (
        "To show the attributes, the labeling config needs a per-region control of each name: "
        f"{listed(list(attributes))}."
    )
    return Written(
        ["confidence", "splits", *attribute_keys(attributes)], [note] if attributes else []
    )


def write_predictions(dataset: Dataset, path: Path, remarks: Sequence[str]) -> None:
    """Writes boxes with remarks as predictions for the tasks that the set's images came from."""
    assert dataset.images.task is not None
    tasks = dataset.images.task.tolist()
    by_task: dict[int | str, list[_Result]] = defaultdict(list)
    for task, own in zip(tasks, _results(dataset, tasks, {}, remarks), strict=True):
        by_task[task.id] += own
    predictions = (
        {"task": id, "model_version": MODEL_VERSION, "result": own} for id, own in by_task.items()
    )
    write_list(predictions, path)


def _results(
    dataset: Dataset,
    tasks: Sequence[StudioTask],
    attributes: Attributes,
    remarks: Sequence[str] | None,
) -> Iterator[list[_Result]]:
    """Yields the results of each image. A box has one for each control that describes it."""
    boxes, classes = dataset.boxes, [(name,) for name in dataset.classes.names]
    # Label Studio rotates a box about its top left corner, and measures in percent.
    pixels = np.column_stack([boxes.geometry.corner_points()[:, 0], *boxes.geometry.sides()])
    percent = tidy(100 * pixels / np.tile(fraction_scales(dataset), 2), 10)
    described = render_values(attributes, partial(_control_value, dataset.attribute_controls))
    descriptions = render_attributes(described, len(boxes), lambda own: tuple(own.values()))
    regions = zip(
        count(1),
        map(_Value, *percent.T.tolist(), clockwise_degrees(boxes.geometry).tolist()),
        map(classes.__getitem__, boxes.label.tolist()),
        without_nan(boxes.confidence),
        map(_Meta, zip(remarks)) if remarks else repeat(None),
        as_list(descriptions),
    )
    counts = np.bincount(boxes.image, minlength=len(tasks)).tolist()
    for task, size, own in zip(tasks, known_sizes(dataset), counts, strict=True):
        controls, results = task.controls, []
        has_class = controls.kind == "rectanglelabels"
        for number, box, label, score, meta, values in islice(regions, own):
            shape = _Result(
                id=f"boxscore{number}",
                to_name=controls.image,
                original_width=size.get("width"),
                original_height=size.get("height"),
                image_rotation=0,
                item_index=task.item,
                score=score,
                meta=meta,
                from_name=controls.box,
                type=controls.kind,
                value=replace(box, rectanglelabels=label) if has_class else box,
            )
            results.append(shape)
            if task.frame is not None:
                shape.value = _TrackValue((_keyframe(box, task.frame),), label)
                continue
            if controls.labels and not has_class:
                values = [(controls.labels, "labels", {"labels": label}), *values]
            for name, kind, value in values:
                results.append(
                    replace(shape, from_name=name, type=kind, value=replace(box, **value))
                )
        yield results


def _keyframe(box: _Value, frame: int) -> dict[str, Any]:
    """Returns a keyframe that shows the box on that one frame of a video."""
    place = {key: getattr(box, key) for key in ("x", "y", "width", "height", "rotation")}
    return {"frame": frame, "time": 0, "enabled": False, **place}


def control_values(
    controls: Mapping[str, str], values: dict[str, Any]
) -> list[tuple[str, str, dict[str, Any]]]:
    """Returns the name, the type and the value of the control for each of a box's attributes."""
    return [_control_value(controls, name, value) for name, value in values.items()]


def _control_value(
    controls: Mapping[str, str], name: str, value: Any
) -> tuple[str, str, dict[str, Any]]:
    """Returns the name, the type and the value of the control for one attribute.

    An attribute that did not come from Label Studio becomes a number or a choice.
    """
    kind = controls.get(name) or ("number" if type(value) in (int, float) else "choices")
    if kind in ("choices", "textarea", "taxonomy"):
        value = list(map(as_text, value if isinstance(value, tuple) else [value]))
    if kind == "taxonomy":
        value = [path.split(TAXONOMY_SEPARATOR) for path in value]
    return name, kind, {VALUE_KEYS[kind]: value}


WRITER = Writer("Label Studio", "JSON", write, has_fractions=True, holds_negative_sides=False)
