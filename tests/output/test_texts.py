"""Columns become the text that Python's own, slower, ways give."""

import csv
import json

import numpy as np
import pytest

from boxscore import AnnotationSet
from boxscore.core.cells import guard_formula
from boxscore.output.texts import number_texts, rounded_texts
from boxscore.qa.report import rows

EDGES = [0, 1, 100, 0.1 + 0.2, 1e-4, 9.9999999999999e-5, 5e-324, 99999999999.99999, 1e16, np.inf]
NAMES = ["=a", 'a,"b"', "x\ty;-z\r\n", "\udc80é", "null", "1.0,", "%s"]


def test_numbers_of_any_size():
    random = np.random.default_rng(0)
    values = np.append(EDGES, 10 ** random.uniform(-20, 20, 500))
    values = np.append(values, -values)
    assert number_texts(values) == list(map(repr, values.tolist()))
    assert rounded_texts(values) == [f"{one:.12g}" for one in values.tolist()]


def test_nulls_and_no_numbers():
    values = np.array([np.nan, 2, np.nan])
    assert number_texts(values, "null") == ["null", "2.0", "null"]
    assert rounded_texts(values) == ["", "2", ""]
    assert number_texts(values[:0]) == rounded_texts(values[:0]) == []


@pytest.fixture
def report(local, monkeypatch):
    monkeypatch.setattr(rows, "ROWS_AT_A_TIME", 3)
    boxes = [[0, 0, 10, 10]] * 5 + [[np.nan, 0, 1, 1], [0, 0, np.inf, 1]]
    sets = (
        AnnotationSet.from_arrays(NAMES, NAMES, np.add(boxes, shift), format="xyxy", ids=ids)
        for shift, ids in [(0, NAMES), (2, [2**63 - 1 - n for n in range(7)])]
    )
    return local.compare(*sets)


def test_json_holds_each_finding_whatever_its_values(report, tmp_path):
    report.write_findings(path := tmp_path / "a.json")
    assert len(report.findings) > 7
    assert json.loads(path.read_bytes()) == [one.as_dict() for one in report.findings]


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_spreadsheet_keeps_awkward_text_in_its_cell(report, tmp_path, name, delimiter):
    report.write_csv(path := tmp_path / name)
    with path.open(encoding="utf-8-sig", newline="") as file:
        written = list(csv.DictReader(file, delimiter=delimiter))
    assert [(row["image"], row["candidate_id"]) for row in written] == [
        (
            guard_formula(one.image).encode(errors="backslashreplace").decode(),
            str(one.candidate_id or ""),
        )
        for one in report.findings
    ]
