"""XML parsing that expands no entities, with errors that name the place."""

from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse

from boxscore.errors import AnnotationError

# Expat raises the last two for an encoding that it does not know.
_FAULTS = (ParseError, LookupError, ValueError)


def parse(data: bytes, path: str) -> Element:
    _refuse_entities(data, path)
    try:
        return fromstring(data.lstrip())
    except _FAULTS as error:
        raise _broken(data, path, error) from None


def stream(data: bytes, path: str) -> Iterator[Element]:
    """Each element as it ends, so that the caller can clear those that it is done with."""
    _refuse_entities(data, path)
    try:
        for _, element in iterparse(BytesIO(data.lstrip())):
            yield element
    except _FAULTS as error:
        raise _broken(data, path, error) from None


def _broken(data: bytes, path: str, error: Exception) -> AnnotationError:
    # Expat calls a byte of another encoding an invalid token, as it does a stray "&".
    may_be_encoding = "invalid token" in str(error) and not data.isascii()
    advice = "; if the text there is not UTF-8, save it as UTF-8" if may_be_encoding else ""
    return AnnotationError(f"{path}: broken XML: {error}{advice}")


def _refuse_entities(data: bytes, path: str) -> None:
    # A search of the bytes keeps the C parser, which has no hook for declarations. Without the
    # zero bytes of UTF-16, the keyword is the same in every encoding that Expat reads.
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise AnnotationError(f"{path}: declares XML entities, which are not expanded; remove them")
