"""Finds image files and reads their sizes. A missing or broken file is reported, not raised."""

import os
import re
import struct
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import IO, TYPE_CHECKING, NamedTuple

from boxscore.core.types import StrPath
from boxscore.parsing.files import IMAGE_SUFFIX, list_files, open_bytes
from boxscore.qa.alignment.images.names import (
    AMBIGUOUS,
    IN_OTHER_FOLDER,
    distinguishing_folders,
    join_leniently,
)

if TYPE_CHECKING:  # Pillow is loaded only to read an image.
    from PIL import Image

_PIXEL_LIMIT_LOCK = Lock()
_EXIF_ORIENTATION = 0x0112
"""The number of the EXIF tag that says how to rotate or mirror an image for display."""
_SPLIT = re.compile(r"(train|val|test)(?:ing|id|idation)?\d*", re.IGNORECASE)
"""Matches the name of a split's folder, such as "val2017". Group 1 is the split."""
_WHY_NOT_FOUND = {
    -1: "not found",
    AMBIGUOUS: "several files or images have its name",
    IN_OTHER_FOLDER: "not found in a folder that fits its name; --ignore-folders looks in all",
}
"""The reason to give the user for each negative result of `join_leniently`."""


class ImageHeader(NamedTuple):
    """The size and orientation that an image file's header states."""

    stored_size: tuple[int, int]
    """The width and height in pixels as stored, before any EXIF rotation."""
    has_exif_rotation: bool
    """Whether an EXIF tag rotates or mirrors the image."""
    size: tuple[int, int]
    """The width and height in pixels after any EXIF rotation, as annotation tools show them."""


class ImageFiles:
    """A folder of image files, in which images are looked up by their names in a set."""

    def __init__(self, folder: StrPath, ignore_folders: bool) -> None:
        self.folder, self._ignore_folders = folder, ignore_folders
        self._headers: dict[Path, ImageHeader | None] = {}

    @cached_property
    def files(self) -> list[str]:
        """The sorted relative paths of all image files below the folder."""
        return list(filter(IMAGE_SUFFIX.search, list_files(self.folder)))

    def find(self, names: Sequence[str]) -> list[Path | str]:
        """Returns for each image name the path of its file, or as a string why there is none."""
        wanted = names if self._ignore_folders else self._names_that_fit_folder(names)
        indices = join_leniently(self.files, wanted, self._ignore_folders).tolist()
        found = dict(zip(wanted, indices, strict=True))
        return [
            Path(self.folder, self.files[at]) if at >= 0 else _WHY_NOT_FOUND[at]
            for at in (found.get(name, IN_OTHER_FOLDER) for name in names)
        ]

    def size(self, found: Path | str) -> tuple[int, int] | str:
        """Returns the displayed width and height for a result of `find`, or why there are none."""
        if isinstance(found, str):
            return found
        if found not in self._headers:
            self._headers[found] = read_header(found)
        return header.size if (header := self._headers[found]) else "unreadable"

    def _names_that_fit_folder(self, names: Sequence[str]) -> Sequence[str]:
        """Drops the image names that, going by the folder's own name, belong to another folder.

        A folder called "val" does not hold "train/a.jpg", even if it has a file "a.jpg".
        """
        own = distinguishing_folders(os.path.abspath(self.folder).replace("\\", "/"))[-1:]  # noqa: PTH100
        file_folders = set(map(_folders_of, self.files))
        name_folders = list(map(_folders_of, names))
        if _split_of(own) and not any(map(_split_of, file_folders)):
            fitting = {one for one in set(name_folders) if _split_of(one) in ("", _split_of(own))}
        elif file_folders == {()} and any(one[-1:] == own for one in set(name_folders)):
            fitting = {one for one in set(name_folders) if one[-1:] in ((), own)}
        else:
            return names
        return [
            name for name, folders in zip(names, name_folders, strict=True) if folders in fitting
        ]


def _folders_of(name: str) -> tuple[str, ...]:
    """Returns the folders in an image's name, without generic ones such as "images"."""
    return distinguishing_folders(name.replace("\\", "/").rpartition("/")[0])


def _split_of(folders: Sequence[str]) -> str:
    """Returns "train", "val" or "test" for the innermost folder that names a split, or ""."""
    splits = filter(None, map(_SPLIT.fullmatch, reversed(folders)))
    return next((split[1].lower() for split in splits), "")


def open_image(file: IO[bytes]) -> "Image.Image":
    """Opens an image of any size, which decodes no pixel. Check its size before you load it."""
    from PIL import Image

    # Pillow refuses even the header of a huge image, and has only a global setting for that.
    with _PIXEL_LIMIT_LOCK:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return Image.open(file)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def read_header(path: Path) -> ImageHeader | None:
    """Reads an image file's size and orientation without decoding it. Returns None on failure."""
    try:
        with open_bytes(path) as file:
            image = open_image(file)
            width, height = stored = image.size
            if image.format == "TIFF":  # Pillow has rotated it already.
                orientation = image.getexif().get(_EXIF_ORIENTATION)
                return ImageHeader(stored, orientation in range(2, 9), stored)
            # Asking a PNG that has shown no EXIF so far would decode all its pixels.
            orientation = image.getexif().get(_EXIF_ORIENTATION) if "exif" in image.info else None
    except (OSError, ValueError, SyntaxError, IndexError, TypeError, struct.error):
        return None
    return ImageHeader(
        stored,
        orientation in range(2, 9),
        (height, width) if orientation in range(5, 9) else stored,
    )
