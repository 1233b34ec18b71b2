"""A reviewer decides the disputes of a merge, and the next merge follows those decisions."""

import csv
import json

import numpy as np
import pytest

from boxscore import AnnotationError, InvalidRequestError, read
from tests.qa.scenes import SAMPLE, run, set_of

TEAM = SAMPLE / "team.csv"


def box(at):
    return 20 * at, 0, 20 * at + 10, 10


def team():
    """Three annotators, with one dispute of each kind on the boxes 0 to 3."""
    works = {
        "x": [("car", 0, "red"), ("car", 1, "red"), ("car", 3, "red")],
        "y": [("car", 0, "red"), ("car", 1, "red"), ("car", 3, "red")],
        "z": [("van", 0, "red"), ("bus", 2, "green"), ("car", 3, "blue")],
    }
    return {
        name: set_of(
            [("a", label, box(at)) for label, at, _ in rows],
            attributes={"colour": [colour for *_, colour in rows]},
        )
        for name, rows in works.items()
    }


def contents(merged):
    """The class and the colour of each merged box, by its place."""
    found = merged.annotations
    columns = found.boxes[:, 0], found.label, found.attributes["colour"]
    return {x // 20: (found.classes[at], colour) for x, at, colour in zip(*columns, strict=True)}


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_rows(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def decided(merged, path, **by_kind):
    merged.write_csv(path)
    return save_rows(path, [row | {"decision": by_kind.get(row["kind"])} for row in rows_in(path)])


AS_VOTED = {0: ("car", "red"), 1: ("car", "red"), 3: ("car", "red")}


@pytest.mark.parametrize(
    ("kind", "change", "expected"),
    [
        ("label", "change the class to van", AS_VOTED | {0: ("van", "red")}),
        ("overlooked", "drop the box", {0: ("car", "red"), 3: ("car", "red")}),
        ("dropped", "add the box", AS_VOTED | {2: ("bus", "green")}),
        ("attribute", "change colour to blue", AS_VOTED | {3: ("car", "blue")}),
    ],
)
def test_accepting_makes_the_stated_change_and_no_other(local, tmp_path, kind, change, expected):
    first = local.merge(team())
    assert [one.if_accepted for one in first.disputes if one.kind == kind] == [change]
    first.write_html(tmp_path / "page.html")
    assert f"Accept to {change}." in (tmp_path / "page.html").read_text()
    for decision, result in (("accept", expected), ("reject", AS_VOTED), ("", AS_VOTED)):
        path = decided(first, tmp_path / "d.csv", **{kind: decision})
        assert contents(local.merge(team(), decisions=path)) == result


def test_ids_decisions_and_comments_carry_over(client, tmp_path):
    first, path = client.merge(team()), tmp_path / "d.csv"
    rows = rows_in(decided(first, path, overlooked="accept", dropped="accept", label="reject"))
    assert list(rows[0])[-3:] == ["dispute_id", "decision", "comment"]
    save_rows(path, [row | {"comment": f"=see, {row['kind']}\nplease"} for row in rows])
    second = client.merge(dict(reversed(team().items())), decisions=path)
    assert [one.dispute_id for one in second.disputes] == [row["dispute_id"] for row in rows]
    assert {one.kind: (one.id, one.decision) for one in second.disputes} == {
        "label": (1, "reject"),
        "overlooked": (None, "accept"),
        "dropped": (4, "accept"),
        "attribute": (3, None),
    }
    assert (sorted(second.annotations.ids), second.as_dict()["unanimous"]) == ([1, 3, 4], 1)
    assert second.as_dict()["decided"] == {"accepted": 2, "rejected": 1, "open": 1}

    second.write_csv(again := tmp_path / "again.csv")
    assert all(row["comment"].startswith("'=see") for row in rows_in(again))
    third = client.merge(team(), decisions=again)
    assert (contents(third), third.disputes) == (contents(second), second.disputes)
    assert third.disputes[0].comment == f"=see, {third.disputes[0].kind}\nplease"
    with pytest.raises(InvalidRequestError, match="overwritten"):
        third.write_csv(again)


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", ","), ("utf-8", ";"), ("utf-8", "\t")]
)
def test_a_file_as_a_spreadsheet_saves_it(local, tmp_path, encoding, delimiter):
    rows = rows_in(decided(local.merge(team()), tmp_path / "d.csv", label=" Accept "))
    edited = [
        {"Comment": "vérifié", "Decision": row["decision"], "Dispute ID": row["dispute_id"].upper()}
        for row in rows[::-1]
        if row["kind"] != "dropped"
    ]
    path = save_rows(tmp_path / "saved.csv", edited, encoding, delimiter=delimiter)
    merged = local.merge(team(), decisions=path)
    assert contents(merged) == AS_VOTED | {0: ("van", "red")}
    assert [one.comment for one in merged.disputes].count("vérifié") == 3


def test_an_id_outlasts_work_on_other_images(local, save):
    header, *lines = TEAM.read_text().splitlines()
    part = save("part.csv", "\n".join([header, *(one for one in lines if "street-01" in one)]))
    alone = {one.dispute_id: one.box for one in local.merge(part).disputes}
    whole = {one.dispute_id: one.box for one in local.merge(TEAM).disputes}
    assert len(whole) == 23
    assert alone.keys() <= whole.keys()
    assert any(whole[id] != own for id, own in alone.items())


def test_a_decision_is_never_applied_to_another_question(local, tmp_path):
    path = decided(local.merge(team()), tmp_path / "d.csv", dropped="accept")
    # The same object is now kept, so that accepting would drop it.
    with pytest.raises(AnnotationError, match=r"d\.csv, line \d: this merge has no dispute"):
        local.merge(team(), decisions=path, min_votes=1)


def test_a_split_value_of_a_dropped_box_is_a_dispute_once_the_box_is_added(local, tmp_path):
    sets = [set_of([("a", "car", box(0))], attributes={"colour": [one]}) for one in ("red", "blue")]
    first = local.merge(sets, min_votes=3)
    assert [one.kind for one in first.disputes] == ["dropped"]
    path = decided(first, tmp_path / "d.csv", dropped="accept")
    kinds = {one.kind for one in local.merge(sets, min_votes=3, decisions=path).disputes}
    assert kinds == {"dropped", "attribute"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dispute_id,decision\n{id},maybe", "line 2: the decision is 'maybe'"),
        ("dispute_id,decision\n{id},accept\nfzzz,reject", "line 3: this merge has no dispute"),
        ("dispute_id,decision\n,accept", "line 2: this merge has no dispute"),
        ("dispute_id,decision\n{id},accept\n{id},reject", "line 2: a later line decides"),
        ("id,decision\n{id},accept", "dispute_id"),
        ("", "dispute_id"),
    ],
)
def test_a_bad_file_stops_the_command_before_it_writes(local, save, tmp_path, text, message):
    path = save("d.csv", text.format(id=local.merge(TEAM).disputes[0].dispute_id))
    outputs = "-o", tmp_path / "m.json", "--disputes", tmp_path / "new.csv"
    result = run("merge", TEAM, *outputs, "--decisions", path)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [path])
    assert message in result.stderr


def test_a_comment_that_has_no_dispute_is_noted(local, save):
    path = save("d.csv", "dispute_id,decision,comment\nfzzz,,later\n")
    assert any("Left out 1 comment" in note for note in local.merge(team(), decisions=path).notes)


def test_the_command(local, tmp_path):
    path = decided(local.merge(TEAM), tmp_path / "d.csv", overlooked="accept", label="reject")
    command = "merge", TEAM, "-o", tmp_path / "m.json", "--decisions", path
    assert "Every dispute is decided" in run(*command).stdout
    assert np.array_equal(read(tmp_path / "m.json").confidence, np.ones(72 - 17))
    assert json.loads(run(*command, "--json").stdout)["decided"]["accepted"] == 17
    assert "overwritten" in run(*command, "--disputes", path).stderr
