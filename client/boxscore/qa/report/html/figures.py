"""Numbers and names as the page words them."""

from collections.abc import Iterable

from boxscore.core.options import TOLERANCE

_LONGEST_QUOTE = 60


def figure(value: float | None, bounds: Iterable[float] = (), digits: int = 3) -> str:
    """With as many more digits as keep it on its own side of 0, of 1 and of each bound."""
    if value is None:
        return "–"
    bounds = 0, 1, *bounds
    while digits < 10 and any(_side(round(value, digits), at) != _side(value, at) for at in bounds):
        digits += 1
    return f"{value:.{digits}f}"


def quoted(name: str | None) -> str:
    return f"“{shortened(name or 'no class', _LONGEST_QUOTE)}”"


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-longest // 2 :]}"


def joined(parts: Iterable[str]) -> str:
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def _side(value: float, bound: float) -> int:
    return (value > bound + TOLERANCE) - (value < bound - TOLERANCE)
