"""Edits YOLO's label files."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from boxscore.parsing.files import read_bytes
from boxscore.qa.editing.changes import (
    CANNOT_ROTATE,
    LACKS_MASK,
    MASK_NO_LONGER_FITS,
    Box,
    Change,
    Contents,
    Edit,
)
from boxscore.qa.editing.formats.class_lists import ClassNumbers
from boxscore.qa.editing.formats.new_files import name_new_files
from boxscore.qa.editing.text.lines import Lines
from boxscore.qa.editing.text.splices import number_text, spliced
from boxscore.qa.formats.class_names import read_class_file
from boxscore.qa.model.geometry import Geometry

_WORD = re.compile(r"\S+")
_DIGITS = 8
"""The decimals of a new fraction, which place an edge within 0.001 px on an image of 100,000."""


class _Row(NamedTuple):
    """What the words of one label row are for. Tools put them in several orders."""

    words: list[re.Match[str]]
    shape: range
    """The positions of the box's four numbers, or of a polygon's points."""
    confidence: int | None
    track: int | None

    @property
    def keypoints(self) -> set[int]:
        """The positions that hold none of the others, nor the class."""
        return set(range(1, len(self.words))).difference(self.shape, self[2:])


def edit(job: Edit) -> Contents:
    """Returns the label files that change, and the lists of classes if a class is new."""
    if not job.changes:
        return {}
    source, images = job.source, job.dataset.images.name
    by_stem = {
        name[:-4] if name.lower().endswith(".txt") else name: name for name in source.files(".txt")
    }
    files = [by_stem[name] for name in images]
    new_files = name_new_files(job, files, ".txt")
    by_file: dict[str, list[Change]] = defaultdict(list)
    for change in job.changes:
        if change.box and not change.is_removed and job.dataset.boxes.pending_rotation is not None:
            change.obstacle = "the set's rows end in an angle, which YOLO does not define"
        elif not change.obstacle:
            image = change.image
            by_file[files[image] if isinstance(image, int) else new_files[image]].append(change)

    editor, contents, existing = _Editor(job, files), {}, set(files)
    for name, changes in by_file.items():
        path = source.root / name
        lines = Lines(read_bytes(path) if name in existing else b"", line_end=editor.line_end)
        for change in changes:
            if change.row is None:
                editor.add(lines, change)
            else:
                editor.alter(lines, change.row, change)
        if not all(one.obstacle for one in changes):
            contents[path] = lines.encoded()
    return contents | editor.numbers.contents()


class _Editor:
    """Writes rows in the manner of a set's own."""

    def __init__(self, job: Edit, files: list[str]) -> None:
        self._boxes, self._remarks = job.dataset.boxes, job.remarks
        self.numbers = ClassNumbers(list(map(read_class_file, dict.fromkeys(job.source.nearby))))
        text, self.line_end = "0 0 0 0 0", "\n"
        self._model = _Row(list(_WORD.finditer(text)), range(1, 5), None, None)
        """A row of the set, which new rows are modelled on."""
        if len(self._boxes):
            row = int(np.isfinite(self._boxes.coordinates).all(axis=1).argmax())
            lines = Lines(read_bytes(job.source.root / files[self._boxes.image[row]]))
            self._model, self.line_end = self._parse(lines, row), lines.line_end
        self._has_masks = bool(job.dataset.unread.get("polygon"))

    def alter(self, lines: Lines, row: int, change: Change) -> None:
        """Removes or changes the line of the box in this row of the set."""
        line = int(self._boxes.ids[row])
        if change.is_removed:
            lines.replace(None, line)
            return
        old, texts = self._parse(lines, row), {}
        if change.box:
            if len(old.shape) > 4 and self._has_masks:
                change.obstacle = "the box is that of a polygon, which has to be drawn again"
            elif texts := _shape_texts(old, change):
                self._remarks[MASK_NO_LONGER_FITS] += bool(old.keypoints)
        if change.obstacle:
            return
        if change.label:
            texts[0] = str(self.numbers.of(change.label))
        splices = ((*old.words[at].span(), text) for at, text in texts.items())
        lines.replace(spliced(lines.text(line), splices), line)

    def add(self, lines: Lines, change: Change) -> None:
        """Adds a line. Among polygons, it is the box's four corners."""
        model = self._model
        assert change.label is not None
        if len(model.shape) > 4:
            moved = (None if at is None else at - len(model.shape) + 8 for at in model[2:])
            model = _Row(
                model.words[: len(model.words) - len(model.shape) + 8], range(1, 9), *moved
            )
        if not (texts := _shape_texts(model, change)):
            return
        texts |= dict.fromkeys(model.keypoints, "0") | {0: str(self.numbers.of(change.label))}
        for at, value in ((model.confidence, change.confidence), (model.track, change.track)):
            if at is not None:
                # A confidence of 1 at the end of a row could be read as a track id.
                texts[at] = str(value) if at == model.track else "0.999999"
        self._remarks[LACKS_MASK] += self._has_masks or bool(model.keypoints)
        lines.insert(" ".join(texts[at] for at in sorted(texts)), len(lines))

    def _parse(self, lines: Lines, row: int) -> _Row:
        """Finds the role of each word in a box's line, by the values that were read from it."""
        boxes = self._boxes
        words = list(_WORD.finditer(lines.text(int(boxes.ids[row]))))
        values = [float(word[0].replace(",", ".")) for word in words]
        left, top, right, bottom = boxes.coordinates[row].tolist()
        centred = Box(left, top, right, bottom).in_format("cxcywh")
        starts = (
            at
            for at in range(1, min(3, len(values) - 3))
            if not any(abs(a - b) > 1e-9 for a, b in zip(values[at : at + 4], centred, strict=True))
        )
        start = next(starts, None)
        last = [len(words) - 1, len(words) - 2]
        spare = [1, *last] if start == 2 else last
        roles: list[int | None] = []
        track = None
        if boxes.track:
            code = boxes.track.codes[row]
            track = boxes.track.values[code] if code >= 0 else -1
        for value in (track, boxes.confidence[row]):
            roles.append(
                next((at for at in spare if values[at] == value and at not in roles), None)
            )
        end = len(words) - sum(at is not None for at in roles)
        shape = range(1, end) if start is None else range(start, start + 4)
        return _Row(words, shape, roles[1], roles[0])


def _shape_texts(row: _Row, change: Change) -> dict[int, str]:
    """Returns the words of a change's box by their position, or gives the change an obstacle."""
    box = change.box
    assert box is not None
    numbers = list(box.in_format("cxcywh"))
    if len(row.shape) > 4:
        rotated = np.array([[*box._replace(scale=(1, 1)).in_format("cxcywh"), -box.degrees]])
        numbers = (Geometry.of(rotated, "cxcywhr").corner_points() / box.scale).ravel().tolist()
    elif box.degrees:
        change.obstacle = CANNOT_ROTATE
    if change.obstacle:
        return {}
    return {at: number_text(one, _DIGITS) for at, one in zip(row.shape, numbers, strict=True)}
