"""Scores every annotation of a Label Studio task, and keeps the task's columns up to date."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from boxscore.errors import InvalidRequestError
from boxscore.parsing.json_documents import decode
from boxscore.qa.formats.label_studio.image_tags import MediaTag
from boxscore.qa.formats.label_studio.reader import dataset_of
from boxscore.qa.formats.label_studio.regions import RECTANGLES, VALUE_KEYS
from boxscore.qa.formats.label_studio.tasks import Annotation, Result, Task
from boxscore.qa.model.annotators import work_of
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.tasks import Controls
from boxscore.watch.errors import NotFoundError
from boxscore.watch.grading import Grade, Grader, Vocabulary, is_tick_box
from boxscore.watch.label_studio.api import Api, Control, SavedAnnotation, SavedTask
from boxscore.watch.label_studio.columns import columns_of, with_columns
from boxscore.watch.project import Feed, Outcome


class LabelStudioProject:
    """A project of Label Studio, as the loop sees it."""

    noun = "task"

    def __init__(self, api: Api, grader: Grader) -> None:
        self._api, self._grader = api, grader
        self.feed: Feed = api
        self._tags: dict[str, MediaTag] = {}

    def connect(self) -> None:
        """Reads the labeling config, and raises if it draws no boxes or does not fit the rules."""
        controls = self._api.controls()
        self._tags = _media_tags(controls)
        if not self._tags:
            raise InvalidRequestError(
                f"the labeling config of project {self._api.project} has no control that draws "
                "boxes, such as <RectangleLabels>"
            )
        self._grader.use(_vocabulary(controls))

    def review(self, tasks: Sequence[int]) -> Iterator[Outcome]:
        """Scores and updates the tasks in turn."""
        self.connect()  # A change to the config is not among the changes that a poll lists.
        saved = self._api.tasks(tasks)
        for id in tasks:
            yield self._review(saved[id]) if id in saved else Outcome(id)

    def _review(self, task: SavedTask) -> Outcome:
        """Scores a task's annotations, and writes its columns if they have changed."""
        work = [one for one in task.annotations if not one.was_cancelled]
        if gold := self._grader.gold:
            truth, gold_name = None, Path(gold.dataset.source).name
        else:
            marked = (one for one in work if one.ground_truth)
            truth = max(marked, key=lambda one: (one.updated_at, one.id), default=None)
            gold_name = f"[{truth and truth.id}]"
            work = [one for one in work if not one.ground_truth]
        grades = {one.id: self._grade(task, truth, one) for one in work}
        columns = columns_of(grades, gold_name)
        if with_columns(task.data, columns) == task.data:
            return Outcome(task.id, list(grades.values()))

        # Label Studio has no conditional write. So the task is read again at the last moment, and
        # one that has changed is scored again, since its image or its annotations may be others.
        if self._api.tasks([task.id]).get(task.id) != task:
            return Outcome(task.id, review_next=[task.id])
        try:
            self._api.replace_data(task.id, with_columns(task.data, columns))
        except NotFoundError:
            return Outcome(task.id)
        return Outcome(task.id, list(grades.values()), written_for=task.updated_at)

    def _grade(self, task: SavedTask, truth: SavedAnnotation | None, own: SavedAnnotation) -> Grade:
        """Judges one annotation against the task's ground truth, or else the file of gold."""
        if not (truth or self._grader.gold):
            return Grade(own.annotator, "no_gold")
        read = partial(self._read, task, truth, own)
        return self._grader.grade(own.annotator, read, whole_videos=True)

    def _read(
        self, task: SavedTask, truth: SavedAnnotation | None, own: SavedAnnotation
    ) -> tuple[Dataset | None, Dataset]:
        """Reads the ground truth and the work as one export, in which each is by its own author."""
        annotations = [_decoded(one) for one in (truth, own) if one]
        # Of a config that repeats its tags, only the regions show which ones this task has.
        tags = {name: tag for name, tag in self._tags.items() if tag.data_key in task.data}
        place = f"task {task.id}"
        both = dataset_of([(place, Task(task.id, task.data, [*annotations]))], place, tags)
        return work_of(both, _name(truth)) if truth else None, work_of(both, _name(own))


def _name(annotation: SavedAnnotation) -> str:
    """Returns what messages call an annotation."""
    return f"annotation {annotation.id}"


def _decoded(saved: SavedAnnotation) -> Annotation:
    """Returns an annotation as the reader takes it, with its own name as its author."""
    text = bytes(saved.result)
    results = [] if text == b"null" else decode(text, list[Result], _name(saved))
    return Annotation(results, completed_by=_name(saved))


def _media_tags(controls: Mapping[str, Control]) -> dict[str, MediaTag]:
    """Returns the tags on which the controls draw boxes, by name."""
    return {
        tag: MediaTag(
            shown.get("valueList") or shown.get("value") or "",
            Controls(tag, name, control.type.lower()),
        )
        for name, control in controls.items()
        if control.type.lower() in RECTANGLES
        for tag, shown in zip(control.to_name, control.inputs, strict=False)
    }


def _vocabulary(controls: Mapping[str, Control]) -> Vocabulary:
    """Returns the classes and the attributes that the controls offer."""
    is_open = any(one.dynamic_labels for one in controls.values())
    classes = [] if is_open else [label for one in controls.values() for label in one.labels]
    attributes = [name for name, one in controls.items() if one.type.lower() in VALUE_KEYS]
    tick_boxes = [name for name in attributes if is_tick_box(controls[name].labels)]
    return Vocabulary(classes, attributes, tick_boxes)
