"""Edits MOTChallenge's ground truth and the output of trackers."""

import re
from collections import defaultdict

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.types import Indices
from boxscore.parsing.files import read_bytes
from boxscore.qa.editing.changes import CANNOT_ROTATE, Change, Contents, Edit
from boxscore.qa.editing.formats.class_lists import ClassNumbers
from boxscore.qa.editing.text.lines import Lines
from boxscore.qa.editing.text.splices import number_text, spliced
from boxscore.qa.formats.class_names import read_class_file
from boxscore.qa.formats.mot.side_files import find_class_file
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.dataset import Dataset

_FRAME, _TRACK, _BOX, _CONFIDENCE, _CLASS, _VISIBILITY = 0, 1, 2, 6, 7, 8
"""The position in a row of each value, or of the box's first."""
_PLAIN_ROW = "1,1,1,1,1,1,1,-1,-1,-1"
"""The model for the rows of a set that has none."""


def edit(job: Edit) -> Contents:
    """Returns the files of the videos that change, and their labels.txt if a class is new."""
    source, images = job.source, job.dataset.images
    assert images.sequence is not None
    texts = source.label_files()
    files = [name for name in texts if name.rpartition("/")[2] == "gt.txt"] or texts
    videos, frames = list(images.sequence.values), as_list(images.frame or images.sequence)
    by_video: dict[int, list[tuple[int, Change]]] = defaultdict(list)
    for change in job.changes:
        image = change.image
        if change.is_rotated:
            change.give_up(CANNOT_ROTATE)
        if not change.is_made:
            continue
        if isinstance(image, int):
            by_video[int(images.sequence.codes[image])].append((frames[image], change))
        elif image.sequence in videos and image.frame is not None:
            by_video[videos.index(image.sequence)].append((image.frame, change))
        else:
            change.obstacle = "the image is no frame of a video that the set has"

    contents = {}
    video_of_box = images.sequence.codes[job.dataset.boxes.image]
    for video, changes in by_video.items():
        path = source.root / files[video]
        names = find_class_file(path)
        numbers = ClassNumbers([read_class_file(names)] if names else [], first=1)
        rows = np.flatnonzero(video_of_box == video)
        contents[path] = _edited(read_bytes(path), job.dataset, rows, changes, numbers)
        contents |= numbers.contents()
    return contents


def _edited(
    data: bytes,
    dataset: Dataset,
    rows: Indices,
    changes: list[tuple[int, Change]],
    numbers: ClassNumbers,
) -> bytes:
    """Edits the file of one video, whose boxes are in `rows`. Each change follows its frame."""
    lines, boxes = Lines(data), dataset.boxes
    scored = rows[~boxes.crowd[rows]]
    model = (
        lines.text(int(boxes.ids[(scored if len(scored) else rows)[0]]))
        if len(rows)
        else _PLAIN_ROW
    )
    # With semicolons or tabs between the values, a comma is a decimal mark.
    word = re.compile(r'[^\s;"]+' if re.search(r";|\d\t", model) else r'[^\s,"]+')
    has_commas = word.pattern.count(";") > 0 and b"," in data

    def filled(text: str, change: Change, texts: dict[int, str]) -> str:
        """Puts a change's values, and these further texts by position, into a row."""
        words = list(word.finditer(text))
        if change.changes_track:
            texts[_TRACK] = str(change.track)
        if change.box:
            texts |= enumerate(map(number_text, change.box.in_format("xywh")), _BOX)
        if change.label and change.label.name != UNLABELLED:
            texts[_CLASS] = str(numbers.of(change.label))
        if "visibility" in change.attributes:
            visibility = change.attributes["visibility"]
            texts[_VISIBILITY] = "-1" if visibility is None else str(visibility).removesuffix(".0")
        # Beside semicolons, exactly three decimals could be read as thousands.
        texts = {at: one + "0" * (";" in text and one[-4:-3] == ".") for at, one in texts.items()}
        return spliced(
            text,
            (
                (*words[at].span(), one.replace(".", ",") if has_commas else one)
                for at, one in texts.items()
                if at < len(words)
            ),
        )

    added, old = [], word.findall(model)
    # Among files with classes, one without holds class 1, and would not if a row said so.
    lacks_classes = len(rows) > 0 and (len(old) <= _CLASS or old[_CLASS].startswith("-"))
    lacks_classes &= UNLABELLED not in dataset.classes.names
    for frame, change in changes:
        if lacks_classes and change.label and not change.is_removed:
            if change.label.number != 1:
                change.give_up("the video's file has no column of classes")
            change.label = None
        if not change.is_made:
            continue
        if change.row is None:
            added.append((frame, change.track if isinstance(change.track, int) else -1, change))
        else:
            line = int(boxes.ids[change.row])
            lines.replace(None if change.is_removed else filled(lines.text(line), change, {}), line)
    added.sort(key=lambda one: one[:2])
    places = _places(dataset, rows, [one[:2] for one in added], len(lines))
    for (frame, track, change), after in zip(added, places, strict=True):
        texts = {_FRAME: str(frame), _TRACK: str(track)} | dict.fromkeys(
            range(_CLASS, len(old)), "-1"
        )
        if len(old) > _CONFIDENCE and old[_CONFIDENCE] != "-1":
            texts[_CONFIDENCE] = str(change.confidence or 1)
        lines.insert(filled(model, change, texts), after)
    return lines.encoded()


def _places(dataset: Dataset, rows: Indices, added: list[tuple[int, int]], end: int) -> list[int]:
    """Returns the line after which each new frame and track goes, to keep the file's order.

    Trackers write frame after frame, and ground truth track after track.
    """
    boxes, numbered = dataset.boxes, dataset.images.frame
    if not added or not len(rows) or numbered is None:
        return [end] * len(added)
    frames = np.array(numbered.values)[numbered.codes[boxes.image[rows]]]
    tracks = np.full(len(rows), -1)
    if boxes.track:
        tracks = np.array([*boxes.track.values, -1])[boxes.track.codes[rows]]
    new_frames, new_tracks = np.array(added).T
    lines = np.append(boxes.ids[rows[0]] - 1, boxes.ids[rows])
    # NumPy sorts complex numbers by their real part, and then by their imaginary part.
    for old, new in ((frames, new_frames), (tracks + 1j * frames, new_tracks + 1j * new_frames)):
        if (old[1:] >= old[:-1]).all():
            return list(lines[old.searchsorted(new, "right")].tolist())
    return [end] * len(added)
