"""Undoes a spreadsheet's notation for numbers, in the columns of a CSV file that are kept as text.

Otherwise the frame "1,000" would not be the frame 1000, nor the attribute "2,5" the value 2.5.
"""

import re
from collections.abc import Sequence

from boxscore.core.columns import Categorical
from boxscore.core.types import Indices
from boxscore.parsing.table import Columns, Table

_THOUSANDS = "'\u2019\u00a0\u202f "
"""The separators of thousands that can be nothing else."""
_WITHOUT_SEPARATORS = str.maketrans("", "", f".,{_THOUSANDS}")
_WITH_DECIMAL_POINT = str.maketrans(",", ".", f".{_THOUSANDS}")
_WHOLE = re.compile(rf"|-1|\d{{1,3}}|[1-9]\d{{0,2}}(?:[.,{_THOUSANDS}]\d{{3}})+")
"""Matches an empty cell, or a whole number in a column whose thousands are separated."""
_COMMA_NOTATION = re.compile(rf"-?(?:\d+|[1-9]\d{{0,2}}(?:[.{_THOUSANDS}]\d{{3}})+)(?:,\d+)?")
"""Matches a number such as 2,5 or 1.200."""
_POINT_NOTATION = re.compile(r"|-?\d+\.\d+")
"""Matches an empty cell, or a number such as 2.5."""
_DECIMALS = r"\d{0}(?!\d{{3}}\b)\d|\b0{0}\d"
"""With a mark filled in, this finds where that mark cannot be separating thousands."""


def whole_number_names(table: Columns, key: str) -> tuple[list[str], Indices]:
    """Reads a column of frames or track ids as names, without any separators of thousands."""
    texts, codes = table.names(key)
    if not isinstance(table, Table) or not all(map(_WHOLE.fullmatch, texts)):
        return texts, codes
    # 1.000, 2.000 and so on are small numbers that were written with three decimals.
    has_decimals = all(text.endswith((".000", ",000")) for text in texts if text)
    if has_decimals or (table.delimiter != ";" and "." in "".join(texts)):
        return texts, codes
    return [text.translate(_WITHOUT_SEPARATORS) for text in texts], codes


def attribute_values(table: Columns, key: str, box_keys: Sequence[str]) -> Categorical:
    """Reads a column of attributes. Numbers that have decimal commas are given decimal points.

    The columns `box_keys` show which mark the file uses, since "1,2" could also be two choices.
    """
    if not isinstance(table, Table):
        return Categorical(*table.values(key))
    values, codes = table.values(key)
    texts = list(map(str, values))
    are_numbers = all(
        _COMMA_NOTATION.fullmatch(one) or _POINT_NOTATION.fullmatch(one) for one in texts
    )
    if are_numbers and not all(map(str.isdecimal, texts)) and _has_commas(table, key, box_keys):
        values = [
            text.translate(_WITH_DECIMAL_POINT) if _COMMA_NOTATION.fullmatch(text) else text
            for text in texts
        ]
    return Categorical(values, codes)


def _has_commas(table: Table, key: str, box_keys: Sequence[str]) -> bool:
    """Tells whether the boxes have decimal commas, or a file with semicolons has them in `key`."""

    def shows(mark: str, keys: Sequence[str]) -> bool:
        """Tells whether a cell of these columns uses the mark for decimals."""
        cells = (table.columns[table.keys.index(one)] for one in keys)
        return any(
            mark in one and re.search(_DECIMALS.format(re.escape(mark)), one) for one in cells
        )

    # The commas in a single column of box lists only divide the numbers.
    if len(box_keys) > 1 and shows(",", box_keys):
        return True
    return table.delimiter == ";" and not shows(".", box_keys) and shows(",", [key])
