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

SLICE_BYTES, SLICE_NUMBERS = 1 << 15, 1 << 12

_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_PATH = re.compile(r" - at `\$\[(\d+)\](.*)`")


def decode(
    raw: msgspec.Raw, decode_list: Callable[[bytes], Sequence[Item]], name: str
) -> Iterator[Sequence[Item]]:
    """Slices of a list of lists or of objects. An error names the list and the item."""
    text, count, rest = memoryview(raw), 0, 1
    try:
        if len(text) > SLICE_BYTES and text[0] == ord("["):
            leading = LeadingSlices(text, 1, SLICE_BYTES, decode_list)
            for items in leading:
                yield items
                count += len(items)
            rest = leading.rest
        yield decode_list(b"".join((text[:1], text[rest:])))
    except _UNREADABLE as error:
        raise InvalidRequestError(_placed(str(error), name, count)) from None


def decode_short(
    raw: msgspec.Raw, decode_list: Callable[[msgspec.Raw], Sequence[Item]], name: str
) -> Sequence[Item]:
    try:
        return decode_list(raw)
    except _UNREADABLE as error:
        raise InvalidRequestError(_placed(str(error), name, 0)) from None


def encode(reply: Mapping[str, object]) -> Parts:
    """A reply that may hold arrays and iterators. NaN and infinity become null."""
    return [_ENCODER.encode(reply)]


def _in_slices(value: Array | Iterator[object]) -> object:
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
    items = b",".join([msgspec.json.encode(items)[1:-1] for items in slices])
    return msgspec.Raw(b"".join([b"[", items, b"]"]))


def _placed(message: str, name: str, first: int) -> str:
    path = _PATH.search(message)
    if not path:
        return f"{name}: {message:.200}"
    return f"{name}[{first + int(path[1])}]{path[2]}: {message[: path.start()]:.200}"
