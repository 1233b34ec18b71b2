"""Edits Label Studio's JSON export of tasks on images."""

from collections import Counter, defaultdict
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from boxscore.errors import AnnotationError
from boxscore.qa.editing.changes import Box, Change, Contents, Edit, NewImage
from boxscore.qa.editing.text.json_text import JsonText, Node
from boxscore.qa.editing.text.splices import plain_number
from boxscore.qa.formats.label_studio.image_tags import images_by_tag
from boxscore.qa.formats.label_studio.reader import Collector, controls_of
from boxscore.qa.formats.label_studio.regions import regions_of
from boxscore.qa.formats.label_studio.tasks import Annotation, read_tasks
from boxscore.qa.formats.label_studio.writer import control_values
from boxscore.qa.model.geometry import rotate_points

_LISTS = ("annotations", "completions", "predictions")
"""The keys of a task that hold annotations."""
_SIZE_KEYS = ("original_width", "original_height")
_DIGITS = 10
"""The decimals of a new percentage."""


class _Region(NamedTuple):
    """Where one box is in the file."""

    results: Node
    """The list of results of its annotation."""
    own: list[int]
    """The indices of its own results, starting with the one that draws it."""


def edit(job: Edit) -> Contents:
    """Returns the edited JSON file."""
    editor = _Editor(job)
    for change in job.changes:
        if change.row is None:
            editor.add(change)
        else:
            editor.alter(change.row, change)
    return {job.source.path: editor.encoded()} if job.changes else {}


class _Editor:
    """An export that is being edited."""

    def __init__(self, job: Edit) -> None:
        self._dataset, self._tasks = job.dataset, read_tasks(job.source)
        self._controls = controls_of([task for _, task in self._tasks], {})
        self._collector = collector = Collector(self._controls, {})
        if collector.video_tags or job.source.is_folder:
            raise _refusal(job, "on video" if collector.video_tags else "target storage")
        self._document = JsonText(job.source.data, str(job.source))
        self._root = root = self._document.root
        if (self._tasks and "data" not in self._task(0)) or (
            root.is_list and root.count != len(self._tasks)
        ):
            raise _refusal(job, "JSON-MIN")
        ends = []
        for place, task in self._tasks:
            collector.add_task(task, [], place)
            ends.append(len(collector.images))
        self._task_of_image = np.searchsorted(ends, np.arange(len(collector.images)), "right")
        self._task_of_box = self._task_of_image[job.dataset.boxes.image]
        self._regions: dict[int, list[_Region]] = {}
        self._added: dict[tuple[int | NewImage, str | None], list[Any]] = defaultdict(list)
        """The new results of each task or new image, for each annotator."""
        self._removed_ids: dict[Node, set[object]] = defaultdict(set)
        self._count = 0

    def alter(self, row: int, change: Change) -> None:
        """Removes or changes the results of the box in this row of the set."""
        task = int(self._task_of_box[row])
        results, own = self._regions_of(task)[row - int(self._task_of_box.searchsorted(task))]
        if change.is_removed:
            for index in own:
                results.remove(index)
            self._removed_ids[results].add(results[own[0]].get("id"))
            return
        values = [results[index]["value"] for index in own if "value" in results[index]]
        if change.label and not _relabel(values, change.label.name):
            change.obstacle = "its class is not one label or one choice"
            return
        placed = _placement(change.box) if change.box else {}
        for value in values:
            for key, number in placed.items() if "x" in value else ():
                if key in value or number:
                    value.set(key, number)
        by_control = {results[index].get("from_name"): index for index in own[1:]}
        for name in change.attributes.keys() & by_control.keys():
            if change.attributes[name] is None:
                results.remove(by_control[name])
        drawn = results[own[0]].value
        box = {key: drawn["value"].get(key, 0) for key in ("x", "y", "width", "height", "rotation")}
        for name, kind, described in self._described(change):
            if name in by_control:
                for key, one in described.items():
                    results[by_control[name]]["value"].set(key, one)
            else:
                results.append(
                    drawn | {"from_name": name, "type": kind, "value": box | placed | described}
                )

    def add(self, change: Change) -> None:
        """Makes the results of a new box."""
        assert change.box is not None
        assert change.label is not None
        image, item = change.image, {}
        owner: int | NewImage = image
        controls = next(iter(self._controls.values()))
        if isinstance(image, int):
            owner = int(self._task_of_image[image])
            (place, task), name = self._tasks[owner], self._collector.images[image]
            shown = images_by_tag(task.data or {}, self._controls, place, {})
            tag, names = next(one for one in shown.items() if name in one[1])
            controls = self._controls[tag]
            item = {"item_index": names.index(name)} if len(names) > 1 else {}
        elif not self._root.is_list:
            change.obstacle = "the file is the task of one other image"
            return
        known = self._dataset.images.size[image].tolist() if isinstance(image, int) else [np.nan]
        size = known if known[0] > 0 else change.size or ()
        box, self._count = _placement(change.box), self._count + 1
        shared = dict(zip(_SIZE_KEYS, map(plain_number, size), strict=False)) | {
            "image_rotation": 0,
            "id": blake2b(repr((image, box, self._count)).encode(), digest_size=5).hexdigest(),
            "to_name": controls.image,
            **item,
            **({} if change.confidence is None else {"score": change.confidence}),
        }
        label, described = [change.label.name], self._described(change)
        parts: list[tuple[str, str, dict[str, Any]]] = [(controls.box, controls.kind, {})]
        if controls.kind == "rectanglelabels":
            parts[0][2]["rectanglelabels"] = label
        elif controls.labels:
            parts.append((controls.labels, "labels", {"labels": label}))
        elif len(self._dataset.classes.names) > 1:
            change.obstacle = "the set gives its boxes their class by choices, and not by labels"
            return
        self._added[owner, change.annotator] += [
            shared | {"from_name": name, "type": kind, "value": box | value}
            for name, kind, value in parts + described
        ]

    def encoded(self) -> bytes:
        """Returns the content of the edited file."""
        for results, ids in self._removed_ids.items():
            for index, one in enumerate(results.value):
                # Label Studio cannot load a relation to a region that is gone.
                if one["type"] == "relation" and ids & {one.get("from_id"), one.get("to_id")}:
                    results.remove(index)
        new: dict[int | NewImage, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for (owner, annotator), added in self._added.items():
            own = self._annotations_of(owner) if isinstance(owner, int) else {}
            if annotator in own:
                own[annotator].extend("result", added)
            else:
                key, signature = self._signatures.get(annotator, ("annotations", {}))
                new[owner][key].append(signature | {"result": added})
        for owner, lists in new.items():
            if isinstance(owner, NewImage):
                self._root.append({"data": {self._image_key: owner.name}, **lists})
                continue
            for key, annotations in lists.items():
                self._task(owner).extend(key, annotations)
        return self._document.encoded()

    def _task(self, index: int) -> Node:
        """Returns a task's place in the file."""
        return self._root[index] if self._root.is_list else self._root

    def _latest(self, index: int) -> list[tuple[str, str, Annotation, Node]]:
        """Lists the author, the list's key, the content and the place of each annotation read."""
        task = self._tasks[index][1]
        places = {
            id(one): (key, at) for key in _LISTS for at, one in enumerate(getattr(task, key) or ())
        }
        found = []
        for author, annotation in self._collector.latest_annotations(task):
            key, at = places[id(annotation)]
            found.append((author.name, key, annotation, self._task(index)[key][at]))
        return found

    def _annotations_of(self, task: int) -> dict[str, Node]:
        """Returns the annotation that was read of each author of a task, by name."""
        return {name: node for name, _, _, node in self._latest(task)}

    def _regions_of(self, task: int) -> list[_Region]:
        """Returns where a task's boxes are, in the order of the set's rows."""
        if task not in self._regions:
            self._regions[task] = regions = []
            for _, _, annotation, node in self._latest(task):
                indices = {id(one): at for at, one in enumerate(annotation.result or ())}
                for region in regions_of(annotation.result or [], Counter(), ""):
                    regions.append(
                        _Region(node["result"], [indices[id(one)] for one in region.results])
                    )
        return self._regions[task]

    def _described(self, change: Change) -> list[tuple[str, str, dict[str, Any]]]:
        """Returns the name, the type and the value of the control for each of a change's values."""
        values = {name: one for name, one in change.attributes.items() if one is not None}
        return control_values(self._dataset.attribute_controls, values)

    @cached_property
    def _signatures(self) -> dict[str | None, tuple[str, dict[str, Any]]]:
        """The list that holds each author's annotations, and the keys that name them there."""
        signatures: dict[str | None, tuple[str, dict[str, Any]]] = {}
        for author in self._dataset.authors:
            for name, key, _, node in self._latest(int(self._task_of_image[author.images[0]])):
                naming = (one for one in ("completed_by", "model_version") if one in node)
                signatures[name] = key, {one: node.get(one) for one in naming}
        return signatures

    @cached_property
    def _image_key(self) -> str:
        """The key of a task's data that holds its image."""
        data = self._tasks[0][1].data or {} if self._tasks else {}
        return next((key for key in data if data[key] == self._collector.images[0]), "image")


def _refusal(job: Edit, variant: str) -> AnnotationError:
    """Makes the error for a kind of export that cannot be edited."""
    return AnnotationError(
        f"{job.source} is Label Studio {variant}, and findings can be applied only to its full "
        "JSON export of tasks on images."
    )


def _relabel(values: list[Node], name: str) -> bool:
    """Sets a region's class in the one value that holds it. Returns False if there is not one."""
    for keys in (("rectanglelabels", "labels"), ("choices",)):
        holders = [(value, key) for value in values for key in keys if value.get(key)]
        if holders and len({str(value.get(key)) for value, key in holders}) > 1:
            return False
        for value, key in holders:
            value.set(key, [name])
        if holders:
            return True
    return False


def _placement(box: Box) -> dict[str, float]:
    """Returns a box in percentages. Label Studio rotates it about its top left corner."""
    x, y, width, height = box._replace(scale=(1, 1)).in_format("cxcywh")
    offsets = rotate_points(np.array([-width / 2, -height / 2]), np.array(-box.degrees))
    across, down = (100 / side for side in box.scale)
    numbers = {
        "x": (x + float(offsets[0])) * across,
        "y": (y + float(offsets[1])) * down,
        "width": width * across,
        "height": height * down,
        "rotation": box.degrees,
    }
    return {key: plain_number(number, _DIGITS) for key, number in numbers.items()}
