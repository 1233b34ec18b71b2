"""Finds the names in two lists that mean the same image."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import encode_names
from boxscore.core.types import Indices
from boxscore.errors import AnnotationError
from boxscore.qa.alignment.images.name_parts import NameParts, simplifications
from boxscore.qa.model.advice import RENAME_IMAGES

AMBIGUOUS, ELSEWHERE = -2, -3

# These say what kind of file is in them, not which pictures.
_LAYOUT_FOLDER = re.compile(
    r"|\.\.?|data|images?|img[s1]?|labeltxt|labels?|annotations?|jpegimages|obj_[a-z]+_data",
    re.IGNORECASE,
)


class _Name(NamedTuple):
    position: int
    folders: tuple[str, ...]
    file: str
    stem: str
    core: str


class _Unclear(NamedTuple):
    """Two names that may or may not be one image."""

    left: int
    right: int
    shared_name: str | None
    """The short name that others have too, or None if it is the folders that conflict."""


def join_names(
    left: Sequence[str], right: Sequence[str], sources: tuple[str, str], ignore_folders: bool
) -> Indices:
    """For each name in `right`, the index of the same image in `left`, or −1."""
    partner, unclear = _join(left, right, ignore_folders)
    for one, other, shared_name in unclear:
        both = f"{left[one]!r} in {sources[0]} and {right[other]!r} in {sources[1]}"
        if shared_name is None:
            raise AnnotationError(
                f"{both} are in different folders. If they are the same image, pass "
                "--ignore-folders (ignore_folders=True). If not, tell them apart with "
                f"{RENAME_IMAGES}."
            )
        raise AnnotationError(
            f"The name {shared_name!r} is ambiguous: {both} may be one image, but others share the "
            f"name. Give the candidate's images the reference's paths with {RENAME_IMAGES}."
        )
    return partner


def join_leniently(left: Sequence[str], right: Sequence[str], ignore_folders: bool) -> Indices:
    """`join_names`, with AMBIGUOUS, or ELSEWHERE for another folder, in place of an error."""
    names, index = encode_names(right)
    partner, unclear = _join(left, names, ignore_folders)
    for one in unclear:
        partner[one.right] = ELSEWHERE if one.shared_name is None else AMBIGUOUS
    return partner[index]


def _join(
    left: Sequence[str], right: Sequence[str], ignore_folders: bool
) -> tuple[Indices, list[_Unclear]]:
    index = dict(zip(left, range(len(left)), strict=True))
    partner = np.fromiter(map(index.get, right, repeat(-1)), np.int32, len(right))
    unclear: list[_Unclear] = []
    for simplify in simplifications(left, right):
        taken, is_open = np.zeros(len(left), bool), partner < 0
        taken[partner[~is_open]] = True
        is_open[[one.right for one in unclear]] = False
        if taken.all() or not is_open.any():
            break
        ours, theirs = NameParts(left, ~taken, simplify), NameParts(right, is_open, simplify)
        our_cores, their_cores = set(ours.cores), set(theirs.cores)
        ours.keep_prefixes(their_cores)
        theirs.keep_prefixes(our_cores)
        if set(ours.cores).isdisjoint(theirs.cores):
            continue
        settled = NameParts(left, taken, simplify)
        settled.keep_prefixes(their_cores)
        for one, other, shared_name in _pair_short_names(ours, theirs, settled):
            pair = ours.positions[one], theirs.positions[other]
            conflict = not ignore_folders and _folders_conflict(
                ours.folders[one], theirs.folders[other]
            )
            if shared_name is not None or conflict:
                unclear.append(_Unclear(*pair, shared_name))
            else:
                partner[pair[1]] = pair[0]
    return partner, unclear


def _pair_short_names(
    ours: NameParts, theirs: NameParts, settled: NameParts
) -> Iterator[tuple[int, int, str | None]]:
    """Pairs of positions. One that is ambiguous comes with the name that others share."""
    # An image that is joined already still makes a short name that it shares ambiguous.
    counts = Counter(ours.cores + settled.cores), Counter(theirs.cores)
    index = {core: one for one, core in enumerate(ours.cores)}
    shared: dict[str, None] = {}
    for other, core in enumerate(theirs.cores):
        if core not in index:
            continue
        if counts[0][core] == counts[1][core] == 1:
            yield index[core], other, None
        else:
            shared[core] = None
    groups = [_namesakes(names, shared) for names in (ours, theirs, settled)]
    for core in shared:
        pairs = dict(_pair_namesakes(*(group[core] for group in groups)))
        our_rest = {name.position for name in groups[0][core]}.difference(pairs)
        their_rest = {name.position for name in groups[1][core]}.difference(pairs.values())
        yield from ((one, other, None) for one, other in pairs.items())
        if our_rest:
            yield from zip(repeat(min(our_rest)), sorted(their_rest), repeat(core))


def _namesakes(names: NameParts, cores: Collection[str]) -> dict[str, list[_Name]]:
    groups = defaultdict(list)
    for index, core in enumerate(names.cores):
        if core in cores:
            folders = telling_folders(names.folders[index])
            groups[core].append(_Name(index, folders, names.files[index], names.stems[index], core))
    return groups


@lru_cache(1024)
def telling_folders(path: str) -> tuple[str, ...]:
    return tuple(part for part in path.split("/") if not _LAYOUT_FOLDER.fullmatch(part))


@lru_cache(1024)
def _folders_conflict(one: str, other: str) -> bool:
    """Whether neither path is the end of the other."""
    ends = (reversed(telling_folders(path)) for path in (one, other))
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
