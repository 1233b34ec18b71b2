"""Splits one record of a CSV file into cells that keep their own quotes and spaces."""

import re
from functools import cache


class Cells:
    """The cells of a record, as the file spells them."""

    def __init__(self, text: str, delimiter: str, count: int = 0) -> None:
        """Splits a record's text. Empty cells are added until there are `count`."""
        self._delimiter = delimiter
        self.raw = (
            _cell(delimiter).findall(text + delimiter) if '"' in text else text.split(delimiter)
        )
        """Each cell's text, with any quotes and spaces."""
        self.raw += [""] * (count - len(self.raw))

    def __str__(self) -> str:
        return self._delimiter.join(self.raw)

    def set(self, index: int, text: str) -> None:
        """Puts a text into a cell. It is quoted if it has to be, or if the cell was."""
        old = self.raw[index].lstrip(" ")
        if old.startswith('"') or any(one in text for one in (self._delimiter, '"', "\r", "\n")):
            text = '"{}"'.format(text.replace('"', '""'))
        self.raw[index] = self.raw[index][: len(self.raw[index]) - len(old)] + text


@cache
def _cell(delimiter: str) -> re.Pattern[str]:
    """Makes the pattern of a cell and the delimiter after it. Group 1 is the cell."""
    end = re.escape(delimiter)
    return re.compile(rf'((?: *"(?:[^"]|"")*+")?[^{end}]*){end}')
