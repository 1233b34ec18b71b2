"""Decodes COCO's lists of objects quickly, without overlooking the keys that tools add."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Raw, Struct

from boxscore.core.types import Indices

MAX_EXTRA_KEYS = 32
"""How many extra keys are decoded. Any further ones are only counted, which is slower."""

_UNKNOWN_KEY = re.compile(r"Object contains unknown field `([\w .:-]{1,64})` - at `\$\[\d+\]`")
"""Matches msgspec's error for an unexpected key. Group 1 is the key."""
_KEY_OF_ERROR = re.compile(r" - at `\$\[\d+\]\.([\w .:-]+)[^`]*`$")
"""Matches the end of msgspec's error for a value of another type. Group 1 is its key."""
_EMPTY = (b"null", b'""', b"[]", b"{}", b"[ ]", b"{ }")
"""The JSON texts that count as no value."""
_ANY_OBJECTS = msgspec.json.Decoder(list[dict[str, Raw]])
"""Decodes a JSON list of objects with any keys, leaving their values undecoded."""


class ExtraKey(NamedTuple):
    """The undecoded JSON that each object of a list has under one key."""

    rows: Sequence[Struct]
    """The decoded objects."""
    field: str
    """The name of their field that holds the key's JSON."""
    lengths: Indices
    """The length in bytes of each object's JSON, which is 0 if it lacks the key."""

    def values(self) -> Iterator[Raw]:
        """Yields the JSON of each object's value."""
        return map(attrgetter(self.field), self.rows)

    def count_present(self) -> int:
        """Counts the values that say something, and so not null, "", [] or {}."""
        if self.lengths.min(initial=sys.maxsize) > len(b"null"):
            return len(self.lengths)
        is_short = (self.lengths > 1) & (self.lengths <= len(b"null"))
        present = int(np.count_nonzero(self.lengths))
        short = b"".join(self.values() if is_short.all() else compress(self.values(), is_short))
        return present - sum(short.count(empty) for empty in _EMPTY if empty[:1] in short)

    def decoded(self) -> list[Any]:
        """Returns each object's value, or None if it lacks the key."""
        return [msgspec.json.decode(one) if len(one) else None for one in self.values()]


class ObjectDecoder:
    """Decodes JSON lists of objects into structs, and keeps the JSON of every other key.

    It learns the extra keys as it meets them, so a file that has none pays nothing for them. A
    key that has only held [] so far, as `segmentation` often does, costs little more.
    """

    def __init__(self, *structs: type[Struct]) -> None:
        """Takes the structs to try in order, which must all declare the same keys.

        All but the last are decoded without the optional fields that no object has had so far,
        which saves a tenth of the time. Such objects are not instances of their struct.
        """
        self._structs = structs
        self._used_keys: tuple[str, ...] = ()
        """The structs' optional keys that some object has had."""
        self._extra_keys: tuple[str, ...] = ()
        self._filled_keys: tuple[str, ...] = ()
        """The extra keys that have had a value other than []."""
        self.surplus: Counter[str] = Counter()
        """How many objects had each key that was not decoded at all."""

    def decode(self, array: bytes | Raw, skip: int = 0) -> tuple[list[Any], dict[str, ExtraKey]]:
        """Returns the objects as the first struct that fits, leaving out `skip`, and their extras.

        Raises ValueError unless `array` is a whole list of objects that fit the last struct.
        """
        struct, is_last = self._structs[skip], skip + 1 == len(self._structs)
        struct = struct if is_last else _narrowed(struct, self._used_keys)
        try:
            rows = _decoder(struct, self._extra_keys, self._filled_keys).decode(array)
        except msgspec.ValidationError as error:
            found = _KEY_OF_ERROR.search(str(error))
            if found and found[1] in self._extra_keys and found[1] not in self._filled_keys:
                self._filled_keys += (found[1],)
                return self.decode(array, skip)
            if "unknown field" not in str(error):
                if is_last:
                    raise
                return self.decode(array, skip + 1)
            found = _UNKNOWN_KEY.fullmatch(str(error))
            if found and found[1] in self._structs[0].__struct_fields__:
                self._used_keys += (found[1],)
                return self.decode(array, skip)
            if found and len(self._extra_keys) < MAX_EXTRA_KEYS:
                self._extra_keys += (found[1],)
                return self.decode(array, skip)
            return self.decode(self._without_surplus(array), skip)
        return rows, {key: _extra(rows, self._extra_keys.index(key)) for key in self._filled_keys}

    def _without_surplus(self, array: bytes | Raw) -> bytes:
        """Removes and counts the keys that are past the limit, or cannot be a struct's."""
        known = {*self._structs[0].__struct_fields__, *self._extra_keys}
        has_room = len(self._extra_keys) < MAX_EXTRA_KEYS
        objects = _ANY_OBJECTS.decode(array)
        for one in objects:
            for key in one.keys() - known:
                if not (has_room and re.fullmatch(r"[\w .:-]{1,64}", key)):
                    self.surplus[key] += 1
                    del one[key]
        return msgspec.json.encode(objects)


@lru_cache(maxsize=128)
def _narrowed(struct: type[Struct], optional_keys: tuple[str, ...]) -> type[Struct]:
    """Makes a struct with the required fields of another, and only these of its optional ones."""
    fields = {one.name: one for one in msgspec.structs.fields(struct)}
    kept = [one for one in fields.values() if one.required] + [fields[key] for key in optional_keys]
    return msgspec.defstruct(
        struct.__name__, [(one.name, one.type, one.default) for one in kept], gc=False
    )


@lru_cache(maxsize=128)
def _decoder(
    struct: type[Struct], extra_keys: tuple[str, ...], filled_keys: tuple[str, ...]
) -> msgspec.json.Decoder[Any]:
    """Makes a decoder of lists of the struct, with a field added for each extra key."""
    names = {f"extra_{at}": key for at, key in enumerate(extra_keys)}
    extended: Any = msgspec.defstruct(
        struct.__name__,
        [
            (name, Raw, Raw()) if key in filled_keys else (name, tuple[()], ())
            for name, key in names.items()
        ],
        bases=(struct,),
        rename=names,
        forbid_unknown_fields=True,
    )
    return msgspec.json.Decoder(list[extended], strict=False)


def _extra(rows: Sequence[Struct], at: int) -> ExtraKey:
    """Collects the values of the extra key with the index `at` from decoded structs."""
    values = map(attrgetter(field := f"extra_{at}"), rows)
    return ExtraKey(rows, field, np.fromiter(map(len, values), np.int64, len(rows)))
