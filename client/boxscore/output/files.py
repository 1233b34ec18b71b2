"""Writes a file or a folder whole or not at all, and never over an input."""

import errno
import os
import re
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from boxscore.core.types import StrPath
from boxscore.errors import InvalidRequestError, require_extra
from boxscore.parsing.files import IMAGE_SUFFIX

_SUFFIXES: dict[str, set[str]] = {
    "CSV": {".csv", ".tsv"},
    "HTML": {".html", ".htm"},
    "JSON": {".json"},
    "Parquet": {".parquet"},
    "XML": {".xml"},
    "ZIP": {".zip"},
    "TXT": set(),
    "folder": set(),
    "other": {".xlsx", ".xls", ".ods", ".jsonl", ".pdf", ".gz"},
}
"""The file extensions that belong to each kind of output."""
_DESCRIPTOR = re.compile(r"/(?:dev|proc/(?:self|\d+))/fd/(\d+)")
"""Matches a path that names an open file descriptor, such as /dev/fd/3."""
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
"""The signals that by default end the process without any clean-up."""


def check_output(path: StrPath, content: str, inputs: Iterable[StrPath]) -> None:
    """Raises if a path cannot be written, is an input by any name, or promises other content.

    `content` is "CSV", "HTML", "JSON", "Parquet", "TXT", "XML", "ZIP" or "folder".
    """
    path = Path(path)
    try:
        identity = path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InvalidRequestError(f"cannot write {path}: its links form a loop") from None
    else:
        for one in inputs if path.is_file() else ():
            with suppress(OSError):
                if os.path.samestat(identity, os.stat(one)):  # noqa: PTH116 (a Path for each is slow)
                    raise InvalidRequestError(
                        f"{path} is an input, and would be overwritten; name another output file"
                    )
    foreign = set().union(*_SUFFIXES.values()) - _SUFFIXES[content]
    is_misnamed = path.suffix.lower() in foreign or IMAGE_SUFFIX.search(path.name)
    if content == "folder":
        # Old files would mix with the new ones. A fresh file system has only lost+found.
        entries = (one for one in path.iterdir() if one.name != "lost+found")
        if is_misnamed or (path.exists() and (not path.is_dir() or any(entries))):
            raise InvalidRequestError(f"{path} would be a folder of files; name a new or empty one")
    elif path.is_dir():
        raise InvalidRequestError(f"{path} is a folder; name a file in it")
    elif is_misnamed:
        raise InvalidRequestError(
            f"{path} would hold {content}, whatever its name says; end it in .{content.lower()}"
        )
    if content == "Parquet":
        require_extra("Writing Parquet", "tables", "pyarrow")
    if not path.parent.is_dir():
        raise InvalidRequestError(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def whole_file(path: StrPath, encoding: str) -> Iterator[TextIO]:
    """Opens a text file that takes the path's place only once it is complete.

    A pipe, a device or an open descriptor such as /dev/stdout is written to directly.
    """
    target, descriptor = Path(os.path.realpath(path)), _descriptor_of(Path(path))
    opened = partial(open, mode="w", encoding=encoding, errors="backslashreplace", newline="")
    with _errors_naming(path):
        if descriptor is not None or (target.exists() and not target.is_file()):
            # Opening the descriptor's path again would empty a file that the shell appends to.
            with opened(path if descriptor is None else os.dup(descriptor)) as file:
                yield file
            return
        with _draft_in(target.parent) as draft:
            with opened(draft) as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)


def write_bytes(path: StrPath, data: bytes | memoryview) -> None:
    """Writes bytes to a path, whole or not at all."""
    with whole_file(path, "utf-8") as file:
        file.buffer.write(data)


@contextmanager
def whole_folder(path: StrPath) -> Iterator[Path]:
    """Yields a folder to fill, whose content appears at the path only once it is complete.

    An empty folder that is already there stays, as it may be a mount point or a shell's own.
    """
    target = Path(os.path.realpath(path))
    is_new = not target.is_dir()
    with _errors_naming(path), _draft_in(target.parent if is_new else target) as draft:
        draft.mkdir()
        yield draft
        if is_new:
            draft.replace(target)
            return
        names = os.listdir(draft)  # noqa: PTH208 (a Path for each is slow)
        with _removed_on_stop([target / name for name in names], keep_if_done=True):
            for name in names:
                (draft / name).rename(target / name)


def _descriptor_of(path: Path) -> int | None:
    """Returns the open file descriptor that a path such as /dev/stdout names, if it names one."""
    for _ in range(8):
        if found := _DESCRIPTOR.fullmatch(os.path.abspath(path)):  # noqa: PTH100 (it keeps links)
            return int(found[1])
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _errors_naming(path: StrPath) -> Iterator[None]:
    """Makes an error of the file system name the user's path, and not that of a draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """Yields a free hidden path in a folder, and removes whatever is still there afterwards."""
    draft = folder / f".boxscore-{secrets.token_hex(8)}.tmp"
    with _removed_on_stop([draft], keep_if_done=False):
        yield draft


@contextmanager
def _removed_on_stop(paths: list[Path], keep_if_done: bool) -> Iterator[None]:
    """Removes the paths if the block raises or the process is told to stop, or else if not kept.

    A signal such as SIGTERM would otherwise end the process before any cleanup could run.
    """
    is_main = threading.current_thread() is threading.main_thread()
    caught = [one for one in _STOP_SIGNALS if is_main and signal.getsignal(one) == signal.SIG_DFL]
    for one in caught:
        signal.signal(one, lambda number, _: sys.exit(128 + number))
    is_kept = False
    try:
        yield
        is_kept = keep_if_done
    finally:
        for path in () if is_kept else paths:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
        for one in caught:
            signal.signal(one, signal.SIG_DFL)
