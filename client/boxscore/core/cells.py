"""Spells text for a CSV cell so that it stays the same text, and reads such cells back."""

import re
from collections.abc import Sequence
from functools import lru_cache

# Some locales split cells at semicolons or tabs, so what follows those starts a cell too.
_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"(?='*+[ \"]*+[-=+@\uff0d\uff1d\uff0b\uff20])"
_UNGUARDED = re.compile(rf"{_START}{_FORMULA}|^(?=[\t\r])")
_GUARD = re.compile(rf"{_START}'{_FORMULA}")
_WHOLE_FLOAT = re.compile(r"\d+\.0")
_WRAPPED = re.compile(r"'(\s.*|.*\s|\d+\.0|'.*')'", re.DOTALL)


@lru_cache(maxsize=1 << 12, typed=True)
def guard_formula(value: object) -> object:
    """Puts an apostrophe before any text that a spreadsheet would run as a formula."""
    return _UNGUARDED.sub("'", value) if isinstance(value, str) else value


def wrap_fragile_names(names: Sequence[str]) -> list[str]:
    """Puts apostrophes around the names of a column that `read_names` would otherwise change."""
    are_floats = _are_whole_floats(names)
    return [
        f"'{name}'"
        if (are_floats and name) or name != name.strip() or _WRAPPED.fullmatch(name)
        else name
        for name in names
    ]


def read_names(texts: list[str]) -> list[str]:
    """Returns the names that a column's distinct texts stand for.

    This undoes `guard_formula` and `wrap_fragile_names`. pandas writes a column of integers that
    has a gap as 1.0, 2.0 and so on, so a column that is all like that gives the names 1 and 2.
    """
    if _are_whole_floats(texts):
        return [text.removesuffix(".0") for text in texts]
    return list(map(read_text, texts))


def read_text(text: str) -> str:
    """Returns the text that one cell stands for, without the apostrophes that protected it."""
    if "'" not in text:
        return text
    found = _WRAPPED.fullmatch(text := _GUARD.sub("", text))
    return found[1] if found else text


def _are_whole_floats(texts: Sequence[str]) -> bool:
    return all(map(_WHOLE_FLOAT.fullmatch, filter(None, texts)))
