"""YOLO labels: a text file for each image, and a row of fractions for each shape."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxscore.core.types import Floats
from boxscore.errors import AnnotationError
from boxscore.parsing.files import Source, decode_text, read_bytes
from boxscore.parsing.numbers import parse_numbers
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import find_ids, to_stored_format
from boxscore.qa.formats.class_names import YAML_SUFFIXES, ClassFile, read_class_file
from boxscore.qa.formats.detection import is_side_text, looks_like_yolo

_CLASS_FILES = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names")
_LAYOUT_FOLDERS = {"labels", "train", "val", "valid", "test", "obj_train_data"}
_UPRIGHT_TOLERANCE = 2e-6  # Exports round to six decimals.


class _Rows(NamedTuple):
    image: NDArray[np.int64]
    line: NDArray[np.int64]
    length: NDArray[np.int64]
    values: Floats
    """The numbers of all rows, end to end."""


def read(source: Source) -> AnnotationSet:
    texts = source.files(".txt")
    files = [name for name in texts if _holds_labels(source, name)]
    if not files:
        raise AnnotationError(f"{source}: the folder holds no YOLO label files (*.txt)")
    class_file = _find_class_file(source)
    rows = _read_rows(source, files)
    start = np.cumsum(rows.length) - rows.length

    def refuse(bad: NDArray[np.bool_], cause: str) -> None:
        if bad.any():
            row = bad.argmax()
            place = f"{source.root / files[rows.image[row]]}, line {rows.line[row]}"
            class_number = f"{rows.values[start[row]]:g}"
            raise AnnotationError(f"{place}: {cause.replace('{}', class_number)}")

    refuse(rows.length < 5, "a row needs a class and at least four coordinates")
    number = rows.values[start]
    is_class = (number >= 0) & (number < 2**31) & (number == np.floor(number))
    refuse(~is_class, "{} is not a class number")
    class_ids = np.array(sorted(class_file.names) if class_file else np.unique(number), np.int64)
    label = find_ids(number.astype(np.int64), class_ids)
    names = {id: str(id) for id in class_ids.tolist()}
    if class_file:
        names = class_file.names
        refuse(label < 0, f"{class_file.path.name} has no name for class {{}}")

    has_keypoints = bool(class_file and class_file.has_keypoints) or _shows_keypoints(rows)
    length = np.full_like(rows.length, 5) if has_keypoints else rows.length
    boxes, corners, notes = _shapes(rows.values, start, length)
    if len(boxes) and (np.abs(boxes) > 2).mean() > 0.5:
        notes.append("Most coordinates are far over 1, though YOLO's are fractions of the image.")
    # A class and pairs of coordinates make an odd length, so one more is a confidence.
    confidence = np.where(length % 2, np.nan, rows.values[start + length - 1])
    if ((confidence < 0) | (confidence > 1)).any():
        notes.append(
            "The last column was read as a confidence, though it is not from 0 to 1. Angles and "
            "track ids are not read."
        )
    if others := sorted(n for n in set(texts).difference(files) if not n.endswith("classes.txt")):
        more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
        notes.append(f"Text files that hold no labels: {', '.join(others[:3])}{more}.")
    return AnnotationSet(
        source=str(source),
        format="yolo",
        images=[name[:-4] if name.lower().endswith(".txt") else name for name in files],
        sizes=np.full((len(files), 2), np.nan),
        lists_images=False,
        classes=[names[id] for id in class_ids.tolist()],
        class_ids=class_ids.tolist(),
        has_class_names=class_file is not None,
        image=rows.image.astype(np.int32),
        label=label,
        boxes=boxes,
        normalized=True,
        corners=corners,
        ids=rows.line,
        confidence=confidence,
        crowd=np.zeros(len(boxes), bool),
        skipped={"keypoints": int((rows.length > 6).sum())} if has_keypoints else {},
        notes=notes,
    )


def _shows_keypoints(rows: _Rows) -> bool:
    """Whether every row goes on in triples of x, y and a visibility of 0, 1 or 2.

    Only a 2 proves it, as that is no fraction of an image.
    """
    width = rows.length.max(initial=0)
    if width < 8 or (width - 5) % 3 or (rows.length != width).any():
        return False
    visibility = rows.values.reshape(-1, width)[:, 7::3]
    return bool(np.isin(visibility, (0, 1, 2)).all() and (visibility == 2).any())


def _holds_labels(source: Source, name: str) -> bool:
    if not source.is_folder or not is_side_text(name):
        return True
    return looks_like_yolo(read_bytes(source.root / name).decode("ascii", "ignore"))


def _find_class_file(source: Source) -> ClassFile | None:
    """The names inside the folder, else those at the top of the data set that it is part of."""
    inside = (
        source.files(*YAML_SUFFIXES, ".names", ".labels", "classes.txt") if source.is_folder else []
    )
    paths = [source.root / name for name in inside if not name.endswith("_classes.txt")]
    folder = source.root.absolute()
    while True:
        paths += [folder / name for name in _CLASS_FILES if (folder / name).is_file()]
        found = [file for file in map(read_class_file, paths) if file.names]
        if found or not _is_inside_data_set(folder):
            break
        folder = folder.parent
    for other in found[1:]:
        if other.names != found[0].names:
            raise AnnotationError(
                f"{found[0].path} and {other.path} name the classes differently; remove one"
            )
    return max(found, key=lambda file: file.has_keypoints, default=None)


def _is_inside_data_set(folder: Path) -> bool:
    return folder.name.lower() in _LAYOUT_FOLDERS or folder.parent.name == "labels"


def _read_rows(source: Source, files: list[str]) -> _Rows:
    parts, first = [], 0
    for batch in source.batches(files):
        parts.append(_parse_batch(batch, first, source))
        first += len(batch)
    return _Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _parse_batch(batch: dict[str, bytes], first: int, source: Source) -> _Rows:
    paths = [f"{source.root}/{name}" for name in batch]
    lines: list[str] = []
    bounds = [0]
    for path, data in zip(paths, batch.values(), strict=True):
        lines += decode_text(data, path).splitlines()
        bounds.append(len(lines))
    length = np.fromiter(map(len, map(str.split, lines)), np.int64, len(lines))
    filled = np.flatnonzero(length)
    file = np.searchsorted(bounds, filled, side="right") - 1
    line = filled - np.array(bounds)[file] + 1
    ends = np.cumsum(length[filled])

    def place(index: int) -> str:
        row = np.searchsorted(ends, index, side="right")
        return f"{paths[file[row]]}, line {line[row]}"

    return _Rows(file + first, line, length[filled], parse_numbers(" ".join(lines).split(), place))


@np.errstate(invalid="ignore", over="ignore")
def _shapes(
    values: Floats, start: NDArray[np.int64], length: NDArray[np.int64]
) -> tuple[Floats, Floats | None, list[str]]:
    """The bounds of every row, the corners of those that may be rotated boxes, and notes."""
    boxes = to_stored_format(values[start[:, None] + np.arange(1, 5)], "cxcywh")
    points = (length - 1) // 2
    point_counts = np.unique(points[points > 2]).tolist()
    corners = np.full((len(boxes), 4, 2), np.nan) if point_counts == [4] else None
    for count in point_counts:
        rows = np.flatnonzero(points == count)
        outline = values[start[rows, None] + np.arange(1, 2 * count + 1)].reshape(-1, count, 2)
        boxes[rows] = np.hstack([outline.min(axis=1), outline.max(axis=1)])
        if corners is not None:
            edges = np.abs(outline - np.roll(outline, 1, axis=1))
            tilted = (edges.min(axis=2) > _UPRIGHT_TOLERANCE).any(axis=1)
            corners[rows[tilted]] = outline[tilted]
    if corners is not None:
        return boxes, None if np.isnan(corners).all() else corners, []
    polygons = int((points > 2).sum())
    note = f"{polygons:,} polygon rows were read as their bounding boxes."
    return boxes, None, [note] if polygons else []
