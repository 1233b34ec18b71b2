import csv
import json

import numpy as np
import pytest

from boxscore import AnnotationError, AnnotationSet, read
from tests.qa.scenes import SAMPLE, jittered, run, scattered, set_of

GOLD, TEAM = SAMPLE / "gold.json", SAMPLE / "team.csv"
BOX = (0, 0, 10, 10)


def test_each_scorecard_is_that_annotators_own_comparison(client, local):
    report = client.compare(GOLD, TEAM, by="annotator")
    assert [card.name for card in report.annotators] == ["hasty", "roomy", "careful"]
    for card in report.annotators:
        alone = local.compare(GOLD, read(TEAM, annotator=card.name))
        assert card.tally.as_dict() == pytest.approx(alone.totals.as_dict())
        assert (card.images, card.findings) == (8, alone.counts)
        assert report.findings.where(annotator=card.name) == alone.findings
    assert report.tp == sum(card.tally.tp for card in report.annotators)
    summary = report.as_dict()
    assert (summary["images"], summary["reference"]["boxes"]) == (8, 72)
    assert len({one.image for one in report.worst_images(None)}) == len(report.worst_images(None))
    first = report.worst_images(1)[0]
    assert len(report.findings.where(image=first.image)) == first.findings


@pytest.mark.parametrize(
    ("change", "typical"),
    [
        (lambda boxes, sides: boxes, None),
        (lambda boxes, sides: boxes + sides * [-0.08, -0.08, 0.08, 0.08], "16% too large"),
        (lambda boxes, sides: boxes + sides * [0.05, 0.05, -0.05, -0.05], "10% too small"),
        (lambda boxes, sides: boxes + sides * [-0.1, 0, -0.1, 0], "10% too far left"),
        (lambda boxes, sides: boxes + sides * [0, 0.1, 0, 0.1], "10% too low"),
        (lambda boxes, sides: jittered(boxes, 0.07), "loose boxes"),
        (lambda boxes, sides: boxes[::2], "misses objects"),
    ],
)
def test_the_typical_mistake_is_named(local, change, typical):
    image, label, boxes = scattered()
    drawn = change(boxes, np.tile(boxes[:, 2:] - boxes[:, :2], 2))
    step = len(boxes) // len(drawn)
    reference = AnnotationSet.from_arrays(image, label, boxes, format="xyxy")
    work = AnnotationSet.from_arrays(
        image[::step], label[::step], drawn, format="xyxy", annotators=["a"] * len(drawn)
    )
    (card,) = local.compare(reference, work, by="annotator").annotators
    assert card.typical is None if typical is None else card.typical.endswith(typical)


def test_shifts_and_images_that_nobody_or_no_gold_covers(local):
    reference = set_of([(name, "car", (10, 10, 50, 50)) for name in "abc"], all_images=list("abc"))
    rows = [("a", "car", (8, 10, 53, 50)), ("b", "car", (6, 10, 51, 49)), ("z", "car", BOX)]
    team = set_of(rows, annotators=["1", "1", "2"])
    report = local.compare(reference, team, by="annotator")
    first, second = report.annotators
    assert first.shift == {"left": -3, "top": 0, "right": 2, "bottom": -0.5}
    assert (second.name, second.images, second.tally.f1, second.shift) == ("2", 0, None, None)
    assert [(one.image, one.kind, one.annotator) for one in report.findings] == [
        ("c", "missing", None)
    ]
    assert local.compare(reference, team, by="annotator", common_images_only=True).fn == 0


def task(id, person, x):
    value = {"x": x, "y": 0, "width": 10, "height": 10, "rectanglelabels": ["car"]}
    result = {
        "type": "rectanglelabels",
        "value": value,
        "original_width": 100,
        "original_height": 100,
    }
    return {
        "id": id,
        "data": {"image": "/data/upload/1/0a1b2c3d-a.jpg"},
        "annotations": [{"completed_by": person, "result": [result]}],
        "predictions": [{"result": [result, result]}],
    }


def test_a_finding_says_who_must_fix_it_and_where(local, save):
    export = save("export.json", [task(11, 1, 0), task(12, 2, 50)])
    report = local.compare(set_of([("a.jpg", "car", BOX)]), export, by="annotator")
    assert {
        (one.image, one.annotator, one.candidate_image, one.task) for one in report.findings
    } == {("a.jpg", "2", "/data/upload/1/0a1b2c3d-a.jpg", 12)}
    assert [card.name for card in report.annotators] == ["2", "1"]
    box = '<box label="car" xtl="50" ytl="0" xbr="60" ybr="9"/>'
    cvat = save(
        "cvat.xml", f'<annotations><image id="7" name="x/a.png">{box}</image></annotations>'
    )
    finding = local.compare(set_of([("a.jpg", "car", BOX)]), cvat).findings[0]
    assert (finding.candidate_image, finding.task) == ("x/a.png", 7)


def test_people_who_shared_the_images_out_are_told_apart_under_all(local):
    team = set_of([("a", "car", BOX), ("b", "bus", BOX)], annotators=["=1", "2"])
    report = local.compare(set_of([("a", "bus", BOX), ("b", "bus", BOX)]), team.by("all"))
    assert [one.annotator for one in report.findings] == ["=1"]
    assert [card.tally.f1 for card in report.annotators] == [0, 1]


def test_the_command(tmp_path, local):
    assert "--by annotator" in run("compare", GOLD, TEAM).stderr
    with pytest.raises(AnnotationError, match="--annotator-field"):
        local.compare(GOLD, GOLD, by="annotator")
    team = tmp_path / "team.csv"
    team.write_text(TEAM.read_text().replace("hasty", "=hasty"))
    result = run("compare", GOLD, team, "--by=annotator", "--findings", tmp_path / "f.csv")
    assert result.stdout.startswith("Next: talk to =hasty, who misses objects.")
    with (tmp_path / "f.csv").open(encoding="utf-8-sig") as file:
        assert {row["annotator"] for row in csv.DictReader(file)} == {"'=hasty", "roomy"}
    worst = json.loads(run("compare", GOLD, team, "--by=annotator", "--json").stdout)["annotators"][
        0
    ]
    assert [worst["name"], worst["images"], worst["fn"], worst["findings"]["missing"]] == [
        "=hasty",
        8,
        23,
        17,
    ]
