"""Reads and writes long JSON lists a slice at a time.

msgspec holds the GIL for a whole call, so one call on a large body would stall the event loop
from any thread.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from boxscore.errors import InvalidRequestError

SLICE_BYTES, SLICE_NUMBERS = 1 << 15, 1 << 12

_BETWEEN_ITEMS = re.compile(rb"(?<=[\]}])\s*,(?=\s*[\[{])")
_PATH = re.compile(r" - at `\$\[(\d+)\](.*)`")


def read(raw: msgspec.Raw, decoder: "msgspec.json.Decoder[Any]", name: str) -> Iterator[list[Any]]:
    """Slices of a list of lists or of objects."""
    text, start, count, reach = memoryview(raw), 0, 0, SLICE_BYTES
    while start < len(text):
        gap = _BETWEEN_ITEMS.search(text, start + reach)
        stop, after = gap.span() if gap else (len(text), len(text))
        try:
            items = decoder.decode(b"[" * (start > 0) + text[start:stop] + b"]" * bool(gap))
        except msgspec.ValidationError as error:
            raise InvalidRequestError(_placed(str(error), name, count)) from None
        except msgspec.DecodeError:
            # The body is known to be JSON, so this gap lies inside a string or an item.
            if not gap:
                raise
            reach = 2 * (after - start)
            continue
        yield items
        start, count, reach = after, count + len(items), SLICE_BYTES


def write(array: NDArray[Any]) -> Any:
    """What to put in a reply for an array. NaN and infinity become null."""
    if array.size <= SLICE_NUMBERS:
        return array.tolist()
    if array[0].size > SLICE_NUMBERS:
        return [write(row) for row in array]
    step = SLICE_NUMBERS // array[0].size
    return _joined(array[start : start + step].tolist() for start in range(0, len(array), step))


def write_each(items: Iterator[Any]) -> Any:
    return _joined(iter(lambda: list(islice(items, SLICE_NUMBERS // 16)), []))


def as_table(rows: list[Any], width: int) -> NDArray[np.float64]:
    return np.fromiter(chain.from_iterable(rows), np.float64, len(rows) * width).reshape(-1, width)


def _joined(slices: Iterable[list[Any]]) -> msgspec.Raw:
    items = b",".join([msgspec.json.encode(items)[1:-1] for items in slices])
    return msgspec.Raw(b"".join([b"[", items, b"]"]))


def _placed(message: str, name: str, first: int) -> str:
    path = _PATH.search(message)
    if not path:
        return f"{name}: {message:.200}"
    return f"{name}[{first + int(path[1])}]{path[2]}: {message[: path.start()]:.200}"
