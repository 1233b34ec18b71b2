"""One `take` and one `concat` carry every column."""

from dataclasses import dataclass, fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxscore.core.columns import Categorical, as_list, encode_values
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable
from boxscore.qa.model.table import Table, optional

COUNT = 6
ROWS = np.arange(COUNT)
NAMES = encode_values(["a", None, 1, True, 1.0, "a"])


def full(kind):
    """Makes a table in which every column is present, whatever columns it comes to have."""
    special = {"geometry": Geometry(coordinates=ROWS[:, None] + [0.0, 0, 9, 9])}
    special |= {"name": list("uvwxyz"), "attributes": {"colour": NAMES}}
    return kind(
        **{
            one.name: special.get(one.name, NAMES if "Categorical" in str(one.type) else ROWS)
            for one in fields(kind)
        }
    )


def plain(column):
    if isinstance(column, Table | dict):
        columns = column.columns() if isinstance(column, Table) else column
        return list(zip(*(plain(one) for one in columns.values()), strict=True))
    return (
        list(map(repr, as_list(column)))
        if isinstance(column, Categorical)
        else np.asarray(column).tolist()
    )


@pytest.mark.parametrize("kind", [BoxTable, ImageTable])
@given(first=st.lists(st.integers(0, COUNT - 1)), second=st.lists(st.integers(0, COUNT - 1)))
def test_rows_that_are_taken_and_joined_keep_every_column(kind, first, second):
    table = full(kind)
    joined = kind.concat([table.take(np.array(rows, int)) for rows in (first, second)])
    assert plain(joined) == [plain(table)[row] for row in first + second]


@pytest.mark.parametrize("column", [{"ids": ROWS[1:]}, {"attributes": {"a": NAMES.take(ROWS[1:])}}])
def test_a_column_of_another_length_is_refused(column):
    with pytest.raises(ValueError, match="differ in length"):
        replace(full(BoxTable), **column)


def test_a_part_that_lacks_a_column_gets_missing_values():
    @dataclass(frozen=True, kw_only=True)
    class Example(Table):
        ids: np.ndarray
        weight: np.ndarray | None = optional(-1)
        name: Categorical | None = optional()

    first = Example(ids=np.array([7]), weight=np.array([5]))
    joined = Example.concat(
        [first, Example(ids=np.array(["x"], object), name=encode_values(["a"]))]
    )
    assert plain(joined) == [("7", 5, "None"), ("x", -1, "'a'")]


def test_a_layout_is_stated_and_checked():
    upright, rotated = (
        Geometry.of(np.array([[0.0, 0, 4, 2]]), "xywh"),
        np.array([[5.0, 5, 4, 2, 30]]),
    )
    joined = Geometry.concat([upright, Geometry.of(rotated, "cxcywhr")])
    assert (joined.box_format, joined.coordinates[0].tolist()) == ("cxcywhr", [2, 1, 4, 2, 0])
    with pytest.raises(ValueError, match="is not xyxy"):
        Geometry(coordinates=rotated)
