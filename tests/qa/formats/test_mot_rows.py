"""The fast path for plain MOT files, against NumPy's parser."""

import io

import numpy as np
import pytest

from boxscore.qa.formats.mot import rows


@pytest.mark.parametrize("number", ["%d", "%.2f", "%.17g", "%.18e", " %r"])
@pytest.mark.parametrize(("line_end", "ends_with_one"), [("\n", True), ("\r\n", False)])
def test_plain_rows_are_what_numpy_reads(number, line_end, ends_with_one):
    table = np.random.default_rng(0).normal(0, 900, (3000, 7)).tolist()
    lines = [",".join(number % value for value in row) for row in table]
    data = (line_end.join(lines) + line_end * ends_with_one).encode()
    expected = np.loadtxt(io.BytesIO(data), delimiter=",")
    np.testing.assert_array_equal(rows._plain_table(data), expected)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1,2,3,4,5\n",
        "1,2,3,4,5,6\n\n1,2,3,4,5,6\n",
        "1,2,3,4,5,6,7\n1,2,3,4,5,6\n1,2,3,4,5,6,7,8\n",
        f"1,2,3,4,5,6,7\n1,2,3,4,5,6\n{rows._ROW_END},2,3,4,5,6,7,8\n",
        "1,2,3,4,5,nan\n",
        "1,2,3,4,5,1e999\n",
        '1,2,3,4,5,"6"\n',
        "1,2,3,4,5,true\n",
    ],
)
def test_any_other_file_is_left_to_the_careful_reader(text):
    assert rows._plain_table(text.encode()) is None
