"""Label Studio's tasks, from each of the forms in which it writes them."""

from collections.abc import Iterator
from typing import Any

import msgspec

from boxscore.errors import AnnotationError
from boxscore.parsing.json_documents import decode, is_array, without_bom
from boxscore.qa.formats.detection import storage_files
from boxscore.qa.formats.source import Source

Names = tuple[str | int, ...] | str | None

_OWN_KEYS = ("annotator", "annotation_id", "created_at", "updated_at")
# In JSON-MIN a result has no type, but its keys tell it.
_TYPE_BY_KEY = {"height": "rectangle", "points": "polygon", "rle": "brush", "radiusX": "ellipse"}


class Value(msgspec.Struct, gc=False):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None
    rectanglelabels: Names = None
    labels: Names = None
    choices: Any = None
    taxonomy: Any = None
    text: Any = None
    number: Any = None
    rating: Any = None
    datetime: Any = None


class Result(msgspec.Struct, gc=False):
    """What one control says of one region."""

    type: str
    id: str | int | None = None
    from_name: str | None = None
    to_name: str | None = None
    value: Value | None = None
    original_width: float | None = None
    original_height: float | None = None
    item_index: int | None = None
    score: float | None = None
    meta: Any = None


class User(msgspec.Struct, gc=False):
    id: int | str | None = None
    email: str | None = None


class Work(msgspec.Struct, gc=False):
    """An annotation, a prediction or a draft."""

    result: list[Result] | None = None
    completed_by: int | str | User | None = None
    model_version: str | int | float | None = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    updated_at: str | None = None
    score: float | None = None


class Task(msgspec.Struct, gc=False):
    id: int | str | None = None
    data: dict[str, Any] | None = None
    annotations: list[Work | int] | None = None
    completions: list[Work | int] | None = None
    predictions: list[Work | int] | None = None
    drafts: list[Work | int] | None = None


class _StoredWork(Work, kw_only=True):
    task: Task


def read_tasks(source: Source) -> list[tuple[str, Task]]:
    """Each task, with its place for messages."""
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
    for batch in source.batches(storage_files(source) if source.is_folder else [source.path.name]):
        for name, data in batch.items():
            path, data = str(source.root / name), without_bom(data)
            entries = (
                map(bytes, decode(data, list[msgspec.Raw], path)) if is_array(data) else [data]
            )
            for number, entry in enumerate(entries, 1):
                yield f"{path}, task {number}", entry


def _from_annotation(text: bytes, place: str) -> Task:
    fields = decode(text, dict[str, Any], place)
    if isinstance(fields.get("task"), dict) and "result" in fields:
        work = decode(text, _StoredWork, place)
        return Task(work.task.id, work.task.data or {}, [work])
    results = [
        _full_result(control, value)
        for control, values in fields.items()
        for value in (values if isinstance(values, list) else [])
        if isinstance(value, dict) and ("original_width" in value or "rectanglelabels" in value)
    ]
    if "annotation_id" not in fields and not results:
        if "result" in fields:
            raise AnnotationError(f"{place}: an annotation without its task; export tasks as JSON")
        raise AnnotationError(f'{place}: it has no "data", so it is no task of Label Studio')
    person, when = fields.get("annotator"), fields.get("updated_at")
    works = [{"result": results, "completed_by": person, "updated_at": when}]
    data = {key: value for key, value in fields.items() if key not in _OWN_KEYS}
    is_done = bool(results) or fields["annotation_id"] is not None
    task = {"id": fields.get("id"), "data": data, "annotations": works if is_done else []}
    return decode(msgspec.json.encode(task), Task, place)


def _full_result(control: str, value: dict[str, Any]) -> dict[str, Any]:
    """A result of JSON-MIN, as the full export has it."""
    kind = next((kind for key, kind in _TYPE_BY_KEY.items() if key in value), "keypoint")
    size = {key: value.get(key) for key in ("original_width", "original_height")}
    return {"type": kind, "from_name": control, "value": value, **size}
