"""Edits a JSON document in place. Only the objects and lists that an edit enters are parsed."""

import codecs
import json
import re
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Raw

from boxscore.errors import AnnotationError
from boxscore.qa.editing.text.splices import spliced

_KEY = re.compile(rb'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
"""Matches what comes before the value of an object's member. Group 1 is the key."""
_INDENT = re.compile(rb"(\r?\n)([ \t]*)")
"""Matches a line end and the indentation after it, as two groups."""
_HEAD_BYTES = 1 << 16
"""How much of the start of a file is searched for its indentation."""
_MEMBERS, _ITEMS = msgspec.json.Decoder(dict[str, Raw]), msgspec.json.Decoder(list[Raw])


class JsonText:
    """A JSON file and the edits that have been made to it."""

    def __init__(self, data: bytes, source: str) -> None:
        self.data, self.source = data, source
        # msgspec refuses the NaN that models write. These stand-ins keep every offset.
        self.strict = data.replace(b"NaN", b"1e0").replace(b"Infinity", b"1.000000")
        """The content as valid JSON, which is only used to find where values end."""
        self.edited: list[Node] = []
        """The values that have an edit of their own."""
        start = len(data) - len(data.removeprefix(codecs.BOM_UTF8).lstrip())
        self.root = Node(self, start, len(data.rstrip()))
        indent = _INDENT.search(data, start, min(self.root.end, start + _HEAD_BYTES))
        self._line_end, self._indent = indent.groups() if indent else (b"\n", b"")
        self.colon = b":" if re.match(rb"[^:]*:[^ ]", data) else b": "
        """What stands between a key and its value."""
        self._is_ascii = data.isascii()

    def spell(self, value: object, margin: bytes | None = None) -> bytes:
        """Writes a value in the file's style: on one line, or on several after a `margin`."""
        colon = self.colon.decode()
        text = json.dumps(
            value,
            ensure_ascii=self._is_ascii,
            indent=None if margin is None else self._indent.decode(),
            separators=("," + colon[1:] * (margin is None), colon),
        )
        return text.encode(errors="backslashreplace").replace(
            b"\n", self._line_end + (margin or b"")
        )

    def encoded(self) -> bytes:
        """Returns the content of the edited file."""
        return spliced(self.data, [one for node in self.edited for one in node.splices()])


class Node:
    """One value of a document. A member of an object is found by its key, an item by its index."""

    def __init__(self, document: JsonText, start: int, end: int) -> None:
        self._document, self.start, self.end = document, start, end
        self._children: dict[int, Node] = {}
        self._replacement: bytes | None = None
        self._removed: set[int] = set()
        self._added: list[tuple[str | None, object]] = []
        self._is_edited = False

    @property
    def value(self) -> Any:
        """The value as Python objects, as it was before any edit."""
        return json.loads(self._document.data[self.start : self.end])

    @property
    def is_list(self) -> bool:
        """Whether the value is a list."""
        return self._document.data.startswith(b"[", self.start)

    @property
    def is_object(self) -> bool:
        """Whether the value is an object."""
        return self._document.data.startswith(b"{", self.start)

    @property
    def count(self) -> int:
        """How many items or members the value had before any edit."""
        return len(self._layout[1])

    def __contains__(self, key: str) -> bool:
        return key in self._layout[0]

    def __getitem__(self, key: str | int) -> "Node":
        index = self._layout[0][key] if isinstance(key, str) else key
        if index not in self._children:
            self._children[index] = Node(self._document, *self._layout[1][index][1:])
        return self._children[index]

    def get(self, key: str) -> Any:
        """Returns the value of an object's member as Python objects, or None if it has none."""
        return self[key].value if key in self else None

    def set(self, key: str | int, value: object) -> None:
        """Gives an item or a member a value, unless it has it. A new member comes last."""
        if isinstance(key, str) and key not in self:
            self._edit()._added.append((key, value))
            return
        child = self[key]
        old = child.value
        if isinstance(value, list) and isinstance(old, list) and len(old) == len(value):
            for index, item in enumerate(value):  # The list keeps its line breaks.
                child.set(index, item)
        elif old != value:
            if type(old) is float and type(value) is int:
                value = float(value)
            child._edit()._replacement = self._document.spell(value)

    def append(self, value: object) -> None:
        """Adds an item to the end of a list."""
        self._edit()._added.append((None, value))

    def extend(self, key: str, values: list[Any]) -> None:
        """Adds items to the list under an object's key, which may be absent or null."""
        if key in self and self[key].is_list:
            for value in values:
                self[key].append(value)
        elif values:
            self.set(key, values)

    def remove(self, key: str | int) -> None:
        """Removes an item or a member. The others keep their indices."""
        self._edit()._removed.add(self._layout[0][key] if isinstance(key, str) else key)

    def splices(self) -> list[tuple[int, int, bytes]]:
        """Returns the spans of the file that this value's own edits replace, with their texts."""
        if self._replacement is not None:
            return [(self.start, self.end, self._replacement)]
        spans, count = self._layout[1], self.count
        kept = count
        while kept - 1 in self._removed:
            kept -= 1
        splices = [(spans[at][0], spans[at + 1][0], b"") for at in self._removed if at < kept]
        added, separator = self._added_texts()
        if kept:
            tail = b"".join(separator + text for text in added)
            return [*splices, (spans[kept - 1][2], spans[-1][2], tail)]
        if count and added:
            return [(spans[0][0], spans[-1][2], separator.join(added))]
        return [(self.start + 1, self.end - 1, separator.join(added))]

    def _added_texts(self) -> tuple[list[bytes], bytes]:
        """Returns the new items or members, and what separates two, laid out like the old ones."""
        document, spans = self._document, self._layout[1]
        data, separator, margin = document.data, b"," + document.colon[1:], None
        if len(spans) > 1:
            separator = data[spans[-2][2] : spans[-1][0]]
        elif spans and b"\n" in (lead := data[self.start + 1 : spans[0][0]]):
            separator = b"," + lead
        if (indent := _INDENT.search(separator)) and b"\n" in data[spans[-1][0] : spans[-1][2]]:
            margin = indent[2]
        return [
            (b"" if key is None else document.spell(key) + document.colon)
            + document.spell(value, margin)
            for key, value in self._added
        ], separator

    def _edit(self) -> "Node":
        """Tells the document that this value has an edit, and returns the value."""
        if not self._is_edited:
            self._is_edited = True
            self._document.edited.append(self)
        return self

    @cached_property
    def _layout(self) -> tuple[dict[str, int], list[tuple[int, int, int]]]:
        """The index of each key, and where each entry starts, its value starts, and it ends."""
        document, position = self._document, self.start
        strict = document.strict
        text = memoryview(strict)[self.start : self.end]
        keys: dict[str, int] = {}
        spans = []
        if self.is_list:
            position += 1
            for item in _ITEMS.decode(text):
                start = strict.find(memoryview(item)[:1], position)
                position = start + len(item)
                spans.append((start, start, position))
        elif self.is_object:
            for member in _MEMBERS.decode(text).values():
                key = _KEY.match(document.data, position)
                if not key or not strict.startswith(member, key.end()):
                    raise self._repeated_key(position)
                position = key.end() + len(member)
                keys[msgspec.json.decode(key[1])] = len(spans)
                spans.append((key.start(1), key.end(), position))
            if spans and document.data[position : self.end - 1].strip():
                raise self._repeated_key(position)
        return keys, spans

    def _repeated_key(self, position: int) -> AnnotationError:
        """Makes the error for an object that has a key twice, so that an edit could miss."""
        line = self._document.data.count(b"\n", 0, position) + 1
        return AnnotationError(
            f"{self._document.source}, line {line}: an object has the same key twice; remove one"
        )
