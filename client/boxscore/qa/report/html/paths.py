"""Keeps local folders and the signatures of URLs off a page, which is made to be sent to others."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from itertools import chain

from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.qa.alignment import Alignment

_ROOTED = re.compile(r"(?:[A-Za-z]:|\.\.|~\w*)?[/\\]|file:")
"""The pattern of the start of a path that is absolute or leaves the current folder."""
_SEPARATOR = re.compile(r"[/\\]")
_QUERY = re.compile(r"\?([^\s?=]*+=\S*[^\s.,:;)'”])")
"""Matches the query of a URL, without the punctuation of a sentence around it."""
_PASSWORD = re.compile(r"(?<=://)[^\s/@]*+@")
_SECRET = re.compile(
    r"[^=]*(sig|token|key|credential|policy|auth|secret|expires|hmac|x-amz-|x-goog-)", re.IGNORECASE
)
"""Matches a parameter of a query that may grant access."""


def redactor(alignment: Alignment, sources: Iterable[str], sentences: str) -> Callable[[str], str]:
    """Makes a function that removes what is private from a text.

    It takes the signatures out of URLs, and shortens local paths to their last distinctive parts.
    Those are the inputs' paths in `sources`, the annotators' names, the paths of files and images
    that occur in the page's `sentences`, and any image's name that stands alone.
    """
    inputs = {one for one in chain(sources, alignment.images.annotator.values) if _is_local(one)}
    for path in alignment.files:  # Such as the list of classes, which a note may name.
        if path.rpartition(os.sep)[2] in sentences:
            with suppress(ValueError):  # On Windows, no relative path leads to another drive.
                forms = path, os.path.relpath(path)
                inputs.update(one for one in forms if one in sentences and _is_local(one))
    endings = _endings({os.path.abspath(one) for one in inputs})  # noqa: PTH100 (it removes "..")
    short = {one: endings[os.path.abspath(one)] for one in inputs}  # noqa: PTH100

    images = alignment.images
    sides = images.candidate_name.values, images.name, alignment.unshared_examples
    rooted = [{name for name in names if name and _ROOTED.match(name)} for names in sides]
    shorteners = list(map(_image_shortener, rooted))

    def shortened(name: str) -> str:
        """Returns the ending that tells an image from the others on every side, or "" for none."""
        return max((shorten(name) for shorten in shorteners), key=len)

    short |= {name: shortened(name) for names in rooted for name in names if name in sentences}
    paths = "|".join(map(re.escape, sorted(short, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<![^\s(])(?:{paths})(?![^\s,.:;)'])")  # As whole words.
    return lambda text: _unsigned(shortened(text) or pattern.sub(lambda path: short[path[0]], text))


def _image_shortener(paths: Collection[str]) -> Callable[[str], str]:
    """Makes a function that gives the distinctive ending of one of these paths, or else ""."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[_file_name(path)].append(path)
    endings = cache(lambda file_name: _endings(namesakes[file_name]))
    return lambda path: endings(_file_name(path))[path] if path in paths else ""


def _unsigned(text: str) -> str:
    """Removes the passwords and signatures from the URLs in a text."""

    def kept(query: re.Match[str]) -> str:
        """Returns the part of a query that may be needed to tell which image is meant."""
        if IMAGE_SUFFIX.search(text[max(query.start() - 8, 0) : query.start()]):
            return ""
        rest = "&".join(one for one in query[1].split("&") if not _SECRET.match(one))
        return rest and f"?{rest}"

    return _PASSWORD.sub("", _QUERY.sub(kept, text)) if "?" in text or "@" in text else text


def _is_local(source: str) -> bool:
    """Tells whether a set's name is a path that reveals a folder. It may end in " [annotator]"."""
    forms = source, source.rpartition(" [")[0]
    is_path = _ROOTED.match(source) or any(map(os.path.exists, forms))
    return bool(is_path and (_SEPARATOR.search(source) or source in (".", "..")))


def _file_name(path: str) -> str:
    """Returns the last part of a path, with either kind of slash."""
    return _unsigned(path).replace("\\", "/").rpartition("/")[2]


def _endings(paths: Collection[str]) -> dict[str, str]:
    """Maps each path to as few of its last parts as tell it from the other paths."""
    parts = {path: tuple(filter(None, _SEPARATOR.split(_unsigned(path)))) for path in paths}
    uses = Counter(own[at:] for own in set(parts.values()) for at in range(len(own)))
    return {
        path: "/".join(next((own[at:] for at in range(len(own))[::-1] if uses[own[at:]] == 1), own))
        for path, own in parts.items()
    }
