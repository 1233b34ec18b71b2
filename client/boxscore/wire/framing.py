"""Reads and writes the array fields of a protobuf message without copying them.

The protobuf library copies such a field twice in each direction, and copying is most of the cost of
bulk scoring. So this module handles the arrays' tags and lengths itself, and the library handles
all other fields.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TypeAlias, TypeVar

import numpy as np
from google.protobuf.message import DecodeError, Message
from numpy.typing import NDArray

from boxscore.core import limits
from boxscore.core.types import Array, Dtype
from boxscore.errors import InvalidRequestError

Data: TypeAlias = bytes | memoryview
"""The bytes of a message or of a field, or a view of them."""
Parts: TypeAlias = Sequence[Data | Array]
"""Buffers that make up an encoded message when they are joined."""

AnyMessage = TypeVar("AnyMessage", bound=Message)

_VARINT = 0
"""Protobuf's wire type for an integer of variable length."""
_LENGTH_DELIMITED = 2
"""Protobuf's wire type for bytes, strings and nested messages."""
_FIXED_BYTES = {1: 8, 5: 4}
"""The size in bytes of each of protobuf's fixed-size wire types."""
_MAX_FIELDS = 64
"""How many fields `split` looks through. A packed request has far fewer."""
_NO_ROWS = np.empty((0, 0))

ROW_TYPES = {width: np.dtype([("header", "V4"), ("box", "f8", width)]) for width in (4, 5, 7)}
"""The NumPy type of one encoded `Box` message, by its number of coordinates."""


@lru_cache(maxsize=1024)
def header(number: int, length: int) -> bytes:
    """Returns the tag and length that go before `length` bytes in field `number`, up to 15."""
    start = bytearray([number << 3 | _LENGTH_DELIMITED])
    while length > 0x7F:
        start.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*start, length])


def entry_header(number: int, key: str, value_bytes: int) -> bytes:
    """Returns the bytes that start an entry of the map in field `number`.

    They hold the ASCII key, and the header of a value of `value_bytes`, which must follow.
    """
    inner = header(1, len(key)) + key.encode() + header(2, value_bytes)
    return header(number, len(inner) + value_bytes) + inner


def frame(*arrays: Array) -> Parts:
    """Encodes contiguous arrays as the `bytes` fields 1, 2 and so on, without copying them."""
    parts: list[Data | Array] = []
    for number, array in enumerate(arrays, 1):
        parts += (header(number, array.nbytes), array)
    return parts


def join(parts: Parts) -> bytes:
    """Copies the parts into one encoded message."""
    return b"".join(parts)  # type: ignore[arg-type]  # arrays are buffers


def nest(parts: Parts) -> Parts:
    """Wraps an encoded message as field 1 of an outer message."""
    length = sum([len(part) if isinstance(part, bytes) else part.nbytes for part in parts])
    return [header(1, length), *parts]


def unnest(message_type: type[Message], data: Data) -> Data:
    """Returns the encoded message in field 1 of an outer message that has no other field."""
    (inner,), rest = split_leading(data, 1)
    if not rest:
        return inner
    return b"".join(
        value.SerializeToString() for _, value in parse(message_type, data).ListFields()
    )


def write_rows(number: int, table: Array) -> bytes:
    """Encodes each row of a float64 table as a `Values` or `Box` in the repeated field `number`."""
    start = np.frombuffer(_row_header(number, table.shape[1]), np.uint8)
    starts = np.broadcast_to(start, (len(table), len(start)))
    return np.hstack([starts, table.view(np.uint8)]).tobytes()


def split_rows(data: Data, number: int) -> tuple[NDArray[np.float64], Data]:
    """Decodes the `Box` messages of field `number` that start the data, and returns the rest too.

    The boxes come as N×4, N×5 or N×7, and end where one has another width. This is the inverse of
    `write_rows`.
    """
    end = end_of_rows(data, number)
    if not end:
        return _NO_ROWS, data
    view = memoryview(data)
    return np.frombuffer(view[:end], ROW_TYPES[data[1] // 8])["box"].copy(), view[end:]


def end_of_rows(data: Data, number: int, start: int = 0) -> int:
    """Returns where the `Box` messages of field `number` that begin at `start` end.

    They end where one has another width. The result is `start` if no box begins there.
    """
    run = _run_of_boxes(number).match(data, start)
    return run.end() if run else start


@cache
def _run_of_boxes(number: int) -> re.Pattern[bytes]:
    """Returns a pattern for consecutive `Box` messages of any one width in field `number`."""
    runs = (b"(?:%s.{%d})++" % (re.escape(_row_header(number, n)), 8 * n) for n in ROW_TYPES)
    return re.compile(b"|".join(runs), re.DOTALL)


def _row_header(number: int, width: int) -> bytes:
    """Returns the bytes that go before the `width` doubles of a `Box` in field `number`."""
    inner = header(1, 8 * width)
    return header(number, len(inner) + 8 * width) + inner


def split_leading(data: Data, count: int) -> tuple[list[Data], memoryview]:
    """Returns views of the `bytes` fields 1 to `count` that start a message, and of the rest.

    The view of a field is empty if the field is absent or does not come in its order.
    """
    view, at, end = memoryview(data), 0, len(data)
    fields: list[Data] = [b""] * count
    for index in range(count):
        if at < end and view[at] == (index + 1) << 3 | _LENGTH_DELIMITED:
            # A small call's lengths take one or two bytes, which are read here to save a call.
            if at + 1 < end and view[at + 1] < 0x80:
                length, start = view[at + 1], at + 2
            elif at + 2 < end and view[at + 2] < 0x80:
                length, start = view[at + 1] & 0x7F | view[at + 2] << 7, at + 3
            else:
                length, start = _varint(view, at + 1)
            if (at := start + length) > end:
                raise InvalidRequestError(f"the message is cut short in field {index + 1}")
            fields[index] = view[start:at]
    return fields, view[at:]


def split(data: Data, count: int) -> tuple[dict[int, Data], list[Data]]:
    """Finds the `bytes` fields 1 to `count` wherever they stand in a message.

    It returns views of them by number, and views of the stretches between them, which hold the
    other fields.
    """
    view, at, since = memoryview(data), 0, 0
    fields: dict[int, Data] = {}
    others: list[Data] = []
    for _ in range(_MAX_FIELDS):
        tag, start = _varint(view, at)
        number, wire_type = divmod(tag, 8)
        value, after = _varint(view, start)
        ends = {_VARINT: after, _LENGTH_DELIMITED: after + value}
        end = start + _FIXED_BYTES[wire_type] if wire_type in _FIXED_BYTES else ends.get(wire_type)
        if end is None or end > len(view):
            break
        if wire_type == _LENGTH_DELIMITED and 1 <= number <= count:
            others.append(view[since:at])
            fields[number], since = view[after:end], end
        at = end
    return fields, [*others, view[since:]]


def _varint(view: memoryview, at: int) -> tuple[int, int]:
    """Reads the protobuf varint at offset `at`, and returns its value and the offset after it.

    For a broken varint, that offset is past the end of the view.
    """
    value, shift, end = 0, 0, len(view)
    while at < end and shift < 70:
        byte, at = view[at], at + 1
        if byte < 0x80:
            return value | byte << shift, at
        value |= (byte & 0x7F) << shift
        shift += 7
    return 0, end + 1


def parse_around(
    message_type: type[AnyMessage], data: Data, count: int
) -> tuple[dict[int, Data], AnyMessage]:
    """Returns a message's packed fields 1 to `count` by number, and its other fields parsed."""
    fields, others = split(data, count)
    message = parse(message_type, b"".join(others))
    late = {field.number: value for field, value in message.ListFields() if field.number <= count}
    return fields | late, message


def parse(message_type: type[AnyMessage], data: Data) -> AnyMessage:
    """Parses a message with the protobuf library. A long or broken one is an invalid request."""
    advice = "send fewer boxes in a request, or use the packed form"
    limits.require_within(limits.UNPACKED_BYTES, len(data), "bytes of unpacked fields", advice)
    try:
        return message_type.FromString(bytes(data))
    except DecodeError:
        raise InvalidRequestError(f"the message is not a valid {message_type.__name__}") from None


def unpack(data: Data, row_type: Dtype, name: str) -> Array:
    """Views a packed field as an array of items of `row_type`, without copying it.

    If the length does not fit, it raises an `InvalidRequestError` that calls the field `name`.
    """
    try:
        return np.frombuffer(data, row_type)
    except ValueError:
        raise InvalidRequestError(
            f"packed {name} has {len(data):,} bytes, which is not a whole number of "
            f"{row_type.itemsize}-byte items"
        ) from None


def copy_into(destination: Array, data: Data) -> None:
    """Fills an array from raw bytes of its own dtype and size."""
    destination[...] = np.frombuffer(data, destination.dtype).reshape(destination.shape)


def extend(message: Message, **columns: Array) -> None:
    """Appends each array to the message's repeated field of that name.

    It works in slices, so that other threads get the GIL in between.
    """
    for name, column in columns.items():
        for start in range(0, len(column), 4096):
            getattr(message, name).extend(column[start : start + 4096].tolist())
