"""Tells apart the formats that are rows of text: CSV, YOLO, DOTA and MOT."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from boxscore.parsing.table import DELIMITERS, MAX_TITLE_ROWS, column_key
from boxscore.qa.formats.csv.header import is_box_header, retinanet_header

DOTA_HEADER = re.compile(r"\s*(?:imagesource|gsd|acquisition dates)\s*:", re.IGNORECASE)
"""Matches a line of metadata with which a DOTA label file may start."""

_RESULTS_FILE = re.compile(r"(?:Task[12]|comp\d_(?:[\da-f-]+_)?det_[a-z]+)_(.+)", re.IGNORECASE)
"""Matches the stem of a results file for DOTA or Pascal VOC. Group 1 is the class."""
_SAMPLE_ROWS = 12
"""How many of a file's first rows are examined."""
_LONGEST_LINE = 1 << 14
"""How many characters of each row are examined."""
_NUMBER = r"[-+]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?"
_YOLO_ROW = re.compile(r"\d+(?:\.0*(?:e\+0\d)?)?(?:[ \t]+[-+\d.][-+\d.,eE]*)+\s*$")
_DOTA_ROW = re.compile(rf"(?:{_NUMBER}[ \t]+){{8}}[^\s\d.+-]|(?:[-+\d.eE]+, *){{8}}[^\s\d.+-]")
_RESULTS_ROW = re.compile(rf"(?!{_NUMBER}\s)\S+(?:[ \t]+{_NUMBER}){{9}}\s*$")
"""Matches an image's name that is not a number, a score, and four corners."""
_FRACTIONS_ROW = re.compile(r"\d+(?:[ \t]+-?[01]?(?:\.\d+(?:e-\d+)?|(?<=\d))(?!\S)){4}")
"""Matches the start of a YOLO row: a class number and four fractions."""


def text_format(head: str, name: str) -> str | None:
    """Returns "yolo", "dota", "mot" or None, from the start of a text file and its name.

    The first rows vote, so that a title or one bad row does not hide the format.
    """
    if DOTA_HEADER.match(head) or results_class(head, name):
        return "dota"
    is_mot_name = name.rpartition("/")[2] in ("gt.txt", "det.txt")
    lines = list(filter(None, map(str.strip, head.splitlines())))[:_SAMPLE_ROWS]
    votes = Counter(filter(None, (_row_format(line[:_LONGEST_LINE]) for line in lines)))
    for file_format, count in votes.most_common(1):
        if 3 * count >= len(lines):
            return file_format
    # The reader of MOT says what is wrong with the rows.
    return "mot" if is_mot_name and re.match(r'"?\d+"?[,;\t]', head) else None


def results_class(head: str, name: str) -> str | None:
    """Returns the class whose detections a DOTA results file holds, or None for any other file.

    The name alone does not tell, since an image too can be called "task1_001".
    """
    row = head[:_LONGEST_LINE].lstrip().partition("\n")[0]
    stem = name.rpartition("/")[2].removesuffix(".txt").removesuffix(".TXT")
    if named := _RESULTS_FILE.fullmatch(stem):
        is_label = DOTA_HEADER.match(row) or _DOTA_ROW.match(row) or _FRACTIONS_ROW.match(row)
        return None if is_label else named[1]
    return stem if _RESULTS_ROW.match(row) else None


def has_box_header(head: str) -> bool:
    """Tells whether text starts like a table of boxes, with a header or in RetinaNet's layout."""
    lines = head.splitlines()[:MAX_TITLE_ROWS]
    rows = (row for line in lines if re.search("[A-DF-Za-df-z]", line) for row in _splits(line))
    return any(is_box_header(list(map(column_key, row))) or retinanet_header(row) for row in rows)


def looks_like_yolo(text: str) -> bool:
    """Tells whether the first line of a text is a class number followed by other numbers."""
    return bool(_YOLO_ROW.match(text.lstrip().partition("\n")[0].partition("\r")[0]))


def _row_format(line: str) -> str | None:
    """Returns the format that one row of text fits, if any."""
    if _DOTA_ROW.match(line):
        return "dota"
    is_yolo = looks_like_yolo(line)
    if any(_is_mot_row(cells, is_yolo) for cells in (*_splits(line), line.split())):
        return "mot"
    return "yolo" if is_yolo else None


def _is_mot_row(cells: list[str], could_be_yolo: bool) -> bool:
    """Tells whether the cells are a frame, an id, a box in pixels and perhaps more numbers."""
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells if cell.strip()]
    except ValueError:
        return False
    if len(numbers) < 6 or not (numbers[0].is_integer() and numbers[1].is_integer()):
        return False
    width, height, *rest = numbers[4:]
    if could_be_yolo:
        # YOLO's sides are fractions, and a polygon in pixels has no confidence as its seventh.
        return min(width, height) > 1 and (abs(rest[0]) <= 1 if rest else len(numbers) == 6)
    # VisDrone's eight values have a flag and a class where MOT has the sides.
    return len(numbers) != 8 or width > 1


def _splits(line: str) -> Iterator[list[str]]:
    """Yields the cells of a line under each delimiter that occurs in it."""
    for delimiter in DELIMITERS:
        if delimiter in line:
            yield next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
