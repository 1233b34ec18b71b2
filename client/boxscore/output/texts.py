"""Whole columns as text, without a Python call for each value."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from boxscore.core.columns import Categorical, as_list
from boxscore.core.types import Floats

_PLAIN_FROM, _PLAIN_UNDER = 1e-4, 1e11
"""Between these, neither Python nor msgspec writes an exponent."""


def name_texts(column: Categorical, spell: Callable[[Any], str]) -> list[str]:
    """Each distinct value is spelled once. A null is spelled as None."""
    places, rows = np.unique(column.codes, return_inverse=True)
    texts = list(map(spell, as_list(Categorical(column.values, places))))
    return list(np.array(texts, object)[rows].tolist())


def number_texts(values: Floats, null: str = "") -> list[str]:
    """As `repr` gives them, and `null` for NaN."""
    return _texts(_listed(values).replace("null", null), values, repr)


@np.errstate(all="ignore")
def rounded_texts(values: Floats) -> list[str]:
    """As the format ".12g" gives them, give or take a tie, and nothing for NaN."""
    scale = 10.0 ** (11 - np.floor(np.log10(np.fmax(np.abs(values), _PLAIN_FROM))))
    listed = _listed((values * scale).round() / scale)
    return _texts(listed.replace("null", "").replace(".0,", ","), values, "{:.12g}".format)


def _listed(values: Floats) -> str:
    """Each with a comma after it. msgspec finds the digits several times as fast as Python."""
    return f"{msgspec.json.encode(values.tolist())[1:-1].decode()},"


def _texts(listed: str, values: Floats, spell: Callable[[float], str]) -> list[str]:
    texts, sizes = listed.split(",")[: len(values)], np.abs(values)
    unusual = np.flatnonzero((sizes >= _PLAIN_UNDER) | ((sizes < _PLAIN_FROM) & (sizes > 0)))
    for at, value in zip(unusual.tolist(), values[unusual].tolist(), strict=True):
        texts[at] = spell(value)
    return texts
