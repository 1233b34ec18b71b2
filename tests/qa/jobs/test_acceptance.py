import json
import pickle

import numpy as np
import pytest

from boxscore import Client, InvalidRequestError, TooLargeError
from tests.qa.scenes import SAMPLE, jittered, run, scattered, set_of, write_coco

GOLD, VENDOR = SAMPLE / "gold.json", SAMPLE / "vendor"
BOX = (0, 0, 10, 10)


def noisy_pair(images=40, seed=0, share=0.1):
    image, label, boxes = scattered(images, seed=seed)
    rows = (zip(image, label, one, strict=True) for one in (boxes, jittered(boxes, share, seed)))
    return [set_of(list(one)) for one in rows]


@pytest.mark.parametrize(
    ("rule", "value", "passed"),
    [
        ("recall>=0.9", 65 / 72, True),
        ("recall >= 0.95", 65 / 72, False),
        ("F1>0.89", 130 / 146, True),
        ("wrong_label<=0", 3, False),
        ("wrong_label<3", 3, False),
        ("wrong_label==3", 3, True),
        ("fp=9", 9, True),
        ("person:recall>=1", 1, True),
        ("car:f1>=0.95", 50 / 55, False),
        ("person:wrong_label<=0", 1, False),
    ],
)
def test_a_rule_gets_its_value(local, rule, value, passed):
    verdict = local.compare(GOLD, VENDOR, require=rule).verdict
    assert verdict.rules == [(rule, value, passed)]
    assert verdict.passed is bool(verdict) is passed


def test_a_class_may_hold_what_a_rule_is_written_with(local):
    name = "sign: limit>=50"
    signs = set_of([("a", name, BOX)])
    assert local.compare(signs, signs, require=[f"{name}:tp>=1"]).verdict.passed


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("recall", "quotes"),
        ("recal>=0.9", "use one of tp"),
        ("conflict<=0", "use one of tp"),
        ("recall>=95", "from 0 to 1"),
        ("recall>=95%", "from 0 to 1"),
        ("missing<=nan", "a count"),
        ("cars:f1>=0.5", "did you mean 'car'"),
    ],
)
def test_a_rule_that_cannot_be_judged_is_bad_usage(rule, cause):
    result = run("compare", GOLD, VENDOR, "--require", rule)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_rules_are_limited(local):
    with pytest.raises(TooLargeError, match="rules"):
        local.compare(GOLD, VENDOR, require=["fp<=1"] * 257)
    with pytest.raises(InvalidRequestError, match="annotator"):
        local.compare(GOLD, VENDOR, by="class")


def test_the_verdict_leads_the_summary_and_sets_the_status():
    result = run("compare", GOLD, VENDOR, "--require=fp<=9", "--require=recall>=0.95")
    assert result.exit_code == 1
    assert result.stdout.startswith("FAILED 1 of 2 rules. Next: fix 15 findings on 7 images.")
    assert "more gold images would settle it" in result.stdout
    assert result.stderr == "Failed recall>=0.95: it is 0.902778\n"
    result = run("compare", GOLD, VENDOR, "--require=fp<=9", "--min-f1=0.5", "--json")
    verdict = json.loads(result.stdout)["verdict"]
    assert (result.exit_code, verdict["passed"]) == (0, True)
    assert [one["rule"] for one in verdict["rules"]] == ["fp<=9", "f1>=0.5"]
    assert json.loads(run("compare", GOLD, VENDOR, "--json").stdout)["verdict"] is None


def test_nothing_scored_passes_no_rule(tmp_path):
    empty = write_coco(tmp_path / "empty.json", [], images=["a.jpg"])
    assert run("compare", empty, empty, "--require=wrong_label<=0").exit_code == 1


def test_each_threshold_is_a_comparison_of_its_own(client):
    sets = noisy_pair()
    for iou in (0.3, 0.75):
        thresholds = client.compare(*sets, iou=iou).thresholds
        assert thresholds == {at: client.compare(*sets, iou=at).totals for at in (0.5, 0.75, 0.9)}
    assert thresholds[0.5].tp > thresholds[0.75].tp > thresholds[0.9].tp


def test_a_report_outlives_its_client_and_its_timeout(server, local):
    expected = local.compare(GOLD, VENDOR)
    for opened in (Client(server.address), Client.local()):
        with opened as client:
            report = client.compare(GOLD, VENDOR, timeout=20)
        assert pickle.loads(pickle.dumps(report)) == report == expected


def test_sizes_divide_the_totals(local):
    def square(image, side, x=0.1):
        return image, "car", (x, x, x + side, x + side)

    reference = set_of([square("a", 31), square("b", 32), square("c", 96), square("d", 95)])
    candidate = set_of([square("a", 33), square("b", 32), square("c", 5, 200), square("d", 97)])
    sizes = local.compare(reference, candidate).sizes
    counts = {name: (one.tp, one.fp, one.fn) for name, one in sizes.items()}
    assert counts == {"small": (1, 1, 0), "medium": (2, 0, 0), "large": (0, 0, 1)}
    fractions = set_of([square("a", 0.5)], normalized=True)
    assert all(one.is_empty for one in local.compare(fractions, fractions).sizes.values())


def test_intervals_cover_the_true_rate_as_often_as_they_say(local):
    """Half of the images lose most of their boxes, so drawing boxes would be far too sure."""
    random, covered = np.random.default_rng(0), 0
    rows = [(image, "car", (20 * at, 0, 20 * at + 9, 9)) for image in range(60) for at in range(8)]
    reference = set_of(rows)
    for _ in range(100):
        kept = random.random(len(rows)) < random.choice([0.3, 1], 60).repeat(8)
        low, high = local.compare(
            reference, set_of(np.array(rows, object)[kept].tolist())
        ).intervals["recall"]
        covered += low <= 0.65 <= high
    assert 93 <= covered < 100


def test_intervals_repeat_whatever_the_order_and_one_box_says_little(local):
    image, label, boxes = scattered()
    rows = [list(zip(image, label, one, strict=True)) for one in (boxes, jittered(boxes, 0.15))]
    renamed = ([(f"x{99 - name}", *rest) for name, *rest in one[::-1]] for one in rows)
    report = local.compare(*map(set_of, rows))
    assert report.intervals == local.compare(*map(set_of, renamed)).intervals
    assert report.intervals["f1"].low < report.f1 < report.intervals["f1"].high
    alone = set_of([("a", "car", BOX)])
    assert local.compare(alone, alone).intervals["f1"] == pytest.approx((0.025, 1), abs=0.01)
    assert local.compare(alone, set_of([])).intervals["precision"] is None


def test_matches_are_listed(local):
    reference = set_of([("b", "car", BOX, 5), ("a", "car", BOX, 6), ("a", "bus", BOX, 7)])
    candidate = set_of([("a", "car", (0, 0, 10, 8), "x"), ("b", "car", BOX, "y")])
    matches = local.compare(reference, candidate).matches
    assert matches == [
        ("a", "car", 6, "x", BOX, (0, 0, 10, 8), None, 0.8, None),
        ("b", "car", 5, "y", BOX, BOX, None, 1, None),
    ]
    assert (matches[-1].iou, len(matches[:1])) == (1, 1)


def test_a_flawed_reference_is_pointed_out(client):
    boxes = [("a", "car", BOX), ("a", "bus", BOX), ("a", "car", (90, 0, 120, 9))]
    flawed, clean = set_of(boxes, sizes={"a": (100, 100)}), set_of(boxes[:1])
    report = client.compare(flawed, clean)
    assert report.as_dict()["reference_faults"] == {"outside": 1, "conflict": 1}
    assert "`boxscore check`" in report.notes[0]
    assert client.compare(clean, flawed).as_dict()["reference_faults"] == {}


def test_a_pile_in_the_reference_fails_no_comparison(client):
    summary = client.compare(
        set_of([("a", "car", BOX)] * 2100), set_of([("a", "car", BOX)])
    ).as_dict()
    assert (summary["f1"], summary["reference_faults"]) == (1, {"pile": 1})
