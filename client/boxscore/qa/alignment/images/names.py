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
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.advice import RENAME_IMAGES

AMBIGUOUS = -2
"""Stands for the index of a name that could mean several images."""
IN_OTHER_FOLDER = -3
"""Stands for the index of a name that the other list has only in a different folder."""

_LAYOUT_FOLDER = re.compile(
    r"|\.\.?|data|images?|img[s1]?|labeltxt|labels?|annotations?|jpegimages|obj_[a-z]+_data",
    re.IGNORECASE,
)
"""Matches a folder name, such as "images", that says what kind of file is in it and no more."""


class _Name(NamedTuple):
    """The parts of one image name, as in NameParts."""

    position: int
    """The name's index in the lists of its NameParts."""
    folders: tuple[str, ...]
    """The folders of its path, without generic ones such as "images"."""
    file: str
    stem: str
    base_name: str


class _UnclearPair(NamedTuple):
    """The indices of a left and a right name that may or may not be one image."""

    left: int
    right: int
    shared_name: str | None
    """The base name that further images have too, or None if the two names' folders conflict."""


def join_names(
    left: Sequence[str], right: Sequence[str], sources: tuple[str, str], ignore_folders: bool
) -> Indices:
    """Returns for each name in `right` the index of the same image in `left`, or −1.

    Raises AnnotationError if a name is ambiguous, or if its folders conflict and `ignore_folders`
    is false. `sources` is what that error calls the two lists.
    """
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
    """Returns for each name in `right` the index of the same image in `left`, without raising.

    A name that has no partner gets −1, AMBIGUOUS or IN_OTHER_FOLDER.
    """
    names, index = encode_names(right)
    partner, unclear = _join(left, names, ignore_folders)
    for one in unclear:
        partner[one.right] = IN_OTHER_FOLDER if one.shared_name is None else AMBIGUOUS
    return partner[index]


def _join(
    left: Sequence[str], right: Sequence[str], ignore_folders: bool
) -> tuple[Indices, list[_UnclearPair]]:
    """Pairs equal names, and then the remaining ones by ever looser forms of their base names.

    Returns each right name's index in `left` or −1, and the pairs that could not be decided.
    """
    index = dict(zip(left, range(len(left)), strict=True))
    partner = np.fromiter(map(index.get, right, repeat(-1)), np.int32, len(right))
    unclear: list[_UnclearPair] = []
    for simplify in simplifications(left, right):
        taken, is_open = np.zeros(len(left), bool), partner < 0
        taken[partner[~is_open]] = True
        is_open[[one.right for one in unclear]] = False
        if taken.all() or not is_open.any():
            break
        left_parts = NameParts(left, ~taken, simplify)
        right_parts = NameParts(right, is_open, simplify)
        left_bases, right_bases = set(left_parts.base_names), set(right_parts.base_names)
        left_parts.keep_prefixes(right_bases)
        right_parts.keep_prefixes(left_bases)
        if set(left_parts.base_names).isdisjoint(right_parts.base_names):
            continue
        joined = NameParts(left, taken, simplify)
        joined.keep_prefixes(right_bases)
        for one, other, shared_name in _pair_base_names(left_parts, right_parts, joined):
            pair = left_parts.positions[one], right_parts.positions[other]
            conflict = not ignore_folders and _folders_conflict(
                left_parts.folders[one], right_parts.folders[other]
            )
            if shared_name is not None or conflict:
                unclear.append(_UnclearPair(*pair, shared_name))
            else:
                partner[pair[1]] = pair[0]
    return partner, unclear


def _pair_base_names(
    left: NameParts, right: NameParts, joined: NameParts
) -> Iterator[tuple[int, int, str | None]]:
    """Yields a left index, a right index and None for each pair with the same base name.

    For an ambiguous pair, the third item is the base name that others share. `joined` holds the
    left names that already have a partner.
    """
    # An image that is joined already still makes a base name that it shares ambiguous.
    counts = Counter(left.base_names + joined.base_names), Counter(right.base_names)
    index = {base_name: one for one, base_name in enumerate(left.base_names)}
    shared: dict[str, None] = {}
    for other, base_name in enumerate(right.base_names):
        if base_name not in index:
            continue
        if counts[0][base_name] == counts[1][base_name] == 1:
            yield index[base_name], other, None
        else:
            shared[base_name] = None
    groups = [_group_by_base_name(names, shared) for names in (left, right, joined)]
    for base_name in shared:
        pairs = dict(_pair_by_path(*(group[base_name] for group in groups)))
        left_rest = {name.position for name in groups[0][base_name]}.difference(pairs)
        right_rest = {name.position for name in groups[1][base_name]}.difference(pairs.values())
        yield from ((one, other, None) for one, other in pairs.items())
        if left_rest:
            yield from zip(repeat(min(left_rest)), sorted(right_rest), repeat(base_name))


def _group_by_base_name(names: NameParts, base_names: Collection[str]) -> dict[str, list[_Name]]:
    """Returns the names that have one of these base names, grouped by base name."""
    groups = defaultdict(list)
    for index, base_name in enumerate(names.base_names):
        if base_name in base_names:
            folders = distinguishing_folders(names.folders[index])
            groups[base_name].append(
                _Name(index, folders, names.files[index], names.stems[index], base_name)
            )
    return groups


@lru_cache(1024)
def distinguishing_folders(path: str) -> tuple[str, ...]:
    """Splits a path into its folders, without generic ones such as "images" and "labels".

    A split gets one spelling, so that "valid" and "Validation" are both "val".
    """
    parts = (part for part in path.split("/") if not _LAYOUT_FOLDER.fullmatch(part))
    return tuple((part.isalpha() and split_named(part)) or part for part in parts)


@lru_cache(1024)
def _folders_conflict(one: str, other: str) -> bool:
    """Tells whether neither of two folder paths ends with the other, ignoring generic folders."""
    ends = (reversed(distinguishing_folders(path)) for path in (one, other))
    # The folder "val" fits "val2017", though "val2014" does not.
    return any(
        left != right and left != split_named(right) and right != split_named(left)
        for left, right in zip(*ends, strict=False)
    )


def _pair_by_path(
    left: list[_Name], right: list[_Name], joined: list[_Name]
) -> Iterator[tuple[int, int]]:
    """Pairs names that share a base name, and yields their left and right positions.

    It compares ever shorter ends of their paths, and pairs two names once an end is unique on both
    sides. `joined` holds the left names that already have a partner, which count against that.
    """
    used: tuple[set[int], set[int]] = set(), set()
    deepest = max(len(name.folders) for name in left + right)
    for part in ("file", "stem", "base_name"):
        for depth in range(deepest, -1, -1):
            key = _path_key(part, depth)
            counts = Counter(map(key, left + joined)), Counter(map(key, right))
            unique = {key(name): name for name in left if counts[0][key(name)] == 1}
            for other in right:
                one = unique.get(key(other))
                if not one or counts[1][key(other)] > 1:
                    continue
                if one.position not in used[0] and other.position not in used[1]:
                    used[0].add(one.position)
                    used[1].add(other.position)
                    yield one.position, other.position


def _path_key(part: str, depth: int) -> Callable[[_Name], Hashable]:
    """Returns a function that gives a name's last `depth` folders and its field called `part`."""
    return lambda name: (name.folders[-depth:] if depth else (), getattr(name, part))
