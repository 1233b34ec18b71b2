"""MOTChallenge text: a file for each sequence, and a row for each box of each frame."""

import configparser
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from boxscore.core.types import Mask
from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text, is_file, read_bytes
from boxscore.parsing.table import read_table
from boxscore.qa.annotations import AnnotationSet, Rival
from boxscore.qa.columns import UNLABELLED, size_column, to_stored_format
from boxscore.qa.formats.class_names import read_class_file
from boxscore.qa.formats.concatenation import concatenate
from boxscore.qa.formats.detection import label_files
from boxscore.qa.formats.frames import MAX_FRAMES, cvat_frame
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.yolo.rows import Rows, read_rows
from boxscore.qa.wording import RENAME_IMAGES

_DISTRACTORS = (2, 7, 8, 12)
_SAVED_BY_SPREADSHEET = re.compile(rb'[;"]|\d\t')
_FRAME = re.compile(r"\s*[\d.,]+\s*")
_OWN_FILE = re.compile(r"(?:(?:^|/)(?:gt|det))?(?:^|/)(?:gt|det)\.txt$|\.\w+$", re.IGNORECASE)


def read(source: Source) -> AnnotationSet:
    files = label_files(source)
    # A sequence's folder also holds a detector's boxes.
    files = [name for name in files if Path(name).name == "gt.txt"] or files
    if not files:
        raise AnnotationError(f"{source}: the folder holds no MOT files (*.txt)")
    parts = [_sequence(source, name) for name in files]
    rival = Rival(
        "CVAT's names for its frames, which count from 0",
        f"Name its frames with {RENAME_IMAGES}.",
        _with_cvat_names,
        is_about_images=True,
    )
    return replace(concatenate(parts, str(source)), rivals=[rival])


def _sequence(source: Source, name: str) -> AnnotationSet:
    path, rows = source.root / name, _rows(source.at(name) if source.is_folder else source)

    def refuse(bad: Mask, cause: str) -> None:
        if bad.any():
            raise AnnotationError(f"{path}, line {rows.line[bad.argmax()]}: {cause}")

    refuse(rows.length < 6, "a row needs a frame, an id, left, top, width and height")
    refuse(rows.length != rows.length[:1], "it has not as many values as the first row")
    frame, width = rows.column(0), int(rows.length.max(initial=6))
    refuse(~((frame >= 0) & (frame <= MAX_FRAMES)), f"a frame is a number up to {MAX_FRAMES:,}")
    refuse(frame % 1 != 0, "a frame is a whole number")
    seventh = rows.column(6) if width > 6 else np.full(len(frame), np.nan)
    # In ground truth, the seventh value says whether a box counts. Elsewhere it is a confidence.
    is_truth = path.name.lower().startswith("gt") or (width == 9 and np.isin(seventh, (0, 1)).all())
    numbers = rows.column(7) if width == 9 else np.full(len(frame), -1.0)
    refuse(~(np.abs(numbers) < 2**31), "the eighth value is no class number")
    class_ids, label = np.unique(numbers.astype(int), return_inverse=True)
    names = read_class_file(labels).names if is_file(labels := path.with_name("labels.txt")) else {}
    length, size = _facts(path.parent.parent / "seqinfo.ini", source)
    first = int(frame.min(initial=1))
    frames = range(first, max(min(length, MAX_FRAMES), int(frame.max(initial=0))) + 1)
    prefix = _OWN_FILE.sub("", name) if source.is_folder else ""
    ignored = (seventh == 0) & is_truth
    # MOTChallenge forgives a box on a distractor, and takes other ignored ones as absent.
    is_crowd = ignored & np.isin(numbers, _DISTRACTORS) & (not names)
    kept = ~ignored | is_crowd
    source.nearby.append(labels)
    return AnnotationSet(
        source=str(path),
        format="mot",
        images=[f"{prefix}/{number:06}".removeprefix("/") for number in frames],
        sizes=size_column([size] * len(frames)),
        classes=[
            names.get(id - 1, str(id)) if id >= 0 else UNLABELLED for id in class_ids.tolist()
        ],
        has_labels=bool((class_ids >= 0).any()) or not len(frame),
        image=(frame - first).astype(np.int32)[kept],
        label=label.astype(np.int32)[kept],
        boxes=to_stored_format(rows.columns(2, 4)[kept], "xywh"),
        ids=rows.line[kept],
        confidence=np.where(is_truth or (seventh == -1).all(), np.nan, seventh)[kept],
        crowd=is_crowd[kept],
        skipped={} if kept.all() else {"box flagged to be ignored": int((~kept).sum())},
    )


def _rows(file: Source) -> Rows:
    if not _SAVED_BY_SPREADSHEET.search(file.data):
        return read_rows(file, [file.path.name], separator=",")
    table = read_table(
        file.data,
        str(file),
        is_header=lambda keys: False,
        expected="MOT's frame, id, left, top, width and height",
        implied_header=_numbered_titles,
    )
    values = table.numbers(*table.keys)
    count, width = values.shape
    rows = np.arange(count)
    return Rows(
        0 * rows, np.array(table.lines), rows * width, np.full(count, width), values.ravel()
    )


def _numbered_titles(cells: list[str]) -> list[str] | None:
    """For a row that begins with a frame's number. A closing delimiter adds no column."""
    if len(cells) < 2 or not _FRAME.fullmatch(cells[0]):
        return None
    width = max(at for at, cell in enumerate(cells, 1) if cell.strip())
    return [f"#{at}" for at in range(1, width + 1)]


def _facts(path: Path, source: Source) -> tuple[int, tuple[float, float]]:
    """The sequence's length and the size of its frames."""
    if not is_file(path):
        return 0, (0, 0)
    source.nearby.append(path)
    settings = configparser.ConfigParser(interpolation=None)
    try:
        settings.read_string(decode_text(read_bytes(path), path))
        length, width, height = (
            settings.getint("Sequence", key, fallback=0)
            for key in ("seqLength", "imWidth", "imHeight")
        )
    except (configparser.Error, ValueError) as error:
        raise AnnotationError(f"{path}: {' '.join(str(error).split())}") from None
    return length, (width, height)


def _with_cvat_names(annotations: AnnotationSet) -> AnnotationSet:
    parts = (name.rpartition("/") for name in annotations.images)
    if not all(name.rpartition("/")[2].isdecimal() for name in annotations.images):
        return annotations
    return replace(
        annotations, images=[f"{a}{b}{cvat_frame(int(frame) - 1)}" for a, b, frame in parts]
    )
