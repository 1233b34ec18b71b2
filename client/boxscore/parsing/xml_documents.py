"""XML in any declared encoding. No entity is expanded, and nothing is fetched."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any, TypeAlias

from lxml import etree

from boxscore.errors import AnnotationError

Element: TypeAlias = etree._Element

_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "remove_comments": True,
    "remove_pis": True,
    "remove_blank_text": True,
}
_PARSER = etree.XMLParser(**_OPTIONS)


def parse(data: bytes, path: str) -> Element:
    try:
        root = etree.fromstring(data.lstrip(), _PARSER)
    except etree.XMLSyntaxError as error:
        raise _broken(path, error) from None
    _refuse_entities(root, path)
    return root


def stream(data: bytes, path: str, tags: tuple[str, ...]) -> Iterator[Element]:
    """Each element with one of the tags as it ends, so that the caller can then clear it."""
    try:
        for number, (_, element) in enumerate(
            etree.iterparse(BytesIO(data.lstrip()), tag=tags, **_OPTIONS)
        ):
            if not number:
                _refuse_entities(element, path)
            yield element
    except etree.XMLSyntaxError as error:
        raise _broken(path, error) from None


def _broken(path: str, error: etree.XMLSyntaxError) -> AnnotationError:
    if "encoding" in error.msg.lower() or "UTF-8" in error.msg:
        return AnnotationError(
            f"{path}, line {error.lineno}: the text is not in an encoding that the file declares; "
            'save it as UTF-8, with no other encoding="…" in its first line'
        )
    return AnnotationError(f"{path}: broken XML: {error.msg}")


def _refuse_entities(element: Element, path: str) -> None:
    """Left unexpanded, they would silently cut a name or a number short."""
    declarations: Any = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise AnnotationError(f"{path}: declares XML entities, which are not expanded; remove them")
