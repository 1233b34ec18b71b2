"""A zip file as the folder inside it. Its members are read in place, and never unpacked to disk."""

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
MAX_GROWTH_BYTES = 8 << 30
"""What unpacking may add. Pictures and videos, which hardly shrink, add next to nothing."""
FREE_GROWTH_BYTES, MAX_RATIO = 64 << 20, 200
"""Past so much growth, an archive may unpack to so many times its size."""

_ENCRYPTED = 1
_ARCHIVE_END = re.compile(rf"\.[zZ][iI][pP]{re.escape(os.sep)}")


class Archive(NamedTuple):
    path: Path
    file: zipfile.ZipFile
    members: dict[str, zipfile.ZipInfo]
    has_utf8_names: bool
    """Whether the members' names are known to be UTF-8. Others are read as code page 437."""
    top: str = ""
    """The one folder around everything, with its slash. A path may name it or leave it out."""

    def files_in(self, folder: str) -> list[str]:
        prefix = folder and f"{folder}/"
        return sorted(name[len(prefix) :] for name in self.members if name.startswith(prefix))

    def read(self, name: str) -> bytes:
        with self.open(name) as content:
            return content.read(self.members[name].file_size + 1)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """It unpacks only as far as it is read, and again from the start after a seek back."""
        member, place = self.members[name], f"{self.path}/{name}"
        if member.flag_bits & _ENCRYPTED:
            raise AnnotationError(f"{place}: it needs a password; unpack the archive first")
        # Only these can be held to the size that they declare.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise AnnotationError(
                f"{place}: it is not packed with deflate; unpack the archive first"
            )
        try:
            with self.file.open(member) as content:
                yield content
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
            raise AnnotationError(f"{place}: the archive is damaged: {error}") from None


def locate(path: StrPath) -> tuple[Archive, str] | None:
    """The archive that a path is, or leads through, and the rest of the path."""
    text = f"{os.fspath(path)}{os.sep}"
    for found in _ARCHIVE_END.finditer(text):
        end = found.end()
        if os.path.isfile(archive := text[: end - 1]):  # noqa: PTH113 (a Path for each is slow)
            facts = os.stat(archive)  # noqa: PTH116
            # A forked process must not share the parent's place in the file.
            version = facts.st_ino, facts.st_mtime_ns, facts.st_size, os.getpid()
            opened, rest = _open(archive, version), text[end:].replace(os.sep, "/")
            return opened, rest.removeprefix(opened.top).removesuffix("/")
    return None


def is_shown(name: str) -> bool:
    """False for hidden files and folders, and for those that archivers add."""
    return name[0] != "." and name != "__MACOSX"


@lru_cache(maxsize=4)
def _open(place: str, _version: tuple[int, ...]) -> Archive:
    path = Path(place)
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
        is_file = parts and not written.endswith("/") and all(map(is_shown, parts))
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
