"""Writes a long JSON list without holding all of it in memory."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import msgspec

from boxscore.output.files import whole_file

_ITEMS_AT_A_TIME = 64
"""How many items are encoded in one call."""


def write_list(
    items: Iterable[object], path: Path, before: bytes = b"", after: bytes = b""
) -> None:
    """Writes items to a file as a JSON list, between the raw bytes `before` and `after`."""
    rest, comma = iter(items), b""
    with whole_file(path, "utf-8") as file:
        file.buffer.write(before + b"[")
        while some := list(islice(rest, _ITEMS_AT_A_TIME)):
            file.buffer.write(comma + msgspec.json.encode(some)[1:-1])
            comma = b","
        file.buffer.write(b"]" + after)
