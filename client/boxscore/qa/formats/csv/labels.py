"""Reads the class and the confidence of each row, choosing among the columns that may hold them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.types import Floats, Indices, Mask
from boxscore.errors import AnnotationError
from boxscore.parsing.table import Columns
from boxscore.qa.formats.csv import header as roles
from boxscore.qa.formats.csv.header import Header
from boxscore.qa.model.classes import UNLABELLED, Classes
from boxscore.qa.model.columns import used_names

_SHAPE_NAME = re.compile("|rect(angle)?|b?box|bounding.?box|polygon", re.IGNORECASE)
"""Matches an empty cell or a kind of shape, such as "rectangle", which is not a class."""
_CLASS_NUMBER = re.compile("[0-9]{1,9}")
"""Matches a whole number that can be a class's number."""
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?|", re.IGNORECASE)
"""Matches an empty cell or any number."""


class Labels(NamedTuple):
    """The classes that a table gives its boxes."""

    key: str | None
    """The key of the column that holds the classes, if there is one."""
    texts: Sequence[str]
    """The distinct texts of that column."""
    classes: Classes
    label: Indices
    """Each box's index among the classes."""
    other_titles: list[str]
    """The titles of further columns that could be the class. The other set's names decide."""


def read_labels(table: Columns, header: Header, has_box: Mask) -> Labels:
    """Chooses the class column, takes it from the header, and reads each box's class.

    `has_box` marks the rows that hold a box. Call this after all other roles are taken, since any
    text column that is still unused may be the class.
    """
    excluded = header.matching(roles.NO_LABEL, roles.GROUP, *roles.IMAGE)
    titled = header.matching(roles.LABEL, roles.CLASS_ID, *roles.LIKE_LABEL)
    columns = {
        key: _names_of_boxes(table, key, has_box)
        for key in header.unused
        if key not in excluded
        and (header.unused.count(key) == 1 or re.fullmatch(roles.LABEL, key))
        and (key in titled or table.may_hold_text(key))
    }
    texts = {
        key: one for key, one in columns.items() if not all(map(_NUMBER.fullmatch, one.values))
    }
    texts = {
        key: one for key, one in texts.items() if not all(map(_SHAPE_NAME.fullmatch, one.values))
    }
    named, numbered, possible = (
        [key for key in header.matching(*patterns) if key in columns and any(columns[key].values)]
        for patterns in ([roles.LABEL], [roles.CLASS_ID], roles.LIKE_LABEL)
    )
    # Names are preferred to numbers. A column with a vague title is preferred to one with a clear
    # title only if it names that column's numbers one to one.
    clear = sorted(named, key=lambda key: key not in texts) + numbered
    vague = [key for key in possible if key in texts and key not in clear]
    if clear and clear[0] not in texts:
        vague = [key for key in vague if _is_one_to_one(columns[clear[0]], columns[key])]
        clear = vague[:1] + clear
    if not clear:
        clear = [key for key in vague if re.fullmatch(roles.LIKE_LABEL[0], key)] or vague
        clear = clear or [
            key
            for key in possible
            if key.endswith(("label", "class", "type"))
            and key not in texts
            and all(map(str.isdecimal, columns[key].values))
        ]
    key = next(iter(clear), None)
    others = [table.title(other) for other in texts if other != key]
    if key is None:
        classes = Classes(names=[UNLABELLED] if has_box.any() else [], has_labels=not has_box.any())
        return Labels(None, [], classes, np.zeros(has_box.sum(), np.int32), others)
    for other in clear[1:]:
        if not _determines(columns[key], columns[other]):
            raise AnnotationError(
                f"{table.source}: the columns {table.title(key)} and {table.title(other)} both "
                "look like the class, and disagree; remove one, or call it note"
            )
    # A second column of text, such as a coarser class, stays unused and becomes an attribute.
    header.unused = [
        one for one in header.unused if one != key and (one in texts or one not in clear)
    ]
    names, label = list(columns[key].values), columns[key].codes
    number_key = key if key in numbered else next(iter(numbered), None)
    classes = Classes(
        names=[name or UNLABELLED for name in names],
        ids=_class_numbers(columns[key], columns[number_key]) if number_key else None,
        id_kind="number",
        has_names=key not in numbered,
    )
    return Labels(key, names, classes, label, others)


def _class_numbers(names: Categorical, numbers: Categorical) -> list[int] | None:
    """Returns each class's number, if the column `numbers` gives each class one of its own."""
    if not _is_one_to_one(names, numbers) or not all(map(_CLASS_NUMBER.fullmatch, numbers.values)):
        return None
    code_of_class = np.empty(len(names.values), np.intp)
    code_of_class[names.codes] = numbers.codes
    return [int(numbers.values[code]) for code in code_of_class.tolist()]


def _names_of_boxes(table: Columns, key: str, has_box: Mask) -> Categorical:
    """Reads a column as names, on the rows that have a box."""
    texts, codes = table.names(key)
    return used_names(texts, codes[has_box])


def read_confidence(table: Columns, header: Header) -> tuple[Floats, str]:
    """Takes the confidence column from the header, and returns each row's confidence or NaN.

    The second result is a message if several columns could be the confidence and differ, else "".
    """
    clear = header.take_all(roles.CONFIDENCE)
    columns = {key: table.numbers(key, blank="nan")[:, 0] for key in clear}
    for key in [] if clear else header.matching(roles.LIKE_CONFIDENCE):
        with suppress(AnnotationError):  # A column called "problem" matches, but holds words.
            columns[key] = table.numbers(key, blank="nan")[:, 0]
            header.take(key)
    first, *rest = columns.values() or [np.full(len(table), np.nan)]
    if all(np.array_equal(first, other, equal_nan=True) for other in rest):
        return first, ""
    titles = " and ".join(map(table.title, columns))
    return first, f"the columns {titles} all look like the confidence; remove all but one"


def _determines(column: Categorical, other: Categorical) -> bool:
    """Tells whether rows with the same value in `column` always have the same value in `other`."""
    pairs = column.codes.astype(np.int64) << 32 | other.codes
    return len(np.unique(pairs)) == len(column.values)


def _is_one_to_one(column: Categorical, other: Categorical) -> bool:
    """Tells whether each value of one column always goes with its own value of the other."""
    return len(column.values) == len(other.values) and _determines(column, other)
