"""Attributes: the named values that a box or an image has besides its place and class."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from boxscore.core.attributes import Attributes, as_text
from boxscore.core.columns import Categorical
from boxscore.core.limits import MAX_ATTRIBUTES
from boxscore.core.results import ABSENT
from boxscore.core.types import Indices
from boxscore.qa.model.columns import FLAGS, encode_values

__all__ = ["MAX_ATTRIBUTES", "Attributes", "as_text"]

_SCALARS = str, int, float


def attribute_columns(
    records: Sequence[Iterable[tuple[str, object]]], codes: Indices, unread: Counter[str]
) -> Attributes:
    """Makes a column for each attribute.

    Args:
        records: The distinct combinations of attributes that occur, each as (name, value) pairs.
            Most boxes share theirs with many others, so a reader keeps each only once.
        codes: For each box or image, the index of its record.
        unread: Counts the values that cannot be kept: nested ones, and names past the limit.
    """
    found: dict[str, dict[int, object]] = {}
    uses = np.bincount(codes, minlength=len(records)).tolist()
    for index, record in enumerate(records):
        for name, value in record if uses[index] else ():
            if isinstance(value, list) and all(isinstance(item, _SCALARS) for item in value):
                value = tuple(value)
            if name not in found and len(found) == MAX_ATTRIBUTES:
                unread[f"attributes past the first {MAX_ATTRIBUTES}"] += uses[index]
            elif isinstance(value, (*_SCALARS, tuple)):
                found.setdefault(name, {})[index] = value
            elif value is not None:
                unread[f"attributes.{name}"] += uses[index]
    columns = {}
    for name, by_record in found.items():
        values, value_codes = encode_values(list(by_record.values()))
        of_record = np.full(len(records), ABSENT, np.min_scalar_type(-len(values) - 1))
        of_record[list(by_record)] = value_codes
        columns[name] = Categorical(values, of_record[codes])
    return columns


def as_flag(value: object) -> bool | None:
    """Reads a value such as 1, "true" or "no" as a flag. Returns None if it is none."""
    return FLAGS.get(str(value).strip().lower()) if value not in ("", -1, "-1") else None


def flag_or_text(text: str) -> bool | str:
    """Reads "true" and "false" as flags, and leaves any other text as it is."""
    return {"true": True, "false": False}.get(text.lower(), text)


def integer_or_text(text: str) -> int | str:
    """Reads an id as an integer if that changes nothing, so that "7" is 7 and "007" stays text."""
    is_plain = text.isascii() and text.isdecimal() and len(text) < 19 and text == str(int(text))
    return int(text) if is_plain else text


def track_id_of(value: object) -> int | str | None:
    """Reads a track id from a number or text. Tools write −1 or "" for a box in no track."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, int | str) and value not in ("", "-1", -1) else None


def track_id_of_text(value: object) -> int | str | None:
    """Reads a track id from a file that holds only text, in which "7" is the number 7."""
    return track_id_of(integer_or_text(str(value)))
