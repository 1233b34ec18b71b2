"""From Label Studio's tasks to an `Dataset`."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, TypeGuard

import numpy as np

from boxscore.core.columns import encode_names
from boxscore.errors import AnnotationError
from boxscore.qa.formats.label_studio.image_tags import pictures_by_tag
from boxscore.qa.formats.label_studio.regions import (
    RECTANGLES,
    Region,
    attributes_of,
    class_of,
    regions_of,
)
from boxscore.qa.formats.label_studio.tasks import Result, Task, User, Work, read_tasks
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.annotators import GROUND_TRUTH, work_of
from boxscore.qa.model.attributes import attribute_columns
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.columns import encode_values, id_column, size_column, unless_empty
from boxscore.qa.model.dataset import Annotator, Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable
from boxscore.qa.model.tasks import Controls, StudioTask

_USUAL = Controls()


@dataclass
class _Author:
    index: int
    is_model: bool
    email: str
    images: list[int] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def read(source: Source) -> Dataset:
    tasks = read_tasks(source)
    controls = _controls(
        result
        for _, task in tasks
        for work in (*_annotations(task), *(task.predictions or ()))
        if isinstance(work, Work)
        for result in work.result or ()
    )
    export, truth = _Export(controls), _Export(controls)
    marked_images: list[int] = []
    for place, task in tasks:
        first = len(export.images)
        export.add_task(task, export.latest_works(task), place)
        marked = [work for work in _annotations(task) if _is_done(work) and work.ground_truth]
        if marked:
            work = max(reversed(marked), key=lambda work: work.updated_at or "")
            truth.add_task(task, [(truth.author(GROUND_TRUTH), work)], place)
            marked_images += range(first, len(export.images))
    annotations = export.build(str(source))
    if not marked_images:
        return annotations
    selection = work_of(truth.build(str(source)), GROUND_TRUTH)
    marked_work = Annotator(GROUND_TRUTH, np.array(marked_images, np.int32), selection=selection)
    return replace(annotations, annotators=[*annotations.annotators, marked_work])


def _controls(results: Iterable[Result]) -> dict[str | None, Controls]:
    """For each picture tag that has boxes, the first control that drew one."""
    used = dict.fromkeys(map(attrgetter("to_name", "from_name", "type"), results))
    labels = {tag: name for tag, name, kind in reversed(used) if kind == "labels"}
    controls: dict[str | None, Controls] = {}
    for tag, name, kind in used:
        if kind in RECTANGLES:
            own = Controls(tag or _USUAL.image, name or _USUAL.box, kind, labels.get(tag))
            controls.setdefault(tag, own)
    return controls or {None: _USUAL}


def _annotations(task: Task) -> list[Work | int]:
    return task.annotations or task.completions or []


def _is_done(work: Work | int) -> TypeGuard[Work]:
    return isinstance(work, Work) and not work.was_cancelled


class _Export:
    def __init__(self, controls: dict[str | None, Controls]) -> None:
        self.controls = controls
        self.images: list[str] = []
        self.sizes: list[tuple[float, float]] = []
        self.tasks: list[StudioTask | None] = []
        self.authors: dict[str, _Author] = {}
        self.skipped: Counter[str] = Counter()
        self.labels: list[str] = []
        self.ids: list[str | int] = []
        self.numbers: list[float | None] = []
        """Each box's image, author, x, y, width, height, rotation, score and record index."""
        self.records: dict[tuple[tuple[str, str, object], ...], int] = {(): 0}
        """Each distinct combination of attributes, as `attributes_of` gives it, and its index."""
        self.splits: list[str | None] = []
        self.unread: Counter[str] = Counter()

    def author(self, name: str, is_model: bool = False, email: str = "") -> _Author:
        if name not in self.authors:
            self.authors[name] = _Author(len(self.authors), is_model, email)
        return self.authors[name]

    def latest_works(self, task: Task) -> list[tuple[_Author, Work]]:
        """One for each author. What someone marked as ground truth is theirs only if it is all."""
        if task.drafts:
            self.skipped["draft"] += len(task.drafts)
        versions: dict[int, tuple[_Author, list[Work]]] = {}
        for is_model, works in ((False, _annotations(task)), (True, task.predictions or ())):
            for work in works:
                if isinstance(work, int):
                    kind = "prediction" if is_model else "annotation"
                    self.skipped[f"{kind} exported as an id only"] += 1
                elif work.was_cancelled:
                    self.skipped["cancelled annotation"] += 1
                else:
                    author = self._author_of(work, is_model)
                    versions.setdefault(author.index, (author, []))[1].append(work)
        for author, own in versions.values():
            own.sort(key=lambda work: (not work.ground_truth, work.updated_at or ""))
            if earlier := sum(not work.ground_truth for work in own[:-1]):
                author.skipped["earlier version of an annotation"] += earlier
        return [(author, own[-1]) for author, own in versions.values()]

    def add_task(self, task: Task, works: list[tuple[_Author, Work]], place: str) -> None:
        shown = pictures_by_tag(task.data or {}, self.controls, place)
        names: dict[str, StudioTask | None] = {}
        for tag, pictures in shown.items():
            for at, name in enumerate(pictures):
                item = at if len(pictures) > 1 else None
                names.setdefault(
                    name, None if task.id is None else StudioTask(task.id, self.controls[tag], item)
                )
        index = {name: image for image, name in enumerate(names, len(self.images))}
        self.images += names
        self.tasks += names.values()
        self.sizes += [(0, 0)] * len(names)
        self.splits += [self._read_data(task.data or {}, names)] * len(names)
        for author, work in works:
            author.images += index.values()
            for region in regions_of(work.result or [], author.skipped, place):
                result, box = region.results[0], region.box
                pictures, item = shown[result.to_name], result.item_index
                if not 0 <= (item or 0) < len(pictures) or (item is None and len(pictures) > 1):
                    raise AnnotationError(
                        f"{place}, result {region.number}: its item_index does not say which of "
                        f"{len(pictures)} pictures it is on; export as JSON, not as JSON-MIN"
                    )
                image = index[pictures[item or 0]]
                # People come first. A model may have seen a resized picture.
                if min(self.sizes[image]) <= 1:
                    self.sizes[image] = result.original_width or 0, result.original_height or 0
                score = work.score if result.score is None else result.score
                self.labels.append(class_of(region))
                self.ids.append(region.number if result.id is None else result.id)
                self.numbers += (image, author.index, box.x, box.y, box.width, box.height)
                self.numbers += (box.rotation or 0.0, math.nan if score is None else score)
                is_plain = len(region.results) == 1 and not result.meta
                self.numbers.append(0 if is_plain else self._record_of(region))

    def _read_data(self, data: dict[str, Any], images: Collection[str]) -> str | None:
        """Returns the split that a task's data names, and counts its other keys as unread."""
        split = None
        for key, value in data.items() if len(data) > 1 else ():
            if key in ("split", "subset") and (found := split_named(str(value))):
                split = found
            elif str(value[0] if isinstance(value, list) and value else value) not in images:
                self.unread[f"data.{key}"] += 1
        return split

    def _record_of(self, region: Region) -> int:
        """Returns the index of a region's attributes in `records`, adding them if they are new."""
        if any(one.meta for one in region.results):
            self.unread["note on a region"] += 1
        return self.records.setdefault(tuple(attributes_of(region)), len(self.records))

    def _author_of(self, work: Work, is_model: bool) -> _Author:
        user, email = work.completed_by, ""
        if isinstance(user, User):
            email = user.email or ""
            user = user.email if user.id is None else user.id
        if is_model:
            name = f"predictions:{work.model_version}" if work.model_version else "predictions"
        else:
            name = "annotations" if user is None else str(user)
        return self.author(name, is_model, email)

    @np.errstate(invalid="ignore", over="ignore")
    def build(self, source: str) -> Dataset:
        numbers = np.array(self.numbers, np.float64).reshape(-1, 9)
        image, annotator = numbers[:, :2].T.astype(np.int32)
        # A box that was dragged past its own edge has a negative side, and is drawn as usual.
        pivot, far = numbers[:, 2:4] / 100, (numbers[:, 2:4] + numbers[:, 4:6]) / 100
        degrees = numbers[:, 6]
        classes, label = encode_names(self.labels)
        edges = np.hstack([np.minimum(pivot, far), np.maximum(pivot, far)])
        records = [[(name, value) for name, _, value in one] for one in self.records]
        boxes = BoxTable(
            image=image,
            label=label,
            geometry=Geometry(coordinates=edges),
            pending_rotation=np.column_stack([pivot, degrees]) if degrees.any() else None,
            ids=id_column(self.ids),
            confidence=numbers[:, 7].copy(),
            crowd=np.zeros(len(image), bool),
            annotator=annotator,
            attributes=attribute_columns(records, numbers[:, 8].astype(np.int32), self.unread),
        )
        return Dataset(
            source=source,
            file_format="label-studio",
            images=ImageTable(
                name=self.images,
                size=size_column(self.sizes),
                task=np.array(self.tasks, object),
                split=unless_empty(encode_values(self.splits)),
            ),
            boxes=boxes,
            classes=Classes(names=classes),
            normalized=True,
            attribute_controls={name: kind for one in self.records for name, kind, _ in one},
            unread=dict(self.unread),
            annotators=[
                Annotator(
                    name, np.array(one.images, np.int32), one.is_model, one.email, one.skipped
                )
                for name, one in self.authors.items()
            ],
            skipped=dict(sum((one.skipped for one in self.authors.values()), self.skipped)),
        )
