"""Numbers as people's tools write them: with decimal commas, or with grouped thousands."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import compress

import numpy as np

from boxscore.core.types import Floats
from boxscore.errors import AnnotationError

_GROUPED = re.compile(r"\s*[-+]?[1-9]\d{0,2}([.,])\d{3}((?:\1\d{3})*(?:(?!\1)[.,]\d*)?)\s*")
_DECIMAL = re.compile(r"\s*[-+]?[\d.,]*([.,])\d+\s*")
_SPACED = re.compile(r"(?<=\d)[ '\u2019\u00a0\u202f](?=\d{3}(?!\d))")


def parse_numbers(
    texts: Sequence[str],
    place: Callable[[int], str],
    *,
    neighbours: Iterable[str] = (),
    points_may_group: bool = False,
) -> Floats:
    """Parse numbers. 1,234 is read only if another number shows which mark is the decimal one.

    Args:
        texts: The numbers.
        place: Says where the text at an index stands, for messages.
        neighbours: Texts in the same notation, if there are more than `texts`.
        points_may_group: Whether 1.234 is in doubt too, even with no comma in sight.
    """
    if not points_may_group:
        with suppress(ValueError):
            return floats(texts)

    @cache
    def decimal_marks() -> set[str]:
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
        plain[index] = text.replace(_other(mark), "").replace(",", ".")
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
    return np.fromiter(map(float, texts), np.float64, len(texts))


def _decimal_mark(text: str) -> str | None:
    """The decimal mark of the notation that a text is in, if the text alone shows it."""
    if grouped := _GROUPED.fullmatch(text):
        return _other(grouped[1]) if grouped[2] else None
    decimal = _DECIMAL.fullmatch(text)
    return decimal[1] if decimal and text.count(decimal[1]) == 1 else None


def _other(mark: str) -> str:
    return "," if mark == "." else "."
