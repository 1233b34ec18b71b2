"""CSV with a box in each row: columns by name, Open Images, and RetinaNet's with no header."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats, Indices
from boxscore.errors import AnnotationError
from boxscore.parsing.coordinate_names import SPELLINGS
from boxscore.parsing.files import IMAGE_SUFFIX, Source
from boxscore.parsing.table import Table, read_table
from boxscore.qa.annotations import UNLABELLED, AnnotationSet, Annotator
from boxscore.qa.columns import encode_names, size_column, to_stored_format

# Patterns of column keys. Within a role, an earlier pattern wins.
_BOX_COLUMNS = (
    ("xyxy", ["x0", "y0", "x1", "y1"]),
    *(
        (name, [SPELLINGS[n] for n in LAYOUTS[name].coordinates])
        for name in ("xyxy", "cxcywh", "xywh")
    ),
)
_IMAGE = ("(image|img|file)(file)?(name|path)", "image|img|file|path", "(image|img)(id|url)|frame")
_LABEL = (
    "(label|class|category)(name)?",
    "(object)?name|object|species|tag",
    ".*(label|class|type)",
)
_CLASS_ID = ("(label|class|category)id",)
_CONFIDENCE = ("conf|confidence|score|prob|probability",)
_CROWD = ("(is)?(crowd|groupof)",)
_ID = ("(annotation|ann|box|object)id", "id")
_ANNOTATOR = ("(annotator|labell?er)(name|id)?|(annotated|labell?ed)by",)
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("", "0", "0.0", "-1", "false", "no", "n"), False
)
_PLAIN_INTEGER = re.compile("0|[1-9][0-9]{0,17}")
_RETINANET = ("path", "x1", "y1", "x2", "y2", "class", "score")


class _Header:
    """Hands out each of a header's columns once."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.unused = [key for key in keys if key]

    def take(self, *patterns: str) -> str | None:
        for pattern in patterns:
            for key in self.unused:
                if re.fullmatch(pattern, key):
                    self.unused.remove(key)
                    return key
        return None

    def take_box(self) -> tuple[str, list[str]] | None:
        for format, patterns in _BOX_COLUMNS:
            trial = _Header(self.unused)
            keys = [key for p in patterns if (key := trial.take(f"b?box({p})", p))]
            if len(keys) == 4:
                self.unused = trial.unused
                return format, keys
        return None


def read(source: Source) -> AnnotationSet:
    table = read_table(
        source.data,
        str(source),
        is_header=lambda keys: _Header(keys).take_box() is not None,
        expected="box columns, such as xmin, ymin, xmax, ymax or x, y, width, height",
        implied_header=_retinanet_header,
    )
    if {"x3", "y3"} <= set(table.keys):
        raise AnnotationError(
            f"{source}: its columns x3 and y3 make these polygons; give boxes as xmin, ymin, xmax, "
            "ymax, or rotated ones as cx, cy, w, h, angle"
        )
    columns = _Header(table.keys)
    layout = columns.take_box()
    assert layout is not None
    format, box_keys = layout
    if not (image_key := columns.take(*_IMAGE)):
        raise AnnotationError(f"{source}: no column names the image; call it image or filename")
    names = table.texts(image_key)
    if not all(names):
        raise AnnotationError(f"{table.place(names.index(''), image_key)}: the cell is empty")
    images, image = encode_names(names)

    numbers, has_box = _coordinates(table, box_keys)
    sizes = _sizes(table, columns, image, numbers)
    boxes = _boxes(table, columns.take(SPELLINGS["r"]), numbers, format)[has_box]
    label_key = columns.take(*_LABEL)
    number_key = None if label_key else columns.take(*_CLASS_ID)
    texts = table.texts(key) if (key := label_key or number_key) else [""] * len(table)
    classes, label = encode_names(list(compress(texts, has_box.tolist())))
    confidence = np.full(len(table), np.nan)
    if confidence_key := columns.take(*_CONFIDENCE):
        confidence = table.numbers(confidence_key, blank="nan")[:, 0]
    crowd = _flags(table, columns.take(*_CROWD))
    ids = _ids(table, columns.take(*_ID))
    annotators, annotator = _annotators(table, columns.take(*_ANNOTATOR), image)

    # Other tools use these titles for pixels.
    is_open_images = {"imageid", "labelname", "xmin"} <= set(table.keys)
    normalized = is_open_images and bool((boxes > 2).sum() <= boxes.size / 2)
    notes = ["x and y were read as the top left corner."] if box_keys[0] == "x" else []
    if "" in classes and any(classes):
        notes.append(f"Boxes with an empty class were given the class {UNLABELLED!r}.")
    skipped = {
        "row with a class but no box": sum(bool(texts[row]) for row in np.flatnonzero(~has_box)),
        "row of totals": int(table.total_line is not None),
    }
    if columns.unused and not is_open_images:
        titles = (table.titles[table.keys.index(key)].strip() for key in columns.unused)
        notes.append(f"Columns that were not used: {', '.join(titles)}.")
    return AnnotationSet(
        source=str(source),
        format="csv",
        images=images,
        sizes=sizes,
        lists_images=False,
        classes=[name or UNLABELLED for name in classes],
        class_ids=classes if number_key else None,
        has_class_names=not number_key,
        has_labels=any(classes) or not classes,
        image=image[has_box],
        label=label,
        boxes=boxes,
        normalized=normalized,
        ids=ids[has_box],
        confidence=confidence[has_box],
        crowd=crowd[has_box],
        annotators=annotators,
        annotator=None if annotator is None else annotator[has_box],
        skipped={reason: count for reason, count in skipped.items() if count},
        notes=notes,
    )


def _retinanet_header(cells: list[str]) -> Sequence[str] | None:
    """path, x1, y1, x2, y2, then maybe a class and a score. An empty image has only a path."""
    while len(cells) > 6 and not cells[-1].strip():
        cells = cells[:-1]
    if not 5 <= len(cells) <= 7 or not IMAGE_SUFFIX.search(cells[0].strip()):
        return None
    return _RETINANET[: len(cells)]


def _coordinates(table: Table, keys: list[str]) -> tuple[Floats, NDArray[np.bool_]]:
    """The four columns, and which rows have a box: one with all four empty marks an image."""
    numbers = table.numbers(*keys, blank="nan")
    if not np.isnan(numbers).any():
        return numbers, np.ones(len(table), bool)
    filled = np.array([list(map(bool, table.texts(key))) for key in keys]).T
    has_box = np.logical_or.reduce(filled, axis=1)
    for row, column in np.argwhere(has_box[:, None] & ~filled)[:1]:
        raise AnnotationError(f"{table.place(row, keys[column])}: the number is missing")
    return numbers, has_box


def _boxes(table: Table, angle_key: str | None, numbers: Floats, format: str) -> Floats:
    if not angle_key or not (angles := table.numbers(angle_key, blank="0")).any():
        return to_stored_format(numbers, format)
    if format != "cxcywh":
        raise AnnotationError(
            f"{table.place(int(np.flatnonzero(angles)[0]), angle_key)}: a rotated box needs the "
            "columns cx, cy, w, h, and counter-clockwise degrees about that centre"
        )
    return to_stored_format(np.hstack([numbers, angles]), "cxcywhr")


def _sizes(table: Table, columns: _Header, image: Indices, numbers: Floats) -> Floats:
    sizes = np.full((image.max(initial=-1) + 1, 2), np.nan)
    width, height = (columns.take(f"(image|img)({SPELLINGS[n]})", SPELLINGS[n]) for n in "wh")
    if not width or not height:
        return sizes
    declared = size_column(table.numbers(width, height, blank="0"))
    known = ~np.isnan(declared[:, 0])
    # Beside corner columns, a bare width and height are the box's own in some tools' files.
    sides = numbers[known, 2:] - numbers[known, :2]
    if width in ("w", "width") and np.allclose(sides, declared[known], atol=1):
        return sizes
    sizes[image[known]] = declared[known]
    if (differs := known & (sizes[image] != declared).any(axis=1)).any():
        place = table.place(int(differs.argmax()), width)
        raise AnnotationError(f"{place}: another row gives this image a different size")
    return sizes


def _annotators(
    table: Table, key: str | None, image: Indices
) -> tuple[list[Annotator], Indices | None]:
    """Each did the images on which they have a row."""
    names, index = encode_names(table.texts(key) if key else [])
    if len(names) < 2:
        return [], None
    done = np.split(image[np.argsort(index)], np.bincount(index).cumsum()[:-1])
    people = zip(names, map(np.unique, done), strict=True)
    return [Annotator(name or "unnamed", images) for name, images in people], index


def _flags(table: Table, key: str | None) -> NDArray[np.bool_]:
    if not key:
        return np.zeros(len(table), bool)
    texts, index = encode_names(table.texts(key))
    for number, text in enumerate(texts):
        if text.lower() not in _FLAGS:
            place = table.place(int((index == number).argmax()), key)
            raise AnnotationError(f"{place}: {text!r} is neither 0 nor 1")
    return np.array([_FLAGS[text.lower()] for text in texts], bool)[index]


def _ids(table: Table, key: str | None) -> NDArray[Any]:
    if not key:
        return np.array(table.lines, np.int64)
    texts = table.texts(key)
    if all(map(_PLAIN_INTEGER.fullmatch, texts)):
        return np.array(list(map(int, texts)), np.int64)
    return np.array(texts, object)
