"""Writes numbers and names as the page shows them."""

from collections.abc import Iterable

from boxscore.core.options import TOLERANCE

_LONGEST_QUOTE = 60
"""The most characters of a class name that a sentence quotes."""


def score_text(value: float | None, bounds: Iterable[float] = (), digits: int = 3) -> str:
    """Writes a score with at least `digits` decimals, or a dash for None.

    It adds decimals until rounding no longer moves the score onto or across 0, 1 or any of the
    `bounds`.
    """
    if value is None:
        return "–"
    bounds = 0, 1, *bounds
    while digits < 10 and any(
        _compare(round(value, digits), at) != _compare(value, at) for at in bounds
    ):
        digits += 1
    return f"{value:.{digits}f}"


def quoted(name: str | None) -> str:
    """Puts a class name in quotation marks, shortened if it is long. None becomes “no class”."""
    return f"“{shortened(name or 'no class', _LONGEST_QUOTE)}”"


def shortened(text: str, longest: int) -> str:
    """Cuts the middle out of a text of more than `longest` characters, and marks it with "…"."""
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-longest // 2 :]}"


def joined_with_and(parts: Iterable[str]) -> str:
    """Joins one or more phrases as in "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def _compare(value: float, bound: float) -> int:
    """Returns 1 if the value is above the bound, −1 if it is below, and 0 if within rounding."""
    return (value > bound + TOLERANCE) - (value < bound - TOLERANCE)
