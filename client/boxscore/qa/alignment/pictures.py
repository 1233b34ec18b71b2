"""Image files: where they are, and how large. One that cannot be used never stops the work."""

import re
import struct
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from boxscore.core.types import StrPath
from boxscore.parsing.files import IMAGE_SUFFIX, list_files, open_bytes
from boxscore.qa.alignment.image_names import AMBIGUOUS, ELSEWHERE, join_leniently, telling_folders

_EXIF_ORIENTATION = 0x0112
_SPLIT = re.compile(r"(?:train(?:ing)?|val(?:id(?:ation)?)?|test(?:ing)?)\d*", re.IGNORECASE)
_ABSENCES = {
    -1: "not found",
    AMBIGUOUS: "several files or images have its name",
    ELSEWHERE: "not found, but for a namesake in another folder, which --ignore-folders would take",
}


class Header(NamedTuple):
    stored_size: tuple[int, int]
    is_turned: bool
    """Whether an EXIF tag turns or mirrors the picture."""
    size: tuple[int, int]
    """As an annotation tool shows the picture, which is after that turn."""


class Pictures:
    """A folder of pictures. In place of a path or a size, it gives the reason why there is none."""

    def __init__(self, folder: StrPath, ignore_folders: bool) -> None:
        self.folder, self._ignore_folders = folder, ignore_folders
        self._headers: dict[Path, Header | None] = {}

    @cached_property
    def files(self) -> list[str]:
        return list(filter(IMAGE_SUFFIX.search, list_files(self.folder)))

    def find(self, names: Sequence[str]) -> list[Path | str]:
        own = self._telling_name(names)
        paths = [f"{own}/{file}" if own and "/" not in file else file for file in self.files]
        return [
            Path(self.folder, self.files[at]) if at >= 0 else _ABSENCES[at]
            for at in join_leniently(paths, names, self._ignore_folders).tolist()
        ]

    def size(self, found: Path | str) -> tuple[int, int] | str:
        if isinstance(found, str):
            return found
        if found not in self._headers:
            self._headers[found] = read_header(found)
        return header.size if (header := self._headers[found]) else "unreadable"

    def _telling_name(self, names: Sequence[str]) -> str | None:
        """The folder's own name, where that says which images it holds, as "val" does."""
        *_, own = "", *telling_folders(Path(self.folder).absolute().as_posix())
        folders = {name.replace("\\", "/").rpartition("/")[0] for name in names}
        theirs = {last for one in folders for last in telling_folders(one)[-1:]}
        is_split = _SPLIT.fullmatch(own) and any(map(_SPLIT.fullmatch, theirs))
        return own if own in theirs or is_split else None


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
            # Asking a PNG that has shown no EXIF so far would decode all its pixels.
            turn = picture.getexif().get(_EXIF_ORIENTATION) if "exif" in picture.info else None
    except (OSError, ValueError, SyntaxError, IndexError, TypeError, struct.error):
        return None
    return Header(stored, turn in range(2, 9), (height, width) if turn in range(5, 9) else stored)
