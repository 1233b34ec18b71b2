"""The file or folder that is being read, with what the user said about it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from boxscore.core.types import Progress
from boxscore.parsing.archives import locate
from boxscore.parsing.files import (
    CHUNK_BYTES,
    is_file,
    is_folder,
    list_files,
    read_bytes,
    read_chunks,
    read_view,
)
from boxscore.qa.formats.class_names import ClassNames
from boxscore.qa.formats.registry import ANNOTATION_SUFFIXES, is_side_file

FILES_PER_BATCH = 1000
"""How many of a folder's files are held in memory at once."""
_HEAD_BYTES = 1 << 16
"""How much of the start of a file is used to detect its file format."""
_READ_SUFFIXES = (*ANNOTATION_SUFFIXES, ".yaml", ".yml", ".names", ".labels")
"""The extensions of all files in a folder that a reader may open."""


@dataclass
class Source:
    """An annotation file or folder with the user's options for reading it.

    It caches the content and the listing, so that detection and the reader share them.
    """

    path: Path
    progress: Progress | None = None
    """Is called with the number of a folder's files read so far, and their total."""
    classes: ClassNames | None = None
    """The class names that the user passed, if any."""
    annotator_field: str | None = None
    """The COCO key or table column that holds the annotator, if the user named one."""
    box_format: str | None = None
    """What the numbers in a table's column of lists mean, such as "xywh", if stated."""
    nearby: list[Path] = field(default_factory=list)
    """Files outside the path that a reader also took, such as a list of classes."""

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def is_folder(self) -> bool:
        """Whether the path is a folder, which may be a zip archive or lie inside one."""
        return is_folder(self.path)

    @cached_property
    def root(self) -> Path:
        """The folder that file names are relative to."""
        return self.path if self.is_folder else self.path.parent

    @cached_property
    def data(self) -> bytes:
        """The whole content of the file."""
        return read_bytes(self.path)

    def view(self) -> memoryview:
        """Returns the whole content of the file, faster than `data`, and without keeping it."""
        return read_view(self.path) if self._can_be_read_again else memoryview(self.data)

    @property
    def _can_be_read_again(self) -> bool:
        """Whether the content need not come from `data`. A pipe can be read only once."""
        return "data" not in vars(self) and is_file(self.path)

    def chunks(self) -> Iterator[bytes]:
        """Yields the content of the file piece by piece, for a reader that needs it only once."""
        if self._can_be_read_again:
            return read_chunks(self.path)
        return (self.data[at : at + CHUNK_BYTES] for at in range(0, len(self.data), CHUNK_BYTES))

    @cached_property
    def head(self) -> str:
        """The ASCII characters at the start of the file, from which its file format is told."""
        start = b"".join(islice(self.chunks(), _HEAD_BYTES // CHUNK_BYTES))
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
        """The sorted relative paths of all visible files below the folder."""
        return list_files(self.path)

    def files(self, *suffixes: str, bare: bool = False) -> list[str]:
        """Lists the relative paths of a folder's files that end in one of the `suffixes`.

        `bare` adds the files with no extension. A source that is one file lists only its name.
        """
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
        """Returns a source with the same options for one file of the folder."""
        return replace(self, path=self.root / name)

    def inputs(self) -> list[str]:
        """Lists the absolute paths of all files that may have been read."""
        if inside := locate(self.path):
            return [str(inside[0].path.absolute())]
        prefix = f"{self.root.absolute()}{os.sep}"
        own = [prefix + name for name in self.files(*_READ_SUFFIXES, bare=True)]
        return own + [str(path.absolute()) for path in self.nearby]

    def batches(self, names: Sequence[str]) -> Iterator[dict[str, bytes]]:
        """Yields the contents of the named files by name, a batch at a time, reporting progress."""
        if not self.is_folder:
            yield dict.fromkeys(names, self.data)
            return
        prefix = f"{self.root}{os.sep}"
        for start in range(0, len(names), FILES_PER_BATCH):
            batch = names[start : start + FILES_PER_BATCH]
            yield {name: read_bytes(prefix + name) for name in batch}
            if self.progress:
                self.progress(start + len(batch), len(names))
