"""Picks texts from many small XML files, parsing each sequence of tags only once."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from xml.etree.ElementTree import Element

from boxscore.errors import AnnotationError
from boxscore.parsing.xml_documents import parse

Pick = Callable[[Element, str], Sequence[str]]
"""From a file's root and path to two or more texts."""

_SLOT = "@"
_MAX_LAYOUT_BYTES = 1 << 16
_MAX_LAYOUTS = 2048


class LayoutCache:
    """Runs `pick` once on a document whose texts are their own positions, and from then on takes
    those positions from every file with the same tags. That is much faster than parsing.

    So `pick` must choose by tags alone, never by text.
    """

    def __init__(self, pick: Pick) -> None:
        self._pick = pick
        self._plan = lru_cache(_MAX_LAYOUTS)(self._make_plan)

    def pick(self, data: bytes, path: str) -> Sequence[str]:
        if len(data) < _MAX_LAYOUT_BYTES and data.isascii():
            text = data.decode().strip()
            # References, comments, CDATA and instructions make text other than it seems.
            if "&" not in text and "<!" not in text and text.rfind("<?") <= 0:
                parts = text.replace(">", "<").split("<")
                is_paired = text.count("<") * 2 + 1 == len(parts) and not parts[0] + parts[-1]
                if is_paired and (plan := self._plan("<".join(parts[1::2]))):
                    return plan(parts)
        return self._pick(parse(data, path), path)

    def _make_plan(self, layout: str) -> Callable[[list[str]], Sequence[str]] | None:
        tags = layout.split("<")
        document = "".join(
            f"<{tag}>"
            if tag.startswith("?") or number == len(tags)
            else f"<{tag}>{_SLOT}{2 * number}"
            for number, tag in enumerate(tags, 1)
        )
        try:
            picked = self._pick(parse(document.encode(), ""), "")
        except AnnotationError:
            return None  # Parsing the real file gives the error its true place.
        constants = list(dict.fromkeys(text for text in picked if not text.startswith(_SLOT)))
        getter = itemgetter(
            *(
                constants.index(text) - len(constants) if text in constants else int(text[1:])
                for text in picked
            )
        )
        return lambda parts: getter(parts + constants)
