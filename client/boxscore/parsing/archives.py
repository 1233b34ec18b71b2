"""Treats a zip archive as a folder. Its files are read in place, and never unpacked to disk."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from boxscore.core.types import StrPath
from boxscore.errors import AnnotationError

MAX_ENTRIES = 1 << 20
"""The most files and folders that an archive may hold."""
MAX_GROWTH_BYTES = 8 << 30
"""The most bytes by which an archive's unpacked size may exceed its packed size.

The limit is on growth so that image files and videos, which hardly compress, do not count.
"""
FREE_GROWTH_BYTES = 64 << 20
"""The growth on unpacking that any archive is allowed, however small it is."""
MAX_RATIO = 200
"""The most growth on unpacking, as a multiple of the packed size, beyond FREE_GROWTH_BYTES."""

_ENCRYPTED = 1
"""The bit of a zip entry's flags that is set if the entry needs a password."""
_ARCHIVE_END = re.compile(rf"\.[zZ][iI][pP]{re.escape(os.sep)}")
"""Matches ".zip/" in a path, where the path may enter an archive."""


class Archive(NamedTuple):
    """An open zip archive, with an index of the files in it."""

    path: Path
    file: zipfile.ZipFile
    members: dict[str, zipfile.ZipInfo]
    """The zip entry of each visible file, by its path below any single top-level folder."""
    has_utf8_names: bool
    """Whether the members' names are known to be UTF-8. Others are read as code page 437."""
    top: str = ""
    """The folder that holds all files, with its slash, or "". A path may include or omit it."""

    def files_in(self, folder: str) -> list[str]:
        """Returns the sorted relative paths of the files below a folder. The root is ""."""
        prefix = folder and f"{folder}/"
        return sorted(name[len(prefix) :] for name in self.members if name.startswith(prefix))

    def read(self, name: str) -> bytes:
        """Returns the unpacked content of the member with this name."""
        with self.open(name) as content:
            return content.read(self.members[name].file_size + 1)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """Opens a member for reading, or raises AnnotationError if it is encrypted or damaged.

        The member is unpacked only as far as it is read. Seeking back unpacks it again from the
        start.
        """
        member, place = self.members[name], f"{self.path}/{name}"
        if member.flag_bits & _ENCRYPTED:
            raise AnnotationError(f"{place}: it needs a password; unpack the archive first")
        # Only with these methods does zipfile stop unpacking at the size that an entry declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise AnnotationError(
                f"{place}: it is not packed with deflate; unpack the archive first"
            )
        try:
            with self.file.open(member) as content:
                yield content
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
            raise AnnotationError(f"{place}: the archive is damaged: {error}") from None
        except NotImplementedError as error:
            raise AnnotationError(f"{place}: it uses {error}; unpack the archive first") from None


def locate(path: StrPath) -> tuple[Archive, str] | None:
    """Splits a path that is or enters a zip archive into the open archive and the path inside it.

    Returns None for a path that involves no archive.
    """
    text = f"{os.fspath(path)}{os.sep}"
    for found in _ARCHIVE_END.finditer(text):
        end = found.end()
        if os.path.isfile(archive := text[: end - 1]):  # noqa: PTH113 (a Path for each is slow)
            status = os.stat(archive)  # noqa: PTH116
            # A forked process must not share the parent's read position in the file.
            version = status.st_ino, status.st_mtime_ns, status.st_size, os.getpid()
            opened, rest = _open(archive, version), text[end:].replace(os.sep, "/")
            return opened, rest.removeprefix(opened.top).removesuffix("/")
    return None


def is_visible(name: str) -> bool:
    """Tells whether a file or folder name is neither hidden nor macOS's "__MACOSX"."""
    return name[0] != "." and name != "__MACOSX"


@lru_cache(maxsize=4)
def _open(archive_path: str, _version: tuple[int, ...]) -> Archive:
    """Opens a zip archive, checks its size and indexes its files.

    `_version` only keys the cache, so that a file that has changed is opened again.
    """
    path = Path(archive_path)
    try:
        try:  # macOS and Linux write UTF-8 names without saying so.
            file, is_utf8 = zipfile.ZipFile(path, metadata_encoding="utf-8"), True
        except UnicodeDecodeError:
            file, is_utf8 = zipfile.ZipFile(path), False
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise AnnotationError(f"{path}: not a whole zip archive: {error}") from None
    entries = file.infolist()
    _require_within_limits(path, entries)
    members: dict[str, zipfile.ZipInfo] = {}
    for entry in entries:
        written = entry.filename.replace("\\", "/")
        parts = [part for part in written.split("/") if part not in ("", ".", "..")]
        is_file = parts and not written.endswith("/") and all(map(is_visible, parts))
        if is_file and members.setdefault("/".join(parts), entry) is not entry:
            raise AnnotationError(f"{path}: holds {'/'.join(parts)} twice")
    tops = {name.partition("/")[0] for name in members}
    if len(tops) == 1 and tops.isdisjoint(members):
        members = {name.partition("/")[2]: entry for name, entry in members.items()}
        top = f"{tops.pop()}/"
        # If it holds a folder of the same name, a path means that one.
        is_nested = any(name.startswith(top) for name in members)
        return Archive(path, file, members, is_utf8, "" if is_nested else top)
    return Archive(path, file, members, is_utf8)


def _require_within_limits(path: Path, entries: list[zipfile.ZipInfo]) -> None:
    """Raises AnnotationError if an archive has too many entries, or unpacks to too many bytes."""
    if len(entries) > MAX_ENTRIES:
        raise AnnotationError(
            f"{path}: {len(entries):,} entries are over the limit of {MAX_ENTRIES:,}; unpack it"
        )
    size = path.stat().st_size
    growth = sum(entry.file_size for entry in entries) - size
    if growth > (limit := min(MAX_GROWTH_BYTES, max(FREE_GROWTH_BYTES, MAX_RATIO * size))):
        raise AnnotationError(
            f"{path}: it would unpack to {(growth + size) >> 20:,} MiB, over the limit of "
            f"{(limit + size) >> 20:,} MiB for an archive of its size; if that is right, unpack it"
        )
