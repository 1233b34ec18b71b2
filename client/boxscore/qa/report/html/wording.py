"""Writes numbers and names as the page shows them."""

from collections.abc import Iterable

from boxscore.core.options import TOLERANCE

NO_VALUE = "no value"
"""The words for an attribute that is not set."""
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


def alternating(names: Iterable[str], between: str) -> list[str]:
    """Returns the names with some words between each two, as the title of an item."""
    return [part for name in names for part in (between, name)][1:]


def class_confusion(wanted: str | None, given: str | None) -> str:
    """Names a confusion of two classes, as a topic by which the page filters."""
    return f"{wanted} labelled as {given}"


def value_confusion(attribute: str, wanted: str | None, given: str | None) -> str:
    """Names a confusion of two values of an attribute, as a topic by which the page filters."""
    return f"{attribute} is {wanted or NO_VALUE}, but given as {given or NO_VALUE}"


def _compare(value: float, bound: float) -> int:
    """Returns 1 if the value is above the bound, −1 if it is below, and 0 if within rounding."""
    return (value > bound + TOLERANCE) - (value < bound - TOLERANCE)
