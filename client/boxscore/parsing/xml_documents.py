"""Parses XML in any declared encoding. No entity is expanded, and nothing is fetched."""

from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import Any, TypeAlias

from lxml import etree

from boxscore.errors import AnnotationError

Element: TypeAlias = etree._Element

_PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "remove_comments": True,
    "remove_pis": True,
    "remove_blank_text": True,
}
"""Settings for lxml that expand no entity, and drop comments and blank text."""
_PARSER = etree.XMLParser(**_PARSER_OPTIONS)


def parse(data: bytes, path: str) -> Element:
    """Parses a whole XML document and returns its root. `path` names the file in errors."""
    try:
        root = etree.fromstring(data.lstrip(), _PARSER)
    except etree.XMLSyntaxError as error:
        raise _syntax_error(path, error) from None
    _refuse_entities(root, path)
    return root


def stream(chunks: Iterable[bytes], path: str, root_tag: str) -> Iterator[Element]:
    """Parses XML bit by bit, and yields each child of the root once it is complete.

    A child is emptied when the next is asked for, to save memory. Raises AnnotationError, which
    starts with `path`, if the XML is broken or its root is not `root_tag`.
    """
    # Asking for the end of every child instead would make parsing a sixth slower.
    parser = etree.XMLPullParser(("start",), tag=root_tag, collect_ids=False, **_PARSER_OPTIONS)
    chunks = dropwhile(bytes.isspace, chunks)
    root: Element | None = None
    try:
        for chunk in chain([next(chunks, b"").lstrip()], chunks):
            parser.feed(chunk)
            for _, element in parser.read_events():
                if root is None and etree.iselement(element) and element.getparent() is None:
                    _refuse_entities(root := element, path)
            if root is not None:
                yield from _taken(root, max(len(root) - 1, 0))
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise _syntax_error(path, error) from None
    if root.tag != root_tag:
        raise AnnotationError(f"{path}: the root is <{root.tag}>, and not <{root_tag}>")
    _refuse_entities(root, path)
    yield from _taken(root, len(root))


def _taken(parent: Element, count: int) -> Iterator[Element]:
    """Yields the first `count` children of an element, and then removes them."""
    for child in list(islice(parent, count)):
        yield child
        child.clear()
    del parent[:count]


def _syntax_error(path: str, error: etree.XMLSyntaxError) -> AnnotationError:
    """Rewords the parser's error for the user, with advice if the encoding is at fault."""
    if "encoding" in error.msg.lower() or "UTF-8" in error.msg:
        return AnnotationError(
            f"{path}, line {error.lineno}: the text is not in an encoding that the file declares; "
            'save it as UTF-8, with no other encoding="…" in its first line'
        )
    return AnnotationError(f"{path}: broken XML: {error.msg}")


def _refuse_entities(element: Element, path: str) -> None:
    """Raises AnnotationError if the element's document declares XML entities.

    Entities are not expanded, so they would silently cut a name or a number short.
    """
    declarations: Any = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise AnnotationError(f"{path}: declares XML entities, which are not expanded; remove them")
