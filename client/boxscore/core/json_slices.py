"""Decodes a long JSON array a slice at a time.

One call on a whole array holds the GIL throughout, and makes all its objects at once. Slices let
the server's event loop run in between. They also stay in the CPU's cache, which halves the time
to compare two COCO files.
"""

import re
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import msgspec

Decoded = TypeVar("Decoded")

_OBJECT_FIRST = re.compile(rb"\s*\{")
_BETWEEN_OBJECTS, _BETWEEN_ARRAYS = re.compile(rb"\}\s*,\s*\{"), re.compile(rb"\]\s*,\s*\[")


class LeadingSlices(Generic[Decoded]):
    """Yields the leading items of an array of objects or of arrays. The caller decodes the rest.

    A cut is a guess, made where two items seem to meet. A wrong one, inside a string or an item or
    past the array's end, leaves broken JSON. So a slice that decodes is known to be right.
    """

    def __init__(
        self, text: memoryview, start: int, size: int, decode: Callable[[bytes], Decoded]
    ) -> None:
        """The array's items begin at `start`. A slice has at least `size` bytes."""
        self._text, self._size, self._decode = text, size, decode
        self.rest = start
        """Where the items that have not been yielded begin."""

    def __iter__(self) -> Iterator[Decoded]:
        text, reach = self._text, self._size
        between = _BETWEEN_OBJECTS if _OBJECT_FIRST.match(text, self.rest) else _BETWEEN_ARRAYS
        while cut := between.search(text, self.rest + reach):
            try:
                items = self._decode(b"".join((b"[", text[self.rest : cut.start() + 1], b"]")))
            except msgspec.ValidationError:
                raise
            except msgspec.DecodeError:
                reach = 2 * (cut.end() - self.rest)
            else:
                self.rest, reach = cut.end() - 1, self._size
                yield items
