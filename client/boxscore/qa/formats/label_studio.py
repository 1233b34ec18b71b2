"""Label Studio's JSON export: tasks, each with people's annotations and models' predictions."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from boxscore.core.types import Floats
from boxscore.errors import AnnotationError
from boxscore.parsing.files import IMAGE_SUFFIX, Source
from boxscore.parsing.json_documents import decode, is_array, json_bytes
from boxscore.qa.annotations import UNLABELLED, AnnotationSet, Annotator
from boxscore.qa.columns import encode_names, id_column, size_column, to_stored_format

_RECTANGLES = ("rectanglelabels", "rectangle")
_IMAGE_KEYS = ("image", "img", "image_url", "url", "ocr")


class _Value(msgspec.Struct, gc=False):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None
    rectanglelabels: tuple[str | int, ...] | str | None = None
    labels: tuple[str | int, ...] | str | None = None


class _Result(msgspec.Struct, gc=False):
    type: str
    id: str | int | None = None
    value: _Value | None = None
    original_width: float | None = None
    original_height: float | None = None
    item_index: int | None = None
    score: float | None = None


class _User(msgspec.Struct, gc=False):
    id: int | str | None = None
    email: str | None = None


class _Work(msgspec.Struct, gc=False):
    """An annotation, a prediction or a draft."""

    result: list[_Result] | None = None
    completed_by: int | str | _User | None = None
    model_version: str | int | float | None = None
    was_cancelled: bool | None = None
    updated_at: str | None = None
    score: float | None = None


class _Task(msgspec.Struct, gc=False):
    data: dict[str, Any] | None = None
    annotations: list[_Work] | None = None
    completions: list[_Work] | None = None
    predictions: list[_Work | int] | None = None
    drafts: list[_Work | int] | None = None


@dataclass
class _Author:
    index: int
    is_model: bool
    email: str
    images: list[int] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def read(source: Source) -> AnnotationSet:
    data = json_bytes(source)
    tasks = decode(data, list[msgspec.Raw], str(source)) if is_array(data) else [msgspec.Raw(data)]
    export = _Export(str(source))
    for number, task in enumerate(tasks, 1):
        place = f"{export.source}, task {number}"
        export.add_task(decode(bytes(task), _Task, place), place)
    return export.build()


class _Export:
    def __init__(self, source: str) -> None:
        self.source = source
        self.images: list[str] = []
        self.sizes: list[float] = []
        self.authors: dict[str, _Author] = {}
        self.skipped: Counter[str] = Counter()
        self.labels: list[Any] = []
        self.ids: list[str | int] = []
        self.numbers: list[float | None] = []
        self.runs: list[int] = []
        """The image, the author and the number of boxes of each annotation."""

    def add_task(self, task: _Task, place: str) -> None:
        self.images.append(_image_name(task, place))
        self.sizes += (0, 0)
        if task.drafts:
            self.skipped["draft"] += len(task.drafts)
        latest: dict[str, tuple[_Author, _Work]] = {}
        people = task.annotations or task.completions or ()
        for is_model, works in ((False, people), (True, task.predictions or ())):
            for work in works:
                if isinstance(work, int):
                    self.skipped["prediction exported as an id only"] += 1
                elif work.was_cancelled:
                    self.skipped["cancelled annotation"] += 1
                else:
                    name, author = self._author(work, is_model)
                    if name in latest:
                        author.skipped["earlier version of an annotation"] += 1
                        if (work.updated_at or "") < (latest[name][1].updated_at or ""):
                            continue
                    latest[name] = author, work
        for author, work in latest.values():
            self._add_work(author, work, place)

    def _author(self, work: _Work, is_model: bool) -> tuple[str, _Author]:
        user, email = work.completed_by, ""
        if isinstance(user, _User):
            email = user.email or ""
            user = user.email if user.id is None else user.id
        if is_model:
            name = f"predictions:{work.model_version}" if work.model_version else "predictions"
        else:
            name = "annotations" if user is None else str(user)
        if name not in self.authors:
            self.authors[name] = _Author(len(self.authors), is_model, email)
        return name, self.authors[name]

    def _add_work(self, author: _Author, work: _Work, place: str) -> None:
        results = work.result or ()
        first = len(self.ids)
        # A <Rectangle> keeps its class in a second result with the same id.
        regions = {one.id: one.value for one in results if one.type == "labels"}
        for number, one in enumerate(results, 1):
            if one.original_width and one.original_height:
                self.sizes[-2:] = one.original_width, one.original_height
            if one.type not in _RECTANGLES:
                if one.type != "labels":
                    author.skipped[one.type.removesuffix("labels")] += 1
                continue
            box = one.value
            if box is None or None in (box.x, box.y, box.width, box.height):
                raise AnnotationError(f"{place}, result {number}: needs x, y, width and height")
            if one.item_index:
                raise AnnotationError(f"{place}: tasks with several images are not supported")
            region = regions.pop(one.id, None) or box
            self.labels.append(box.rectanglelabels or region.labels)
            self.ids.append(number if one.id is None else one.id)
            score = work.score if one.score is None else one.score
            self.numbers += (
                box.x,
                box.y,
                box.width,
                box.height,
                box.rotation or 0.0,
                math.nan if score is None else score,
            )
        if regions and (
            strays := len(regions.keys() - {o.id for o in results if o.type != "labels"})
        ):
            author.skipped["labels"] += strays
        author.images.append(len(self.images) - 1)
        self.runs += (len(self.images) - 1, author.index, len(self.ids) - first)

    @np.errstate(invalid="ignore", over="ignore")
    def build(self) -> AnnotationSet:
        runs = np.array(self.runs, np.int32).reshape(-1, 3)
        image, annotator = (np.repeat(runs[:, column], runs[:, 2]) for column in (0, 1))
        numbers = np.array(self.numbers, np.float64).reshape(-1, 6)
        sizes = size_column(self.sizes)
        scale = sizes[image]
        unsized = np.isnan(scale[:, 0])
        if unsized.any() and numbers[:, 4].any():
            raise AnnotationError(
                f"{self.source}, task {image[unsized.argmax()] + 1}: original_width and "
                "original_height are missing, and an export with rotated boxes needs them"
            )
        xywh = numbers[:, :4] * (1 if unsized.any() else np.tile(scale, 2)) / 100
        choices, label = encode_names(self.labels)
        return AnnotationSet(
            source=self.source,
            format="label-studio",
            images=self.images,
            sizes=sizes,
            classes=list(map(_class_name, choices)),
            image=image,
            label=label,
            boxes=_turned_about_corner(xywh, numbers[:, 4]),
            normalized=bool(unsized.any()),
            ids=id_column(self.ids),
            confidence=numbers[:, 5].copy(),
            crowd=np.zeros(len(image), bool),
            annotators=[
                Annotator(
                    name, np.array(one.images, np.int32), one.is_model, one.email, one.skipped
                )
                for name, one in self.authors.items()
            ],
            annotator=annotator,
            skipped=dict(sum((one.skipped for one in self.authors.values()), self.skipped)),
        )


def _image_name(task: _Task, place: str) -> str:
    if task.data is None:
        raise AnnotationError(f'{place}: it has no "data"; export as JSON, not as JSON-MIN')
    for key in _IMAGE_KEYS:
        if isinstance(name := task.data.get(key), str):
            return name
    texts = [value for value in task.data.values() if isinstance(value, str)]
    names = [text for text in texts if IMAGE_SUFFIX.search(text.partition("?")[0])] or texts
    if len(names) != 1:
        keys = ", ".join(task.data) or "nothing"
        raise AnnotationError(f'{place}: cannot tell the image in "data" ({keys}); call it "image"')
    return names[0]


def _class_name(choices: tuple[str | int, ...] | str | None) -> str:
    names = [choices] if isinstance(choices, str) else map(str, choices or ())
    return "+".join(sorted(name.strip() for name in names)) or UNLABELLED


def _turned_about_corner(xywh: Floats, degrees: Floats) -> Floats:
    """Label Studio turns a box clockwise about (x, y), not about its centre."""
    if not degrees.any():
        return to_stored_format(xywh, "xywh")
    x, y, w, h = xywh.T
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    centre = x + (w * cos - h * sin) / 2, y + (w * sin + h * cos) / 2
    return np.column_stack([*centre, w, h, 0 - degrees])
