"""Image files: where they are, and how large. One that cannot be used never stops the work."""

import os
import re
import struct
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from boxscore.core.types import StrPath
from boxscore.parsing.files import IMAGE_SUFFIX, list_files, open_bytes
from boxscore.qa.alignment.images.names import AMBIGUOUS, ELSEWHERE, join_leniently, telling_folders

_EXIF_ORIENTATION = 0x0112
_SPLIT = re.compile(r"(train|val|test)(?:ing|id|idation)?\d*", re.IGNORECASE)
_ABSENCES = {
    -1: "not found",
    AMBIGUOUS: "several files or images have its name",
    ELSEWHERE: "not found in a folder that fits its name; --ignore-folders looks in all",
}


class Header(NamedTuple):
    stored_size: tuple[int, int]
    is_turned: bool
    """Whether an EXIF tag turns or mirrors the picture."""
    size: tuple[int, int]
    """As an annotation tool shows the picture, which is after that turn."""


class ImageFiles:
    """A folder of pictures. In place of a path or a size, it gives the reason why there is none."""

    def __init__(self, folder: StrPath, ignore_folders: bool) -> None:
        self.folder, self._ignore_folders = folder, ignore_folders
        self._headers: dict[Path, Header | None] = {}

    @cached_property
    def files(self) -> list[str]:
        return list(filter(IMAGE_SUFFIX.search, list_files(self.folder)))

    def find(self, names: Sequence[str]) -> list[Path | str]:
        ours = names if self._ignore_folders else self._without_strangers(names)
        places = join_leniently(self.files, ours, self._ignore_folders).tolist()
        found = dict(zip(ours, places, strict=True))
        return [
            Path(self.folder, self.files[at]) if at >= 0 else _ABSENCES[at]
            for at in (found.get(name, ELSEWHERE) for name in names)
        ]

    def size(self, found: Path | str) -> tuple[int, int] | str:
        if isinstance(found, str):
            return found
        if found not in self._headers:
            self._headers[found] = read_header(found)
        return header.size if (header := self._headers[found]) else "unreadable"

    def _without_strangers(self, names: Sequence[str]) -> Sequence[str]:
        """The folder's own name may say which images it holds: "val", or one of their folders."""
        own = telling_folders(os.path.abspath(self.folder).replace("\\", "/"))[-1:]  # noqa: PTH100
        inner = set(map(_folders_of, self.files))
        outer = list(map(_folders_of, names))
        if _split_of(own) and not any(map(_split_of, inner)):
            fitting = {one for one in set(outer) if _split_of(one) in ("", _split_of(own))}
        elif inner == {()} and any(one[-1:] == own for one in set(outer)):
            fitting = {one for one in set(outer) if one[-1:] in ((), own)}
        else:
            return names
        return [name for name, folders in zip(names, outer, strict=True) if folders in fitting]


def _folders_of(name: str) -> tuple[str, ...]:
    return telling_folders(name.replace("\\", "/").rpartition("/")[0])


def _split_of(folders: Sequence[str]) -> str:
    splits = filter(None, map(_SPLIT.fullmatch, reversed(folders)))
    return next((split[1].lower() for split in splits), "")


def read_header(path: Path) -> Header | None:
    from PIL import Image

    Image.init()
    try:
        with open_bytes(path) as file:
            start = file.read(16)
            file.seek(0)
            # Image.open refuses a huge picture, though reading its header decodes no pixel.
            for open_format, accepts in Image.OPEN.values():
                if accepts and accepts(start) is True:
                    picture = open_format(file, str(path))
                    break
            else:
                return None
            width, height = stored = picture.size
            if picture.format == "TIFF":  # Pillow has turned it already.
                turn = picture.getexif().get(_EXIF_ORIENTATION)
                return Header(stored, turn in range(2, 9), stored)
            # Asking a PNG that has shown no EXIF so far would decode all its pixels.
            turn = picture.getexif().get(_EXIF_ORIENTATION) if "exif" in picture.info else None
    except (OSError, ValueError, SyntaxError, IndexError, TypeError, struct.error):
        return None
    return Header(stored, turn in range(2, 9), (height, width) if turn in range(5, 9) else stored)
