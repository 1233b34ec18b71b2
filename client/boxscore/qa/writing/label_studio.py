"""What Label Studio imports: new tasks, or predictions for tasks that it has."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice, repeat
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from boxscore.core.columns import without_nan
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import sides_of
from boxscore.qa.tasks import StudioTask
from boxscore.qa.writing.json_lists import write_list
from boxscore.qa.writing.shapes import clockwise_degrees, corner_points, known_sizes, scales, tidy

MODEL_VERSION = "boxscore"


class _Value(msgspec.Struct, gc=False, omit_defaults=True):
    x: float
    y: float
    width: float
    height: float
    rotation: float
    rectanglelabels: tuple[str] | None = None
    labels: tuple[str] | None = None


class _Meta(msgspec.Struct, gc=False):
    text: tuple[str]


class _Result(msgspec.Struct, gc=False, omit_defaults=True, kw_only=True):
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
    value: _Value


def write(annotations: AnnotationSet, path: Path, remarks: Sequence[str] | None = None) -> None:
    """Boxes with remarks are predictions, which leave people's work as it is."""
    results = _results(annotations, [StudioTask(0)] * len(annotations.images), remarks)
    # Label Studio takes an imported annotation for ground truth unless it is told otherwise.
    key, extra = "annotations", dict[str, object](ground_truth=False)
    if remarks is not None:
        key, extra = "predictions", {"model_version": MODEL_VERSION}
    tasks = (
        {"data": {"image": name}, key: [{"result": own, **extra}]}
        for name, own in zip(annotations.images, results, strict=True)
    )
    write_list(tasks, path)


def write_predictions(annotations: AnnotationSet, path: Path, remarks: Sequence[str]) -> None:
    """For a set whose every image has its task. A task may show several."""
    assert annotations.tasks is not None
    tasks = annotations.tasks.tolist()
    by_task: dict[int | str, list[_Result]] = defaultdict(list)
    for task, own in zip(tasks, _results(annotations, tasks, remarks), strict=True):
        by_task[task.id] += own
    predictions = (
        {"task": id, "model_version": MODEL_VERSION, "result": own} for id, own in by_task.items()
    )
    write_list(predictions, path)


def _results(
    annotations: AnnotationSet, tasks: Sequence[StudioTask], remarks: Sequence[str] | None
) -> Iterator[list[_Result]]:
    """Those of each image. A region has a result for each control."""
    boxes, classes = annotations.boxes, [(name,) for name in annotations.classes]
    # Label Studio turns a box about its top left corner, and measures in percent.
    pixels = np.column_stack([corner_points(boxes)[:, 0], *sides_of(boxes)])
    percent = tidy(100 * pixels / np.tile(scales(annotations), 2), 10)
    regions = zip(
        count(1),
        map(_Value, *percent.T.tolist(), clockwise_degrees(boxes).tolist()),
        map(classes.__getitem__, annotations.label.tolist()),
        without_nan(annotations.confidence),
        map(_Meta, zip(remarks)) if remarks else repeat(None),
    )
    counts = np.bincount(annotations.image, minlength=len(tasks)).tolist()
    for task, size, own in zip(tasks, known_sizes(annotations), counts, strict=True):
        controls, results = task.controls, []
        has_class = controls.kind == "rectanglelabels"
        for number, box, label, score, meta in islice(regions, own):
            shape = _Result(
                id=f"boxscore{number}",
                to_name=controls.picture,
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
            if controls.labels and not has_class:
                value = replace(box, labels=label)
                results.append(
                    replace(shape, from_name=controls.labels, type="labels", value=value)
                )
        yield results
