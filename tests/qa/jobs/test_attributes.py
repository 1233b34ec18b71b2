"""Matched boxes are compared on their attributes."""

import csv
import json

import numpy as np
import pytest

from boxscore import AnnotationSet, InvalidRequestError, Report, read
from tests.qa.scenes import run, scattered, set_of


def cars(count, **attributes):
    rows = [("a.jpg", "car", (20 * at, 0, 20 * at + 10, 10)) for at in range(count)]
    return set_of(rows, attributes=attributes, sizes={"a.jpg": (640, 480)})


def test_each_difference_is_a_finding_that_changes_no_total(client):
    gold = cars(4, colour=["red", "red", "blue", None], parked=[True, False, True, False])
    drawn = cars(4, colour=["green", "green", None, "red"], parked=[1, 0, 1, 1])
    rules = ["attributes.colour>=0.5", "car:attributes.parked>=0.75", "wrong_attribute<=4"]
    report = client.compare(gold, drawn, require=rules)
    assert (report.tp, report.fp, report.fn) == (4, 0, 0)
    assert [
        (one.attribute, one.reference_value, one.candidate_value) for one in report.findings
    ] == [
        ("colour", "red", "green"),
        ("colour", "red", "green"),
        ("colour", "blue", None),
        ("parked", "false", "1"),
    ]
    assert report.as_dict()["attributes"]["colour"] == {
        "compared": 3,
        "agreed": 0,
        "accuracy": 0,
        "confusions": [
            {"reference_value": "red", "candidate_value": "green", "boxes": 2},
            {"reference_value": "blue", "candidate_value": None, "boxes": 1},
        ],
    }
    assert [one[1:] for one in report.verdict.rules] == [(0, False), (0.75, True), (4, True)]


@pytest.mark.parametrize(
    ("wanted", "given", "is_same"),
    [
        (True, "1", True),
        ("False", 0, True),
        ("yes", 1.0, True),
        ("Red ", "red", True),
        ("é", "e\u0301", True),
        (3, "3.0", True),
        (0.3, float(np.float32(0.3)), True),
        (("a", "b"), "b, a", True),
        (("a",), "a", True),
        ("007", "7", False),
        ("12345678901", "12345678902", False),
        (0.3, 0.31, False),
        (("a", "b"), "a", False),
        ("red", "", False),
        (True, "no", False),
    ],
)
def test_values_are_equal_if_they_mean_the_same(local, wanted, given, is_same):
    gold, drawn = (np.array([None, "other"], object) for _ in range(2))
    gold[0], drawn[0] = wanted, given
    report = local.compare(cars(2, Kind=gold), cars(2, kind=drawn))
    assert report.attributes["Kind"][:2] == (2, 1 + is_same)


def test_a_flag_that_is_written_only_where_it_is_set_is_no_elsewhere(local):
    ticked, stated = cars(3, hidden=[True, None, None]), cars(3, hidden=[1, 0, 1])
    for sets in ((ticked, stated), (stated, ticked)):
        assert local.compare(*sets).attributes["hidden"][:2] == (3, 2)


def test_an_attribute_that_nobody_filled_in_is_one_that_the_set_lacks(local):
    posed, blank = cars(2, pose=["Left", "Rear"]), cars(2, pose=["Unspecified"] * 2)
    for sets in ((posed, blank), (blank, posed)):
        report = local.compare(*sets)
        assert (report.attributes, report.notes[0][-5:]) == ({}, "pose.")


def test_the_choice_of_attributes_and_the_note_on_the_rest(local):
    gold = cars(1, colour=["red"], size=["s"], z_order=[1], doors=[2])
    drawn = cars(1, colour=["blue"], size=["l"], z_order=[2], seats=[4])
    report = local.compare(gold, drawn, require="attributes.doors>=0")
    assert list(report.attributes) == ["colour", "size"]
    assert [note.rpartition(": ")[2] for note in report.notes] == ["doors.", "seats."]
    assert not report.verdict
    assert list(local.compare(gold, drawn, attributes="size, z_order").attributes) == [
        "size",
        "z_order",
    ]
    assert not local.compare(gold, drawn, attributes="none").findings
    for keywords in ({"attributes": ["color"]}, {"require": "attributes.color>=1"}):
        with pytest.raises(InvalidRequestError, match="did you mean 'colour'"):
            local.compare(gold, drawn, **keywords)


def test_a_rule_may_name_an_attribute_with_a_colon_or_a_space(local):
    boxes = cars(1, **{"light: état": ["on"]})
    rules = ["attributes.light: état >= 1", "car:attributes.light: état>=1"]
    assert local.compare(boxes, boxes, require=rules).verdict.passed


@pytest.mark.parametrize("format", ["coco", "cvat", "voc", "csv", "parquet", "label-studio"])
def test_attributes_are_compared_across_formats(local, tmp_path, format):
    values = {"colour": ["red", "blue", "red"], "parked": [True, False, False]}
    name = {"coco": "a.json", "cvat": "a.xml", "label-studio": "a.json"}.get(format, f"a.{format}")
    cars(3, **values | {"parked": [True, False, True]}).write(tmp_path / name, format)
    report = local.compare(cars(3, **values), read(tmp_path / name))
    assert [(one.attribute, one.reference_id) for one in report.findings] == [("parked", 2)]


def test_each_annotator_gets_their_own_accuracy(local):
    rows = [(name, "car", (0, 0, 9, 9)) for name in "aab"]
    gold = set_of(rows[1:], attributes={"colour": ["red", "red"]})
    team = set_of(rows, attributes={"colour": ["red", "blue", "red"]}, annotators=["x", "y", "y"])
    report = local.compare(
        gold, team, by="annotator", require="annotators.y.attributes.colour.accuracy>=0.9"
    )
    cards = {
        one.name: (one.attributes["colour"].accuracy, one.typical) for one in report.annotators
    }
    assert cards == {"x": (1, None), "y": (0.5, "gets attributes wrong")}
    assert report.verdict.rules[0][1:] == (0.5, False)


def test_neither_the_order_of_boxes_nor_a_split_into_parts_changes_anything(local):
    images, labels, boxes = scattered()
    random = np.random.default_rng(0)
    sides = [{name: random.choice(list("xyz"), len(boxes)) for name in "ab"} for _ in range(2)]

    def compared(rows):
        columns = images[rows], labels[rows], boxes[rows]
        return local.compare(
            *(
                AnnotationSet.from_arrays(
                    *columns,
                    format="xyxy",
                    ids=rows,
                    attributes={name: one[rows] for name, one in side.items()},
                )
                for side in sides
            )
        )

    whole = compared(np.arange(len(boxes)))
    assert whole.counts["wrong_attribute"] == sum(
        (sides[0][one] != sides[1][one]).sum() for one in "ab"
    )
    assert compared(random.permutation(len(boxes))) == whole
    assert Report.combine([compared(np.flatnonzero(images % 2 == at)) for at in (0, 1)]) == whole


def test_the_command_shows_them_and_every_file_has_them(tmp_path):
    paths = tmp_path / "gold.json", tmp_path / "drawn.json"
    for path, colour in zip(paths, ("red", "=1+1"), strict=True):
        cars(1, colour=[colour]).write(path)
    text = run("compare", *paths, "--findings", tmp_path / "f.csv").stdout
    assert "red as =1+1 (1)" in text
    [row] = csv.DictReader((tmp_path / "f.csv").read_text("utf-8-sig").splitlines())
    assert (row["attribute"], row["reference_value"], row["candidate_value"]) == (
        "colour",
        "red",
        "'=1+1",
    )
    run("compare", *paths, "--findings", tmp_path / "f.xml", "--findings-as", "cvat")
    assert "set colour of this car to red" in (tmp_path / "f.xml").read_text()
    assert (
        json.loads(run("compare", *paths, "--attributes", "none", "--json").stdout)["attributes"]
        == {}
    )
