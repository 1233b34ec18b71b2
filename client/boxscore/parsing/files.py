"""The file or folder that is being read."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from boxscore.core.types import Progress, StrPath
from boxscore.errors import AnnotationError

MAX_FILE_BYTES = 2 << 30
FILES_PER_BATCH = 1000
IMAGE_SUFFIX = re.compile(
    r"\.(?:jpe?g|jfif|png|bmp|gif|tiff?|webp|avif|heic|jp2|p[bgp]m|dcm)$", re.I
)


def read_bytes(path: StrPath) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each file is slow)
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise AnnotationError(f"{path}: over the limit of 2 GiB for one file")
            return file.read()
    except OSError as error:
        raise AnnotationError(f"{path}: {error.strerror}") from None


def decode_text(data: bytes, path: StrPath) -> str:
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AnnotationError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None


def list_files(folder: StrPath) -> list[str]:
    """The sorted relative paths of the files at any depth, without hidden and archivers' ones."""
    found: list[str] = []
    visited: set[str] = set()

    def refuse(error: OSError) -> None:
        raise AnnotationError(f"{error.filename}: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        # Data sets link their splits in from elsewhere, and links can form a loop.
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__MACOSX")
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        found += [prefix + name for name in files if name[0] != "."]
    return sorted(found)


@dataclass
class Source:
    """Reads or lists a path once, for both detection and the reader."""

    path: Path
    progress: Progress | None = None

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)  # noqa: PTH112 (Path.is_dir can raise)

    @cached_property
    def root(self) -> Path:
        """The folder that file names are relative to."""
        return self.path if self.is_folder else self.path.parent

    @cached_property
    def data(self) -> bytes:
        return read_bytes(self.path)

    @cached_property
    def _listing(self) -> list[str]:
        return list_files(self.path)

    def files(self, *suffixes: str) -> list[str]:
        """A folder's files of some kinds, or the single file whatever its name."""
        if not self.is_folder:
            return [self.path.name]
        return [name for name in self._listing if name.lower().endswith(suffixes)]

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
