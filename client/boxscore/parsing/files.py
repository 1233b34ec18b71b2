"""Reads and lists files."""

import os
import re
from pathlib import Path

from boxscore.core.types import StrPath
from boxscore.errors import AnnotationError

MAX_FILE_BYTES = 2 << 30
IMAGE_SUFFIX = re.compile(
    r"\.(?:jpe?g|jfif|png|bmp|gif|tiff?|webp|avif|hei[cf]|dng|mpo|jp2|p[bgp]m|dcm)$", re.I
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
