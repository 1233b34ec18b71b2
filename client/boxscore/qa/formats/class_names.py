"""Reads the files that name numbered classes, such as data.yaml, classes.txt and obj.names."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text, read_bytes

ClassNames: TypeAlias = Sequence[str] | Mapping[int, str] | os.PathLike[str] | str
"""Names in order from 0, names by number, or the path of a file of names or of an export."""

YAML_SUFFIXES = (".yaml", ".yml")

_NUMBERED_LINE = re.compile(r"(\d{1,9})(?:\s*[:,=]\s*|\s+)(\S.*)")
"""Matches a line such as "0: person". The groups are the number and the name."""


@dataclass(frozen=True)
class ClassFile:
    """The content of a file that lists class names."""

    path: Path
    names: dict[int, str]
    """The name of each class, by its number."""
    keypoint_values: int = 0
    """How many values follow the box in a pose row, if the file has a `kpt_shape`."""
    split_paths: dict[str, list[str]] = field(default_factory=dict)
    """The paths of the images for "train", "val" and "test", if the file is YAML."""


def read_class_file(path: Path) -> ClassFile:
    """Reads class names from Ultralytics' YAML, or from a text file with a name on each line.

    A YAML file without the key `names` gives no names.
    """
    text = decode_text(read_bytes(path), path)
    if path.suffix.lower() in YAML_SUFFIXES:
        return _read_yaml(text, path)
    lines = list(map(str.strip, text.strip().splitlines()))
    # "1 euro" and "2 euro" are names. Lines that count up from 0 are numbered.
    numbered = [_NUMBERED_LINE.fullmatch(line) for line in lines]
    if len(lines) > 1 and all(one and int(one[1]) == at for at, one in enumerate(numbered)):
        lines = [one[2] for one in numbered if one]
    return ClassFile(path, {number: name for number, name in enumerate(lines) if name})


def _read_yaml(text: str, path: Path) -> ClassFile:
    """Reads the classes, `kpt_shape` and the splits from the text of Ultralytics' YAML file."""
    import yaml

    try:
        # The base loader builds only strings, so classes called "no" or "010" keep their names.
        settings = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise AnnotationError(f"{path}: broken YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise AnnotationError(f"{path}: the YAML is nested too deeply") from None
    if not isinstance(settings, dict) or "names" not in settings:
        return ClassFile(path, {})
    names, shape = settings["names"], settings.get("kpt_shape", ["0"])
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        _is_whole_number(number) and isinstance(name, str) for number, name in names.items()
    ):
        raise AnnotationError(f"{path}: names is not a list of names or a map of numbers to names")
    if not isinstance(shape, list) or len(shape) > 2 or not all(map(_is_whole_number, shape)):
        raise AnnotationError(f"{path}: kpt_shape is not two numbers, such as [17, 3]")
    numbered = {int(number): name.strip() for number, name in names.items() if name.strip()}
    splits = {split: settings.get(split, []) for split in ("train", "val", "test")}
    paths = {
        split: [path for path in (one if isinstance(one, list) else [one]) if isinstance(path, str)]
        for split, one in splits.items()
    }
    return ClassFile(path, numbered, math.prod(map(int, shape)), paths)


def _is_whole_number(text: object) -> bool:
    """Tells whether a value is a string of one to nine digits."""
    return isinstance(text, str) and text.isdecimal() and len(text) < 10
