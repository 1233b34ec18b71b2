"""Takes image names apart, and undoes what tools do to them."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypeAlias
from urllib.parse import unquote

import numpy as np

from boxscore.core.types import Mask
from boxscore.parsing.files import IMAGE_SUFFIX

Simplify: TypeAlias = Callable[[str], str]

_SERVED_FROM = re.compile(r"^(?:\w+://[^/]*)?(?:/data/(?:upload/(?:\d+/)?|local-files/?\?d=))?")
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(?:-|__)")
# Eight digits alone are as likely a date or a serial number, so a list must show a clearer case.
_UPLOADED = re.compile(r"/data/upload/|[\n/\\](?!\d{8})[0-9a-f]{8}(?:-|__)")
_ROBOFLOW_SUFFIX = re.compile(r"(?:(?:_[A-Za-z]{3,4})?\.rf\.[0-9A-Za-z]+)+$")
_FRAME = re.compile(r"#(?:frame|page|slice)=")


class NameParts:
    """Some of a list's names, in parts. Columns, as a tuple for each would take twice as long."""

    def __init__(self, names: Sequence[str], chosen: Mask, simplify: Simplify | None) -> None:
        self.positions: list[int] = np.flatnonzero(chosen).tolist()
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
        self.cores = [_core(stem) if "." in stem else stem for stem in self.stems]
        """The stems without a second extension, or what Label Studio and Roboflow add."""
        self._whole_cores = self.cores
        if _is_uploaded(names):
            self.cores = [_UPLOAD_PREFIX.sub("", core) for core in self.cores]
        if simplify:
            self._whole_cores = list(map(simplify, self._whole_cores))
            self.cores = list(map(simplify, self.cores))

    def keep_prefixes(self, other_cores: Collection[str]) -> None:
        """A UUID starts like an upload. It stays whole if the other side has it behind a prefix."""
        if self.cores is not self._whole_cores:
            self.cores = [
                whole if whole in other_cores else core
                for whole, core in zip(self._whole_cores, self.cores, strict=True)
            ]


def simplifications(left: Sequence[str], right: Sequence[str]) -> Iterator[Simplify | None]:
    """Ever looser forms of a core. Those that lose much apply only after the tool that loses it."""
    yield None
    yield _as_typed
    ours, theirs = ("\n".join(names) for names in (left, right))
    if _is_uploaded(left) or _is_uploaded(right):
        # An upload's spaces become underscores, and other punctuation vanishes.
        yield lambda core: re.sub(r"[^-\w.]", "", core.strip().replace(" ", "_"))
    if any(mark in names for names in (ours, theirs) for mark in (".rf.", "://")):
        # Roboflow turns punctuation into hyphens, and a URL may have "+" for a space.
        yield lambda core: re.sub(r"\W+", "-", core).strip("-")
    if bool(_FRAME.search(ours)) != bool(_FRAME.search(theirs)):
        yield lambda core: IMAGE_SUFFIX.sub("", _FRAME.split(core)[0])
        yield lambda core: _as_typed(_FRAME.split(core)[-1])


def _as_typed(core: str) -> str:
    """Windows ignores case. Spreadsheets and Ultralytics drop the zeros before a number."""
    core = unicodedata.normalize("NFKC", core).strip()
    return core.lstrip("0") or "0" if core.isdecimal() else core.casefold()


def _core(stem: str) -> str:
    return IMAGE_SUFFIX.sub("", _ROBOFLOW_SUFFIX.sub("", stem) if ".rf." in stem else stem)


def _is_uploaded(names: Sequence[str]) -> bool:
    return bool(_UPLOADED.search("\n".join(["", *names])))
