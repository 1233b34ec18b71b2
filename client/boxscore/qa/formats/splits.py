"""Finds whether each image is for training, validation or testing, where an export says."""

import re
from collections import Counter
from functools import lru_cache
from pathlib import PurePosixPath

from boxscore.core.columns import Categorical, encode_names, encode_values
from boxscore.parsing.files import IMAGE_SUFFIX, decode_text, read_bytes
from boxscore.qa.formats.class_names import YAML_SUFFIXES, read_class_file
from boxscore.qa.formats.source import Source
from boxscore.qa.model.columns import map_values, unless_empty
from boxscore.qa.model.dataset import Dataset

_SPLIT = re.compile(r"(train|val|test)(?:ing|id|idation|-dev)?\d*", re.IGNORECASE)
"""Matches the name of a split, such as "val2017". Group 1 is train, val or test."""
_LIST = re.compile(r"(?:^|/)(?:autosplit_)?(train|val|valid|validation|test)\.txt$", re.IGNORECASE)
"""Matches the path of a text file that lists the images of a split. Group 1 is the split."""
_TWIN_FOLDERS = ("images", "labels")
"""The folders in whose names the path of an image and that of its YOLO labels differ."""


@lru_cache(1024)
def split_named(word: str) -> str | None:
    """Returns "train", "val" or "test" for a name such as "Validation" or "train2017"."""
    found = _SPLIT.fullmatch(word)
    return found[1].lower() if found else None


def split_of_folder(path: str) -> str | None:
    """Returns the split that the innermost such folder of a path with slashes is named after."""
    return next(filter(None, map(split_named, reversed(path.split("/")))), None)


def with_splits_of_folder(dataset: Dataset, folder: Source) -> Dataset:
    """Gives a folder's images their splits, from sub-folders, data.yaml or lists of images."""
    if dataset.images.split is not None:
        return dataset
    names = dataset.images.name
    folders = Categorical(*encode_names([name.rpartition("/")[0] for name in names]))
    split = unless_empty(map_values(folders, split_of_folder))
    if split is None and len(folders.values) > 1 and (declared := _declared_splits(folder)):
        split = unless_empty(map_values(folders, lambda path: declared.get(_own_folder(path))))
    if split is None and (listed := _listed_splits(folder)):
        found = [listed.get(path) or listed.get(stem) for path, stem in map(_list_keys, names)]
        split = unless_empty(encode_values(found))
    return dataset.with_images(split=split)


def _declared_splits(folder: Source) -> dict[str, str]:
    """Maps the name of each folder that data.yaml gives for just one split to that split."""
    files = (read_class_file(one) for one in folder.nearby if one.suffix.lower() in YAML_SUFFIXES)
    pairs = {
        (_own_folder(path), split)
        for file in files
        for split, paths in file.split_paths.items()
        for path in paths
    }
    uses = Counter(name for name, _ in pairs)
    return {name: split for name, split in pairs if uses[name] == 1}


def _own_folder(path: str) -> str:
    """Returns the last folder of a path that Ultralytics' images and labels have in common."""
    return next((one for one in PurePosixPath(path).parts[::-1] if one not in _TWIN_FOLDERS), "")


def _listed_splits(folder: Source) -> dict[str, str | None]:
    """Maps the keys of each image to the split whose list names it, as in Darknet and VOC."""
    splits: dict[str, str | None] = {}
    for name in folder.files("train.txt", "val.txt", "valid.txt", "validation.txt", "test.txt"):
        # VOC's other tasks, such as segmentation, divide the same images differently.
        found = _LIST.search(name)
        if found and ("ImageSets/" not in name or "ImageSets/Main/" in name):
            split, path = split_named(found[1]), folder.root / name
            for line in decode_text(read_bytes(path), path).replace("\\", "/").splitlines():
                for key in _list_keys(line.strip()):
                    splits.setdefault(key, split)
    return splits


def _list_keys(path: str) -> tuple[str, str]:
    """Returns an image's stem, once with the folder that it is in and once alone."""
    folders, _, stem = IMAGE_SUFFIX.sub("", path).rpartition("/")
    return f"{folders.rpartition('/')[2]}/{stem}", stem
