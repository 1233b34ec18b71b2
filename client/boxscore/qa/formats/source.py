"""The file or folder that is being read, with what the user said about it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from boxscore.core.types import Progress
from boxscore.parsing.archives import locate
from boxscore.parsing.files import is_folder, list_files, read_bytes
from boxscore.qa.formats.class_names import ClassNames
from boxscore.qa.formats.registry import ANNOTATION_SUFFIXES, is_side_file

FILES_PER_BATCH = 1000
_HEAD_BYTES = 1 << 16
_READ_SUFFIXES = (*ANNOTATION_SUFFIXES, ".yaml", ".yml", ".names", ".labels")


@dataclass
class Source:
    """Reads or lists a path once, for both detection and the reader."""

    path: Path
    progress: Progress | None = None
    classes: ClassNames | None = None
    annotator_field: str | None = None
    box_format: str | None = None
    nearby: list[Path] = field(default_factory=list)
    """Files outside the path that a reader also took, such as a list of classes."""

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def is_folder(self) -> bool:
        return is_folder(self.path)

    @cached_property
    def root(self) -> Path:
        """The folder that file names are relative to."""
        return self.path if self.is_folder else self.path.parent

    @cached_property
    def data(self) -> bytes:
        return read_bytes(self.path)

    @cached_property
    def head(self) -> str:
        """The ASCII characters at the start of the file, which are enough to tell its format."""
        start = None
        # A plain file is not read whole for this, but a pipe can be read only once.
        if "data" not in vars(self) and os.path.isfile(self.path):  # noqa: PTH113
            with suppress(OSError), self.path.open("rb") as file:
                start = file.read(_HEAD_BYTES)
        start = self.data[:_HEAD_BYTES] if start is None else start
        return start.decode("ascii", "ignore").replace("\0", "").lstrip()

    @property
    def is_zipped(self) -> bool:
        """Whether the path is a zip archive, or leads into one."""
        return locate(self.path) is not None

    @property
    def has_unknown_encoding(self) -> bool:
        """Whether the path leads into a zip archive with names that are not UTF-8."""
        inside = locate(self.path)
        return inside is not None and not inside[0].has_utf8_names

    @cached_property
    def _listing(self) -> list[str]:
        return list_files(self.path)

    def files(self, *suffixes: str, bare: bool = False) -> list[str]:
        """A folder's files with some suffixes, or with none if `bare`. Else the single file."""
        if not self.is_folder:
            return [self.path.name]
        return [
            name
            for name in self._listing
            if name.lower().endswith(suffixes) or (bare and "." not in name.rpartition("/")[2])
        ]

    def label_files(self) -> list[str]:
        """Lists the text files, without those that only lie beside the labels of a folder."""
        return [name for name in self.files(".txt") if not (self.is_folder and is_side_file(name))]

    def at(self, name: str) -> "Source":
        """One file of the folder."""
        return replace(self, path=self.root / name)

    def inputs(self) -> list[str]:
        """The absolute paths of everything that may have been read."""
        if inside := locate(self.path):
            return [str(inside[0].path.absolute())]
        prefix = f"{self.root.absolute()}{os.sep}"
        own = [prefix + name for name in self.files(*_READ_SUFFIXES, bare=True)]
        return own + [str(path.absolute()) for path in self.nearby]

    def batches(self, names: Sequence[str]) -> Iterator[dict[str, bytes]]:
        """The contents of files by name, some at a time, reporting progress."""
        if not self.is_folder:
            yield dict.fromkeys(names, self.data)
            return
        prefix = f"{self.root}{os.sep}"
        for start in range(0, len(names), FILES_PER_BATCH):
            batch = names[start : start + FILES_PER_BATCH]
            yield {name: read_bytes(prefix + name) for name in batch}
            if self.progress:
                self.progress(start + len(batch), len(names))
