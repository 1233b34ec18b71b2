"""Compares the attributes of matched boxes by what their values mean, whatever their spelling."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np

from boxscore.core.columns import Categorical, as_list, take_present
from boxscore.core.options import as_names
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first
from boxscore.core.types import Indices, Mask
from boxscore.core.wording import composed

Attributes: TypeAlias = dict[str, Categorical]
"""A column for each attribute. A value is text, a number, a flag, or a tuple of those."""
AttributeChoice: TypeAlias = tuple[str, ...] | None
"""The names of the attributes to compare, or None for all that both sides have."""

BOOKKEEPING = frozenset(
    {"z_order", "keyframe", "source", "outside", "group_id", "generated", "origin", "track_id"}
)
"""The attributes that a tool keeps for itself. They are compared only if they are asked for."""
CONFUSIONS = 5
"""How many of an attribute's commonest differences its score lists."""

_YES_AND_NO = {"true": 1, "yes": 1, "false": 0, "no": 0}
_NO_VALUE = ("", "__undefined__", "unspecified")
"""What tools write for a value that nobody chose. The last two are CVAT's and Pascal VOC's."""
_DIGITS = 6
"""How many digits of a fraction count. Six are what survives a file of 32-bit numbers."""
_EXACT_POWERS = np.array([float(10**exponent) for exponent in range(23)])
"""The powers of ten that a float holds exactly."""
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")
"""The pattern of text that is a number. A leading zero makes it a code, such as "007"."""


class ValueConfusion(NamedTuple):
    """Two values of an attribute that were mixed up, and how often. None is no value."""

    reference_value: str | None
    candidate_value: str | None
    boxes: int

    def __str__(self) -> str:
        wanted, given = (value or "no value" for value in self[:2])
        return f"{wanted} as {given} ({self.boxes:,})"


class AttributeScore(NamedTuple):
    """How far matched boxes agree in one attribute."""

    compared: int
    """How many matches were compared, which are those with a value in the reference."""
    agreed: int
    """How many of those have the same value in the candidate."""
    confusions: Sequence[ValueConfusion] = ()
    """The commonest differences, the most frequent first."""

    @property
    def accuracy(self) -> float | None:
        """The share of the compared matches that agree, or None if none was compared."""
        return self.agreed / self.compared if self.compared else None

    def as_dict(self) -> dict[str, Any]:
        """Returns the counts, the accuracy and the confusions, ready for JSON."""
        counts = {"compared": self.compared, "agreed": self.agreed, "accuracy": self.accuracy}
        return counts | {"confusions": [one._asdict() for one in self.confusions]}


class ComparedAttribute(NamedTuple):
    """One attribute of M matches."""

    reference: Categorical
    """The value of each match's reference box as text, where the two differ."""
    candidate: Categorical
    """The value of each match's candidate box as text, where the two differ."""
    is_compared: Mask
    """Whether each match counts in the attribute's score."""
    differs: Mask
    """Whether each match was compared, and has values that mean different things."""

    def take(self, rows: Indices | Mask) -> "ComparedAttribute":
        """Returns the attribute of the matches that an array of indices or a mask chooses."""
        values = self.reference.take(rows), self.candidate.take(rows)
        return ComparedAttribute(*values, self.is_compared[rows], self.differs[rows])

    def score(self) -> AttributeScore:
        """Counts the matches that were compared and that agree, and the commonest differences."""
        differs, stride = self.differs, len(self.candidate.values) + 1
        wanted, given = (one.codes[differs].astype(np.int64) + 1 for one in self[:2])
        pairs, boxes = np.unique(wanted * stride + given, return_counts=True)
        top = np.argsort(-boxes, kind="stable")[:CONFUSIONS]
        texts = (
            as_list(Categorical(side.values, codes - 1))
            for side, codes in zip(self[:2], np.divmod(pairs[top], stride), strict=True)
        )
        confusions = list(map(ValueConfusion, *texts, boxes[top].tolist()))
        compared = int(np.count_nonzero(self.is_compared))
        return AttributeScore(compared, compared - len(wanted), confusions)


def attribute_choice(names: str | Iterable[str] | None) -> AttributeChoice:
    """Reads the option `attributes`: a list of names, text such as "a,b", "none", or None."""
    if names is None:
        return None
    listed = as_names(names.split(",") if isinstance(names, str) else names, "attributes")
    chosen = tuple(sorted({name.strip() for name in listed} - {""}))
    return () if chosen == ("none",) else chosen


def chosen_attributes(attributes: Attributes, choice: AttributeChoice) -> dict[str, str]:
    """Returns the names of a side's attributes that are to be compared, by `attribute_key`."""
    names = {attribute_key(name): name for name in sorted(attributes, reverse=True)}
    keys = names.keys() - BOOKKEEPING if choice is None else set(map(attribute_key, choice))
    return {
        key: names[key]
        for key in sorted(keys & names.keys())
        if _has_values(attributes[names[key]])
    }


def attribute_key(name: str) -> str:
    """Returns the form of an attribute's name by which two sets are joined, which ignores case."""
    return composed(name).casefold()


def compare_attributes(
    matches: Indices, reference: Attributes, candidate: Attributes, choice: AttributeChoice
) -> dict[str, ComparedAttribute]:
    """Compares M×2 matches on each chosen attribute that both sides have.

    The result uses the reference's spelling of each name.
    """
    wanted, given = (chosen_attributes(side, choice) for side in (reference, candidate))
    return {
        name: _compare(reference[name], candidate[given[key]], matches)
        for key, name in wanted.items()
        if key in given
    }


def find_attribute(
    compared: Mapping[str, ComparedAttribute], name: str
) -> ComparedAttribute | None:
    """Returns the compared attribute with this name, in any case, or None if there is none."""
    return next(
        (compared[one] for one in compared if attribute_key(one) == attribute_key(name)), None
    )


def meaning_codes(columns: Sequence[Categorical]) -> list[Indices]:
    """Numbers the rows of several columns so that values which mean the same get one number.

    No is 0, yes is 1, and a row with no value is ABSENT. Some tools write a flag only where it is
    set, so in a column that holds nothing but yes, a row with no value means no.
    """
    number_of: dict[Hashable, int] = defaultdict(count(2).__next__, {None: ABSENT, 0: 0, 1: 1})
    numbered = []
    for column in columns:
        meanings = _meanings(list(column.values))
        numbers = np.fromiter(map(number_of.__getitem__, meanings), np.int32, len(meanings))
        codes = take_present(numbers, column.codes, ABSENT)
        is_yes, is_absent = codes == 1, codes == ABSENT
        is_ticked = is_yes.any() and (is_yes | is_absent).all()
        numbered.append(is_yes.astype(np.int32) if is_ticked else codes)
    return numbered


def without_blanks(column: Categorical) -> Categorical:
    """Takes the value from the rows whose value stands for none, such as "__undefined__"."""
    is_blank = np.array([one is None for one in _meanings(list(column.values))], bool)
    codes = np.where(take_present(is_blank, column.codes, False), ABSENT, column.codes)
    return Categorical(column.values, codes.astype(np.int32))


def as_text(value: object) -> str:
    """Spells an attribute's value for a format that holds only text."""
    if isinstance(value, tuple):
        return ", ".join(map(as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _compare(reference: Categorical, candidate: Categorical, matches: Indices) -> ComparedAttribute:
    """Compares one attribute of M×2 matches, given its column on each side."""
    sides = reference, candidate
    wanted, given = (
        codes[rows] for codes, rows in zip(meaning_codes(sides), matches.T, strict=True)
    )
    reference, candidate = reference.take(matches[:, 0]), candidate.take(matches[:, 1])
    is_compared = (wanted != ABSENT) & ((reference.codes != ABSENT) | (candidate.codes != ABSENT))
    differs = is_compared & (wanted != given)
    texts = _as_texts(reference, differs), _as_texts(candidate, differs)
    return ComparedAttribute(*texts, is_compared, differs)


def _has_values(column: Categorical) -> bool:
    """Tells whether a column holds more than the `pose` that tools put in every VOC file."""
    used = np.flatnonzero(np.bincount(column.codes.astype(np.intp) + 1)[1:])
    return any(str(column.values[code]).casefold() != "unspecified" for code in used.tolist())


def _as_texts(column: Categorical, is_wanted: Mask) -> Categorical:
    """Spells the wanted rows' values, sorted so that the order of the boxes plays no part."""
    rows = np.flatnonzero(is_wanted & (column.codes != ABSENT))
    used, place = np.unique(column.codes[rows], return_inverse=True)
    texts = np.array(_spelled(list(map(column.values.__getitem__, used.tolist()))), object)
    order = np.array(sorted(range(len(texts)), key=texts.tolist().__getitem__), np.intp)
    is_new, sorted_codes = is_first(texts[order]), np.empty(len(texts), np.int32)
    sorted_codes[order] = is_new.cumsum() - 1
    codes = np.full(len(is_wanted), ABSENT, np.int32)
    codes[rows] = sorted_codes[place]
    return Categorical(texts[order[is_new]].tolist(), codes)


def _spelled(values: Sequence[Any]) -> Sequence[str]:
    """Returns `as_text` of each value."""
    return values if set(map(type, values)) == {str} else list(map(as_text, values))


def _meanings(values: Sequence[Any]) -> Sequence[Hashable]:
    """Returns what each value means: a number, text in lower case, a set of those, or None.

    An attribute may have another value on every box, so no Python function is called for each.
    """
    kinds = set(map(type, values))
    number_kinds = {kind for kind in kinds if issubclass(kind, int | float)}
    if number_kinds == kinds:
        return _number_meanings(values)
    if not number_kinds:
        return _text_meanings(_spelled(values))
    numbers = iter(_meanings([one for one in values if type(one) in number_kinds]))
    texts = iter(_meanings([one for one in values if type(one) not in number_kinds]))
    return [next(numbers if type(one) in number_kinds else texts) for one in values]


def _text_meanings(values: Sequence[str]) -> list[Hashable]:
    """Returns what each text means. A no-break space is a space, and a wide letter a plain one."""
    texts = list(map(str.casefold, map(str.strip, map(partial(normalize, "NFKC"), values))))
    meaning_of: dict[str, Hashable] = dict.fromkeys(_NO_VALUE) | _YES_AND_NO
    if numerals := list(filter(_NUMBER.fullmatch, texts)):
        numbers = [float(one) if "." in one else int(one) for one in numerals]
        meaning_of.update(zip(numerals, _number_meanings(numbers), strict=True))
    if lists := [one for one in texts if ", " in one]:  # These are several choices, in any order.
        choices = list(set(", ".join(lists).split(", ")))
        of_choice = dict(zip(choices, _text_meanings(choices), strict=True))
        meaning_of.update({one: frozenset(map(of_choice.get, one.split(", "))) for one in lists})
    return list(map(meaning_of.get, texts, texts))


@np.errstate(invalid="ignore", over="ignore")
def _number_meanings(numbers: Sequence[float]) -> Sequence[Hashable]:
    """Keeps whole numbers, rounds the others to `_DIGITS` digits, and gives None for NaN."""
    floats = np.array([one if isinstance(one, float) else 0.0 for one in numbers])
    if not len(rows := np.flatnonzero(floats != floats.round())):
        return numbers
    floats = floats[rows]
    decimals = _DIGITS - 1 - np.floor(np.log10(np.abs(floats)))
    scale = _EXACT_POWERS.take(decimals.astype(np.intp), mode="clip")
    digits = (floats * scale).round()
    meanings = np.array(numbers, object)
    meanings[rows] = digits / scale
    # That arithmetic can be wrong for a huge or tiny number, and for one that is halfway.
    is_exact = (decimals >= 0) & (decimals < len(_EXACT_POWERS))
    is_exact &= np.abs(floats * scale - digits) < 0.4999
    others = floats[~is_exact].tolist()
    meanings[rows[~is_exact]] = [float(f"{one:.{_DIGITS}g}") for one in others]
    meanings[rows[np.isnan(floats)]] = None
    return list(meanings.tolist())
