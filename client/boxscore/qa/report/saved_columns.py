"""Reads the columns of text in a file of findings or disputes, as a spreadsheet saves them."""

from collections.abc import Callable, Sequence

import numpy as np

from boxscore.core.columns import Categorical, encode_values, take_present
from boxscore.core.results import ABSENT
from boxscore.errors import AnnotationError
from boxscore.parsing.table import Table, column_key

DECISIONS = ("accept", "reject")
"""What a reviewer may decide. To accept a finding or a dispute is to say that it is real."""
RENAMED_FROM = "; the class was renamed from "
"""Ends a finding's `candidate_reading` with the set's own name for the class that it asks for."""


def text_column(table: Table, name: str) -> Categorical:
    """Returns a column's text. An empty cell has no value, and an absent column has none at all."""
    if column_key(name) not in table.keys:
        return Categorical([], np.full(len(table), ABSENT))
    values, codes = table.values(column_key(name))
    known, merged = encode_values([one or None for one in values])
    return Categorical(known, merged[codes])


def one_of(
    column: Categorical, field: str, choices: Sequence[str], place: Callable[[int], str]
) -> Categorical:
    """Returns a column in lower case, or raises for the first value that is not a choice.

    `field` is what the error calls the column, and `place` says where a row is in its file.
    """
    values, codes = column
    plain = [one.strip().lower() or None for one in values]
    for code, value in enumerate(plain):
        if value is not None and value not in choices:
            raise AnnotationError(
                f"{place(int((codes == code).argmax()))}: the {field} is "
                f"{values[code]!r:.40}; use one of {', '.join(choices)}"
            )
    known, merged = encode_values(plain)
    return Categorical(known, take_present(merged, codes, ABSENT))
