"""Reads YOLO label files into a `Dataset`."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from boxscore.core.types import Floats, Mask
from boxscore.core.wording import listed
from boxscore.errors import AnnotationError
from boxscore.qa.formats.number_rows import Rows, read_rows
from boxscore.qa.formats.registry import is_side_file
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.yolo.class_files import (
    find_class_file,
    given_keypoint_values,
    holds_label_rows,
)
from boxscore.qa.formats.yolo.columns import Shapes, interpret
from boxscore.qa.model.advice import CLASSES_OPTION
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.columns import find_ids, track_column
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Alternative, Ambiguities, Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable

_TRACK_NOTE = "A column of whole numbers was read as track ids."
_ROTATION_ADVICE = "Write a rotated box as its four corners, or remove the last column."
_COLUMN_ADVICE = (
    "Write each row as class, x, y, width, height and confidence, or for pose rows pass the data "
    "set's YAML file, with its kpt_shape, as --classes (classes= in Python)."
)


def read(source: Source) -> Dataset:
    """Reads a YOLO label file or a folder of them, as boxes in fractions of the image."""
    texts = source.files(".txt")
    files = [
        name
        for name in texts
        if not (source.is_folder and is_side_file(name)) or holds_label_rows(source.root / name)
    ]
    if not files:
        raise AnnotationError(f"{source}: the folder holds no YOLO label files (*.txt)")
    class_file = find_class_file(source)
    rows = read_rows(source, files)

    def refuse(bad: Mask, cause: str) -> None:
        """Raises AnnotationError for the first `bad` row. {} in `cause` becomes its class."""
        if bad.any():
            row = bad.argmax()
            place = f"{source.root / files[rows.file[row]]}, line {rows.line[row]}"
            raise AnnotationError(f"{place}: {cause.replace('{}', f'{rows.column(0)[row]:g}')}")

    number = rows.column(0)
    refuse((number < 0) | ~(number < 2**31) | (number % 1 != 0), "{} is not a class number")
    # A mask with no outline leaves a class, and maybe a confidence and a track id.
    is_short = rows.length < 5
    may_be_mask = (rows.length < 4) & ((rows.length > 6).any() or (rows.length < 3).all())
    refuse(is_short & ~may_be_mask, "a row needs a class and at least four coordinates")
    rows, number = rows.take(~is_short), number[~is_short].astype(np.int64)

    if class_file and (is_unnamed := ~np.isin(number, list(class_file.names))).any():
        cause = f"{class_file.path.name} has no name for class {{}}. Name all with {CLASSES_OPTION}"
        refuse(is_unnamed & (source.classes is None), cause)
        class_file = replace(class_file, names={})
    names = class_file.names if class_file else {}
    class_ids = np.array(sorted(names) or np.unique(number), np.int64)

    declared = given_keypoint_values(source) or (class_file.keypoint_values if class_file else 0)
    shapes, other_reading, track_ids = interpret(rows, declared)
    is_far_out = (np.abs(shapes.boxes) > 2).sum(axis=1) > 1
    refuse(
        is_far_out & (is_far_out.sum() > len(number) / 2),
        "most coordinates are far over 1, but YOLO's are fractions of the image; divide them by "
        "its width and height, or save the pixels as CSV. For DOTA's rows, pass --format dota",
    )
    refuse(
        (shapes.confidence < 0) | (shapes.confidence > 1) | _implausible_track_ids(rows, track_ids),
        "the last value is neither a confidence from 0 to 1 nor a track id, which is whole and "
        "differs within an image; write a rotated box as its four corners, and a percentage as a "
        "fraction",
    )

    notes = list(shapes.notes)
    if shared := [name for name, uses in Counter(names.values()).items() if uses > 1]:
        notes.append(
            f"Several class numbers share a name, and so count as one class: {listed(shared)}."
        )
    is_tracked = not np.isnan(track_ids).all()
    alternatives = []
    if other_reading:
        description, other_shapes = other_reading
        apply = partial(_reshaped, shapes, other_shapes)
        alternatives.append(Alternative(description, _COLUMN_ADVICE, apply))
    if is_tracked:
        notes.append(_TRACK_NOTE)
    if is_tracked and (rows.length == 6).all() and (rows.column(5) == track_ids).all():
        for direction, sign in (("clockwise", 1), ("counter-clockwise", -1)):
            rotations = np.column_stack([rows.columns(1, 2), sign * track_ids])
            description = f"the last column as {direction} degrees"
            alternatives.append(
                Alternative(description, _ROTATION_ADVICE, partial(_rotated, rotations))
            )
    class_files = {path.absolute() for path in source.nearby}
    others = [
        name for name in set(texts) - set(files) if source.root.absolute() / name not in class_files
    ]
    if others:
        notes.append(f"Text files that hold no labels: {listed(sorted(others))}.")
    problem = "its last column may be track ids; if it holds percentages, divide them by 100"
    may_be_percentages = is_tracked and np.isnan(shapes.confidence).all()
    skipped = {"keypoints": shapes.keypoint_rows, "mask with no outline": int(is_short.sum())}
    return Dataset(
        source=str(source),
        file_format="yolo",
        images=ImageTable.without_sizes(
            [name[:-4] if name.lower().endswith(".txt") else name for name in files]
        ),
        boxes=BoxTable(
            image=rows.file.astype(np.int32),
            label=find_ids(number, class_ids),
            geometry=Geometry(coordinates=shapes.boxes),
            quadrilateral=shapes.corners,
            ids=rows.line,
            confidence=shapes.confidence,
            crowd=np.zeros(len(number), bool),
            track=track_column(track_ids, source) if is_tracked else None,
        ),
        classes=Classes(
            names=[names.get(id, str(id)) for id in class_ids.tolist()],
            ids=class_ids.tolist(),
            id_kind="position",
            has_names=bool(names),
        ),
        normalized=True,
        lists_images=False,
        ambiguities=Ambiguities(
            alternatives=alternatives, confidence_problem=problem if may_be_percentages else ""
        ),
        skipped=add_counts([skipped]),
        unread=add_counts([{"polygon": shapes.polygon_rows}]),
        notes=notes,
    )


def _implausible_track_ids(rows: Rows, track_ids: Floats) -> Mask:
    """Marks the rows whose last value is more likely an angle or a percentage than a track id.

    The signs are a 0 right after a box, or many repeats within one image and class.
    """
    repeated = np.zeros(len(track_ids), bool)
    tracked = np.flatnonzero(track_ids == rows.column(rows.length - 1))
    order = tracked[np.lexsort([track_ids[tracked], rows.column(0)[tracked], rows.file[tracked]])]
    keys = np.array([track_ids[order], rows.column(0)[order], rows.file[order]])
    repeated[order[1:]] = ~np.diff(keys).any(axis=0)
    repeated &= bool(repeated.sum() > len(tracked) / 20)
    repeated[tracked] |= (track_ids[tracked] == 0) & (rows.length[tracked] == 6)
    return repeated


def _reshaped(old: Shapes, new: Shapes, dataset: Dataset) -> Dataset:
    """Returns the set with the `new` reading of its rows in place of the `old` one."""
    return dataset.without_notes(*old.notes).with_boxes(
        geometry=Geometry(coordinates=new.boxes),
        quadrilateral=new.corners,
        confidence=new.confidence,
    )


def _rotated(rotations: Floats, dataset: Dataset) -> Dataset:
    """Returns the set with its last column read as these rotations, and not as track ids."""
    return dataset.without_notes(_TRACK_NOTE).with_boxes(pending_rotation=rotations, track=None)
