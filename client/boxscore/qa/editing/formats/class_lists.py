"""Adds classes to the file that names a set's class numbers, such as data.yaml or classes.txt."""

import re
from collections.abc import Sequence
from typing import Any

from boxscore.errors import AnnotationError
from boxscore.parsing.files import is_file, read_bytes
from boxscore.qa.editing.changes import Contents, Label
from boxscore.qa.editing.text.lines import Lines
from boxscore.qa.editing.text.splices import spliced
from boxscore.qa.formats.class_names import YAML_SUFFIXES, ClassFile

_CLASS_COUNT = re.compile(rb"(?m)^(classes[ \t]*=[ \t]*)\d+")
"""Matches the number of classes in Darknet's obj.data. Group 1 is what stands before it."""


class ClassNumbers:
    """Gives each class its number, and a class that the lists lack the next free one."""

    def __init__(self, files: Sequence[ClassFile], first: int = 0) -> None:
        """Takes the set's lists of classes, which agree. `first` is the first line's number."""
        self._files, self._first = files, first
        self._count = max((number + 1 for one in files for number in one.names), default=0)
        self._new: dict[str, int] = {}

    def of(self, label: Label) -> int:
        """Returns the number of a class."""
        if label.number is not None:
            return int(label.number)
        if not self._files:
            raise AnnotationError(f"The set has no list of classes to add {label.name!r} to.")
        return self._new.setdefault(label.name, self._count + len(self._new)) + self._first

    def contents(self) -> Contents:
        """Returns each list with the new classes in it, or nothing if there are none."""
        contents = {}
        for file in self._files if self._new else ():
            is_yaml = file.path.suffix.lower() in YAML_SUFFIXES
            contents[file.path] = (_extended_yaml if is_yaml else _extended_text)(file, self._new)
            if file.path.name == "obj.names" and is_file(data := file.path.with_suffix(".data")):
                total = b"%d" % (self._count + len(self._new))
                contents[data] = _CLASS_COUNT.sub(rb"\g<1>" + total, read_bytes(data))
        return contents


def _extended_text(file: ClassFile, new: dict[str, int]) -> bytes:
    """Adds a line for each class, with its number if the file's lines have theirs."""
    lines = Lines(read_bytes(file.path))
    last = max(at for at in range(1, len(lines) + 1) if lines.text(at).strip())
    number, name = max(file.names.items())
    prefix = lines.text(last).rstrip().removesuffix(name)
    for name, own in new.items():
        if name.splitlines() != [name]:
            raise AnnotationError(
                f"{file.path} cannot hold the class {name!r}, which has two lines"
            )
        lines.insert(prefix.replace(str(number), str(own)) + name, last)
    return lines.encoded()


def _extended_yaml(file: ClassFile, new: dict[str, int]) -> bytes:
    """Adds to `names`, whether it is a list or a map, on one line or several, and updates `nc`."""
    import yaml

    whole = read_bytes(file.path).decode()
    text = whole.removeprefix("\ufeff")
    root: Any = yaml.compose(text, yaml.BaseLoader)
    settings = {key.value: one for key, one in root.value}
    names = settings["names"]
    is_map = isinstance(names, yaml.MappingNode)
    first, last = names.value[-1] if is_map else [names.value[-1]] * 2
    # In quotes, no name can be taken for a number or for syntax.
    entries = [f"{f'{number}: ' * is_map}{_quoted(name)}" for name, number in new.items()]
    end = last.end_mark.index
    if names.flow_style:
        added = "".join(f", {entry}" for entry in entries)
    else:
        start = first.start_mark.index
        margin = ("\r\n" if "\r\n" in text else "\n") + text[text.rfind("\n", 0, start) + 1 : start]
        end += len(re.split(r"[\r\n]", text[end:], maxsplit=1)[0])  # A comment stays on its line.
        added = "".join(margin + entry for entry in entries)
    splices = [(end, end, added)]
    if count := settings.get("nc"):
        splices.append((count.start_mark.index, count.end_mark.index, str(max(new.values()) + 1)))
    return (whole[: len(whole) - len(text)] + spliced(text, splices)).encode()


def _quoted(name: str) -> str:
    """Writes a name in YAML's double quotes, with every unprintable character escaped."""
    import yaml

    return str(yaml.dump(name, default_style='"', allow_unicode=True, width=1 << 30)).strip()
