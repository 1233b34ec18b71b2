"""Gives each finding an id that depends on nothing but what the finding says."""

from binascii import crc32, hexlify
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from boxscore.core.columns import Categorical, as_list, take_present
from boxscore.core.runs import is_first, rank_in_run
from boxscore.core.types import Array, Floats, Indices
from boxscore.qa.model.geometry import Geometry

Hashes = NDArray[np.uint64]

ID_FIELDS = ("image", "kind", "reference_label", "candidate_label", "annotator", "attribute")
"""The fields of text that, with the two boxes, decide a finding's id."""
SAME_MISTAKE = {"misplaced": "loose"}
"""The kinds that are another kind at another IoU threshold, and so share its id."""

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
"""An odd factor whose bits have no pattern."""
_BLOCK = 1 << 13
"""How many findings are hashed at a time, so that their numbers stay in the CPU's cache."""


def hash_findings(
    texts: Sequence[Categorical], boxes: Sequence[Geometry], rows: Sequence[Indices] | None = None
) -> Hashes:
    """Returns a distinct number for each of N findings.

    Args:
        texts: The columns that ID_FIELDS names.
        boxes: The reference's boxes and the candidate's.
        rows: Each finding's row in both of those, or ABSENT. By default, they hold a box for each
            finding, which is NaN if it is absent.
    """
    image, kind, *others = texts
    kind = Categorical([SAME_MISTAKE.get(one, one) for one in kind.values], kind.codes)
    columns = [(_hash_texts(one), one.codes) for one in (image, kind, *others)]
    hashes = np.zeros(len(image.codes), np.uint64)
    rows = rows or [np.arange(len(hashes))] * len(boxes)
    for start in range(0, len(hashes), _BLOCK):
        block = slice(start, start + _BLOCK)
        for by_code, codes in columns:
            _stir(hashes[block], by_code.take(codes[block]))
        for side, own in zip(boxes, rows, strict=True):
            coordinates = take_present(side.coordinates, own[block], np.nan)
            _stir_boxes(hashes[block], replace(side, coordinates=coordinates))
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


@np.errstate(invalid="ignore", over="ignore")
def _stir_boxes(hashes: Hashes, boxes: Geometry) -> None:
    """Mixes one box into each hash, in place."""
    for bits in _rounded_bits(boxes.edges() if boxes.is_rotated else boxes.coordinates).T:
        _stir(hashes, bits)
    if boxes.is_rotated:  # An angle of 0 adds nothing, so the box format plays no part.
        hashes += _rounded_bits(np.nan_to_num(boxes.angles())) // np.uint64(3)


def _rounded_bits(numbers: Floats) -> Hashes:
    """Returns the bits of numbers at five decimals, which a file and a spreadsheet both keep."""
    rounded = numbers * 1e5
    np.rint(rounded, out=rounded)
    rounded += 0.0  # This makes −0 the same as 0.
    np.fmin(rounded, np.inf, out=rounded)  # Every NaN becomes infinity.
    return np.asarray(rounded.view(np.uint64))


def _hash_texts(column: Categorical) -> Hashes:
    """Returns a hash for each code that is used. The last is for ABSENT, which is an empty text."""
    by_code = np.zeros(len(column.values) + 1, np.uint64)
    if len(column.values):
        used = np.flatnonzero(np.bincount(column.codes + 1)) - 1
        texts = as_list(Categorical(column.values, used))
        by_code[used] = [crc32((text or "").encode(errors="backslashreplace")) for text in texts]
    return by_code


def _stir(hashes: Hashes, column: Hashes | np.uint64) -> None:
    """Mixes a column into the hashes, in place."""
    hashes ^= column
    hashes ^= hashes >> np.uint64(32)
    hashes *= _GOLDEN_RATIO
