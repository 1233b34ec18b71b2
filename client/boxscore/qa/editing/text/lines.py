"""Replaces, removes and inserts whole lines of a text file."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial

_LINE_END = re.compile(r"\r\n?|\n")
_BOM = "\ufeff"
_split_lines = partial(str.splitlines, keepends=True)


class Lines:
    """The lines of a UTF-8 file, which keep their numbers from 1 while they are edited."""

    def __init__(
        self,
        data: bytes,
        split: Callable[[str], list[str]] = _split_lines,
        line_end: str = "\n",
    ) -> None:
        """Splits a file's content. `split` must find the same lines as the format's reader.

        `line_end` is for a file that has none yet.
        """
        text = data.decode()
        self._bom = _BOM if text.startswith(_BOM) else ""
        found = _LINE_END.search(text)
        self.line_end = found[0] if found else line_end
        """What ends the file's first line, and so every new one."""
        self._lines = split(text.removeprefix(_BOM))
        self._lacks_last_end = bool(self._lines) and not text.endswith(("\n", "\r"))
        if self._lacks_last_end:
            self._lines[-1] += self.line_end
        self._inserted: dict[int, list[str]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._lines)

    def text(self, first: int, last: int | None = None) -> str:
        """Returns a line, or all from `first` to `last`, without the final line end."""
        return "".join(self._lines[first - 1 : last or first]).rstrip("\r\n")

    def replace(self, text: str | None, first: int, last: int | None = None) -> None:
        """Puts a text in the place of a line, or of several. None removes them."""
        last = last or first
        old = self._lines[last - 1]
        self._lines[first - 1 : last] = [""] * (last - first + 1)
        if text is not None:
            self._lines[last - 1] = text + old[len(old.rstrip("\r\n")) :]

    def insert(self, text: str, after: int) -> None:
        """Adds a line after the one with this number, or at the start if that is 0."""
        self._inserted[after].append(text + self.line_end)

    def encoded(self) -> bytes:
        """Returns the content of the edited file."""
        lines = [self._bom, *self._lines]
        for after, new in self._inserted.items():
            lines[after] += "".join(new)
        text = "".join(lines)
        return (text.removesuffix(self.line_end) if self._lacks_last_end else text).encode()
