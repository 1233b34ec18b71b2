"""Edits a CSV table of boxes."""

import csv
import io
import re
from collections import Counter
from functools import cached_property
from itertools import count

import numpy as np

from boxscore.core.cells import guard_formula
from boxscore.parsing.table import ATTRIBUTE_PREFIX
from boxscore.qa.editing.changes import Box, Change, Contents, Edit, Label, NewImage
from boxscore.qa.editing.formats.single_file import edit_single_file
from boxscore.qa.editing.text.cells import Cells
from boxscore.qa.editing.text.lines import Lines
from boxscore.qa.editing.text.splices import number_text, text_like
from boxscore.qa.formats.csv import header as roles
from boxscore.qa.formats.csv.notation import has_decimal_commas
from boxscore.qa.formats.csv.reader import interpret, parse

_NAME = re.compile(r"(?P<file>.*?)(?:#\w+=(?P<frame>[^#]*))?", re.DOTALL)
"""Splits an image's name such as "a.mp4#frame=7", which the reader made of two columns."""
_FRAME = re.compile(f"{roles.FRAME}|{roles.FRAME_NUMBER}")
"""Matches the key of a column that numbers frames or pages."""


def edit(job: Edit) -> Contents:
    """Returns the edited file."""
    return edit_single_file(job, _Editor)


class _Editor:
    """A table that is being edited. A record is one of its rows, and a row one of the set's."""

    def __init__(self, job: Edit) -> None:
        source, self._dataset = job.source, job.dataset
        self._table = table = parse(source)
        self._layout = interpret(table, "csv", source.annotator_field, source.box_format)[1]
        self._lines = Lines(source.data, lambda text: io.StringIO(text, newline="").readlines())
        self._records = np.flatnonzero(self._layout.has_box)
        """The record of each of the set's boxes."""
        self._starts = self._first_lines(source.data)
        self._examples: dict[str, str] = {}
        self._edited: dict[int, str | None] = {}
        self._added: list[tuple[int | NewImage, str | None, str]] = []
        """The image, the annotator and the text of each new record."""
        box = self._layout.box
        self._format = "cxcywh" if box.box_format == "cxcywhr" else box.box_format
        self.holds_rotation = box.box_format == "cxcywhr" or bool(
            box.angle and self._format == "cxcywh"
        )
        self._has_commas = table.delimiter != "," and any(
            "," in table.columns[table.keys.index(key)] for key in box.keys if len(box.keys) > 1
        )
        if self._format == "xywh" and len(box.keys) > 1:
            lefts = table.numbers(box.keys[0], blank="nan")[self._records, 0]
            if not np.allclose(lefts, self._dataset.boxes.geometry.edges()[:, 0], equal_nan=True):
                # The reader or the findings showed x and y to be the centre.
                self._format = "cxcywh"

    def alter(self, row: int, change: Change) -> None:
        """Removes or changes the record of the box in this row of the set."""
        record = int(self._records[row])
        cells = self._cells(record)
        self._edited[record] = None if change.is_removed else self._filled(cells, change)

    def add(self, change: Change) -> None:
        """Makes the record of a new box. Cells that nothing gives a value stay empty."""
        layout, image = self._layout, change.image
        cells = self._blank(self._first_record[image] if isinstance(image, int) else None)
        if isinstance(image, NewImage) and not self._name_image(cells, image, change):
            change.obstacle = "the set lacks the image, and the findings cannot fill its columns"
            return
        texts = {}
        if change.confidence is not None:
            texts = dict.fromkeys(layout.confidence_keys, self._number(change.confidence))
        if layout.crowd:
            texts[layout.crowd] = text_like(False, self._example(layout.crowd) or "0")
        if layout.id:
            texts[layout.id] = str(next(self._free_ids))
        if layout.annotator:
            texts[layout.annotator] = change.annotator or ""
        for key, text in texts.items():
            self._set_text(cells, key, text)
        self._added.append((image, change.annotator, self._filled(cells, change)))

    def encoded(self) -> bytes:
        """Returns the content of the edited file."""
        lines, ends, images = self._lines, self._table.lines, self._layout.image
        self._keep_empty_images()
        for record, text in self._edited.items():
            lines.replace(text, self._starts[record], ends[record])
        last = dict(zip(images.tolist(), ends, strict=False))
        end = ends[len(images) - 1] if len(images) else len(lines)
        for image, _, text in sorted(self._added, key=lambda one: isinstance(one[0], NewImage)):
            lines.insert(text, last.get(image, end))
        return lines.encoded()

    def _keep_empty_images(self) -> None:
        """Lists an image that loses its last box by a record with no box, where that matters.

        It does if the file lists empty images in that way, or says who annotated each.
        """
        layout, names = self._layout, [None] * len(self._layout.image)
        if layout.has_box.all() and not layout.annotator:
            return
        people = self._table.texts(layout.annotator) if layout.annotator else names
        works = list(zip(layout.image.tolist(), people, strict=False))
        gained = {one[:2] for one in self._added}
        left = Counter(
            work for at, work in enumerate(works) if self._edited.get(at, "") is not None
        )
        for record in [at for at, text in self._edited.items() if text is None]:
            if not left[works[record]] and works[record] not in gained:
                left[works[record]] += 1
                self._edited[record] = str(self._blank(record))
        for record in np.flatnonzero(~layout.has_box).tolist():
            is_blank = str(self._blank(record)) == str(self._cells(record))
            if is_blank and works[record] in gained:
                self._edited[record] = None

    def _filled(self, cells: Cells, change: Change) -> str:
        """Puts a change's class, box, track and attributes into a record, and returns its text."""
        if self._layout.track and change.track is not None:
            self._set_text(cells, self._layout.track, str(change.track))
        if change.label:
            for at, raw in self._label_cells(change.label).items():
                cells.raw[at] = raw
        if change.box:
            self._place(cells, change.box)
        for name, value in change.attributes.items():
            key = self._attribute_keys[name]
            text = text_like(value, self._example(key))
            # Beside decimal commas, 1.125 would be read as a thousand and more.
            if key in self._keys_with_commas and re.fullmatch(r"-?\d+\.\d+", text):
                text = text.replace(".", ",")
            self._set_text(cells, key, text)
        return str(cells)

    def _place(self, cells: Cells, box: Box) -> None:
        """Writes a box into a record, with the columns that repeat its sides or its area."""
        columns, index = self._layout.box, self._table.keys.index
        angle = [(180 - box.degrees) % 360 - 180] if self.holds_rotation else []
        numbers = [*box.in_format(self._format), *angle]
        if len(columns.keys) == 1:
            example = self._example(columns.keys[0]) or "[0, 0]"
            gap = re.split(r"[^\s,]+", example.strip("[]() "))[1]
            start, end = (example[0], example[-1]) if example[0] in "[(" else ("", "")
            cells.set(index(columns.keys[0]), start + gap.join(map(number_text, numbers)) + end)
            return
        texts = dict(zip([*columns.keys, columns.angle or ""], numbers, strict=False))
        width, height = box.in_format("xywh")[2:]
        texts |= {key: (width, height, width * height)[at] for key, at in self._derived.items()}
        for key, number in texts.items():
            cells.set(index(key), self._number(number))

    @cached_property
    def _derived(self) -> dict[str, int]:
        """The columns that repeat each box's width (0), height (1) or area (2), by key."""
        geometry, table = self._dataset.boxes.geometry, self._table
        derived = {}
        area = "area" if table.keys.count("area") == 1 else None
        sides = self._layout.box.size if np.isnan(self._dataset.images.size).all() else [None, None]
        for at, (key, own) in enumerate(
            zip([*sides, area], [*geometry.sides(), geometry.areas()], strict=True)
        ):
            if key and len(own) and re.fullmatch(r"[\d.,e+-]+", self._example(key)):
                stated = table.numbers(key, blank="nan")[self._records, 0]
                if np.isclose(stated, own, 0.001, 1).mean() > 0.9:
                    derived[key] = at
        return derived

    def _label_cells(self, label: Label) -> dict[int, str]:
        """Returns the raw cells that name a class, by position. Several columns may."""
        if label.name not in self._labels:
            cells, classes = self._blank(None), self._dataset.classes
            added = len(self._labels) - len(classes.names)
            for at, key in enumerate(self._layout.label_keys):
                if at and classes.ids and self._example(key).isdecimal():
                    self._set_text(cells, key, str(max(map(int, classes.ids)) + added + 1))
                elif not at or self._example(key) == self._example(self._layout.label_keys[0]):
                    self._set_text(cells, key, label.name)
            self._labels[label.name] = cells
        positions = map(self._table.keys.index, self._layout.label_keys)
        return {at: self._labels[label.name].raw[at] for at in positions}

    @cached_property
    def _labels(self) -> dict[str, Cells]:
        """A record of each class, by the class's name."""
        labels, rows = np.unique(self._dataset.boxes.label, return_index=True)
        names, records = self._dataset.classes.names, self._records[rows].tolist()
        return dict(zip((names[at] for at in labels), map(self._cells, records), strict=True))

    def _name_image(self, cells: Cells, image: NewImage, change: Change) -> bool:
        """Fills in the cells that name a new image. Returns False if they cannot be told."""
        keys, found = self._layout.image_keys, _NAME.fullmatch(image.name)
        assert found is not None
        file: str | None = image.name
        frame: object = image.frame
        if found["frame"] and any(map(_FRAME.fullmatch, keys)):
            file, frame = found["file"], found["frame"]
        elif re.fullmatch(roles.FOLDER, keys[0]):
            file = image.sequence
        elif image.is_known_by_id:
            file = image.coco_id
        folder, _, base = (file or "").rpartition("/")
        texts: dict[str, object] = {keys[0]: file}
        for key in keys:
            if _FRAME.fullmatch(key):
                texts[key] = frame
            elif key != keys[0] and re.fullmatch(f"{roles.FOLDER}|{roles.SEQUENCE}", key):
                texts[key] = image.sequence or folder or None
                texts[keys[0]] = base if folder == texts[key] else file
            elif key != keys[0] and not re.fullmatch(roles.SPLIT, key):
                return False
        sides = zip(self._layout.box.size, map(self._number, change.size or ()), strict=False)
        for key, text in (texts | {key: side for key, side in sides if key}).items():
            self._set_text(cells, key, str(text))
        return None not in texts.values()

    def _blank(self, record: int | None) -> Cells:
        """Returns a record with no box, which has the image and the annotator of another."""
        layout, keys = self._layout, self._table.keys
        cells = Cells(self._table.delimiter * (len(keys) - 1), self._table.delimiter)
        if record is not None:
            kept = {*layout.image_keys, *layout.box.size, layout.annotator} - self._derived.keys()
            old = self._cells(record).raw
            cells.raw = [old[at] if key in kept else "" for at, key in enumerate(keys)]
        return cells

    def _cells(self, record: int) -> Cells:
        """Returns the cells of a record, as the file has them."""
        text = self._lines.text(self._starts[record], self._table.lines[record])
        return Cells(text, self._table.delimiter, len(self._table.keys))

    def _first_lines(self, data: bytes) -> list[int]:
        """Returns the first line of each record. A cell may hold line breaks."""
        table = self._table
        if not any("\n" in column or "\r" in column for column in table.columns):
            return list(table.lines)
        text = io.StringIO(data.decode("utf-8-sig").replace("\0", " "), newline="")
        rows = csv.reader(text, delimiter=table.delimiter, skipinitialspace=True)
        ends = [rows.line_num for _ in rows]
        starts = dict(zip(ends, [0, *ends], strict=False))
        return [starts[end] + 1 for end in table.lines]

    def _set_text(self, cells: Cells, key: str, text: str) -> None:
        """Puts text into a cell, so that no spreadsheet takes it for a formula."""
        is_number = re.fullmatch(r"-[\d.,]+", text)
        cells.set(self._table.keys.index(key), text if is_number else str(guard_formula(text)))

    def _number(self, number: float) -> str:
        """Writes a coordinate with the file's decimal mark."""
        text = number_text(number, 8 if abs(number) < 1 else 6)
        # Beside semicolons, exactly three decimals could be read as thousands.
        text += "0" * (self._table.delimiter != "," and text[-4:-3] == ".")
        return text.replace(".", ",") if self._has_commas else text

    def _example(self, key: str) -> str:
        """Returns the first text in a column that is not an empty list, or "" if it has none."""
        if key not in self._examples:
            self._examples[key] = next(
                (one for one in self._table.texts(key) if one.strip("[]() ")), ""
            )
        return self._examples[key]

    @cached_property
    def _first_record(self) -> list[int]:
        """The first record of each image."""
        return list(np.unique(self._layout.image, return_index=True)[1].tolist())

    @cached_property
    def _keys_with_commas(self) -> set[str]:
        """The keys of the attributes' columns that hold numbers with decimal commas."""
        table, box_keys = self._table, self._layout.box.keys
        keys = (key for key in self._attribute_keys.values() if table.keys.count(key) == 1)
        return {key for key in keys if has_decimal_commas(table, key, box_keys)}

    @cached_property
    def _attribute_keys(self) -> dict[str, str]:
        """The key of each attribute's column, by the attribute's name."""
        keys = sorted(self._table.keys, key=lambda key: key.startswith(ATTRIBUTE_PREFIX))
        return {self._table.title(key).removeprefix(ATTRIBUTE_PREFIX): key for key in keys}

    @cached_property
    def _free_ids(self) -> "count[int]":
        """The ids that new boxes get."""
        ids = map(str, self._dataset.boxes.ids.tolist())
        return count(max((int(id) for id in ids if id.isdecimal() and len(id) < 19), default=0) + 1)
