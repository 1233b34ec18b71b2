"""Edits an XML document in place. lxml would write quotes, empty tags and line ends its own way.

A reader has parsed the document before, so it is known to be well formed.
"""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import unescape
from typing import NamedTuple
from xml.sax.saxutils import escape

from boxscore.errors import AnnotationError
from boxscore.qa.editing.text.splices import spliced

_NOT_A_TAG = r"!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>"
"""Matches the rest of a comment, a CDATA section or a declaration after its "<"."""
_TAG_END = r"""(?=[\s/>])(?:[^"'>]+|"[^"]*"|'[^']*')*+>"""
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
"""Matches an attribute. The groups are its name, its quotation mark and its value."""
_HIDDEN = re.compile(r"<!--.*?-->|<!\[CDATA\[|\]\]>", re.DOTALL)
"""Matches what is no part of an element's text: comments, and the brackets of CDATA."""
_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""Matches a character that XML cannot hold, even as a reference."""
_IN_ATTRIBUTES = {'"': "&quot;", "'": "&apos;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}


class New(NamedTuple):
    """An element to be added."""

    tag: str
    content: "str | Sequence[New]" = ()
    """The element's text, or its children."""
    attributes: Mapping[str, str] = {}


@dataclass(slots=True, eq=False)
class Element:
    """Where an element is in the document's text."""

    tag: str
    start: int
    content_start: int
    """Where its opening tag ends."""
    content_end: int = 0
    """Where its closing tag starts. An element such as <a/> has none, and this is its end."""
    end: int = 0
    children: list["Element"] = field(default_factory=list)

    def all(self, *tags: str) -> list["Element"]:
        """Returns the children that have one of these tags."""
        return [child for child in self.children if child.tag in tags]

    def last(self, tag: str) -> "Element | None":
        """Returns the last child with this tag, which is the one that the readers take."""
        return next(reversed(self.all(tag)), None)


class XmlText:
    """An XML file and the edits that have been made to it."""

    def __init__(self, data: bytes, source: str) -> None:
        declared = _ENCODING.match(data)
        self._encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(
            data[:2], declared[1].decode() if declared else "utf-8"
        )
        try:
            self._text = data.decode(self._encoding)
        except (LookupError, UnicodeError):
            raise AnnotationError(f"{source}: save it as UTF-8, so that it can be edited") from None
        indent = re.search(r">(\r?\n)([ \t]+)<", self._text)
        self._indent = indent[2] if indent else ""
        self._splices: list[tuple[int, int, str]] = []
        self._filled: dict[Element, list[New]] = {}
        """The new children of the elements that had none."""

    def outlines(self, tag: str) -> list[Element]:
        """Returns the outermost elements with this tag, without their children, which is quick."""
        return list(self._elements(re.escape(tag), 0, len(self._text)))

    def opened(self, outline: Element) -> Element:
        """Returns one of the `outlines` with all of its descendants."""
        return next(self._elements(r"[^\s/>!?]+", outline.start, outline.end))

    def text(self, element: Element | None) -> str:
        """Returns the text inside an element, which is empty if there is no element."""
        inside = self._text[element.content_start : element.content_end] if element else ""
        return unescape(_HIDDEN.sub("", inside))

    def get(self, element: Element, name: str) -> str | None:
        """Returns the value of an element's attribute, or None if it has no such attribute."""
        found = self._attributes(element).get(name)
        return unescape(found[3]) if found else None

    def get_all(self, element: Element) -> dict[str, str]:
        """Returns the values of all of an element's attributes, by name."""
        return {name: unescape(one[3]) for name, one in self._attributes(element).items()}

    def set(self, element: Element, values: Mapping[str, str | None]) -> None:
        """Sets an element's attributes. None removes one, and a new one comes last."""
        old = self._attributes(element)
        end = max((one.end() for one in old.values()), default=element.start + 1 + len(element.tag))
        for name, value in values.items():
            if name not in old and value is not None:
                self._splices.append((end, end, _attribute(name, value)))
            elif value is not None:
                self._splices.append((*old[name].span(3), _escaped(value, _IN_ATTRIBUTES)))
            elif name in old:
                self._splices.append((*old[name].span(), ""))

    def set_text(self, element: Element, text: str) -> None:
        """Replaces the text inside an element."""
        self._set_content(element, _escaped(text))

    def remove(self, element: Element) -> None:
        """Removes an element, with the white space before it."""
        self._splices.append((element.start - len(self._margin(element)), element.end, ""))

    def add(self, parent: Element, new: New, after: Element | None = None) -> None:
        """Adds an element after one of the parent's children, by default the last."""
        if after := after or next(reversed(parent.children), None):
            self.add_after(after, new)
        else:
            self._filled.setdefault(parent, []).append(new)

    def add_after(self, sibling: Element, new: New) -> None:
        """Adds an element after another, with the same indentation."""
        self._splices.append((sibling.end, sibling.end, self._spell(new, self._margin(sibling))))

    def add_before(self, sibling: Element, new: New) -> None:
        """Adds an element before another, with the same indentation."""
        margin = self._margin(sibling)
        start = sibling.start - len(margin)
        self._splices.append((start, start, self._spell(new, margin)))

    def encoded(self) -> bytes:
        """Returns the content of the edited file."""
        while self._filled:
            parent, children = self._filled.popitem()
            old = self._text[parent.content_start : parent.content_end].rstrip()
            self._set_content(parent, old + self._spell_all(children, self._margin(parent)))
        return spliced(self._text, self._splices).encode(self._encoding, "xmlcharrefreplace")

    def _set_content(self, element: Element, xml: str) -> None:
        """Replaces all that is inside an element, giving it a closing tag if it has none."""
        if element.content_start == element.end:
            self._splices.append((element.end - 2, element.end, f">{xml}</{element.tag}>"))
        else:
            self._splices.append((element.content_start, element.content_end, xml))

    def _spell(self, new: New, margin: str) -> str:
        """Writes an element after its margin, which is a line end and an indentation, or empty."""
        content = new.content
        inside = _escaped(content) if isinstance(content, str) else self._spell_all(content, margin)
        attributes = "".join(_attribute(*one) for one in new.attributes.items())
        return f"{margin}<{new.tag}{attributes}>{inside}</{new.tag}>"

    def _spell_all(self, children: Sequence[New], margin: str) -> str:
        """Writes the children of an element that has this margin, up to its closing tag."""
        inner = margin and margin + self._indent
        return "".join(self._spell(child, inner) for child in children) + margin

    def _margin(self, element: Element) -> str:
        """Returns the white space before an element."""
        before = self._text[self._text.rfind(">", 0, element.start) + 1 : element.start]
        return before[len(before.rstrip()) :]

    def _attributes(self, element: Element) -> dict[str, re.Match[str]]:
        """Finds the attributes in an element's opening tag, by name."""
        found = _ATTRIBUTE.finditer(self._text, element.start, element.content_start)
        return {one[1]: one for one in found}

    def _elements(self, name: str, start: int, end: int) -> Iterator[Element]:
        """Yields the outermost elements in a span, seeing only tags that match a pattern."""
        tags = re.compile(rf"<(?:{_NOT_A_TAG}|(/?)({name}){_TAG_END})", re.DOTALL)
        unclosed: list[Element] = []
        for found in tags.finditer(self._text, start, end):
            if not found[2]:
                continue
            if found[1]:
                element = unclosed.pop()
                element.content_end, element.end = found.span()
            else:
                element = Element(found[2], found.start(), found.end(), found.end(), found.end())
                if not found[0].endswith("/>"):
                    unclosed.append(element)
                    continue
            if unclosed:
                unclosed[-1].children.append(element)
            else:
                yield element


def _attribute(name: str, value: str) -> str:
    """Writes an attribute, after a space."""
    return f' {name}="{_escaped(value, _IN_ATTRIBUTES)}"'


def _escaped(text: str, entities: dict[str, str] | None = None) -> str:
    """Escapes text so that it stays text, or raises if XML has no way to hold it."""
    if _FORBIDDEN.search(text):
        raise AnnotationError(f"XML cannot hold the control character in {text!r:.60}")
    return escape(text, entities or {"\r": "&#13;"})
