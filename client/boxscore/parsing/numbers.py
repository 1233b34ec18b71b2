"""Parses numbers as spreadsheets write them, perhaps with decimal commas or grouped thousands."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import compress

import numpy as np

from boxscore.core.types import Floats
from boxscore.errors import AnnotationError

_GROUPED = re.compile(r"\s*[-+]?[1-9]\d{0,2}([.,])\d{3}((?:\1\d{3})*(?:(?!\1)[.,]\d*)?)\s*")
"""Matches a number that may have thousands separators, such as 1,234 or 1.234.567,8.

Group 1 is the first separator, and group 2 is whatever follows the three digits after it.
"""
_DECIMAL = re.compile(r"\s*[-+]?[\d.,]*([.,])\d+\s*")
"""Matches a number that has a point or a comma. Group 1 is the last such mark."""
_SPACED = re.compile(r"(?<=\d)[ '\u2019\u00a0\u202f](?=\d{3}(?!\d))")
"""Matches a space or an apostrophe that separates thousands, as in 1 234."""


def parse_numbers(
    texts: Sequence[str],
    place: Callable[[int], str],
    *,
    neighbours: Iterable[str] = (),
    points_may_group: bool = False,
) -> Floats:
    """Parses texts into a float64 array, or raises AnnotationError for one that is no number.

    An ambiguous text such as "1,234" is read only if another number shows which mark is the
    decimal one.

    Args:
        texts: The numbers, as they stand in the file.
        place: Describes where the text at an index is, such as its file and line, for errors.
        neighbours: All texts in the same notation, to learn the decimal mark from. By default,
            only `texts` is used.
        points_may_group: Whether a point may separate thousands, so that "1.234" is ambiguous too.
    """
    if not points_may_group:
        with suppress(ValueError):
            return floats(texts)

    @cache
    def decimal_marks() -> set[str]:
        """Collects the decimal marks that the unambiguous numbers use."""
        return set(filter(None, map(_decimal_mark, neighbours or texts)))

    plain = [text.replace(",", ".") for text in texts]
    for index in compress(range(len(texts)), map(_GROUPED.fullmatch, texts)):
        text = texts[index]
        mark = _decimal_mark(text)
        if not mark and len(decimal_marks()) == 1:
            (mark,) = decimal_marks()
        elif not mark and "." in text and not points_may_group:
            mark = "."
        elif not mark:
            raise AnnotationError(
                f"{place(index)}: {text!r} may have decimals or thousands; save the file with "
                "commas between cells, decimal points and no thousands separators"
            )
        plain[index] = text.replace(_other_mark(mark), "").replace(",", ".")
    with suppress(ValueError):
        return floats(plain)
    numbers = np.empty(len(texts))
    for index, text in enumerate(plain):
        try:
            numbers[index] = float(_SPACED.sub("", text).replace("−", "-"))
        except ValueError:
            cause = f"{texts[index][:40]!r} is not a number" if text else "the number is missing"
            raise AnnotationError(f"{place(index)}: {cause}") from None
    return numbers


def floats(texts: Sequence[str]) -> Floats:
    """Parses texts in Python's own notation into a float64 array, or raises ValueError."""
    return np.fromiter(map(float, texts), np.float64, len(texts))


def _decimal_mark(text: str) -> str | None:
    """Returns the decimal mark, "." or ",", of a number's notation, or None if it is ambiguous."""
    if grouped := _GROUPED.fullmatch(text):
        return _other_mark(grouped[1]) if grouped[2] else None
    decimal = _DECIMAL.fullmatch(text)
    return decimal[1] if decimal and text.count(decimal[1]) == 1 else None


def _other_mark(mark: str) -> str:
    """Returns a comma for a point, and a point for a comma."""
    return "," if mark == "." else "."
