"""Converts whole columns to text, without a Python call for each value."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from boxscore.core.columns import Categorical, as_list
from boxscore.core.types import Floats

_PLAIN_FROM, _PLAIN_UNDER = 1e-4, 1e11
"""The range of magnitudes in which neither Python nor msgspec writes an exponent."""


def categorical_texts(column: Categorical, spell: Callable[[Any], str]) -> list[str]:
    """Returns each row's text, calling `spell` once for each distinct value.

    For rows with no value, `spell` is called with None.
    """
    codes, rows = np.unique(column.codes, return_inverse=True)
    texts = list(map(spell, as_list(Categorical(column.values, codes))))
    return list(np.array(texts, object)[rows].tolist())


def number_texts(values: Floats, null: str = "") -> list[str]:
    """Returns each number's text as `repr` writes it, and the text `null` for NaN."""
    return _split_texts(_comma_terminated(values).replace("null", null), values, repr)


@np.errstate(all="ignore")
def rounded_texts(values: Floats) -> list[str]:
    """Returns each number's text to 12 significant digits, and "" for NaN.

    The texts are those of the format ".12g", except that a tie may be rounded the other way.
    """
    scale = 10.0 ** (11 - np.floor(np.log10(np.fmax(np.abs(values), _PLAIN_FROM))))
    joined = _comma_terminated((values * scale).round() / scale)
    return _split_texts(joined.replace("null", "").replace(".0,", ","), values, "{:.12g}".format)


def _comma_terminated(values: Floats) -> str:
    """Writes numbers as one text with a comma after each, and with "null" for NaN.

    msgspec finds the digits several times as fast as Python does.
    """
    return f"{msgspec.json.encode(values.tolist())[1:-1].decode()},"


def _split_texts(joined: str, values: Floats, spell: Callable[[float], str]) -> list[str]:
    """Splits the comma-terminated text of `values` into a text for each number.

    Very large and very small numbers, which may need an exponent, are written by `spell` instead.
    """
    texts, magnitudes = joined.split(",")[: len(values)], np.abs(values)
    unusual = np.flatnonzero(
        (magnitudes >= _PLAIN_UNDER) | ((magnitudes < _PLAIN_FROM) & (magnitudes > 0))
    )
    for at, value in zip(unusual.tolist(), values[unusual].tolist(), strict=True):
        texts[at] = spell(value)
    return texts
