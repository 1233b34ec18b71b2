"""A file of findings that another program has saved gives the same result, or names its fault."""

import json

import pandas as pd
import pytest

import boxscore
from boxscore import AnnotationError
from tests.qa.scenes import SAMPLE

GOLD, DELIVERY = SAMPLE / "video/gold.xml", SAMPLE / "video/delivery.xml"


def test_ids_that_pandas_made_floats_are_the_same_ids(local, mend, tmp_path):
    clean, _ = mend(GOLD, DELIVERY)
    table = pd.read_csv(findings := tmp_path / "findings.csv")
    table.to_csv(findings, index=False)
    assert ",5.0," in findings.read_text()
    boxscore.apply(DELIVERY, findings, fixed := tmp_path / "again.xml", all=True)
    assert fixed.read_bytes() == clean.read_bytes()
    table[table.kind == "missing"].to_csv(findings, index=False)
    with pytest.raises(AnnotationError, match="that box is there already"):
        boxscore.apply(fixed, findings, tmp_path / "twice.xml", all=True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", "\ufeff\r\n", "f.csv is empty"),
        ("f.XLSX", b"PK\x03\x04\x9c", "f.XLSX is a workbook; save its sheet of findings as CSV"),
        ("f.json", "// reviewed\n[]", "line 1, column 1: broken JSON"),
        ("f.json", json.dumps([{}, {"iou": "n/a"}]), "finding 2: the iou is 'n/a'"),
        (
            "f.json",
            json.dumps([{}, {}, {"reference_box": [1, 2]}]),
            r"finding 3: the reference_box is \[1, 2\], and not a list of 4 numbers",
        ),
    ],
)
def test_a_fault_is_named_with_its_place(save, tmp_path, name, content, message):
    with pytest.raises(AnnotationError, match=message):
        boxscore.apply(DELIVERY, save(name, content), tmp_path / "fixed.xml")
