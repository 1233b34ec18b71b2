"""Writes a file or a folder whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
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
    "folder": set(),
    "other": {".xlsx", ".xls", ".ods", ".jsonl", ".pdf", ".zip", ".gz"},
}


def check_output(path: StrPath, content: str, inputs: Iterable[StrPath]) -> None:
    """Refuses a path that is an input by any name or link, or that promises other content."""
    path = Path(path)
    if path.is_file():
        identity = path.stat()
        for one in inputs:
            with suppress(OSError):
                if os.path.samestat(identity, os.stat(one)):  # noqa: PTH116 (a Path for each is slow)
                    raise InvalidRequestError(
                        f"{path} is an input, and would be overwritten; name another output file"
                    )
    foreign = set().union(*_SUFFIXES.values()) - _SUFFIXES[content]
    is_misnamed = path.suffix.lower() in foreign or IMAGE_SUFFIX.search(path.name)
    if content == "folder":
        # Old files would mix with the new ones, and are not ours to delete.
        if is_misnamed or (path.exists() and (not path.is_dir() or any(path.iterdir()))):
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
    """A file that takes the path's place only once it is complete."""
    target = Path(path)
    is_stream = target.exists() and not target.is_file()  # such as /dev/stdout, or a pipe
    target = target if is_stream else target.resolve()
    draft = target if is_stream else _draft_of(target)
    try:
        with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            if not is_stream and target.exists():
                shutil.copymode(target, draft)
            yield file
            if not is_stream:
                file.flush()
                os.fsync(file.fileno())
        if not is_stream:
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if not is_stream:
            draft.unlink(missing_ok=True)


def write_bytes(path: StrPath, data: bytes | memoryview) -> None:
    with whole_file(path, "utf-8") as file:
        file.buffer.write(data)


@contextmanager
def whole_folder(path: StrPath) -> Iterator[Path]:
    """The same for a folder, whose path is free or holds an empty one."""
    target = Path(path).resolve()
    draft = _draft_of(target)
    try:
        draft.mkdir()
        yield draft
        if target.is_dir():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_of(target: Path) -> Path:
    return target.with_name(f".boxscore-{secrets.token_hex(8)}.tmp")
