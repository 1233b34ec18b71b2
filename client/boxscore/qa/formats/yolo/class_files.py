"""Finds the list of classes that goes with a folder of labels."""

import os
from pathlib import Path

from boxscore.errors import AnnotationError
from boxscore.parsing.files import is_file, read_bytes
from boxscore.qa.formats.class_names import (
    YAML_SUFFIXES,
    ClassFile,
    read_class_file,
)
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.text_detection import looks_like_yolo
from boxscore.qa.model.advice import CLASSES_OPTION

_USUAL_NAMES = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names")
"""The common names of a file of class names."""
_RARER_NAMES = ("labels.txt", "labelmap.txt", "label_map.txt", "label_list.txt", "class_names.txt")
"""Further names of such a file, which are tried only if no other file names the classes."""
_LAYOUT_FOLDERS = {"labels", "train", "val", "valid", "test", "obj_train_data"}
"""The names of folders inside a data set, above which the search for class names goes on."""


def find_class_file(source: Source) -> ClassFile | None:
    """Finds the file of class names in the folder, or else further up in its data set.

    Returns None if there is none. Raises AnnotationError if two files disagree and the user gave no
    names. The files found are added to `source.nearby`.
    """
    inside = [
        source.root / name
        for name in source.files(*_USUAL_NAMES, *_RARER_NAMES, *YAML_SUFFIXES, ".names", ".labels")
    ]
    inside = [
        path for path in inside if source.is_folder and not path.name.endswith("_classes.txt")
    ]
    found = _search(
        source, [path for path in inside if not path.name.endswith(_RARER_NAMES)], _USUAL_NAMES
    )
    found = found or _search(
        source, [path for path in inside if path.name in _RARER_NAMES], _RARER_NAMES
    )
    source.nearby += [file.path for file in found]
    for other in found[1:]:
        if other.names != found[0].names:
            if source.classes is not None:
                return None
            raise AnnotationError(
                f"{found[0].path} and {other.path} name the classes differently; remove one, or "
                f"choose with {CLASSES_OPTION}"
            )
    return max(found, key=lambda file: file.keypoint_values, default=None)


def given_keypoint_values(source: Source) -> int:
    """Returns the keypoint values per row that a YAML file passed as `classes` declares, or 0."""
    given = source.classes
    if isinstance(given, str | os.PathLike) and Path(given).suffix.lower() in YAML_SUFFIXES:
        return read_class_file(Path(given)).keypoint_values
    return 0


def holds_label_rows(path: Path) -> bool:
    """Tells whether a file starts with a YOLO label row, and so is not a list of names."""
    return looks_like_yolo(read_bytes(path).decode("ascii", "ignore"))


def _search(source: Source, inside: list[Path], names: tuple[str, ...]) -> list[ClassFile]:
    """Reads the class files among `inside`, and those called one of `names` in the source's folder.

    If there are none, it tries the parent folders for as long as they belong to the data set.
    """
    folder = source.root.absolute()
    while True:
        paths = inside + [folder / name for name in names if is_file(folder / name)]
        files = (read_class_file(path) for path in paths if not holds_label_rows(path))
        found = [file for file in files if file.names]
        is_inside_data_set = (
            folder.name.lower() in _LAYOUT_FOLDERS or folder.parent.name == "labels"
        )
        if found or not is_inside_data_set:
            return found
        folder = folder.parent
