"""Gives each finding an id that depends on nothing but what the finding says."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from boxscore.core.columns import Categorical, as_list
from boxscore.core.runs import rank_in_run
from boxscore.core.types import Array
from boxscore.qa.model.geometry import Geometry

Hashes = NDArray[np.uint64]

ID_FIELDS = ("image", "kind", "reference_label", "candidate_label", "annotator", "attribute")
"""The fields of text that, with the two boxes, decide a finding's id."""
SAME_MISTAKE = {"misplaced": "loose"}
"""The kinds that are another kind at another IoU threshold, and so share its id."""

_DIGITS = np.array(list("0123456789abcdefghjkmnpqrstvwxyz"))
_LENGTH = 12
"""How many digits of five bits an id has, after its first letter."""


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
        hashes = _mixed(hashes ^ _hash_texts(column))
    for side in boxes:
        for numbers in (*side.edges().T, np.nan_to_num(side.angles())):
            # Five decimals are what a file of findings and a spreadsheet both keep.
            plain = np.nan_to_num(numbers.round(5), nan=np.pi) + 0.0
            hashes = _mixed(hashes ^ plain.view(np.uint64))
    order = np.argsort(hashes, kind="stable")
    hashes[order] += rank_in_run(hashes[order]).astype(np.uint64)  # Copies of one box differ too.
    return _mixed(hashes)


def id_texts(hashes: Hashes) -> Array:
    """Spells each number as an id. It starts with "f", so no spreadsheet takes it for a number."""
    digits = hashes[:, None] >> np.arange(0, 5 * (_LENGTH + 1), 5, dtype=np.uint64) & np.uint64(31)
    letters = _DIGITS[digits]
    letters[:, 0] = "f"
    return np.asarray(letters.view(f"U{_LENGTH + 1}").ravel())


def _hash_texts(column: Categorical) -> Hashes:
    """Returns a hash of each row's text. No value is the same as an empty text."""
    used = np.flatnonzero(np.bincount(column.codes + 1))
    digests = b"".join(
        blake2b(str(text or "").encode(errors="backslashreplace"), digest_size=8).digest()
        for text in as_list(Categorical(column.values, used - 1))
    )
    by_code = np.zeros(len(column.values) + 1, np.uint64)
    by_code[used] = np.frombuffer(digests, "<u8")
    return by_code[column.codes + 1]


def _mixed(hashes: Hashes) -> Hashes:
    """Spreads every bit of each number over all 64, with the finalizer of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes = (hashes ^ hashes >> np.uint64(shift)) * np.uint64(factor)
    return hashes ^ hashes >> np.uint64(31)
