"""Writes counts, lists and names as they read in a sentence."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice

from boxscore.errors import InvalidRequestError

LISTED = 10
"""The most items that a message names before it only counts the rest."""


def counted(count: int, noun: str) -> str:
    """Returns a count with its noun in the right number, such as "1 box" or "1,200 boxes"."""
    ending = "" if count == 1 else "es" if noun.endswith(("x", "s")) else "s"
    return f"{count:,} {noun}{ending}"


def listed(items: Sequence[str]) -> str:
    """Joins items with commas. After the first ten, it ends with a count, as in "and 3 more"."""
    rest = f" and {len(items) - LISTED:,} more" if len(items) > LISTED else ""
    return ", ".join(items[:LISTED]) + rest


def itemized(counts: Mapping[str, int]) -> str:
    """Lists names with their counts, as in "polygon (12), point (3)", up to ten of them."""
    return listed([f"{name} ({count:,})" for name, count in counts.items()])


def composed(name: object) -> str:
    """Returns a name as text in Unicode's NFC, so that both ways to type an accent are equal."""
    return unicodedata.normalize("NFC", str(name))


def require_known(name: str, known: Collection[str], role: str) -> None:
    """Raises if `name` is not in `known`, and suggests the closest name.

    `role` is what the error calls it, such as "class". Without this, a typo would look like a class
    or an image with no mistakes.
    """
    if name not in known:
        close = get_close_matches(str(name), list(islice(known, 10_000)), 1)
        names = f"; the known ones are {listed(list(map(str, known)))}" if known else ""
        suggestion = f"; did you mean {close[0]!r}?" if close else names
        raise InvalidRequestError(f"no {role} is called {name!r}{suggestion}")
