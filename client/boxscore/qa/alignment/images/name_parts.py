"""Splits image names into parts, and undoes the changes that annotation tools make to them.

For "train/a_jpg.rf.12ab.jpg", the folder is "train", the stem is "a_jpg.rf.12ab", and the base
name, which is the stem without what tools added, is "a".
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypeAlias
from urllib.parse import unquote

import numpy as np

from boxscore.core.types import Mask
from boxscore.parsing.files import IMAGE_SUFFIX

Simplify: TypeAlias = Callable[[str], str]
"""Reduces a base name to a form in which more spellings are equal."""

_SERVED_FROM = re.compile(r"^(?:\w+://[^/]*)?(?:/data/(?:upload/(?:\d+/)?|local-files/?\?d=))?")
"""Matches the host and Label Studio's storage path at the start of an image's URL."""
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(?:-|__)")
"""Matches the eight hex digits that Label Studio puts before an uploaded file's name."""
_UPLOADED = re.compile(r"/data/upload/|[\n/\\](?!\d{8})[0-9a-f]{8}(?:-|__)")
"""Matches a clear sign of a Label Studio upload, in names that each follow a newline.

A prefix of eight decimal digits does not count, since it is as likely a date or a serial number.
"""
_ROBOFLOW_SUFFIX = re.compile(r"(?:(?:_[A-Za-z]{3,4})?\.rf\.[0-9A-Za-z]+)+$")
"""Matches what Roboflow adds to a stem, such as "_jpg.rf.12ab"."""
_FRAME_MARK = re.compile(r"#(?:frame|page|slice)=")
"""Matches what separates a file's name from a number within it, as in "a.mp4#frame=3"."""


class NameParts:
    """The folders, file names, stems and base names of the `chosen` ones among image names.

    The parts are parallel lists, since a tuple for each name would take twice as long.
    """

    def __init__(self, names: Sequence[str], chosen: Mask, simplify: Simplify | None) -> None:
        self.positions: list[int] = np.flatnonzero(chosen).tolist()
        """The index of each chosen name among all names."""
        self.folders: list[str] = []
        self.files: list[str] = []
        for position in self.positions:
            path = names[position]
            if "://" in path or path.startswith("/data/"):
                path = _SERVED_FROM.sub("", path).partition("?")[0]
            if "%" in path or not path.isascii():
                path = unicodedata.normalize("NFC", unquote(unquote(path)))
            folder, _, file = path.replace("\\", "/").rpartition("/")
            self.folders.append(folder)
            self.files.append(file)
        self.stems = [IMAGE_SUFFIX.sub("", file) for file in self.files]
        """The file names without their image extension."""
        self.base_names = [_base_name(stem) if "." in stem else stem for stem in self.stems]
        """The stems without a second extension, or what Label Studio and Roboflow add."""
        self._with_prefixes = self.base_names
        if _is_uploaded(names):
            self.base_names = [_UPLOAD_PREFIX.sub("", base_name) for base_name in self.base_names]
        if simplify:
            self._with_prefixes = list(map(simplify, self._with_prefixes))
            self.base_names = list(map(simplify, self.base_names))

    def keep_prefixes(self, other_base_names: Collection[str]) -> None:
        """Restores the upload prefix of each base name that the other list has with that prefix.

        A UUID starts like an upload prefix, and would otherwise be cut short on one side only.
        """
        if self.base_names is not self._with_prefixes:
            self.base_names = [
                whole if whole in other_base_names else base_name
                for whole, base_name in zip(self._with_prefixes, self.base_names, strict=True)
            ]


def simplifications(left: Sequence[str], right: Sequence[str]) -> Iterator[Simplify | None]:
    """Yields ever looser ways to simplify base names for comparison, starting with None.

    A way that loses much is yielded only if the names show signs of the tool that calls for it.
    """
    yield None
    yield _without_case_or_padding
    left_text, right_text = ("\n".join(names) for names in (left, right))
    if _is_uploaded(left) or _is_uploaded(right):
        # An upload's spaces become underscores, and other punctuation vanishes.
        yield lambda base_name: re.sub(r"[^-\w.]", "", base_name.strip().replace(" ", "_"))
    if any(mark in names for names in (left_text, right_text) for mark in (".rf.", "://")):
        # Roboflow turns punctuation into hyphens, and a URL may have "+" for a space.
        yield lambda base_name: re.sub(r"\W+", "-", base_name).strip("-")
    if bool(_FRAME_MARK.search(left_text)) != bool(_FRAME_MARK.search(right_text)):
        yield lambda base_name: IMAGE_SUFFIX.sub("", _FRAME_MARK.split(base_name)[0])
        yield lambda base_name: _without_case_or_padding(_FRAME_MARK.split(base_name)[-1])


def _without_case_or_padding(base_name: str) -> str:
    """Returns a name in lower case, or a number without its leading zeros.

    Windows ignores case, and spreadsheets and Ultralytics drop the zeros before a number.
    """
    base_name = unicodedata.normalize("NFKC", base_name).strip()
    return base_name.lstrip("0") or "0" if base_name.isdecimal() else base_name.casefold()


def _base_name(stem: str) -> str:
    """Returns a stem without Roboflow's suffix and without a second image extension."""
    return IMAGE_SUFFIX.sub("", _ROBOFLOW_SUFFIX.sub("", stem) if ".rf." in stem else stem)


def _is_uploaded(names: Sequence[str]) -> bool:
    """Tells whether any of the names is clearly that of a file uploaded to Label Studio."""
    return bool(_UPLOADED.search("\n".join(["", *names])))
