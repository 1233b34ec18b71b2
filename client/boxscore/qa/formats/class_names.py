"""Files that name numbered classes: data.yaml, classes.txt and obj.names."""

from dataclasses import dataclass
from pathlib import Path

from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text, read_bytes

YAML_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class ClassFile:
    path: Path
    names: dict[int, str]
    has_keypoints: bool = False


def read_class_file(path: Path) -> ClassFile:
    """Read Ultralytics' YAML, or one name a line. Other YAML gives no names."""
    text = decode_text(read_bytes(path), path)
    if path.suffix.lower() not in YAML_SUFFIXES:
        lines = map(str.strip, text.strip().splitlines())
        return ClassFile(path, {number: name for number, name in enumerate(lines) if name})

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
    names = settings["names"]
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        number.isdecimal() and len(number) < 10 and isinstance(name, str)
        for number, name in names.items()
    ):
        raise AnnotationError(f"{path}: names is not a list of names or a map of numbers to names")
    numbered = {int(number): name.strip() for number, name in names.items()}
    return ClassFile(path, numbered, has_keypoints="kpt_shape" in settings)
