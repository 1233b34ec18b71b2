"""Names a file after each image, safely whatever the image is called."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from urllib.parse import quote

from boxscore.parsing.files import IMAGE_SUFFIX

_DEVICE = r"(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))"
"""Matches before a name that Windows reserves for a device, such as "con"."""
_UNSAFE = re.compile(rf'[/\\:*?"<>|\x00-\x1f\x7f]|^\.|^{_DEVICE}.', re.IGNORECASE)
"""Matches a character that must be escaped in a file name on some system."""
_MOST_BYTES = 200
"""The most UTF-8 bytes of a stem. A longer one is shortened, and gets a digest."""


def file_stems(images: Sequence[str], folders: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Chooses the stem of each image's annotation file, which goes into the image's folder.

    The stems in one folder are distinct, even where case does not count. The second result maps
    each image whose stem is not that of its own file to the name that its file now needs.
    """
    own = [IMAGE_SUFFIX.sub("", name.rpartition("/")[2]) for name in images]
    stems = list(map(_escaped, own))
    for longer in (_escaped_path, _escaped, _with_digest):
        keys = list(zip(folders, map(str.casefold, stems), strict=True))
        if len(uses := Counter(keys)) == len(keys) and all(stems):
            break
        stems = [
            stem if stem and uses[key] == 1 else longer(name)
            for stem, key, name in zip(stems, keys, images, strict=True)
        ]
    renamed = {
        name: stem + name[len(IMAGE_SUFFIX.sub("", name)) :]
        for name, stem, plain in zip(images, stems, own, strict=True)
        if stem != plain
    }
    return stems, renamed


def _escaped_path(name: str) -> str:
    """Returns an image's whole path without its extension as one safe name."""
    return _escaped(IMAGE_SUFFIX.sub("", name))


def _escaped(name: str) -> str:
    """Percent-encodes what a file's name may not hold, and shortens a name that is too long."""
    stem = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    return stem if len(stem.encode()) <= _MOST_BYTES else _with_digest(name)


def _with_digest(name: str) -> str:
    """Returns a short safe name that is made of a hash of the name and its last characters."""
    ending = quote(name[-20:], safe="").replace(".", "%2E")[-100:]
    return f"{sha256(name.encode()).hexdigest()[:16]}-{ending}"
