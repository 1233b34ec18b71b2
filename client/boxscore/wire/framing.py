"""Reads and writes the arrays of a message in place.

The protobuf library copies such a field twice in each direction, and copying is most of the
cost of bulk scoring. So arrays are framed here, and the library handles all other fields.
"""

import re
from functools import cache, lru_cache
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

_VARINT, _LENGTH_DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}
_MOST_FIELDS = 64
"""Fields that are looked through for packed ones. A packed request has far fewer."""
_NO_ROWS = np.empty((0, 0))


@lru_cache(maxsize=1024)
def header(number: int, length: int) -> bytes:
    """The start of a field of bytes, or of a message."""
    start = bytearray([number << 3 | _LENGTH_DELIMITED])
    while length > 0x7F:
        start.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*start, length])


def entry_header(number: int, key: str, value_bytes: int) -> bytes:
    """The start of a map's entry with an ASCII key, up to its value."""
    inner = header(1, len(key)) + key.encode() + header(2, value_bytes)
    return header(number, len(inner) + value_bytes) + inner


def frame(*arrays: Array) -> Parts:
    """Contiguous arrays as the fields 1, 2 and so on."""
    parts: Parts = []
    for number, array in enumerate(arrays, 1):
        parts += (header(number, array.nbytes), array)
    return parts


def join(parts: Parts) -> bytes:
    return b"".join(parts)  # type: ignore[arg-type]  # arrays are buffers


def nest(parts: Parts) -> Parts:
    """A message as field 1 of another."""
    length = sum([len(part) if isinstance(part, bytes) else part.nbytes for part in parts])
    return [header(1, length), *parts]


def unnest(kind: type[Message], data: Data) -> Data:
    """The message in field 1 of one that has no other field."""
    (inner,), rest = split_leading(data, 1)
    if not rest:
        return inner
    return b"".join(value.SerializeToString() for _, value in parse(kind, data).ListFields())


def write_rows(number: int, table: Array) -> bytes:
    """The rows of a float64 table as a repeated field of `Values` or `Box`."""
    start = np.frombuffer(_row_header(number, table.shape[1]), np.uint8)
    starts = np.broadcast_to(start, (len(table), len(start)))
    return np.hstack([starts, table.view(np.uint8)]).tobytes()


def split_rows(data: Data, number: int) -> tuple[NDArray[np.float64], Data]:
    """The boxes of a repeated field that starts the message, while they have one width, and the
    rest. It is the inverse of `write_rows`.
    """
    run = _run_of_boxes(number).match(data)
    if not run:
        return _NO_ROWS, data
    stride, end = data[1] + 2, run.end()
    rows = np.ndarray((end // stride, stride // 8), np.float64, data, 4, (stride, 8))
    return rows.copy(), memoryview(data)[end:]


@cache
def _run_of_boxes(number: int) -> re.Pattern[bytes]:
    runs = (b"(?:%s.{%d})++" % (re.escape(_row_header(number, n)), 8 * n) for n in (4, 5))
    return re.compile(b"|".join(runs), re.DOTALL)


def _row_header(number: int, width: int) -> bytes:
    inner = header(1, 8 * width)
    return header(number, len(inner) + 8 * width) + inner


def split_leading(data: Data, count: int) -> tuple[list[Data], memoryview]:
    """Views of the fields 1 to `count` that start the message, in order, and of the rest.

    A field that is absent, or that comes later, is empty here.
    """
    view, at, end = memoryview(data), 0, len(data)
    fields: list[Data] = [b""] * count
    for index in range(count):
        if at < end and view[at] == (index + 1) << 3 | _LENGTH_DELIMITED:
            if at + 1 < end and view[at + 1] < 0x80:  # A small call's lengths take one byte.
                length, start = view[at + 1], at + 2
            else:
                length, start = _varint(view, at + 1)
            if (at := start + length) > end:
                raise InvalidRequestError(f"the message is cut short in field {index + 1}")
            fields[index] = view[start:at]
    return fields, view[at:]


def split(data: Data, count: int) -> tuple[dict[int, Data], list[Data]]:
    """Views of the `bytes` fields 1 to `count`, wherever they stand, and of all that is left."""
    view, at, since = memoryview(data), 0, 0
    fields: dict[int, Data] = {}
    others: list[Data] = []
    for _ in range(_MOST_FIELDS):
        tag, start = _varint(view, at)
        number, kind = divmod(tag, 8)
        value, after = _varint(view, start)
        ends = {_VARINT: after, _LENGTH_DELIMITED: after + value}
        end = start + _FIXED_BYTES[kind] if kind in _FIXED_BYTES else ends.get(kind)
        if end is None or end > len(view):
            break
        if kind == _LENGTH_DELIMITED and 1 <= number <= count:
            others.append(view[since:at])
            fields[number], since = view[after:end], end
        at = end
    return fields, [*others, view[since:]]


def _varint(view: memoryview, at: int) -> tuple[int, int]:
    """The number and where it ends, which is past the view's end if it is broken."""
    value, shift, end = 0, 0, len(view)
    while at < end and shift < 70:
        byte, at = view[at], at + 1
        if byte < 0x80:
            return value | byte << shift, at
        value |= (byte & 0x7F) << shift
        shift += 7
    return 0, end + 1


def parse_around(
    kind: type[AnyMessage], data: Data, count: int
) -> tuple[dict[int, Data], AnyMessage]:
    """The packed fields 1 to `count` that are present, and a message of the others."""
    fields, others = split(data, count)
    message = parse(kind, b"".join(others))
    late = {field.number: value for field, value in message.ListFields() if field.number <= count}
    return fields | late, message


def parse(kind: type[AnyMessage], data: Data) -> AnyMessage:
    advice = "send fewer boxes in a request, or use the packed form"
    limits.require_within(limits.UNPACKED_BYTES, len(data), "bytes of unpacked fields", advice)
    try:
        return kind.FromString(bytes(data))
    except DecodeError:
        raise InvalidRequestError(f"the message is not a valid {kind.__name__}") from None


def unpack(data: Data, row_type: Dtype, name: str) -> Array:
    try:
        return np.frombuffer(data, row_type)
    except ValueError:
        raise InvalidRequestError(
            f"packed {name} has {len(data):,} bytes, which is not a whole number of "
            f"{row_type.itemsize}-byte items"
        ) from None


def copy_into(destination: Array, data: Data) -> None:
    destination[...] = np.frombuffer(data, destination.dtype).reshape(destination.shape)


def extend(message: Message, **columns: Array) -> None:
    """Fills repeated fields a slice at a time, so that other threads get the GIL in between."""
    for name, column in columns.items():
        for start in range(0, len(column), 4096):
            getattr(message, name).extend(column[start : start + 4096].tolist())
