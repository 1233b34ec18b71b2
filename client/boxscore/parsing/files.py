"""Reads and lists files. A path may lead into a zip archive, as if that were a folder."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from io import BytesIO
from pathlib import Path
from typing import IO

import numpy as np

from boxscore.core.types import StrPath
from boxscore.errors import AnnotationError
from boxscore.parsing.archives import is_visible, locate

MAX_FILE_BYTES = 2 << 30
"""The size of the largest single file that is read."""
CHUNK_BYTES = 1 << 15
"""How much of a file is read at a time by those who do not hold all of it."""
IMAGE_SUFFIX = re.compile(
    r"\.(?:jpe?g|jfif|png|bmp|gif|tiff?|webp|avif|hei[cf]|dng|mpo|jp2|p[bgp]m|dcm)$", re.I
)
"""Matches the extension of an image file, such as ".jpg", at the end of a name."""
VIDEO_SUFFIX = re.compile(r"\.(?:mp4|m4v|webm|mov|avi|mkv|og[gv]|mpe?g|wmv)$", re.I)
"""Matches the extension of a video file, such as ".mp4", at the end of a name."""
_SEQUENTIAL_SUFFIXES = (".jpg", ".jpeg", ".png")
"""The image files that are read from front to back, and so can be streamed from an archive.

Readers of others, such as TIFF, seek back and forth, which is slow in an archive.
"""


def is_folder(path: StrPath) -> bool:
    """Tells whether a path is a folder on disk, a zip archive, or a folder inside one."""
    if found := locate(path):
        return not found[1] or (
            found[1] not in found[0].members and bool(found[0].files_in(found[1]))
        )
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir can raise)


def is_file(path: StrPath) -> bool:
    """Tells whether a path is a file on disk or inside a zip archive. An archive is a folder."""
    found = locate(path)
    return found[1] in found[0].members if found else os.path.isfile(path)  # noqa: PTH113


def read_bytes(path: StrPath) -> bytes:
    """Returns the content of a file on disk or in a zip archive, or raises AnnotationError."""
    if found := locate(path):
        archive, name = found
        if name not in archive.members:
            raise AnnotationError(f"{path}: No such file in the archive")
        _require_within_limit(archive.members[name].file_size, path)
        return archive.read(name)
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each file is slow)
            _require_within_limit(os.fstat(file.fileno()).st_size, path)
            return file.read()
    except OSError as error:
        raise AnnotationError(f"{path}: {error.strerror}") from None


def read_view(path: StrPath) -> memoryview:
    """Returns the content of a file as `read_bytes` does, but a large one in a quarter of the time.

    Most of that time goes into touching new memory, and NumPy asks the system for larger pages.
    """
    if locate(path):
        return memoryview(read_bytes(path))
    try:
        with Path(path).open("rb") as file:
            _require_within_limit(size := os.fstat(file.fileno()).st_size, path)
            content = np.empty(size, np.uint8).data
            return content[: file.readinto(content)]
    except OSError as error:
        raise AnnotationError(f"{path}: {error.strerror}") from None


def read_chunks(path: StrPath) -> Iterator[bytes]:
    """Yields the content of a file on disk or in a zip archive, without holding all of it."""
    found = locate(path)
    try:
        _require_within_limit(
            found[0].members[found[1]].file_size if found else Path(path).stat().st_size, path
        )
        with found[0].open(found[1]) if found else Path(path).open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk
    except OSError as error:
        raise AnnotationError(f"{path}: {error.strerror}") from None


def open_bytes(path: Path) -> AbstractContextManager[IO[bytes]]:
    """Opens a file on disk or in a zip archive, for a caller that reads only a part of it."""
    if not (found := locate(path)):
        return path.open("rb")
    archive, name = found
    if name in archive.members and name.lower().endswith(_SEQUENTIAL_SUFFIXES):
        return archive.open(name)
    return BytesIO(read_bytes(path))


def _require_within_limit(size: int, path: StrPath) -> None:
    """Raises AnnotationError if a file's size in bytes is over MAX_FILE_BYTES."""
    if size > MAX_FILE_BYTES:
        raise AnnotationError(f"{path}: over the limit of 2 GiB for one file")


def decode_text(data: bytes, path: StrPath) -> str:
    """Decodes UTF-8 and drops any byte order mark. An error names `path` and the bad line."""
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AnnotationError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None


def list_files(folder: StrPath) -> list[str]:
    """Returns the sorted relative paths of the visible files below a folder, at any depth."""
    if inside := locate(folder):
        return inside[0].files_in(inside[1])
    found: list[str] = []
    visited: set[str] = set()

    def refuse(error: OSError) -> None:
        """Raises AnnotationError for a folder that cannot be listed, which os.walk would skip."""
        raise AnnotationError(f"{error.filename}: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        # Data sets link their splits in from elsewhere, and links can form a loop.
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(is_visible, folders))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        found += [prefix + name for name in files if is_visible(name)]
    return sorted(found)
