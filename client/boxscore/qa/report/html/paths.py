"""Keeps the folders of the author's machine off a page, which is made to be sent to others."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import chain

from boxscore.qa.alignment import Alignment

_ROOTED = re.compile(r"(?:[A-Za-z]:|\.\.|~\w*)?[/\\]|file:")
"""The pattern of the start of a path that is absolute or leaves the current folder."""
_SEPARATOR = re.compile(r"[/\\]")


def path_remover(
    alignment: Alignment, sources: Iterable[str], sentences: str, shown: Collection[str]
) -> Callable[[str], str]:
    """Makes a function that shortens the local paths in a text to their last distinctive parts.

    It covers the inputs' paths in `sources`, the annotators' names, and the paths of files and
    images that occur in the page's `sentences` or among its `shown` image names.
    """
    inputs = {one for one in chain(sources, alignment.images.annotator.values) if _is_local(one)}
    for path in alignment.files:  # Such as the list of classes, which a note may name.
        if path.rpartition(os.sep)[2] in sentences:
            with suppress(ValueError):  # On Windows, no relative path leads to another drive.
                forms = path, os.path.relpath(path)
                inputs.update(one for one in forms if one in sentences and _is_local(one))
    endings = _endings({os.path.abspath(one) for one in inputs})  # noqa: PTH100 (it removes "..")
    short = {one: endings[os.path.abspath(one)] for one in inputs}  # noqa: PTH100
    for names in (
        alignment.images.candidate_name.values,
        alignment.images.name,
        alignment.unshared_examples,
    ):
        rooted = {name for name in names if name and _ROOTED.match(name)}
        wanted = {_file_name(name) for name in rooted if name in shown or name in sentences}
        for path, ending in _endings({one for one in rooted if _file_name(one) in wanted}).items():
            short[path] = max(ending, short.get(path, ""), key=len)
    if not short:
        return str
    paths = "|".join(map(re.escape, sorted(short, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![^\s(])(?:{paths})(?![^\s,.:;)'])")  # As whole words.
    return lambda text: pattern.sub(lambda path: short[path[0]], text)


def _is_local(source: str) -> bool:
    """Tells whether a set's name is a path that reveals a folder. It may end in " [annotator]"."""
    forms = source, source.rpartition(" [")[0]
    is_path = _ROOTED.match(source) or any(map(os.path.exists, forms))
    return bool(is_path and (_SEPARATOR.search(source) or source in (".", "..")))


def _file_name(path: str) -> str:
    """Returns the last part of a path, with either kind of slash."""
    return path.replace("\\", "/").rpartition("/")[2]


def _endings(paths: Collection[str]) -> dict[str, str]:
    """Maps each path to as few of its last parts as tell it from the other paths."""
    parts = {path: tuple(filter(None, _SEPARATOR.split(path))) for path in paths}
    uses = Counter(own[at:] for own in set(parts.values()) for at in range(len(own)))
    return {
        path: "/".join(next((own[at:] for at in range(len(own))[::-1] if uses[own[at:]] == 1), own))
        for path, own in parts.items()
    }
