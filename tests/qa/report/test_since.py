"""Findings have lasting ids, and a later run says which were fixed."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import boxscore
from boxscore import AnnotationError
from boxscore.qa.report.saved_findings import read_findings
from tests.qa.editing.deliveries import rewrite
from tests.qa.scenes import SAMPLE, jittered, run, scattered, set_of

OLD = Path(__file__).with_name("saved")


def box(at, width=50):
    return (100 * at + 0.1, 0, 100 * at + width, 50)


GOLD = set_of([(name, "car", box(at)) for name in "ab" for at in range(4)])
FIRST = [
    ("a", "car", box(0, 30)),
    ("a", "bus", box(1)),
    ("a", "car", box(2)),
    ("a", "car", box(7)),
    ("a", "car", (0, 0, 0, np.nan)),
    *(("b", "car", box(at)) for at in range(3)),
]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_an_id_depends_only_on_the_two_boxes(local):
    image, label, boxes = scattered()
    gold, drawn = (
        list(zip(image, label, one, strict=True)) for one in (boxes, jittered(boxes, 0.15))
    )
    drawn += drawn[:3] * 2

    def ids(*sides, **options):
        found = local.compare(*map(set_of, sides), **options).findings
        return {one.id: (one.reference_box, one.candidate_box) for one in found}, len(found)

    whole, count = ids(gold, drawn)
    assert len(whole) == count > 100
    assert ids(gold[::-1], drawn[::-1])[0] == whole
    assert ids(gold[:50], [one for one in drawn if one[0] < 10])[0].items() <= whole.items()
    loose, misplaced = (
        local.compare(GOLD, set_of(FIRST[:1]), iou=iou).findings for iou in (0.5, 0.7)
    )
    assert loose.where(kind="loose")[0].id == misplaced.where(kind="misplaced")[0].id


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "parquet"])
def test_a_second_delivery_fixes_keeps_and_breaks(client, tmp_path, suffix):
    client.compare(GOLD, set_of(FIRST)).write_findings(path := tmp_path / f"first.{suffix}")
    second = [("a", "car", box(0, 20)), ("a", "car", box(1)), ("a", "car", box(7, 45)), *FIRST[4:]]
    report = client.compare(GOLD, set_of(second[::-1]), since=path, require="since.new<=0")
    assert sorted((one.image, one.kind, one.status) for one in report.findings) == [
        ("a", "extra", "open"),
        ("a", "invalid", "open"),
        ("a", "misplaced", "open"),
        ("a", "missing", "new"),
        ("a", "missing", "open"),
        ("b", "missing", "open"),
    ]
    counts = {"fixed": 1, "open": 5, "new": 1, "unchecked": 0, "fixed_by_kind": {"wrong_label": 1}}
    assert report.as_dict()["since"] == {"source": str(path), **counts}
    assert [one.candidate_label for one in report.since.fixed_findings] == ["bus"]
    assert report.findings.where(status="new")[0].reference_box == box(2)
    assert report.totals == client.compare(GOLD, set_of(second)).totals
    assert not report.verdict


def test_what_was_not_looked_for_is_not_called_fixed(local, tmp_path):
    gold, drawn = (set_of(FIRST[2:3], attributes={"lit": [value]}) for value in (2, 3))
    local.compare(gold, drawn).write_findings(tmp_path / "lit.csv")
    local.compare(GOLD, set_of(FIRST)).write_findings(tmp_path / "all.csv")
    since = local.compare(gold, drawn, attributes="none", since=tmp_path / "lit.csv").since
    assert (since.fixed, since.unchecked) == (0, 1)
    since = local.compare(gold, gold, since=tmp_path / "all.csv").since
    assert (since.fixed, since.unchecked) == (5, 1)
    assert "did not look for 1 earlier finding" in str(since)


def test_decisions_from_a_spreadsheet_are_carried_over(local, tmp_path):
    report = local.compare(GOLD, set_of(FIRST))
    report.write_findings(tmp_path / "first.csv")
    rows = rows_of(tmp_path / "first.csv")[::-1][:-1]
    rows[0] |= {"decision": " Accept", "comment": "'=ça va; oui"}
    rows[1] |= {"decision": "REJECT"}
    with (tmp_path / "saved.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0])[::-1], delimiter=";")
        writer.writeheader()
        writer.writerows({key: one.replace(".", ",") for key, one in row.items()} for row in rows)
    again = local.compare(GOLD, set_of(FIRST), since=tmp_path / "saved.csv")
    assert [one[-3:] for one in again.findings][::-1][:3] == [
        ("accept", "=ça va; oui", "open"),
        ("reject", None, "open"),
        (None, None, "open"),
    ]
    assert (again.since.new, again.counts) == (1, report.counts)


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_the_findings_that_version_0_2_wrote_are_read(suffix):
    sets, path = (SAMPLE / "gold.json", SAMPLE / "vendor"), OLD / f"findings-0.2.0.{suffix}"
    flags = "--since", path, "--attributes", "none"
    since = json.loads(run("compare", *sets, *flags, "--json").stdout)["since"]
    assert (since["fixed"], since["open"], since["new"]) == (0, 15, 0)
    assert "0 fixed, 15 still open, 0 new." in run("compare", *sets, *flags).stdout
    assert run("compare", *sets, *flags, "--findings", path).exit_code == 2


def test_a_check_tells_what_was_fixed(local, tmp_path):
    first = [*FIRST, FIRST[2], FIRST[5]]
    local.check(set_of(first)).write_findings(tmp_path / "first.csv")
    since = local.check(set_of(first[:-1]), since=tmp_path / "first.csv").as_dict()["since"]
    assert (since["fixed_by_kind"], since["open"], since["new"]) == ({"duplicate": 1}, 2, 0)


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_a_file_with_no_finding_makes_all_new(local, tmp_path, suffix):
    local.compare(GOLD, GOLD).write_findings(path := tmp_path / f"none.{suffix}")
    assert local.compare(GOLD, set_of(FIRST), since=path).since.new == 6


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",,\r\n", "maybe,,\r\n", "line 2: the decision is 'maybe'; use one of accept, reject"),
        ("missing", "gone", "line 2: the kind is 'gone'"),
        ("reference_x1", "left", "lacks the column reference_x1"),
        ("kind", "sort", "no row is a header with the columns of findings"),
    ],
)
def test_a_bad_file_names_the_place(local, save, tmp_path, old, new, message):
    local.compare(GOLD, set_of(FIRST)).write_findings(tmp_path / "first.csv")
    text = (tmp_path / "first.csv").read_bytes().decode()
    with pytest.raises(AnnotationError, match=message):
        read_findings(save("bad.csv", text.replace(old, new, 1)))


@pytest.mark.parametrize(
    ("spec", "unchecked"),
    [({"min_size": 60}, 6), ({"ignore_classes": ["car"]}, 6), ({"edge_tolerance": 35}, 1)],
)
def test_what_a_new_spec_excuses_is_not_called_fixed(client, tmp_path, spec, unchecked):
    drawn = [("a", "car", box(0, 20)), *FIRST[1:4], ("a", "car", box(8)), *FIRST[5:]]
    client.compare(GOLD, set_of(drawn)).write_findings(path := tmp_path / "first.csv")
    since = client.compare(GOLD, set_of(drawn), since=path, **spec).since
    assert (since.fixed, since.unchecked + since.open) == (0, 6)
    assert since.unchecked == unchecked


def test_a_fix_counts_under_a_new_spec_and_for_its_own_annotator(local, save, tmp_path):
    def team(*rows):
        lines = ["image,label,annotator,x1,y1,x2,y2", "a,car,x,0,0,50,50", "a,car,y,0,0,50,50"]
        return save("team.csv", "\n".join([*lines, *rows]))

    gold = set_of([("a", "car", (0, 0, 50, 50)), ("a", "car", (90, 0, 95, 5))])
    first = local.compare(gold, team("a,car,x,70,0,75,5", "a,car,y,70,0,75,5"), by="annotator")
    first.write_findings(path := tmp_path / "first.csv")
    second = team("a,car,x,70,0,75,5", "a,car,y,90,0,95,5")
    since = local.compare(gold, second, by="annotator", min_size=8, since=path).since
    assert (since.as_dict()["fixed_by_kind"], since.unchecked) == ({"extra": 1, "missing": 1}, 2)


def test_a_check_does_not_call_fixed_what_its_spec_now_allows(local, tmp_path):
    path, sets = tmp_path / "first.csv", (SAMPLE / "vendor", SAMPLE / "predictions.json")
    local.check(*sets).write_findings(path)
    since = local.check(*sets, min_size=5000, since=path).since
    assert (since.fixed, since.unchecked > 1) == (0, True)
    local.check(set_of(FIRST), min_size=40, allowed_classes=["car"]).write_findings(path)
    since = local.check(set_of(FIRST), min_size=9, allowed_classes=["car", "bus"], since=path).since
    assert (since.fixed, since.unchecked) == (0, 2)


def test_an_unchanged_set_has_fixed_nothing_by_any_other_check(local, tmp_path):
    path, sets = tmp_path / "first.csv", (SAMPLE / "vendor", SAMPLE / "predictions.json")
    for first in (local.check(*sets), local.compare(SAMPLE / "gold.json", sets[0])):
        first.write_findings(path)
        since = local.check(*sets, min_suspicion=0.99, since=path).since
        assert (since.fixed, since.unchecked > 1) == (0, True)
    local.check(*sets).write_findings(path)
    boxscore.apply(sets[0], path, tmp_path / "fixed", all=True)
    since = local.check(tmp_path / "fixed", sets[1], since=path).since
    assert since.open == since.unchecked == 0 < since.fixed


def test_an_attribute_is_not_fixed_by_losing_its_box(local, tmp_path):
    gold, wrong = (set_of(FIRST[2:3], attributes={"lit": [value]}) for value in (2, 3))
    local.compare(gold, wrong).write_findings(path := tmp_path / "lit.csv")
    since = local.compare(gold, set_of(FIRST[3:4], attributes={"lit": [3]}), since=path).since
    assert (since.fixed, since.unchecked) == (0, 1)
    assert local.compare(gold, gold, since=path).since.fixed == 1


@pytest.mark.parametrize("id", [str, str.upper, lambda _: ""])
def test_pasted_rows_and_changed_ids_fix_nothing(local, tmp_path, id):
    local.compare(GOLD, set_of(FIRST)).write_findings(path := tmp_path / "first.csv")

    def changed(rows):
        pasted = rows[0] | {"decision": "reject"}
        return [pasted, rows[0], *(row | {"id": id(row["id"])} for row in rows[1:])]

    rewrite(path, changed)
    report = local.compare(GOLD, set_of(FIRST), since=path)
    assert (report.since.fixed, report.since.open, report.since.unchecked) == (0, 6, 0)
    assert report.findings[0].decision == "reject"
