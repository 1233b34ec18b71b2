"""`apply` makes the chosen changes of every kind, or else writes nothing."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import boxscore
from boxscore import AnnotationError
from tests.qa.editing import deliveries as made
from tests.qa.editing.deliveries import contents, rewrite
from tests.qa.scenes import SAMPLE, run, set_of

GOLD, VENDOR = SAMPLE / "gold.json", SAMPLE / "vendor"
OLD = Path(__file__).parents[1] / "report" / "saved"
HEAD = "image,label,x1,y1,x2,y2"


@pytest.fixture
def findings(local, tmp_path):
    local.compare(GOLD, VENDOR).write_findings(tmp_path / "fix.csv")
    return tmp_path / "fix.csv"


def test_only_the_decided_findings_are_applied(local, findings, tmp_path):
    decisions = {"missing": " Accept", "extra": "REJECT"}

    def decide(rows):
        rows = [row | {"decision": decisions.get(row["kind"])} for row in rows]
        return [row for row in rows[::-1] + rows[:1] if row["kind"] != "invalid"]

    rewrite(findings, decide)
    done = run("apply", VENDOR, findings, "-o", tmp_path / "some")
    assert "Not applied: 2 rejected; 10 with no decision" in done.stdout
    assert local.compare(GOLD, tmp_path / "some").counts == local.compare(GOLD, VENDOR).counts | {
        "missing": 0
    }
    done = json.loads(
        run("apply", VENDOR, findings, "-o", tmp_path / "all", "--all", "--json").stdout
    )
    assert (done["rejected"], done["boxes"]) == (2, {"added": 2, "removed": 1, "changed": 9})
    assert sorted(one.kind for one in local.compare(GOLD, tmp_path / "all").findings) == [
        "extra",
        "extra",
        "invalid",
    ]


@pytest.mark.parametrize("decimals", [0, 2])
def test_a_spreadsheet_may_round_numbers_and_drop_zeros(local, save, tmp_path, decimals):
    rows = [("007", "01", (10.126, 10, 50, 50)), ("008", "02", (10, 10, 50, 50))]
    reference = set_of(rows, attributes={"seen": [0.25, 0.5]})
    delivery = save(
        "a.csv",
        f"{HEAD},id,seen\n007,01,10.337,10,38,50,0012,0.756\n007,02,70,0,80,9,123456789012345678,1\n",
    )
    local.compare(reference, delivery).write_findings(findings := tmp_path / "fix.csv")

    def saved(cell):
        if not re.fullmatch(r"[\d.]+", cell):
            return cell
        number = float(cell)
        return (
            f"{number:.5E}"
            if number > 1e11
            else f"{round(number, decimals if number > 1 else 2):g}"
        ).replace(".", ",")

    rewrite(
        findings, lambda rows: [{key: saved(one) for key, one in row.items()} for row in rows], ";"
    )
    boxscore.apply(delivery, findings, fixed := tmp_path / "fixed.csv", all=True)
    assert not local.compare(reference, fixed).findings


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_the_findings_that_version_0_2_wrote_need_only_the_sizes(local, tmp_path, suffix):
    arguments = "apply", VENDOR, OLD / f"findings-0.2.0.{suffix}", "--all", "-o", tmp_path / "fixed"
    assert "--images" in run(*arguments).stderr
    assert run(*arguments, "--images", SAMPLE / "images").exit_code == 0
    assert not local.compare(GOLD, tmp_path / "fixed").findings


@pytest.mark.parametrize(
    ("now", "cause"),
    [
        ("a,car,1,0,14,20", "the box is not where it was"),
        ("a,bus,0,0,14,20", "the box is now of the class 'bus'"),
        ("b,car,0,0,14,20", "it has no image 'a'"),
        ("a,,,,,", "it has no box with the id 2 there"),
    ],
)
def test_a_finding_that_does_not_fit_stops_everything(local, save, tmp_path, now, cause):
    report = local.compare(
        set_of([("a", "car", (0, 0, 20, 20))]), save("a.csv", f"{HEAD}\na,car,0,0,14,20")
    )
    report.write_findings(findings := tmp_path / "fix.csv")
    done = run(
        "apply", save("a.csv", f"{HEAD}\n{now}"), findings, "--all", "-o", tmp_path / "b.csv"
    )
    assert done.exit_code == 2
    assert f"fix.csv, line 2: cannot apply the finding {report.findings[0].id}" in done.stderr
    assert cause in done.stderr
    assert sorted(one.name for one in tmp_path.iterdir()) == ["a.csv", "fix.csv"]


def test_the_kept_twin_is_not_removed_by_a_second_run(mend, save, tmp_path):
    text = f"{HEAD}\na,car,0,0,20,20\n"
    reference = set_of([("a", "car", (0, 0, 20, 20))])
    fixed, _ = mend(reference, save("a.csv", text + "a,car,0,0,20,20\n"))
    assert fixed.read_text() == text
    rewrite(tmp_path / "findings.csv", lambda rows: [rows[0] | {"candidate_id": 2}])
    with pytest.raises(AnnotationError, match="its object's only one"):
        boxscore.apply(fixed, tmp_path / "findings.csv", tmp_path / "again.csv", all=True)


def test_boxes_that_share_an_id_are_told_apart(mend, save):
    text = f"{HEAD},id\na,car,0,0,20,20,1\n"
    delivery = save("a.csv", text + "a,bus,0,0,20,20,1\n" + "a,car,0,0,20,20,1\n" * 2)
    assert mend(set_of([("a", "car", (0, 0, 20, 20))]), delivery)[0].read_text() == text


def test_the_input_is_never_written_over(findings, save, tmp_path):
    table, before = save("a.csv", f"{HEAD}\n"), contents(VENDOR)
    (link := tmp_path / "link.csv").symlink_to(table)
    for source, output in (table, table), (table, link), (table, findings), (VENDOR, VENDOR / "in"):
        done = run("apply", source, findings, "-o", output)
        assert (done.exit_code, "input" in done.stderr) == (2, True)
    assert contents(VENDOR) == before


def test_the_faults_of_the_reference_change_nothing(mend, save):
    reference = set_of([("a", "car", (0, 0, 20, 20))] * 2 + [("a", "car", (5, 5, 5, 5))])
    fixed, applied = mend(reference, delivery := save("a.csv", f"{HEAD}\na,car,0,0,20,20"))
    assert (applied.in_reference, applied.applied, contents(fixed)) == (2, {}, contents(delivery))


@pytest.mark.parametrize(
    ("own", "wanted", "expected"),
    [
        ([0, 0], ["true", "false"], [1, 0]),
        (["No", "No"], [True, False], ["Yes", "No"]),
        ([True, None], [False, True], [None, True]),
        ([True, False], [None, True], [False, True]),
        ([3, 4], ["5", "4"], [5, 4]),
        (["3", "4"], [5, 4], ["5", "4"]),
        (["Red", "Blue"], ["blue", "green"], ["Blue", "green"]),
        ([["a", "b"], ["a", "b"]], ["c, d", "b, a"], [["c", "d"], ["a", "b"]]),
    ],
)
def test_an_attribute_keeps_the_files_own_type(mend, save, own, wanted, expected):
    rows = [("1", "1", (20 * at, 0, 20 * at + 9, 9)) for at in range(2)]
    annotations = [
        {"image_id": 1, "category_id": 1, "bbox": [20 * at, 0, 9, 9], "attributes": {"Lit": one}}
        for at, one in enumerate(own)
    ]
    lists = {"images": [{"id": 1, "file_name": "1"}], "categories": [{"id": 1, "name": "1"}]}
    delivery = save("a.json", lists | {"annotations": annotations})
    fixed, _ = mend(set_of(rows, attributes={"lit": wanted}), delivery)
    found = [one["attributes"].get("Lit") for one in json.loads(fixed.read_text())["annotations"]]
    assert repr(found) == repr(expected)


def test_a_set_drawn_on_smaller_images_stays_at_their_size(mend, local, tmp_path):
    right, wrong = made.two_sets(2)
    gold = made.coco(right, tmp_path / "gold")
    halved = [one._replace(x=one.x / 2, y=one.y / 2, w=one.w / 2, h=one.h / 2) for one in wrong]
    delivery = made.cvat(halved, tmp_path / "set")
    delivery.write_text(delivery.read_text().replace("'640' height='400'", "'320' height='200'"))
    fixed, _ = mend(gold, delivery, image_size="640x400")
    assert not local.compare(gold, fixed, image_size="640x400").findings


def test_a_check_mends_what_is_certain_and_names_the_rest(mend, save):
    kept = "a,car,10,10,30,30\nb,car,10,10,30,30\nb,bus,10,10,30,30\nc,ufo,10,10,30,30\n"
    gone = "a,car,10,10,30,30\na,car,5,5,5,5\na,car,50,50,52,70\na,car,120,10,140,30\n"
    delivery = save("a.csv", f"{HEAD}\n{kept}{gone}d,car,-5,80,20,110\n")
    spec = save(
        "spec.toml", 'min_size = 4\nallowed_classes = ["car", "bus"]\nimage_size = "100x100"'
    )
    fixed, applied = mend(None, delivery, spec=spec)
    assert fixed.read_text() == f"{HEAD}\n{kept}d,car,0,80,20,100\n"
    assert sorted(one.kind for one in applied.needs_person) == ["conflict", "unknown_class"]
    assert "Needs a person: " in str(applied)


def test_a_check_takes_the_models_boxes(mend, local, tmp_path):
    right = boxscore.read(GOLD)
    names = [right.images[at] for at in right.image], [right.classes[at] for at in right.label]
    model = boxscore.AnnotationSet.from_arrays(
        *names, right.boxes, format="xyxy", confidences=[0.99] * len(right)
    )
    fixed, applied = mend(None, VENDOR, {"predictions": model}, images=SAMPLE / "images")
    assert {"missing", "wrong_label", "misplaced"} <= applied.applied.keys()
    assert local.compare(GOLD, fixed).totals.fn == 0


def test_a_gap_is_filled_and_a_stray_box_brought_back(mend, save):
    rows = [f"{frame},4,{10 * frame},50,20,20,1,-1,-1,-1\n" for frame in range(1, 15)]
    wrong = [*rows[:3], *rows[4:8], rows[8].replace(",50,", ",150,"), *rows[9:]]
    fixed, applied = mend(None, save("tracks.txt", "".join(wrong)))
    assert (applied.applied, fixed.read_text()) == ({"jump": 1, "gap": 1}, "".join(rows))


def test_an_id_switch_is_left_to_a_person(findings, tmp_path):
    rewrite(
        findings,
        lambda rows: [row | {"kind": "id_switch"} for row in rows if row["kind"] == "loose"],
    )
    applied = boxscore.apply(VENDOR, findings, tmp_path / "fixed", all=True)
    assert [one.kind for one in applied.needs_person] == ["id_switch"] * 4
    assert contents(tmp_path / "fixed") == contents(VENDOR)


def test_it_needs_no_engine(findings, tmp_path):
    call = f"boxscore.apply(*{list(map(str, (VENDOR, findings, tmp_path / 'fixed')))}, all=True)"
    barred = "sys.modules.update(numba=None, boxscore_server=None, grpc=None)"
    subprocess.run(
        [sys.executable, "-c", f"import sys; {barred}; import boxscore; {call}"], check=True
    )
    assert contents(tmp_path / "fixed") != contents(VENDOR)
