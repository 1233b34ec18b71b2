"""Reads and writes long JSON lists a slice at a time.

msgspec holds the GIL for a whole call, so one call on a large body would stall the event loop
from any thread.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeVar

import msgspec
import numpy as np

from boxscore.core.json_slices import LeadingSlices
from boxscore.core.types import Array
from boxscore.errors import InvalidRequestError
from boxscore.wire.framing import Parts

Item = TypeVar("Item")

SLICE_BYTES = 1 << 15
"""Roughly how many bytes of JSON are decoded in one call."""
SLICE_NUMBERS = 1 << 12
"""The most numbers that are encoded in one call."""

UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
"""The errors that msgspec raises for JSON that it cannot decode."""
_PATH = re.compile(r" - at `\$\[(\d+)\](.*)`")
"""The pattern of the place that ends a msgspec error: the item's index, and the path within it."""


def decode(
    raw: msgspec.Raw, decode_list: Callable[[bytes], Sequence[Item]], name: str
) -> Iterator[Sequence[Item]]:
    """Decodes a JSON list of lists or of objects, and yields its items one slice at a time.

    A bad item raises an `InvalidRequestError` that gives the list's `name` and the item's index.
    """
    text, count, rest = memoryview(raw), 0, 1
    try:
        if len(text) > SLICE_BYTES and text[0] == ord("["):
            leading = LeadingSlices(text, 1, SLICE_BYTES, decode_list)
            for items in leading:
                yield items
                count += len(items)
            rest = leading.rest
        yield decode_list(b"".join((text[:1], text[rest:])))
    except UNREADABLE as error:
        raise InvalidRequestError(_with_place(str(error), name, count)) from None


def encode(reply: Mapping[str, object]) -> Parts:
    """Encodes a reply that may hold arrays and iterators as JSON. NaN and infinity become null."""
    return [_ENCODER.encode(reply)]


def _in_slices(value: Array | Iterator[object]) -> object:
    """Converts an array or an iterator for msgspec, and encodes a long one slice by slice."""
    if not isinstance(value, np.ndarray):
        return _joined(iter(lambda: list(islice(value, SLICE_NUMBERS // 16)), []))
    if value.size <= SLICE_NUMBERS:
        return value.tolist()
    if value[0].size > SLICE_NUMBERS:
        return list(value)
    step = SLICE_NUMBERS // value[0].size
    return _joined(value[start : start + step].tolist() for start in range(0, len(value), step))


_ENCODER = msgspec.json.Encoder(enc_hook=_in_slices)


def _joined(slices: Iterable[list[object]]) -> msgspec.Raw:
    """Encodes each slice of items, and joins them into one JSON list."""
    items = b",".join([msgspec.json.encode(items)[1:-1] for items in slices])
    return msgspec.Raw(b"".join([b"[", items, b"]"]))


def _with_place(message: str, name: str, first: int) -> str:
    """Rewrites msgspec's error to start with the place, as in "pred[7]: ...".

    `first` is the index in the whole list of the slice's first item.
    """
    path = _PATH.search(message)
    if not path:
        return f"{name}: {message:.200}"
    return f"{name}[{first + int(path[1])}]{path[2]}: {message[: path.start()]:.200}"
