"""Replaces spans of a text, and spells the numbers and flags that go into them."""

from collections.abc import Iterable
from typing import AnyStr

_OPPOSITES = (("0", "1"), ("false", "true"), ("no", "yes"))
"""The ways in which files spell a flag that is off, and one that is on."""


def spliced(text: AnyStr, splices: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Returns the text with each span from a start to an end replaced. Spans may not overlap.

    Texts that are inserted at one place keep their order.
    """
    parts: list[AnyStr] = []
    done = 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        assert start >= done, "two edits overlap"
        parts += text[done:start], new
        done = end
    parts.append(text[done:])
    return text[:0].join(parts)


def plain_number(value: float, digits: int = 6) -> float:
    """Rounds away the stray digits that arithmetic leaves. A whole number becomes an integer."""
    rounded = round(value, digits)
    return int(rounded) if rounded % 1 == 0 else rounded


def number_text(value: float, digits: int = 6) -> str:
    """Writes a number with at most so many decimals, and with no exponent."""
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").removesuffix(".")


def text_like(value: object, example: str) -> str:
    """Writes an attribute's value as text. A flag is spelled like the example, such as "TRUE"."""
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    if not isinstance(value, bool):
        return "" if value is None else str(value)
    example = example.strip()
    word = next((pair for pair in _OPPOSITES if example.lower() in pair), _OPPOSITES[1])[value]
    return word.upper() if example.isupper() else word.title() if example.istitle() else word
