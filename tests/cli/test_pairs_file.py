import numpy as np
import pytest

from boxscore import AnnotationError
from boxscore.cli.pairs_file import read_pairs


@pytest.mark.parametrize(
    ("row", "first"),
    [
        ("1.5,2.5,3.5,4.5,5.5,6.5,7.5,8,", 1.5),
        ("1,5;2,5;3,5;4,5;5,5;6,5;7,5;8", 1.5),
        ("1,5\t2,5\t3,5\t4,5\t5,5\t6,5\t7,5\t8", 1.5),
        ("NaN,2.5,3.5,4.5,5.5,6.5,7.5,8", np.nan),
        (",2.5,3.5,4.5,5.5,6.5,7.5,8", np.nan),
    ],
)
@pytest.mark.parametrize("count", [1, 200])
def test_rows_without_a_header(row, first, count):
    lines, pred, target = read_pairs(f"{row}\n".encode() * count, "a.csv", "xyxy")
    assert lines.tolist() == list(range(1, count + 1))
    np.testing.assert_equal(pred, [[first, 2.5, 3.5, 4.5]] * count)
    np.testing.assert_equal(target, [[5.5, 6.5, 7.5, 8]] * count)


def test_a_first_row_without_a_prediction_is_no_title():
    lines, pred, _ = read_pairs(b",,,,1,2,3,4\n1,2,3,4,1,2,3,4", "a.csv", "xyxy")
    assert lines.tolist() == [1, 2]
    assert np.isnan(pred[0]).all()


def test_a_stray_cell_in_a_first_row_is_named():
    with pytest.raises(AnnotationError, match="line 1, column pred_x2: 'n/a' is not a number"):
        read_pairs(b"1,2,n/a,4,1,2,3,4\n1,2,3,4,1,2,3,4", "a.csv", "xyxy")
