"""Builds the columns of images and boxes from the values that files and callers give."""

import struct
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boxscore.core.columns import Categorical, encode_names, encode_values, take_present
from boxscore.core.results import ABSENT
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.errors import AnnotationError

FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("", "0", "0.0", "-1", "false", "no", "n"), False
)
"""The ways to write yes and no, in lower case."""


def encode_numbers(numbers: Floats) -> Categorical:
    """Makes a categorical column of numbers, in which NaN is no value."""
    values, codes = np.unique(numbers, return_inverse=True)
    codes = np.where(np.isnan(numbers), ABSENT, codes).astype(np.int32)
    return Categorical(values[~np.isnan(values)].tolist(), codes)


def track_column(ids: Floats, source: object) -> Categorical | None:
    """Makes a column of track ids. NaN and negative ids are no track. None means no tracks."""
    if (ids >= 2**53).any():  # From there on, two ids can be read as one number.
        raise AnnotationError(f"{source}: a track id is over the limit of {2**53 - 1:,}")
    values, codes = encode_numbers(np.where(ids >= 0, ids, np.nan))
    whole = [int(id) if id.is_integer() else id for id in values]
    return Categorical(whole, codes) if whole else None


def map_values(column: Categorical, convert: Callable[[Any], Any]) -> Categorical:
    """Converts each distinct value once. Equal results become one value, and None no value."""
    values, codes = encode_values(list(map(convert, column.values)))
    return Categorical(values, take_present(codes, column.codes, ABSENT))


def unless_empty(column: Categorical | None) -> Categorical | None:
    """Returns the column, or None if no row has a value."""
    return column if column and column.count_present() else None


def used_names(texts: Sequence[str], codes: Indices) -> Categorical:
    """Makes a categorical column that holds only the distinct texts that `codes` refers to."""
    is_used = np.bincount(codes, minlength=len(texts)) > 0
    names, merged = encode_names(list(compress(texts, is_used.tolist())))
    return Categorical(names, merged[is_used.cumsum() - 1][codes] if names else codes)


def flag_column(texts: Categorical, place: Callable[[int], str]) -> Mask:
    """Reads texts such as "1" and "no" as flags. `place` says where a row is, for the error."""
    for code, text in enumerate(texts.values):
        if text.lower() not in FLAGS:
            row = int((texts.codes == code).argmax())
            raise AnnotationError(f"{place(row)}: {text!r} is neither 0 nor 1")
    return np.array([FLAGS[text.lower()] for text in texts.values], bool)[texts.codes]


def id_column(values: Sequence[Any]) -> Array:
    """Returns ids as int64 if all are integers that fit, and otherwise as strings."""
    try:
        # Unlike NumPy, struct refuses "007" and 1.5 instead of converting them.
        return np.frombuffer(struct.pack(f"{len(values)}q", *values), np.int64)
    except struct.error:
        return np.array(list(map(str, values)), object)


def find_ids(wanted: Array, ids: Array) -> Indices:
    """Returns the index of each wanted id among distinct `ids`, or −1. 7 and "7" are one id."""
    if not len(ids) or wanted.dtype == object or ids.dtype == object:
        index = {str(id): place for place, id in enumerate(ids.tolist())}
        return np.array([index.get(str(id), -1) for id in wanted.tolist()], np.int32)
    low, high = int(ids.min()), int(ids.max())
    found: Indices
    if high - low < 8 * (len(ids) + len(wanted)):
        table = np.zeros(high - low + 1, np.int32)
        table[ids - low] = np.arange(len(ids))
        found = table.take(wanted - low, mode="clip")
    else:
        order = np.argsort(ids).astype(np.int32)
        found = order.take(np.searchsorted(ids[order], wanted), mode="clip")
    found[ids.take(found) != wanted] = -1
    return found


@np.errstate(invalid="ignore", over="ignore")
def size_column(sizes: ArrayLike) -> Floats:
    """Returns N×2 widths and heights. An unknown size, which tools write as 0, 1 or −1, is NaN."""
    column = np.array(sizes, np.float64, order="C").reshape(-1, 2)
    width, height = column.T
    is_known = np.isfinite(width + height) & (width > 0) & (height > 0) & (width * height > 1)
    column[~is_known] = np.nan
    return column


def are_percentages(confidences: Floats) -> bool:
    """Tells whether confidences run from 0 to 100. A stray value among fractions does not count."""
    known = confidences[~np.isnan(confidences)]
    is_in_range = len(known) > 0 and known.min() >= 0 and 10 < known.max() < 100.001
    return bool(is_in_range and (known > 1).mean() > 0.05)
