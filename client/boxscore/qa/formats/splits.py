"""Finds whether each image is for training, validation or testing, where an export says."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from boxscore.core.columns import Categorical, encode_names
from boxscore.parsing.files import decode_text, read_bytes
from boxscore.qa.formats.source import Source
from boxscore.qa.model.columns import encode_values, map_values, unless_empty
from boxscore.qa.model.dataset import Dataset

_SPLIT = re.compile(r"(train|val|test)(?:ing|id|idation|-dev)?\d*", re.IGNORECASE)
"""Matches the name of a split, such as "val2017". Group 1 is train, val or test."""
_LIST = re.compile(r"(?:ImageSets/Main/|(?<=/)|^)(?:train|val|valid|validation|test)\.txt$", re.I)
"""Matches the path of a text file that lists the images of a split."""


@lru_cache(1024)
def split_named(word: str) -> str | None:
    """Returns "train", "val" or "test" for a name such as "Validation" or "train2017"."""
    found = _SPLIT.fullmatch(word)
    return found[1].lower() if found else None


def split_of_folder(path: str) -> str | None:
    """Returns the split that the innermost such folder of a path with slashes is named after."""
    return next(filter(None, map(split_named, reversed(path.split("/")))), None)


def with_splits_of_folder(dataset: Dataset, folder: Source) -> Dataset:
    """Gives the images of a folder their splits, from sub-folders or lists such as train.txt."""
    if dataset.images.split is not None:
        return dataset
    names = dataset.images.name
    folders = Categorical(*encode_names([name.rpartition("/")[0] for name in names]))
    split = unless_empty(map_values(folders, split_of_folder))
    if split is None and (listed := _listed_splits(folder)):
        stems = (name.rpartition("/")[2] for name in names)
        found = [listed.get(stem) or listed.get(stem.rpartition(".")[0]) for stem in stems]
        split = unless_empty(encode_values(found))
    return replace(dataset, images=replace(dataset.images, split=split))


def _listed_splits(folder: Source) -> dict[str, str | None]:
    """Maps each image's stem to the split whose list names it, as Darknet and VOC keep them."""
    splits: dict[str, str | None] = {}
    for name in folder.files("train.txt", "val.txt", "valid.txt", "validation.txt", "test.txt"):
        # VOC's other tasks, such as segmentation, divide the same images differently.
        if _LIST.search(name) and ("ImageSets/" not in name or "ImageSets/Main/" in name):
            split, path = split_named(PurePosixPath(name).stem), folder.root / name
            for line in decode_text(read_bytes(path), path).replace("\\", "/").splitlines():
                file = line.strip().rpartition("/")[2]
                splits.setdefault(file.rpartition(".")[0] or file, split)
    return splits
