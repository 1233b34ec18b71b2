"""Spells the value of an attribute in the way, and with the type, that a set already uses."""

from collections.abc import Iterable

import numpy as np

from boxscore.core.attributes import meaning_codes
from boxscore.core.columns import Categorical
from boxscore.core.results import ABSENT
from boxscore.qa.editing.requests import as_number
from boxscore.qa.editing.text.splices import text_like

_NO, _YES = 0, 1
"""The numbers that `meaning_codes` gives to no and to yes."""


class Values:
    """One attribute of a set, and the values that findings name for it."""

    def __init__(self, column: Categorical, texts: Iterable[str | None]) -> None:
        self._column, self._types = column, set(map(type, column.values))
        self._is_numeric = bool(column.values) and all(
            type(one) is not bool and as_number(str(one)) is not None for one in column.values
        )
        given = list(dict.fromkeys(filter(None, texts)))
        # A spreadsheet may have written a decimal comma.
        self._plain = {one: one.replace(",", ".") if self._is_numeric else one for one in given}
        # The added "no" keeps a list with only yes in it from giving a meaning to no value.
        lists = [*column.values, "no"], [*self._plain.values(), "no"]
        own, named = meaning_codes([Categorical(one, np.arange(len(one))) for one in lists])
        self._own: list[int] = [*own[:-1].tolist(), ABSENT]
        self._named: dict[str | None, int] = dict(zip(given, named.tolist(), strict=False))
        self._spellings = dict(zip(self._own[-2::-1], column.values[::-1], strict=True))
        uses = np.bincount(column.codes.astype(int) + 1, minlength=len(self._own))
        used = {self._own[at - 1] for at in np.flatnonzero(uses).tolist()}
        self._is_set_only = used == {_YES, ABSENT}
        """Whether this is a flag that the set writes only where it is on."""
        self._is_flag = used - {ABSENT} <= {_NO, _YES}

    def has(self, row: int, text: str | None) -> bool:
        """Tells whether the value of a box means the same as a finding's text."""
        own, named = self._own[self._column.codes[row]], self._named.get(text, ABSENT)
        return own == named or (self._is_set_only and {own, named} == {ABSENT, _NO})

    def is_unchosen(self, text: str | None) -> bool:
        """Tells whether a text is what a tool writes for no value, such as "Unspecified"."""
        return text is not None and self._named[text] == ABSENT

    def may_have(self, row: int, text: str | None) -> bool:
        """Tells whether a box has this value, or a number that a spreadsheet may have rounded."""
        return self.has(row, text) or (self._is_numeric and not self._is_flag and text is not None)

    def spelled(self, text: str | None) -> object:
        """Returns the set's own value for a finding's text. None leaves the value out."""
        meaning = _NO if text is None else self._named[text]
        if meaning == _NO and self._is_set_only:
            return None
        if meaning in self._spellings:
            return self._spellings[meaning]
        if meaning in (_NO, _YES) and (self._is_flag or bool in self._types):
            example = next(iter(self._column.values), True)
            if isinstance(example, str):
                return text_like(bool(meaning), example)
            return bool(meaning) if bool in self._types else type(example)(meaning)
        if text is None:
            return None
        text = self._plain[text]
        if self._types & {int, float} and (number := as_number(text)) is not None:
            return int(number) if number.is_integer() and int in self._types else number
        return tuple(text.split(", ")) if tuple in self._types and ", " in text else text
