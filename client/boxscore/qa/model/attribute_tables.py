"""Makes columns of the attributes that readers collect, with no Python work for each box."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, islice, repeat
from types import NoneType
from typing import Any

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import Categorical, encode_values
from boxscore.core.limits import MAX_ATTRIBUTES
from boxscore.core.results import ABSENT
from boxscore.core.types import Indices

_PAST_THE_LIMIT = f"attributes past the first {MAX_ATTRIBUTES}"
"""What `unread` calls the values of the names for which there is no room."""
_SCALARS = str, int, float
_KEPT_TYPES = {*_SCALARS, bool, tuple, NoneType}


def columns_of_records(
    records: Sequence[dict[str, Any]], codes: Indices, unread: Counter[str]
) -> Attributes:
    """Makes a column for each attribute that has a value.

    Args:
        records: The distinct combinations of attributes that occur, each with values by name.
            Most boxes share theirs with many others, so a reader keeps each only once.
        codes: For each box or image, the index of its record.
        unread: Counts the values that cannot be kept: nested ones, and names past the limit.
    """
    uses = np.bincount(codes, minlength=len(records))
    if not uses.all():
        records = [one if used else {} for one, used in zip(records, uses.tolist(), strict=True)]
    names = iter(dict.fromkeys(chain.from_iterable(records)))
    columns = {}
    for name in islice(names, MAX_ATTRIBUTES):
        values = list(map(dict.get, records, repeat(name)))
        if not _KEPT_TYPES.issuperset(map(type, values)):
            flat = list(map(_flat_value, values))
            is_nested = [
                old is not None and new is None for old, new in zip(values, flat, strict=True)
            ]
            unread += Counter({f"attributes.{name}": int(uses[is_nested].sum())})
            values = flat
        distinct, of_record = encode_values(values)
        if distinct:
            columns[name] = Categorical(distinct, of_record.astype(_code_type(distinct))[codes])
    if surplus := set(names):
        unread[_PAST_THE_LIMIT] += int(uses @ [len(surplus.intersection(one)) for one in records])
    return columns


class TextAttributes:
    """Collects attributes whose values are text, name by name, keeping each distinct text once.

    Unlike records, this costs no more if an attribute has another value on every box.
    """

    def __init__(self) -> None:
        self.cells: list[str] = []
        """A name and then its text, for one attribute after another."""
        self.ends: list[int] = []
        """The index of a box and then the length of `cells` after its last attribute, for each box
        that has any. A reader appends to both lists, and calls `pack` now and then."""
        self._texts: dict[str, dict[str, int]] = {}
        self._batches: dict[str, list[tuple[Indices, Indices]]] = defaultdict(list)
        self._surplus = 0

    def pack(self) -> None:
        """Moves the `cells` into arrays, which take far less memory."""
        boxes, ends = np.array(self.ends, np.int32).reshape(-1, 2).T
        rows, texts = boxes.repeat(np.diff(ends, prepend=0) // 2), self.cells[1::2]
        for name, places in _places_by_name(self.cells[::2], len(boxes)):
            own = texts[places] if isinstance(places, slice) else [texts[at] for at in places]
            if name not in self._texts and len(self._texts) == MAX_ATTRIBUTES:
                self._surplus += len(own)
                continue
            code_of = self._texts.setdefault(name, defaultdict(count().__next__))
            codes = np.fromiter(map(code_of.__getitem__, own), np.int32, len(own))
            self._batches[name].append((rows[places].copy(), codes))
        self.cells.clear()
        self.ends.clear()

    def added_to(
        self,
        columns: Attributes,
        length: int,
        converter: Callable[[str], Callable[[str], object] | None],
        unread: Counter[str],
    ) -> Attributes:
        """Returns `columns`, which have `length` rows, and a further column for each name.

        `converter` takes a name, and returns the function that reads its texts, or None to keep
        them as they are. `unread` counts the values of the names past the limit.
        """
        self.pack()
        columns = dict(columns)
        for name, texts in self._texts.items():
            batches = self._batches.pop(name)
            if len(columns) == MAX_ATTRIBUTES:
                self._surplus += sum(len(rows) for rows, _ in batches)
                continue
            distinct = Categorical(list(texts), np.arange(len(texts)))
            if convert := converter(name):
                distinct = encode_values(list(map(convert, texts)))
            codes = np.full(length, ABSENT, _code_type(distinct.values))
            for rows, own in batches:
                codes[rows] = distinct.codes[own]
            columns[name] = Categorical(distinct.values, codes)
        if self._surplus:
            unread[_PAST_THE_LIMIT] += self._surplus
        return columns


def _places_by_name(names: list[str], boxes: int) -> Iterable[tuple[str, slice | list[int]]]:
    """Pairs each distinct name with its places in the list of the attributes of so many boxes."""
    period = len(names) // max(boxes, 1)
    # Usually every box has the same names in the same order, which is quick to confirm.
    if period and names[period:] == names[:-period] and len(set(names[:period])) == period:
        return [(name, slice(at, None, period)) for at, name in enumerate(names[:period])]
    places = defaultdict(list)
    for at, name in enumerate(names):
        places[name].append(at)
    return places.items()


def _flat_value(value: object) -> object:
    """Returns a list of plain values as a tuple, None for a nested value, and others unchanged."""
    if isinstance(value, list) and all(isinstance(item, _SCALARS) for item in value):
        return tuple(value)
    return value if isinstance(value, (*_SCALARS, tuple)) else None


def _code_type(values: Any) -> np.dtype[Any]:
    """Returns the smallest integer type that holds ABSENT and an index into the values."""
    return np.min_scalar_type(-len(values) - 1)
