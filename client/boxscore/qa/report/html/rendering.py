"""Turns a page's data into HTML, with its texts made safe to show and to send to others."""

import base64
import hashlib
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from boxscore.qa.report.html.cards import DIGITS
from boxscore.qa.report.html.wording import shortened

LONGEST_TEXT, LONGEST_SENTENCE = 400, 2000
"""The most characters that the page keeps of a name or short text, and of a sentence."""
_SENTENCES = {"subject", "banners", "notes", "left_out"}
"""The keys of the page's data that hold sentences, and so get the longer limit."""
_NOT_TEXT = {"context", "url", "ids", "percents"}
"""The keys of the page's data whose values need no cleaning, and are too long for it."""
_STYLES = "page", "cards", "viewer", "deciding", "timelines", "curves", "print"
"""The style sheets in assets/, in the order in which they are joined."""
_SCRIPTS = (
    *("elements", "tables", "timelines", "curves", "summary"),
    *("drawing", "tags", "cards", "decisions"),
    *("address", "filters", "elsewhere", "viewer", "deciding", "csv", "decision_file", "main"),
)
"""The scripts in assets/, in the order in which they are joined into one module."""
_UNSAFE = re.compile("[\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""The pattern of characters that would reverse the words around a name, or cannot be encoded."""


def document_cleaner(redact: Callable[[str], str]) -> Callable[[Any], dict[str, Any]]:
    """Makes a function that returns a part of the page's data with every text in it cleaned.

    It applies `redact`, shortens what is too long, and escapes `_UNSAFE`.
    """
    text, sentence = (_text_cleaner(redact, most) for most in (LONGEST_TEXT, LONGEST_SENTENCE))
    return lambda document: {
        name: _cleaned(value, sentence if name in _SENTENCES else text)
        for name, value in msgspec.to_builtins(document).items()
    }


def render(document: dict[str, Any]) -> str:
    """Returns the page's HTML: the template with its styles, its script, and this data as JSON."""
    style = _read(*(f"{name}.css" for name in _STYLES))
    script = _read(*(f"{name}.js" for name in _SCRIPTS))
    return Template(_read("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # Without "<", no text can end the element that holds it.
        data=msgspec.json.encode(document).decode().replace("<", "\\u003c"),
    )


def _cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    """Returns a copy of nested data with `clean` applied to its texts, and coordinates rounded."""
    match value:
        case str():
            return clean(value)
        case list():
            return [_cleaned(item, clean) for item in value]
        case tuple():
            return [round(one, DIGITS) if isinstance(one, float) else one for one in value]
        case dict():
            return {
                key: item if key in _NOT_TEXT else _cleaned(item, clean)
                for key, item in value.items()
            }
    return value


def _text_cleaner(redact: Callable[[str], str], longest: int) -> Callable[[str], str]:
    """Makes a function that redacts a text, shortens it, and escapes `_UNSAFE`."""

    def escaped(unsafe: re.Match[str]) -> str:
        """Returns the matched character as a backslash escape."""
        return ascii(unsafe[0])[1:-1]

    return cache(lambda text: _UNSAFE.sub(escaped, shortened(redact(text), longest)))


def _read(*names: str) -> str:
    """Returns the text of these files in assets/, joined."""
    assets = files(__package__) / "assets"
    return "\n".join((assets / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    """Returns the hash by which a content security policy allows this inline script or style."""
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
