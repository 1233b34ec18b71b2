"""Joins an export that comes in several files: the splits of a data set, or its videos."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.errors import AnnotationError
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.columns import map_values
from boxscore.qa.model.concatenation import concatenate
from boxscore.qa.model.dataset import Dataset

SPLIT = re.compile(r"(?<![a-z])(?:train(?:ing)?|val(?:id(?:ation)?)?|test(?:ing)?)(?![a-z])", re.I)
"""The name of a split anywhere in a path, as in "instances_val2017.json"."""


def are_splits(paths: Sequence[str]) -> bool:
    """Tells whether the paths are the same apart from the name of a split."""
    return len({SPLIT.sub("", path) for path in paths}) == 1


def join_parts(parts: dict[str, Dataset], source: str) -> Dataset:
    """Makes one set of the files of a folder, which are given by their paths within it."""
    sets = [_with_split(one, path) for path, one in parts.items()]
    if len(sets) == 1:
        return sets[0]
    if not are_splits(list(parts)):
        return concatenate(list(map(_named_as_video, sets, parts)), source)
    is_reused = (
        max(Counter(name for one in sets for name in {*one.images.name}).values() or [0]) > 1
    )
    if is_reused and not all(one.has_image_names for one in sets):
        raise AnnotationError(f"{source}: its splits use the same image ids; give the path of one")
    for at, path in enumerate(parts):
        # An image's name starts with its split if that is a folder, or tells two images apart.
        split = SPLIT.search(path)
        if split and sets[at].has_image_names and (is_reused or path[split.end() :][:1] == "/"):
            sets[at] = _in_folder(sets[at], split[0])
    return concatenate(sets, source)


def _with_split(part: Dataset, path: str) -> Dataset:
    """Gives all of a file's images the split that its path names, unless they have their own."""
    if part.images.split is not None or not (found := SPLIT.search(path)):
        return part
    codes = np.zeros(len(part.images), np.int32)
    return part.with_images(split=Categorical([split_named(found[0])], codes))


def _named_as_video(part: Dataset, path: str) -> Dataset:
    """Names a video after its file, or after its folder if the file is CVAT's annotations.xml."""
    video, sequence = path.rpartition(".")[0].removesuffix("/annotations"), part.images.sequence
    if sequence is not None and len(sequence.values) > 1:
        sequence = map_values(sequence, lambda own: f"{video}/{own}")
    elif sequence is not None:
        sequence = Categorical([video], sequence.codes)
    return _in_folder(part, video).with_images(sequence=sequence)


def _in_folder(part: Dataset, folder: str) -> Dataset:
    """Puts a folder's name in front of the name of every image."""
    return part.with_images(name=[f"{folder}/{name}" for name in part.images.name])
