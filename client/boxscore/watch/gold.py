"""A file of gold, indexed so that finding one task's images does not read all the others."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.sorting import stable_order
from boxscore.core.types import Indices
from boxscore.errors import AnnotationError
from boxscore.qa.alignment.images.name_parts import NameParts
from boxscore.qa.formats.label_studio.frame_names import video_key
from boxscore.qa.model.advice import CLASSES_OPTION
from boxscore.qa.model.annotators import EVERYONE, GROUND_TRUTH, work_of
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.images import ImageTable

_UPLOAD_PREFIXES = re.compile(r"^(?:[0-9a-f]{8}(?:-|__))+")
"""Matches what Label Studio puts before a file's name, each time that the file is uploaded."""


class BoxesByImage:
    """A table of boxes, from which those of a few images can be taken quickly."""

    def __init__(self, boxes: BoxTable) -> None:
        self._boxes = boxes.take(stable_order(boxes.image))

    def on(self, images: Indices) -> BoxTable:
        """Returns the boxes of these images, which may repeat and are numbered anew from 0."""
        images = images.astype(self._boxes.image.dtype)
        starts = self._boxes.image.searchsorted(images)
        counts = self._boxes.image.searchsorted(images, "right") - starts
        rows = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
        image = np.arange(len(images), dtype=np.int32).repeat(counts)
        return replace(self._boxes.take(rows), image=image)


class GoldFile:
    """The set that `--gold` names."""

    def __init__(self, dataset: Dataset, has_class_list: bool) -> None:
        """Takes the set as read, and whether the user named its class numbers.

        Raises AnnotationError if the set can be read in several ways. `compare` settles that by
        all the boxes of a delivery, but one task would only bend the gold to its own mistakes.
        """
        if dataset.annotators:
            is_marked = any(one.name == GROUND_TRUTH for one in dataset.annotators)
            is_one = len(dataset.authors) == 1
            author = dataset.authors[0].name if is_one else EVERYONE
            dataset = work_of(dataset, GROUND_TRUTH if is_marked else author)
        _require_one_reading(dataset, has_class_list)
        self.dataset = replace(dataset, ambiguities=replace(dataset.ambiguities, alternatives=()))
        self._boxes = BoxesByImage(dataset.boxes)
        ignored = dataset.ignored_boxes
        self._ignored_boxes = None if ignored is None else BoxesByImage(ignored)
        self._images = _rows_by_key(enumerate(_image_keys(dataset.images.name)))
        self._videos = _rows_by_key(_video_keys(dataset.images))

    def near(self, images: ImageTable) -> Dataset | None:
        """Returns the part of the gold that could be these images or videos, or None.

        The part may hold too much, such as a namesake in another folder. Alignment then decides.
        """
        videos = {key for _, key in _video_keys(images)}
        is_still = np.ones(len(images), bool) if not images.sequence else images.sequence.codes < 0
        stills = _image_keys([images.name[at] for at in np.flatnonzero(is_still).tolist()])
        found = [self._videos.get(key, []) for key in videos]
        found += [self._images.get(key, []) for key in set(stills)]
        if not any(found):
            return None
        rows = np.unique(np.concatenate(found)).astype(np.intp)
        return replace(
            self.dataset,
            images=self.dataset.images.take(rows),
            boxes=self._boxes.on(rows),
            ignored_boxes=self._ignored_boxes.on(rows) if self._ignored_boxes else None,
            skipped={},
        )


def _require_one_reading(gold: Dataset, has_class_list: bool) -> None:
    """Raises AnnotationError unless the gold itself says what its images, classes and boxes are."""
    if not gold.has_image_names:
        raise AnnotationError(f"{gold.source} does not name its images, so no task can join it.")
    if gold.classes.has_labels and not (gold.classes.has_names or has_class_list):
        raise AnnotationError(
            f"{gold.source} only numbers its classes. Name them with {CLASSES_OPTION}."
        )
    for one in gold.ambiguities.alternatives:
        if not one.is_about_images:
            raise AnnotationError(
                f"{gold.source} could also be read with {one.description}. {one.advice}"
            )


def _image_keys(names: Sequence[str]) -> list[str]:
    """Reduces each image's name so far that all spellings of it that alignment joins are equal."""
    base_names = NameParts(names, np.ones(len(names), bool), None).base_names
    plain = (unicodedata.normalize("NFKC", _UPLOAD_PREFIXES.sub("", one)) for one in base_names)
    return [re.sub(r"[\W_]", "", one).casefold().lstrip("0") for one in plain]


def _video_keys(images: ImageTable) -> list[tuple[int, str]]:
    """Returns each frame's row with the reduced name of its video, and again with its file's."""
    pairs = []
    for column in filter(None, (images.sequence, images.video_file)):
        keys = {name: video_key(name) for name in column.values if name}
        pairs += [(row, keys[name]) for row, name in enumerate(as_list(column)) if name]
    return pairs


def _rows_by_key(pairs: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    """Groups pairs of a row and a key by the key."""
    rows = defaultdict(list)
    for row, key in pairs:
        rows[key].append(row)
    return rows
