"""Decodes Label Studio's tasks from a JSON export, a JSON-MIN export or a storage folder."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from boxscore.errors import AnnotationError
from boxscore.parsing.json_documents import decode, is_array, without_bom
from boxscore.qa.formats.detection import storage_files
from boxscore.qa.formats.source import Source

Names = tuple[str | int, ...] | str | None
"""The labels of a region: several, one, or none."""
Answer = tuple[Any, ...] | dict[str, Any] | str | float | int | bool | None
"""Any JSON value. An array is a tuple, since lists would keep the garbage collector busy."""

VIDEO_RECTANGLE = "videorectangle"
"""The type of control that draws a track on a video."""

_ANNOTATION_KEYS = ("annotator", "annotation_id", "created_at", "updated_at")
"""The keys of a JSON-MIN entry that describe the annotation, and are not the task's data."""
_TYPE_BY_KEY = {"height": "rectangle", "points": "polygon", "rle": "brush", "radiusX": "ellipse"}
"""The type of a JSON-MIN result, which states none, by a key that only that type has."""


class Keyframe(msgspec.Struct, gc=False):
    """Where a track is on one frame of a video, in the units of a `Value`."""

    frame: int
    enabled: bool = False
    """Whether the track goes on after this frame."""
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None


class Value(msgspec.Struct, gc=False):
    """A result's rectangle, and the labels or other values that its control gives.

    `x`, `y`, `width` and `height` are percentages of the image. `rotation` is in clockwise degrees
    about the corner (x, y). Each other field is named by the type of control that fills it.
    """

    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None
    rectanglelabels: Names = None
    labels: Names = None
    choices: Answer = None
    taxonomy: Answer = None
    text: Answer = None
    number: Any = None
    rating: Any = None
    datetime: Any = None
    sequence: list[Keyframe] | None = None
    """The keyframes of a track, which stand in for the rectangle."""
    frames_count: float | None = msgspec.field(default=None, name="framesCount")
    """The number of frames of the track's video."""


class Result(msgspec.Struct, gc=False):
    """What one control of the labeling form, such as a rectangle or a choice, says of a region."""

    type: str
    """The type of the control, such as "rectanglelabels" or "choices"."""
    id: str | int | None = None
    """The id of the region, which all of its results share."""
    from_name: str | None = None
    """The name of the control."""
    to_name: str | None = None
    """The name of the image tag that the region is on."""
    value: Value | None = None
    original_width: float | None = None
    """The width of the image in pixels."""
    original_height: float | None = None
    """The height of the image in pixels."""
    item_index: int | None = None
    """Which image the region is on, from 0, if its tag shows a list of images."""
    score: float | None = None
    """A model's confidence in the region."""
    meta: Any = None
    """The note that a person attached to the region."""


class User(msgspec.Struct, gc=False):
    """The Label Studio account that made an annotation."""

    id: int | str | None = None
    email: str | None = None


class Annotation(msgspec.Struct, gc=False):
    """One person's annotation of a task, or a model's prediction, or a draft."""

    result: list[Result] | None = None
    completed_by: int | str | User | None = None
    """The person who made it, as an id, an e-mail address or an account."""
    model_version: str | int | float | None = None
    was_cancelled: bool | None = None
    """Whether the person skipped the task."""
    ground_truth: bool | None = None
    """Whether it is marked as the task's ground truth."""
    updated_at: str | None = None
    """The time of the last change, as ISO text that sorts by time."""
    score: float | None = None
    """A model's confidence in the whole prediction."""


class Task(msgspec.Struct, gc=False):
    """One item to label, with its annotations. An export may give those as bare ids."""

    id: int | str | None = None
    data: dict[str, Any] | None = None
    """What is to be labeled, such as the URL of an image, by key."""
    annotations: list[Annotation | int] | None = None
    completions: list[Annotation | int] | None = None
    """The annotations, under the key that old versions of Label Studio use."""
    predictions: list[Annotation | int] | None = None
    drafts: list[Annotation | int] | None = None


class _StoredAnnotation(Annotation, kw_only=True):
    """An annotation as a storage folder holds it: in a file of its own, with its task inside."""

    task: Task


def read_tasks(source: Source) -> list[tuple[str, Task]]:
    """Returns each task once, after a description of its place such as "a.json, task 3"."""
    tasks: dict[object, tuple[str, Task]] = {}
    for place, text in _entries(source):
        try:
            task = decode(text, Task, place)
        except AnnotationError:
            if b'"annotation_id"' not in text:
                raise
            task = Task()  # In JSON-MIN, a task's data may hold these keys with other types.
        if task.data is not None:
            tasks[place] = place, task
            continue
        # The other forms have an entry for each annotation, so a task may come several times.
        task = _from_annotation(text, place)
        key = place if task.id is None else task.id
        _, first = tasks.setdefault(key, (place, task))
        if first is not task:
            first.annotations = (first.annotations or []) + (task.annotations or [])
    return list(tasks.values())


def _entries(source: Source) -> Iterator[tuple[str, bytes]]:
    """Yields the place and the JSON text of each top-level entry in the source's files."""
    for batch in source.batches(storage_files(source) if source.is_folder else [source.path.name]):
        for name, data in batch.items():
            path, data = str(source.root / name), without_bom(data)
            entries = (
                map(bytes, decode(data, list[msgspec.Raw], path)) if is_array(data) else [data]
            )
            for number, entry in enumerate(entries, 1):
                yield f"{path}, task {number}", entry


def _from_annotation(text: bytes, place: str) -> Task:
    """Decodes an entry of JSON-MIN or of a storage folder as a task with at most one annotation."""
    fields = decode(text, dict[str, Any], place)
    if isinstance(fields.get("task"), dict) and "result" in fields:
        annotation = decode(text, _StoredAnnotation, place)
        return Task(annotation.task.id, annotation.task.data or {}, [annotation])
    values = [
        (control, value)
        for control, values in fields.items()
        for value in (values if isinstance(values, list) else [])
        if isinstance(value, dict)
    ]
    results = _track_results(values) + [
        _full_result(control, value)
        for control, value in values
        if "original_width" in value or "rectanglelabels" in value
    ]
    if "annotation_id" not in fields and not results:
        if "result" in fields:
            raise AnnotationError(f"{place}: an annotation without its task; export tasks as JSON")
        raise AnnotationError(f'{place}: it has no "data", so it is no task of Label Studio')
    person, when = fields.get("annotator"), fields.get("updated_at")
    annotations = [{"result": results, "completed_by": person, "updated_at": when}]
    data = {key: value for key, value in fields.items() if key not in _ANNOTATION_KEYS}
    is_done = bool(results) or fields["annotation_id"] is not None
    task = {"id": fields.get("id"), "data": data, "annotations": annotations if is_done else []}
    return decode(msgspec.json.encode(task), Task, place)


def _track_results(values: list[tuple[str, dict[str, Any]]]) -> list[dict[str, Any]]:
    """Converts the JSON-MIN values that hold keyframes, each after its control's name, to results.

    JSON-MIN has no ids. So tracks are numbered from 1, and the values of several controls are of
    one track if they have the same keyframes, apart from those that interpolation added.
    """
    results = []
    ids: dict[tuple[bytes, int], int] = {}
    uses: Counter[tuple[str, bytes]] = Counter()
    for control, value in values:
        sequence = value.get("sequence")
        if not isinstance(sequence, list) or not all(isinstance(one, dict) for one in sequence):
            continue
        drawn = msgspec.json.encode([one for one in sequence if not one.get("auto")])
        uses[control, drawn] += 1
        id = ids.setdefault((drawn, uses[control, drawn]), len(ids) + 1)
        kind = VIDEO_RECTANGLE if all("height" in one for one in sequence) else "video shape"
        results.append({"id": id, "type": kind, "from_name": control, "value": value})
    return results


def _full_result(control: str, value: dict[str, Any]) -> dict[str, Any]:
    """Converts a JSON-MIN value of the named control to a result as the full export has it."""
    kind = next((kind for key, kind in _TYPE_BY_KEY.items() if key in value), "keypoint")
    size = {key: value.get(key) for key in ("original_width", "original_height")}
    return {"type": kind, "from_name": control, "value": value, **size}
