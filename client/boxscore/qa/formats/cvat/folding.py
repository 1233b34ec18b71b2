"""Folds each run of <attribute> elements into one before the XML is parsed, which saves time.

Most of the time of reading a box with attributes goes into making an element of each. After
folding, `<attribute name="a">1</attribute> <attribute name="b">2</attribute>` is one element called
"a" whose text is "1", "b" and "2" with a SEPARATOR between them.
"""

import re
from collections.abc import Iterable, Iterator

SEPARATOR = "\x7f"
"""Stands between the names and the texts in a folded element. XML allows this character."""

_BETWEEN = re.compile(rb'</attribute>\s*<attribute name="([^"<>&\]\t\r\n]+)">')
"""Matches the end of one attribute and the start of the next. Group 1 is the next one's name."""
_ESCAPED_SEPARATOR = re.compile(rb"&#(?:0*127;|x0*7[fF];|x?0{8})")
"""Matches the SEPARATOR as a character reference, and any reference that may be too long to see."""
_OVERLAP = 16
"""How many bytes of one chunk are searched again with the next."""


class CannotFoldError(Exception):
    """The file holds something that folding would change, so it must be parsed as it is."""


def folded(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yields the chunks of an XML file with their attributes folded, or raises CannotFoldError.

    Two attributes stay apart if a chunk ends between them. Line numbers are not kept.
    """
    separator, end = SEPARATOR.encode(), b""
    for chunk in chunks:
        seen = end + chunk
        # What looks like an element inside CDATA is text. A search for one byte is the fastest.
        has_cdata = b"[" in seen and b"<![" in seen
        if has_cdata or separator in chunk or (b"&" in seen and _ESCAPED_SEPARATOR.search(seen)):
            raise CannotFoldError
        end = seen[-_OVERLAP:]
        yield separator.join(_BETWEEN.split(chunk)) if b"</attribute>" in chunk else chunk
