"""Reads DOTA's labels, and the results that its development kit evaluates.

Labels have a file for each image. A row is four corners, a class, and a difficulty or a score.
Results have a file for each class. A row is an image, a score, and four corners or two.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from boxscore.core.columns import Categorical, encode_names
from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text
from boxscore.parsing.numbers import parse_numbers
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.text_detection import DOTA_HEADER, results_class
from boxscore.qa.formats.voc.reader import note_on_difficult
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.columns import map_values, unless_empty
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry, count_non_rectangles
from boxscore.qa.model.images import ImageTable

_NUMBER = re.compile(r"\d*\.?\d+(?:e-?\d+)?")
# Commas divide the cells only if they stand between all eight coordinates, and are not decimal.
_WITH_COMMAS = re.compile(r"\s*(?:[-+\d.eE]+\s*,\s*){7}[-+\d.eE]+")
"""Matches a row whose eight coordinates are separated by commas."""


@dataclass
class _Rows:
    """The rows read so far, as flat lists."""

    images: dict[str, int] = field(default_factory=dict)
    """The index of each image, by name."""
    numbers: list[str] = field(default_factory=list)
    """The eight coordinates and the score of each row, as text."""
    labels: list[str] = field(default_factory=list)
    """The class of each row."""
    difficulties: list[str] = field(default_factory=list)
    """The text of each row's `difficult` flag."""
    places: list[int] = field(default_factory=list)
    """The index of the image, the index of the file and the line, for each row in turn."""


def read(source: Source) -> Dataset:
    """Reads a folder of label files or of results files, or one such file."""
    files = source.label_files()
    rows, unread = _Rows(), Counter[str]()
    result_classes, label_files = [], 0
    contents = (one for batch in source.batches(files) for one in batch.items())
    for file, (name, data) in enumerate(contents):
        path = f"{source.root}/{name}"
        lines = decode_text(data, path).splitlines()
        if label_of_file := results_class(next(filter(str.strip, lines), ""), name):
            result_classes.append(label_of_file)
            _add_results(lines, label_of_file, file, path, rows)
        else:
            label_files += bool(lines)
            _add_labels(lines, name.rpartition(".")[0] or name, file, path, rows, unread)
    if (result_classes and label_files) or len(set(result_classes)) < len(result_classes):
        raise AnnotationError(
            f"{source}: holds more than one set of labels or results; give the folder of one"
        )
    image, file_of, lines_of = np.array(rows.places, np.int64).reshape(-1, 3).T

    def place(index: int) -> str:
        """Names the file and the line of the number with this index, for an error."""
        return f"{source.root}/{files[file_of[index // 9]]}, line {lines_of[index // 9]}"

    numbers = parse_numbers(rows.numbers, place).reshape(-1, 9)
    points = numbers[:, :8].reshape(-1, 4, 2)
    geometry = Geometry.around_quadrilaterals(points)
    unread["quadrilateral"] = count_non_rectangles(points, geometry)
    classes, label = encode_names(rows.labels, result_classes)
    difficulties = Categorical(*encode_names(rows.difficulties))
    difficult = unless_empty(map_values(difficulties, lambda text: text != "0" if text else None))
    return Dataset(
        source=str(source),
        file_format="dota",
        images=ImageTable.without_sizes(list(rows.images)),
        boxes=BoxTable(
            image=image.astype(np.int32),
            label=label,
            geometry=geometry,
            ids=lines_of.copy(),
            confidence=numbers[:, 8].copy(),
            crowd=np.zeros(len(label), bool),
            attributes={"difficult": difficult} if difficult else {},
        ),
        classes=Classes(names=classes),
        lists_images=False,
        unread=dict(+unread),
        notes=note_on_difficult(difficult),
    )


def _add_labels(
    lines: list[str], image_name: str, file: int, path: str, rows: _Rows, unread: Counter[str]
) -> None:
    """Adds the rows of one image's label file, and counts its header lines as unread."""
    image = rows.images.setdefault(image_name, len(rows.images))
    for number, line in enumerate(lines, 1):
        if "," in line and _WITH_COMMAS.match(line):
            line = line.replace(",", " ")
        if len(cells := line.split()) < 9:
            if DOTA_HEADER.match(line):
                unread[line.partition(":")[0].strip()] += 1
            elif cells:
                raise AnnotationError(
                    f"{path}, line {number}: a row needs four corners and a class"
                )
            continue
        is_difficulty = len(cells) > 9 and cells[-1].isdecimal()
        last = (
            cells.pop()
            if is_difficulty or (len(cells) > 9 and _NUMBER.fullmatch(cells[-1]))
            else ""
        )
        rows.labels.append(" ".join(cells[8:]))
        cells[8:] = ["nan" if is_difficulty or not last else last]
        rows.numbers += cells
        rows.difficulties.append(last if is_difficulty else "")
        rows.places += image, file, number


def _add_results(lines: list[str], label: str, file: int, path: str, rows: _Rows) -> None:
    """Adds the rows of one class's results file."""
    for number, line in enumerate(lines, 1):
        match line.split():
            case []:
                continue
            case [name, score, left, top, right, bottom]:
                corners = [left, top, right, top, right, bottom, left, bottom]
            case [name, score, *corners] if len(corners) == 8:
                pass
            case _:
                raise AnnotationError(
                    f"{path}, line {number}: a row of results needs an image, a score, and four "
                    "corners or two"
                )
        rows.numbers += *corners, score
        rows.labels.append(label)
        rows.difficulties.append("")
        rows.places += rows.images.setdefault(name, len(rows.images)), file, number
