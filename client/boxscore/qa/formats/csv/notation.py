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
"""The template of a pattern that finds a mark where it cannot be separating thousands."""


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
    """Reads a column of attributes. Numbers that have decimal commas are given decimal points."""
    values, codes = table.values(key)
    if isinstance(table, Table) and has_decimal_commas(table, key, box_keys):
        values = [
            text.translate(_WITH_DECIMAL_POINT) if _COMMA_NOTATION.fullmatch(text) else text
            for text in map(str, values)
        ]
    return Categorical(values, codes)


def has_decimal_commas(table: Table, key: str, box_keys: Sequence[str]) -> bool:
    """Tells whether the column `key` holds numbers whose decimal mark is the comma.

    "1,2" could also be two choices, so the boxes in the columns `box_keys` must have decimal commas
    too. Boxes without any decimals will do in a file with semicolons.
    """

    def shows(mark: str, keys: Sequence[str]) -> bool:
        """Tells whether a cell of these columns uses the mark for decimals."""
        pattern = re.compile(_DECIMALS.format(re.escape(mark)))
        columns = (table.columns[table.keys.index(one)] for one in keys)
        return any(mark in column and pattern.search(column) for column in columns)

    # The commas in a single column of box lists only divide the numbers.
    has_commas = (len(box_keys) > 1 and shows(",", box_keys)) or (
        table.delimiter == ";" and shows(",", [key]) and not shows(".", box_keys)
    )
    return has_commas and all(
        _COMMA_NOTATION.fullmatch(text) or _POINT_NOTATION.fullmatch(text)
        for text in map(str, table.values(key)[0])
    )
