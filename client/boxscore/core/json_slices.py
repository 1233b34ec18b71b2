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
    """An iterable that decodes a JSON array of objects or of arrays, one slice of items at a time.

    It stops before the last slice, which the caller decodes from `rest` on. It cuts the text where
    two items seem to meet. A wrong cut, inside a string or an item or past the array's end, leaves
    broken JSON, so a slice that decodes is known to be right.
    """

    def __init__(
        self, text: memoryview, start: int, size: int, decode: Callable[[bytes], Decoded]
    ) -> None:
        """Takes the JSON text, and the offset `start` at which the array's first item begins.

        Each slice has at least `size` bytes. `decode` is given each slice as a JSON array of its
        own.
        """
        self._text, self._size, self._decode = text, size, decode
        self.rest = start
        """The offset in the text of the first item that has not been yielded."""

    def __iter__(self) -> Iterator[Decoded]:
        """Yields what `decode` returns for each slice but the last, and moves `rest` past it."""
        text, min_bytes = self._text, self._size
        between = _BETWEEN_OBJECTS if _OBJECT_FIRST.match(text, self.rest) else _BETWEEN_ARRAYS
        while cut := between.search(text, self.rest + min_bytes):
            try:
                items = self._decode(b"".join((b"[", text[self.rest : cut.start() + 1], b"]")))
            except msgspec.ValidationError:
                raise
            except msgspec.DecodeError:
                min_bytes = 2 * (cut.end() - self.rest)
            else:
                self.rest, min_bytes = cut.end() - 1, self._size
                yield items
