"""Reads and writes a message's leading `bytes` fields in place.

The protobuf library copies such a field twice in each direction, and copying is most of the
cost of bulk scoring. So arrays are framed here, and the library handles all other fields.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias, TypeVar

import numpy as np
from google.protobuf.message import DecodeError, Message
from numpy.typing import NDArray

from boxscore.core import limits
from boxscore.core.types import Array, Dtype
from boxscore.errors import InvalidRequestError

Data: TypeAlias = bytes | memoryview
Parts: TypeAlias = list[bytes | Array]
"""Buffers that make a message when joined."""

AnyMessage = TypeVar("AnyMessage", bound=Message)

_LENGTH_DELIMITED = 2


@lru_cache(maxsize=1024)
def _header(number: int, length: int) -> bytes:
    header = bytearray([number << 3 | _LENGTH_DELIMITED])
    while length > 0x7F:
        header.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*header, length])


def frame(*arrays: Array) -> Parts:
    """Contiguous arrays as the fields 1, 2 and so on."""
    parts: Parts = []
    for number, array in enumerate(arrays, 1):
        parts += (_header(number, array.nbytes), array)
    return parts


def join(parts: Parts) -> bytes:
    return b"".join(parts)  # type: ignore[arg-type]  # arrays are buffers


def nest(parts: Parts) -> Parts:
    """A message as field 1 of another."""
    length = sum([len(part) if isinstance(part, bytes) else part.nbytes for part in parts])
    return [_header(1, length), *parts]


def write_rows(number: int, table: Array) -> bytes:
    """The rows of a float64 table as a repeated field of `Values` or `Box`."""
    header = _row_header(number, table.shape[1])
    headers = np.broadcast_to(header, (len(table), len(header)))
    return np.hstack([headers, table.view(np.uint8)]).tobytes()


def read_rows(number: int, data: bytes, width: int) -> NDArray[np.float64] | None:
    """The inverse of `write_rows`, or None if the data holds anything else."""
    header = _row_header(number, width)
    if len(data) % (stride := len(header) + 8 * width):
        return None
    rows = np.frombuffer(data, np.uint8).reshape(-1, stride)
    if not (rows[:, : len(header)] == header).all():
        return None
    return rows[:, len(header) :].copy().view(np.float64)


def _row_header(number: int, width: int) -> NDArray[np.uint8]:
    inner = _header(1, 8 * width)
    return np.frombuffer(_header(number, len(inner) + 8 * width) + inner, np.uint8)


def split_leading(data: Data, count: int) -> tuple[list[Data], memoryview]:
    """Views of the fields 1 to `count` that start the message, in order, and of the rest.

    A field that is absent, or that comes later, is empty here.
    """
    view, at, end = memoryview(data), 0, len(data)
    fields: list[Data] = [b""] * count
    for index in range(count):
        if at < end and view[at] == (index + 1) << 3 | _LENGTH_DELIMITED:
            length, shift, byte = 0, 0, 0x80
            while byte & 0x80 and shift < 64 and (at := at + 1) < end:
                byte = view[at]
                length |= (byte & 0x7F) << shift
                shift += 7
            start, at = at + 1, at + 1 + length
            if at > end or byte & 0x80:
                raise InvalidRequestError(f"the message is cut short in field {index + 1}")
            fields[index] = view[start:at]
    return fields, view[at:]


def parse(kind: type[AnyMessage], data: Data) -> AnyMessage:
    advice = "send fewer boxes in a request, or use the packed form"
    limits.require_within(limits.UNPACKED_BYTES, len(data), "bytes of unpacked fields", advice)
    try:
        return kind.FromString(bytes(data))
    except DecodeError:
        raise InvalidRequestError(f"the message is not a valid {kind.__name__}") from None


def unpack(data: Data, dtype: Dtype, row: Sequence[int], name: str) -> Array:
    """A packed field as an array of any number of rows, each of the shape `row`."""
    try:
        return np.frombuffer(data, dtype).reshape(-1, *row)
    except ValueError:
        size = dtype.itemsize * int(np.prod(row))
        raise InvalidRequestError(
            f"{name} has {len(data):,} bytes, which is not a whole number of {size}-byte items"
        ) from None


def copy_into(destination: Array, data: Data) -> None:
    destination[...] = np.frombuffer(data, destination.dtype).reshape(destination.shape)


def extend(message: Message, **columns: Array) -> None:
    """Fills repeated fields a slice at a time, so that other threads get the GIL in between."""
    for name, column in columns.items():
        for start in range(0, len(column), 4096):
            getattr(message, name).extend(column[start : start + 4096].tolist())
