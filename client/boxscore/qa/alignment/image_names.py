"""Finds the names in two lists that mean the same image."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from boxscore.core.types import Indices
from boxscore.errors import AnnotationError
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.qa.alignment.renaming import RENAME_OPTION

_SERVED_FROM = re.compile(r"^(?:\w+://[^/]*)?(?:/data/(?:upload/(?:\d+/)?|local-files/?\?d=))?")
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(?:-|__)")
# Eight digits alone are as likely a date or a serial number, so a list must show a clearer case.
_UPLOADED = re.compile(r"/data/upload/|[\n/\\](?!\d{8})[0-9a-f]{8}(?:-|__)")
_ROBOFLOW_SUFFIX = re.compile(r"(?:_[A-Za-z]{3,4})?\.rf\.[0-9A-Za-z]+$")
# These say what kind of file is in them, not which pictures.
_LAYOUT_FOLDER = re.compile(
    r"|\.\.?|data|images?|imgs?|labels?|annotations?|jpegimages|obj_[a-z]+_data", re.IGNORECASE
)


class _Name(NamedTuple):
    position: int
    folders: tuple[str, ...]
    file: str
    stem: str
    core: str
    """The stem without what Label Studio and Roboflow add."""


class _NameList:
    """Some of a list's names, in parts. Columns, as a tuple for each would take twice as long."""

    def __init__(self, names: Sequence[str], chosen: NDArray[np.bool_]) -> None:
        self.positions: list[int] = np.flatnonzero(chosen).tolist()
        self.folders: list[str] = []
        self.files: list[str] = []
        for position in self.positions:
            path = names[position].replace("\\", "/")
            if "://" in path or path.startswith("/data/"):
                path = _SERVED_FROM.sub("", path).partition("?")[0]
            if "%" in path or not path.isascii():
                path = unicodedata.normalize("NFC", unquote(path))
            folder, _, file = path.rpartition("/")
            self.folders.append(folder)
            self.files.append(file)
        self.stems = [IMAGE_SUFFIX.sub("", file) for file in self.files]
        self.cores = [_ROBOFLOW_SUFFIX.sub("", s) if ".rf." in s else s for s in self.stems]
        self.whole_cores = self.cores
        if _UPLOADED.search("\n".join(["", *names])):
            self.cores = [_UPLOAD_PREFIX.sub("", core) for core in self.cores]

    def keep_prefixes(self, other_cores: Collection[str]) -> None:
        """A UUID starts like an upload. It stays whole if the other side has it behind a prefix."""
        if self.cores is not self.whole_cores:
            self.cores = [
                whole if whole in other_cores else core
                for whole, core in zip(self.whole_cores, self.cores, strict=True)
            ]

    def namesakes(self, cores: Collection[str]) -> dict[str, list[_Name]]:
        groups = defaultdict(list)
        for index, core in enumerate(self.cores):
            if core in cores:
                folders = _telling_folders(self.folders[index])
                groups[core].append(
                    _Name(index, folders, self.files[index], self.stems[index], core)
                )
        return groups


def join_names(
    left: Sequence[str], right: Sequence[str], *, sources: tuple[str, str], ignore_folders: bool
) -> Indices:
    """For each name in `right`, the index of the same image in `left`, or −1."""
    for names, source in zip((left, right), sources, strict=True):
        if len(set(names)) < len(names):
            ((name, _),) = Counter(names).most_common(1)
            raise AnnotationError(f"{source}: two images are called {name!r}; rename or remove one")
    if left == right:
        return np.arange(len(left), dtype=np.int32)
    index = dict(zip(left, range(len(left)), strict=True))
    partner = np.fromiter(map(index.get, right, repeat(-1)), np.int32, len(right))
    taken = np.zeros(len(left), bool)
    taken[partner[partner >= 0]] = True
    if taken.all() or (partner >= 0).all():
        return partner

    ours, theirs = _NameList(left, ~taken), _NameList(right, partner < 0)
    our_cores, their_cores = set(ours.cores), set(theirs.cores)
    ours.keep_prefixes(their_cores)
    theirs.keep_prefixes(our_cores)
    if set(ours.cores).isdisjoint(theirs.cores):
        return partner
    settled = _NameList(left, taken)
    settled.keep_prefixes(their_cores)

    def describe(one: int, other: int) -> str:
        return (
            f"{left[ours.positions[one]]!r} in {sources[0]} and "
            f"{right[theirs.positions[other]]!r} in {sources[1]}"
        )

    for one, other in _pair_short_names(ours, theirs, settled, describe):
        if not ignore_folders and _folders_conflict(ours.folders[one], theirs.folders[other]):
            raise AnnotationError(
                f"{describe(one, other)} are in different folders. If they are the same image, "
                "pass --ignore-folders (ignore_folders=True)."
            )
        partner[theirs.positions[other]] = ours.positions[one]
    return partner


def _pair_short_names(
    ours: _NameList, theirs: _NameList, settled: _NameList, describe: Callable[[int, int], str]
) -> Iterator[tuple[int, int]]:
    # An image that is joined already still makes a short name that it shares ambiguous.
    counts = Counter(ours.cores + settled.cores), Counter(theirs.cores)
    index = {core: one for one, core in enumerate(ours.cores)}
    shared: dict[str, None] = {}
    for other, core in enumerate(theirs.cores):
        if core not in index:
            continue
        if counts[0][core] == counts[1][core] == 1:
            yield index[core], other
        else:
            shared[core] = None
    groups = [names.namesakes(shared) for names in (ours, theirs, settled)]
    for core in shared:
        pairs = dict(_pair_namesakes(*(group[core] for group in groups)))
        our_rest = {name.position for name in groups[0][core]}.difference(pairs)
        their_rest = {name.position for name in groups[1][core]}.difference(pairs.values())
        if our_rest and their_rest:
            raise AnnotationError(
                f"The name {core!r} is ambiguous: {describe(min(our_rest), min(their_rest))} may "
                "be one image, but others share the name. Give the candidate's images the "
                f"reference's paths with {RENAME_OPTION}."
            )
        yield from pairs.items()


def _telling_folders(path: str) -> tuple[str, ...]:
    return tuple(part for part in path.split("/") if not _LAYOUT_FOLDER.fullmatch(part))


@lru_cache(1024)
def _folders_conflict(one: str, other: str) -> bool:
    """Whether neither path is the end of the other."""
    ends = (reversed(_telling_folders(path)) for path in (one, other))
    return any(ours != theirs for ours, theirs in zip(*ends, strict=False))


def _pair_namesakes(
    ours: list[_Name], theirs: list[_Name], settled: list[_Name]
) -> Iterator[tuple[int, int]]:
    """Pair names with one core by ever shorter forms, wherever a form is unique on both sides."""
    used: tuple[set[int], set[int]] = set(), set()
    deepest = max(len(name.folders) for name in ours + theirs)
    for part in ("file", "stem", "core"):
        for depth in range(deepest, -1, -1):
            form = _form(part, depth)
            counts = Counter(map(form, ours + settled)), Counter(map(form, theirs))
            unique = {form(name): name for name in ours if counts[0][form(name)] == 1}
            for other in theirs:
                one = unique.get(form(other))
                if not one or counts[1][form(other)] > 1:
                    continue
                if one.position not in used[0] and other.position not in used[1]:
                    used[0].add(one.position)
                    used[1].add(other.position)
                    yield one.position, other.position


def _form(part: str, depth: int) -> Callable[[_Name], Hashable]:
    return lambda name: (name.folders[-depth:] if depth else (), getattr(name, part))
