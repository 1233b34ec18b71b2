"""Gives each finding an id that depends on nothing but what the finding says."""

from binascii import crc32, hexlify
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boxscore.core.columns import Categorical, as_list
from boxscore.core.runs import is_first, rank_in_run
from boxscore.core.types import Array, Floats
from boxscore.qa.model.geometry import Geometry

Hashes = NDArray[np.uint64]

ID_FIELDS = ("image", "kind", "reference_label", "candidate_label", "annotator", "attribute")
"""The fields of text that, with the two boxes, decide a finding's id."""
SAME_MISTAKE = {"misplaced": "loose"}
"""The kinds that are another kind at another IoU threshold, and so share its id."""

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
"""An odd factor whose bits have no pattern."""


@np.errstate(invalid="ignore", over="ignore")
def hash_findings(texts: Sequence[Categorical], boxes: Sequence[Geometry]) -> Hashes:
    """Returns a distinct number for each of N findings.

    Args:
        texts: The columns that ID_FIELDS names.
        boxes: The N reference boxes and the N candidate boxes, with NaN for an absent one.
    """
    image, kind, *others = texts
    kind = Categorical([SAME_MISTAKE.get(one, one) for one in kind.values], kind.codes)
    hashes = np.zeros(len(image.codes), np.uint64)
    for column in (image, kind, *others):
        _stir(hashes, _hash_texts(column))
    for side in boxes:
        edges = side.edges() if side.is_rotated else side.coordinates
        for numbers in edges.T:
            _stir(hashes, _rounded_bits(numbers))
        if side.is_rotated:  # An angle of 0 adds nothing, so the box format plays no part.
            hashes += _rounded_bits(np.nan_to_num(side.angles())) // np.uint64(3)
    ordered = np.sort(hashes)
    if len(shared := ordered[~is_first(ordered)]):  # Copies of one box must differ too.
        copies = np.flatnonzero(np.isin(hashes, shared))
        copies = copies[np.argsort(hashes[copies], kind="stable")]
        hashes[copies] += rank_in_run(hashes[copies]).astype(np.uint64)
    for _ in range(2):
        _stir(hashes, np.uint64(0))
    return hashes


def id_bytes(hashes: Hashes) -> Array:
    """Spells each number as an id of 16 ASCII digits, the first of which is always "f".

    So no spreadsheet takes an id for a number.
    """
    return np.frombuffer(hexlify((hashes | np.uint64(0xF << 60)).astype(">u8").data), "S16")


def id_texts(hashes: Hashes) -> Array:
    """Returns the same ids as `id_bytes`, as text."""
    return id_bytes(hashes).astype(str)


def _rounded_bits(numbers: Floats) -> Hashes:
    """Returns the bits of numbers at five decimals, which a file and a spreadsheet both keep."""
    rounded = numbers * 1e5
    np.rint(rounded, out=rounded)
    rounded += 0.0  # This makes −0 the same as 0.
    np.fmin(rounded, np.inf, out=rounded)  # Every NaN becomes infinity.
    return np.asarray(rounded.view(np.uint64))


def _hash_texts(column: Categorical) -> Hashes | np.uint64:
    """Returns a hash of each row's text. No value is the same as an empty text."""
    used = np.flatnonzero(np.bincount(column.codes + 1))
    texts = as_list(Categorical(column.values, used - 1))
    by_code = np.zeros(len(column.values) + 1, np.uint64)
    by_code[used] = [crc32((text or "").encode(errors="backslashreplace")) for text in texts]
    return by_code[used[0]] if len(used) == 1 else by_code[column.codes + 1]


def _stir(hashes: Hashes, column: Hashes | np.uint64) -> None:
    """Mixes a column into the hashes, in place."""
    hashes ^= column
    hashes ^= hashes >> np.uint64(32)
    hashes *= _GOLDEN_RATIO
