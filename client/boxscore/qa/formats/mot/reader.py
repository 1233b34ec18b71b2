"""Reads MOTChallenge's ground truth and the output of trackers."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.runs import is_first
from boxscore.core.sorting import distinct
from boxscore.core.types import Floats, Indices
from boxscore.core.wording import listed
from boxscore.errors import AnnotationError
from boxscore.parsing.table import column_key
from boxscore.qa.formats.frames import MAX_FRAMES
from boxscore.qa.formats.mot.columns import (
    Columns,
    find_distractors,
    interpret,
    with_shared_classes,
)
from boxscore.qa.formats.mot.frame_names import frame_names, mot_frame_name
from boxscore.qa.formats.mot.rows import read_rows
from boxscore.qa.formats.mot.side_files import SequenceInfo, read_class_names, read_sequence_info
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.splits import split_of_folder
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED, Classes
from boxscore.qa.model.columns import encode_numbers, size_column, track_column, unless_empty
from boxscore.qa.model.concatenation import add_counts, concatenate
from boxscore.qa.model.dataset import Ambiguities, Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable

_OWN_FILE = re.compile(r"(?:(?:^|/)(?:gt|det))?(?:^|/)(?:gt|det)\.txt$|\.\w+$", re.IGNORECASE)
"""Matches the end of a path that is not the sequence's name, such as "/gt/gt.txt"."""
_TRUTH_FILE = re.compile(r"(?:^|/)(?:gt/[^/]*|gt(?![a-z])[^/]*)$", re.IGNORECASE)
"""Matches the path of ground truth, such as "gt_val_half.txt" or any file in a folder "gt"."""


class _Rows(NamedTuple):
    """The rows of one video's file."""

    table: Floats
    """All numbers, with a row for each box."""
    lines: Indices
    """The line of each row in the file."""
    columns: Columns


def read(source: Source) -> Dataset:
    """Reads one video's file, or a folder of videos in any of TrackEval's layouts."""
    texts = source.label_files()
    # The folder of a video also holds a detector's boxes.
    files = [name for name in texts if Path(name).name == "gt.txt"] or texts
    if not files:
        raise AnnotationError(f"{source}: the folder holds no MOT files (*.txt)")
    folders = [_OWN_FILE.sub("", name) if source.is_folder else "" for name in files]
    short = [folder.rpartition("/")[2] for folder in folders]
    prefixes = short if len(set(short)) == len(short) else folders
    tables = [_read_rows(source, name) for name in files]
    shared = with_shared_classes([one.columns for one in tables])
    parts = [
        _as_video(source, name, prefix, rows._replace(columns=columns))
        for name, prefix, rows, columns in zip(files, prefixes, tables, shared, strict=True)
    ]
    dataset = concatenate(parts, str(source))
    dataset = dataset.with_boxes(attributes=_visibility(parts, tables))
    given_a_class = [
        name
        for name, rows, columns in zip(files, tables, shared, strict=True)
        if (columns.class_number > rows.columns.class_number).any()
    ]
    note = f"These files have no classes, and were given class 1: {listed(given_a_class)}."
    has_lengths = all(one.ambiguities.unlisted_frames == "refused" for one in parts)
    ambiguities = Ambiguities(
        frame_names=frame_names,
        unlisted_frames="refused" if has_lengths else "extra",
        is_untyped=True,
    )
    skipped = add_counts([dataset.skipped, {"text file beside gt.txt": len(texts) - len(files)}])
    notes = [*dataset.notes, note] if given_a_class else dataset.notes
    return replace(dataset, ambiguities=ambiguities, skipped=skipped, notes=notes)


def _read_rows(source: Source, name: str) -> _Rows:
    """Reads the file `name` of the source, and checks its frame numbers."""
    path = source.root / name
    table, lines = read_rows(source.at(name) if source.is_folder else source)
    frame = table[:, 0]
    for is_bad, cause in (
        (~((frame >= 0) & (frame <= MAX_FRAMES)), f"a frame is a number up to {MAX_FRAMES:,}"),
        (frame != frame.round(), "a frame is a whole number"),
    ):
        if is_bad.any():
            raise AnnotationError(f"{path}, line {lines[is_bad.argmax()]}: {cause}")
    return _Rows(table, lines, interpret(table, bool(_TRUTH_FILE.search(path.as_posix()))))


def _as_video(source: Source, name: str, prefix: str, rows: _Rows) -> Dataset:
    """Makes a set of the rows of the file `name`. The names of its frames start with `prefix`."""
    path, (table, lines, columns) = source.root / name, rows
    frame = table[:, 0]
    info = read_sequence_info(path, source)
    own_folder = _OWN_FILE.sub("", path.absolute().as_posix()).rpartition("/")[2]
    sequence = prefix or own_folder.removesuffix(".zip")
    first = int(frame.min(initial=1))
    frames = range(first, max(min(info.length, MAX_FRAMES), int(frame.max(initial=0))) + 1)

    classes, label = _classes(columns.class_number, read_class_names(path, source))
    # The classes of a labels.txt are the user's own, unless it lists those of MOTChallenge.
    is_challenge = classes.ids is None or "staticperson" in map(column_key, classes.names)
    is_distractor = find_distractors(columns, f"{sequence} {info.name}") & is_challenge
    boxes = BoxTable(
        image=(frame - first).astype(np.int32),
        label=label,
        geometry=Geometry.of(table[:, 2:6], "xywh"),
        ids=lines,
        confidence=columns.confidence,
        crowd=is_distractor,
        distractor=is_distractor if is_distractor.any() else None,
        track=track_column(table[:, 1], source),
    )
    is_ignored = columns.is_flagged_off & ~is_distractor
    return Dataset(
        source=str(path),
        file_format="mot",
        images=_frame_table(frames, prefix, sequence, split_of_folder(name), info),
        boxes=boxes.take(~is_ignored) if is_ignored.any() else boxes,
        ignored_boxes=boxes.take(is_ignored) if is_ignored.any() else None,
        classes=classes,
        ambiguities=Ambiguities(unlisted_frames="refused" if info.length else "extra"),
        skipped={"box flagged to be ignored": int(is_ignored.sum())},
        unread={"further columns": int(columns.has_further_values.sum())},
    )


def _visibility(videos: list[Dataset], files: list[_Rows]) -> dict[str, Categorical]:
    """Returns the attribute "visibility" for the boxes of all videos, if any file has it.

    Nearly every box has a value of its own, so joining a column for each video would be slow.
    """
    if all(rows.columns.visibility is None for rows in files):
        return {}
    numbers = [
        np.full(len(video), np.nan)
        if columns.visibility is None
        else columns.visibility[lines.searchsorted(video.boxes.ids)]
        for video, (_, lines, columns) in zip(videos, files, strict=True)
    ]
    return {"visibility": encode_numbers(np.concatenate(numbers))}


def _frame_table(
    frames: range, prefix: str, sequence: str, split: str | None, info: SequenceInfo
) -> ImageTable:
    """Makes the table of one video's frames."""
    stems = list(map(mot_frame_name, frames))
    each, same = np.arange(len(frames), dtype=np.int32), np.zeros(len(frames), np.int32)
    file_name = None
    if info.image_extension:
        folder = prefix and f"{Path(prefix, info.image_folder).as_posix()}/"
        file_name = Categorical([folder + stem + info.image_extension for stem in stems], each)
    return ImageTable(
        name=[f"{prefix}/{stem}" for stem in stems] if prefix else stems,
        size=size_column([info.size]).repeat(len(frames), axis=0),
        file_name=file_name,
        sequence=Categorical([sequence], same),
        frame=Categorical(list(frames), each),
        split=unless_empty(Categorical([split], same) if split else None),
    )


def _classes(numbers: Indices, names: dict[int, str]) -> tuple[Classes, Indices]:
    """Returns the classes and each row's index among them. `names` counts from 0."""
    used = distinct(numbers[is_first(numbers)])
    has_labels = bool((used >= 0).any()) or not len(numbers)
    ids = np.union1d(used, np.array(list(names) if has_labels else [], np.int64) + 1).tolist()
    classes = Classes(
        names=[names.get(id - 1, str(id)) if id >= 0 else UNLABELLED for id in ids],
        ids=ids if names and has_labels else None,
        id_kind="id",
        has_labels=has_labels,
    )
    return classes, np.searchsorted(ids, numbers).astype(np.int32)
