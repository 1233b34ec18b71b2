"""Reads and lists files. A path may lead into a zip archive, as if that were a folder."""

import os
import re
from contextlib import AbstractContextManager
from io import BytesIO
from pathlib import Path
from typing import IO

from boxscore.core.types import StrPath
from boxscore.errors import AnnotationError
from boxscore.parsing.archives import is_shown, locate

MAX_FILE_BYTES = 2 << 30
IMAGE_SUFFIX = re.compile(
    r"\.(?:jpe?g|jfif|png|bmp|gif|tiff?|webp|avif|hei[cf]|dng|mpo|jp2|p[bgp]m|dcm)$", re.I
)
_READ_IN_ORDER = (".jpg", ".jpeg", ".png")
"""The readers of others, such as TIFF, jump back and forth, which is slow in an archive."""


def is_folder(path: StrPath) -> bool:
    if found := locate(path):
        return not found[1] or (
            found[1] not in found[0].members and bool(found[0].files_in(found[1]))
        )
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir can raise)


def is_file(path: StrPath) -> bool:
    found = locate(path)
    return found[1] in found[0].members if found else os.path.isfile(path)  # noqa: PTH113


def read_bytes(path: StrPath) -> bytes:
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


def open_bytes(path: Path) -> AbstractContextManager[IO[bytes]]:
    """For a reader that needs only a part of a file."""
    if not (found := locate(path)):
        return path.open("rb")
    archive, name = found
    if name in archive.members and name.lower().endswith(_READ_IN_ORDER):
        return archive.open(name)
    return BytesIO(read_bytes(path))


def _require_within_limit(size: int, path: StrPath) -> None:
    if size > MAX_FILE_BYTES:
        raise AnnotationError(f"{path}: over the limit of 2 GiB for one file")


def decode_text(data: bytes, path: StrPath) -> str:
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AnnotationError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None


def list_files(folder: StrPath) -> list[str]:
    """The sorted relative paths of the files at any depth, without hidden and archivers' ones."""
    if inside := locate(folder):
        return inside[0].files_in(inside[1])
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
        folders[:] = sorted(filter(is_shown, folders))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        found += [prefix + name for name in files if is_shown(name)]
    return sorted(found)
