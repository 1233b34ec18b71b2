"""Reads Label Studio's tasks into a `Dataset`."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, TypeGuard

import numpy as np

from boxscore.core.columns import encode_names, encode_values
from boxscore.errors import AnnotationError
from boxscore.qa.formats.label_studio.image_tags import MediaTag, images_by_tag, shows_only_videos
from boxscore.qa.formats.label_studio.regions import (
    RECTANGLES,
    Region,
    attributes_of,
    class_of,
    placement_of,
    regions_of,
)
from boxscore.qa.formats.label_studio.tasks import (
    VIDEO_RECTANGLE,
    Annotation,
    Result,
    Task,
    User,
    Value,
    read_tasks,
)
from boxscore.qa.formats.label_studio.videos import VideoExtent, as_frames
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.annotators import GROUND_TRUTH, work_of
from boxscore.qa.model.attribute_tables import columns_of_records
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.columns import id_column, size_column, unless_empty
from boxscore.qa.model.dataset import Annotator, Dataset
from boxscore.qa.model.images import ImageTable
from boxscore.qa.model.tasks import Controls, StudioTask

_DEFAULT_CONTROLS = Controls()
_VIDEO_CONTROLS = Controls("video", "box", VIDEO_RECTANGLE, "videoLabels")
"""The names in Label Studio's own template for tracking objects."""


@dataclass
class _Author:
    """A person or a model, with what has been collected of their annotations so far."""

    index: int
    """The author's position among the set's annotators."""
    name: str
    is_model: bool
    email: str
    images: list[int] = field(default_factory=list)
    """The rows of the images that they annotated."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many of their shapes and annotations were not read, by reason."""


def read(source: Source) -> Dataset:
    """Reads each annotator's latest boxes, in fractions of the image.

    Annotations that are marked as ground truth also form an annotator called "ground-truth".
    """
    return dataset_of(read_tasks(source), str(source))


def dataset_of(
    tasks: list[tuple[str, Task]], source: str, tags: Mapping[str, MediaTag] | None = None
) -> Dataset:
    """Makes the set of decoded tasks, which each come after a description of their place.

    `source` is what messages call the set. `tags` holds what the project's labeling config says of
    its images and videos, by the name of their tag. An export lacks that, so it is inferred.
    """
    tags = tags or {}
    controls = controls_of([task for _, task in tasks], tags)
    data_keys: dict[str | None, str] = {name: tag.data_key for name, tag in tags.items()}
    export, truth = Collector(controls, data_keys), Collector(controls, data_keys)
    marked_images: list[int] = []
    for place, task in tasks:
        first = len(export.images)
        export.add_task(task, export.latest_annotations(task), place)
        marked = [
            annotation
            for annotation in _annotations(task)
            if _is_submitted(annotation) and annotation.ground_truth
        ]
        if marked:
            annotation = max(reversed(marked), key=lambda annotation: annotation.updated_at or "")
            truth.add_task(task, [(truth.author(GROUND_TRUTH), annotation)], place)
            marked_images += range(first, len(export.images))
    dataset = export.build(source)
    if marked_images:
        selection = work_of(truth.as_frames(truth.build(source)), GROUND_TRUTH)
        marked_by = Annotator(GROUND_TRUTH, np.array(marked_images, np.int32), selection=selection)
        dataset = replace(dataset, annotators=[*dataset.annotators, marked_by])
    return export.as_frames(dataset)


def controls_of(tasks: list[Task], tags: Mapping[str, MediaTag]) -> dict[str | None, Controls]:
    """Returns the names of the first control that drew a box on each image tag, by tag.

    A tag on which nothing was drawn has the controls that `tags` gives it.
    """
    results = (result for task in tasks for result in _results(task))
    used = dict.fromkeys(map(attrgetter("to_name", "from_name", "type"), results))
    labels = {tag: name for tag, name, kind in reversed(used) if kind == "labels"}
    controls: dict[str | None, Controls] = {}
    for tag, name, kind in used:
        if kind in RECTANGLES:
            own = Controls(
                tag or _DEFAULT_CONTROLS.image, name or _DEFAULT_CONTROLS.box, kind, labels.get(tag)
            )
            controls.setdefault(tag, own)
    for tag_name, media in tags.items():
        controls.setdefault(tag_name, media.controls)
    if controls:
        return controls
    is_video = bool(tasks) and shows_only_videos(tasks[0].data or {})
    return {None: _VIDEO_CONTROLS if is_video else _DEFAULT_CONTROLS}


def _results(task: Task) -> Iterator[Result]:
    """Yields the results of all of a task's annotations and predictions."""
    for annotation in (*_annotations(task), *(task.predictions or ())):
        if isinstance(annotation, Annotation):
            yield from annotation.result or ()


def _annotations(task: Task) -> list[Annotation | int]:
    """Returns the annotations that people made of a task, under the current key or the old one."""
    return task.annotations or task.completions or []


def _is_submitted(annotation: Annotation | int) -> TypeGuard[Annotation]:
    """Tells whether an annotation was exported in full, and was not cancelled."""
    return isinstance(annotation, Annotation) and not annotation.was_cancelled


class Collector:
    """Gathers the images, authors and boxes of one task after another, and builds a set."""

    def __init__(
        self, controls: dict[str | None, Controls], data_keys: dict[str | None, str]
    ) -> None:
        self.controls = controls
        self.data_keys = data_keys
        """The key of a task's data that each tag shows, where the labeling config is known."""
        self.video_tags = [tag for tag, one in controls.items() if one.kind == VIDEO_RECTANGLE]
        self.image_tags = [tag for tag in controls if tag not in self.video_tags]
        self.videos: dict[int, VideoExtent] = {}
        """The frames of each video, by its index in `images`."""
        self.tracks: dict[int, Value] = {}
        """The keyframes of each region on a video, by its index among the boxes."""
        self.images: list[str] = []
        self.sizes: list[tuple[float, float]] = []
        self.tasks: list[StudioTask | None] = []
        self.authors: dict[str, _Author] = {}
        self.skipped: Counter[str] = Counter()
        self.labels: list[str] = []
        self.ids: list[str | int] = []
        self.numbers: list[float | None] = []
        """Nine numbers for each box, one box after another.

        They are its image, author, x, y, width, height, rotation, confidence and record index.
        """
        self.records: dict[tuple[tuple[str, str, object], ...], int] = {(): 0}
        """Each distinct combination of attributes, as `attributes_of` gives it, and its index."""
        self.splits: list[str | None] = []
        self.unread: Counter[str] = Counter()

    def author(self, name: str, is_model: bool = False, email: str = "") -> _Author:
        """Returns the author with this name, adding them if they are new."""
        if name not in self.authors:
            self.authors[name] = _Author(len(self.authors), name, is_model, email)
        return self.authors[name]

    def latest_annotations(self, task: Task) -> list[tuple[_Author, Annotation]]:
        """Returns each author of a task with their latest annotation, counting others as skipped.

        An annotation that is marked as ground truth is chosen only if its author has no other.
        """
        if task.drafts:
            self.skipped["draft"] += len(task.drafts)
        versions: dict[int, tuple[_Author, list[Annotation]]] = {}
        for is_model, annotations in ((False, _annotations(task)), (True, task.predictions or ())):
            for annotation in annotations:
                if isinstance(annotation, int):
                    kind = "prediction" if is_model else "annotation"
                    self.skipped[f"{kind} exported as an id only"] += 1
                elif annotation.was_cancelled:
                    self.skipped["cancelled annotation"] += 1
                else:
                    author = self._author_of(annotation, is_model)
                    versions.setdefault(author.index, (author, []))[1].append(annotation)
        for author, own in versions.values():
            own.sort(
                key=lambda annotation: (not annotation.ground_truth, annotation.updated_at or "")
            )
            if earlier := sum(not annotation.ground_truth for annotation in own[:-1]):
                author.skipped["earlier version of an annotation"] += earlier
        return [(author, own[-1]) for author, own in versions.values()]

    def add_task(
        self, task: Task, annotations: list[tuple[_Author, Annotation]], place: str
    ) -> None:
        """Adds a task's images, and the boxes of these annotations. `place` is for errors."""
        shown = images_by_tag(task.data or {}, self.image_tags, place, self.data_keys)
        if self.video_tags:
            shown |= images_by_tag(
                task.data or {}, self.video_tags, place, self.data_keys, are_videos=True
            )
        names: dict[str, StudioTask | None] = {}
        for tag, tag_images in shown.items():
            for at, name in enumerate(tag_images):
                item = at if len(tag_images) > 1 else None
                names.setdefault(
                    name, None if task.id is None else StudioTask(task.id, self.controls[tag], item)
                )
        index = {name: image for image, name in enumerate(names, len(self.images))}
        for tag in self.video_tags:
            extent = VideoExtent((one for one in _results(task) if one.to_name == tag), place)
            self.videos |= dict.fromkeys(map(index.__getitem__, shown[tag]), extent)
        self.images += names
        self.tasks += names.values()
        self.sizes += [(0, 0)] * len(names)
        self.splits += [self._read_data(task.data or {}, names)] * len(names)
        for author, annotation in annotations:
            author.images += index.values()
            for region in regions_of(annotation.result or [], author.skipped, place):
                result, box = region.results[0], region.box
                tag_images, item = shown[result.to_name], result.item_index
                if not 0 <= (item or 0) < len(tag_images) or (item is None and len(tag_images) > 1):
                    raise AnnotationError(
                        f"{place}, result {region.number}: its item_index does not say which of "
                        f"{len(tag_images)} images it is on; export as JSON, not as JSON-MIN"
                    )
                image = index[tag_images[item or 0]]
                # The first size is kept: people come before models, which may see a resized image.
                if min(self.sizes[image]) <= 1:
                    self.sizes[image] = result.original_width or 0, result.original_height or 0
                score = annotation.score if result.score is None else result.score
                if image in self.videos:
                    if not box.sequence:
                        raise AnnotationError(
                            f"{place}, result {region.number}: it is on a video, so it needs a "
                            '"sequence" of keyframes'
                        )
                    self.tracks[len(self.labels)] = box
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

    def _author_of(self, annotation: Annotation, is_model: bool) -> _Author:
        """Returns the person who made an annotation, or the model that made a prediction."""
        user, email = annotation.completed_by, ""
        if isinstance(user, User):
            email = user.email or ""
            user = user.email if user.id is None else user.id
        if is_model:
            name = (
                f"predictions:{annotation.model_version}"
                if annotation.model_version
                else "predictions"
            )
        else:
            name = "annotations" if user is None else str(user)
        return self.author(name, is_model, email)

    def as_frames(self, dataset: Dataset) -> Dataset:
        """Takes the set from `build`, in which a video is one image, and lists its frames."""
        return as_frames(dataset, self.videos, self.tracks) if self.videos else dataset

    def build(self, source: str) -> Dataset:
        """Returns everything collected as a set in fractions, which messages call `source`."""
        numbers = np.array(self.numbers, np.float64).reshape(-1, 9)
        image, annotator = numbers[:, :2].T.astype(np.int32)
        classes, label = encode_names(self.labels)
        records = [{name: value for name, _, value in one} for one in self.records]
        boxes = BoxTable(
            image=image,
            label=label,
            **placement_of(numbers[:, 2:7]),
            ids=id_column(self.ids),
            confidence=numbers[:, 7].copy(),
            crowd=np.zeros(len(image), bool),
            annotator=annotator,
            attributes=columns_of_records(records, numbers[:, 8].astype(np.int32), self.unread),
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
