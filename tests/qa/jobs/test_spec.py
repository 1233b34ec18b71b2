"""A written spec: its criteria, its file, and rules on any number of the summary."""

import json

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from boxscore import AnnotationError, BoxScoreError, InvalidRequestError, Report
from boxscore.core.criteria import CompareOptions, Criteria
from boxscore.core.jobs import CompareJob
from boxscore.wire import compare as wire
from boxscore.wire import framing
from tests.qa.scenes import SAMPLE, run, set_of, write_coco

CAR = ("a", "car", (0, 0, 200, 100))


def kinds(report):
    return sorted(one.kind for one in report.findings)


def test_an_edge_that_is_too_far_off_is_loose_whatever_the_iou(client):
    gold, near, far = (set_of([("a", "car", (left, 0, 400, 100))]) for left in (0, 3, 25))
    assert kinds(client.compare(gold, far)) == []
    assert kinds(client.compare(gold, far, edge_tolerance=3)) == ["loose"]
    assert kinds(client.compare(gold, near, edge_tolerance=3)) == []


@pytest.mark.parametrize("format", ["xyxy", "cxcywhr"])
def test_tiny_boxes_match_by_their_edges_even_if_they_do_not_touch(local, format):
    boxes = {"xyxy": [(0, 0, 2, 2), (3, 3, 5, 5)], "cxcywhr": [(1, 1, 2, 1, 45), (4, 1, 1, 2, 135)]}
    gold, drawn = (set_of([("a", "ball", box)], format) for box in boxes[format])
    report = local.compare(gold, drawn, edge_tolerance=3)
    assert (report.tp, kinds(report), report.mean_iou) == (1, [], 0)
    assert kinds(local.compare(gold, drawn, edge_tolerance=2)) == ["extra", "missing"]
    assert report.thresholds[0.5].tp == 0


def test_a_class_has_criteria_of_its_own(client):
    gold = set_of([CAR, ("b", "bus", (0, 0, 200, 100))])
    drawn = set_of([("a", "car", (0, 0, 120, 100)), ("b", "bus", (0, 0, 120, 100))])
    report = client.compare(gold, drawn, per_class={"car": {"iou": 0.7}})
    assert [(one.image, one.kind) for one in report.findings] == [
        ("a", "misplaced"),
        ("b", "loose"),
    ]


def test_only_unmatched_boxes_are_excused_and_the_notes_count_them(client):
    region, tiny = ("a", "ignore", (500, 0, 900, 400)), ("a", "car", (300, 0, 305, 50))
    inside = ("a", "bus", (500, 0, 600, 100))
    gold = [region, tiny, inside, ("a", "car", (320, 0, 325, 50)), ("a", "car", (800, 0, 890, 90))]
    drawn = [tiny, inside, ("a", "car", (340, 0, 390, 7)), ("a", "dog", (700, 200, 750, 250))]
    report = client.compare(set_of(gold), set_of(drawn), min_size=8, ignore_classes=["ignore"])
    summary = report.as_dict()
    assert (report.tp, report.fp, report.fn, kinds(report)) == (2, 0, 0, [])
    assert (summary["ignored"], summary["ignored_references"]) == (2, 2)
    assert sum("under min_size or in a region" in note for note in report.notes) == 2


def test_a_candidate_cannot_excuse_itself_with_a_region(local):
    drawn = set_of([("a", "ignore", (0, 0, 200, 100)), ("a", "bus", (10, 10, 40, 40))])
    assert kinds(local.compare(set_of([CAR]), drawn, ignore_classes="ignore")) == [
        "extra",
        "missing",
    ]


@pytest.mark.parametrize("seed", range(12))
def test_the_criteria_give_the_counts_of_brute_force(local, seed):
    random = np.random.default_rng(seed)
    own = {"0": {"iou": 0.7, "min_size": 3}, "1": {"edge_tolerance": 4, "iou": 0.3}}
    spec = {"edge_tolerance": [None, 0, 2][seed % 3], "min_size": 5, "iou": 0.5}

    def side():
        low = random.integers(0, 25, (60, 2))
        boxes = np.hstack([low, low + random.integers(1, 14, (60, 2))])
        return list(
            zip(random.choice(list("ab"), 60), random.choice(list("0123"), 60), boxes, strict=True)
        )

    def overlap(a, b):
        shared = np.prod((np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))
        return shared, np.prod(a[2:] - a[:2]), np.prod(b[2:] - b[:2])

    def can_match(one, other):
        terms, (shared, *areas) = spec | own.get(one[1], {}), overlap(one[2], other[2])
        is_close = np.abs(one[2] - other[2]).max() <= (terms["edge_tolerance"] or 0)
        return one[:2] == other[:2] and (is_close or shared / (sum(areas) - shared) >= terms["iou"])

    def is_excused(image, label, box):
        is_small = min(box[2:] - box[:2]) < (spec | own.get(label, {}))["min_size"]
        inside = (overlap(box, one[2]) for one in gold if one[:2] == (image, "3"))
        return label == "3" or is_small or any(2 * shared >= area for shared, area, _ in inside)

    gold, drawn = side(), side()
    edges = np.array([[one[1] != "3" and can_match(one, other) for other in drawn] for one in gold])
    report = local.compare(set_of(gold), set_of(drawn), **spec, per_class=own, ignore_classes="3")
    assert report.tp == edges[linear_sum_assignment(edges, maximize=True)].sum() > 0
    assert all(edges[one.reference_id, one.candidate_id] for one in report.matches)
    for rows, key, count in ((gold, "reference_id", report.fn), (drawn, "candidate_id", report.fp)):
        matched = {getattr(one, key) for one in report.matches}
        assert count == sum(
            at not in matched and not is_excused(*row) for at, row in enumerate(rows)
        )


def test_pixels_cannot_be_judged_in_fractions(local):
    boxes = set_of([("a", "car", (0, 0, 0.5, 0.5))], normalized=True)
    with pytest.raises(AnnotationError, match="are in pixels, but the boxes of a"):
        local.compare(boxes, boxes, min_size=8)
    assert local.compare(boxes, boxes, min_size=8, image_size="640x480").tp == 1


def test_a_misspelt_class_is_refused_and_an_absent_one_is_noted(local):
    boxes = set_of([CAR])
    with pytest.raises(InvalidRequestError, match="'Cars'; did you mean 'car'"):
        local.compare(boxes, boxes, per_class={"Cars": {"iou": 0.7}})
    notes = local.compare(boxes, boxes, ignore_classes=["sky"]).notes
    assert notes == ["No set has these classes of the spec: sky."]


def test_a_service_that_knows_no_criteria_is_not_trusted(local):
    side = local.compare(set_of([CAR]), set_of([CAR])).alignment.reference.labelled
    old_reply = framing.join(framing.frame(*[np.empty(0)] * 5))
    plain, strict = (CompareOptions("xyxy", Criteria(min_size=size)) for size in (None, 8))
    assert len(wire.read_reply(old_reply, CompareJob(plain, side, side)).matches) == 0
    with pytest.raises(BoxScoreError, match="too old"):
        wire.read_reply(old_reply, CompareJob(strict, side, side))


def test_reports_by_different_criteria_do_not_combine(local):
    parts = [set_of([(name, "car", (0, 0, 9, 9))]) for name in "ab"]
    same = [local.compare(one, one, min_size=3) for one in parts]
    assert Report.combine(same).criteria.min_size == 3
    with pytest.raises(InvalidRequestError, match="min_size"):
        Report.combine([same[0], local.compare(parts[1], parts[1])])


@pytest.fixture
def files(tmp_path):
    gold = write_coco(tmp_path / "gold.json", [("a", "car", [0, 0, 400, 100])])
    return gold, write_coco(tmp_path / "drawn.json", [("a", "auto", [25, 0, 375, 100])])


def test_a_spec_is_followed_and_a_flag_or_keyword_overrides_it(client, files, save):
    save("terms/names.csv", "from,to\nauto,car\n")
    text = 'require = ["loose<=0"]\r\nrename_classes = "names.csv"\r\nedge_tolerance = 3\r\n'
    spec = save("terms/spec.toml", f"\ufeff{text}[class.car]\r\niou = 0.7\r\n")
    assert run("compare", *files, "--spec", spec).exit_code == 1
    assert run("compare", *files, "--spec", spec, "--edge-tolerance", 30).exit_code == 0
    assert run("compare", *files, "--spec", spec, "--require", "tp>=1").exit_code == 0
    assert not client.compare(*files, spec=spec).verdict
    report = client.compare(*files, spec=spec, edge_tolerance=30)
    assert (report.verdict.passed, report.criteria.per_class) == (True, {"car": {"iou": 0.7}})


def test_one_spec_serves_every_command(files, save, tmp_path):
    rules = 'require = ["recall>=0.9", "conflict<=0"]'
    spec = save(
        "spec.toml", f'{rules}\nmin_votes = 2\nrename_classes = {{auto = "car"}}\nap = false'
    )
    out, flags = tmp_path / "out.json", ("--spec", spec, "--json")
    compared = json.loads(run("compare", *files, *flags).stdout)
    assert [one["rule"] for one in compared["verdict"]["rules"]] == ["recall>=0.9"]
    assert "not tested, as they are for another command: conflict<=0" in compared["notes"][0]
    checked = json.loads(run("check", files[0], *flags).stdout)
    assert [one["rule"] for one in checked["verdict"]["rules"]] == ["conflict<=0"]
    assert json.loads(run("agree", *files, *flags).stdout)["f1"] == 1
    for words in (("merge", *files, "-o", out), ("convert", files[1], out)):
        assert run(*words, *flags).exit_code == 0
        assert json.loads(run("inspect", out, *flags).stdout)["classes"] == {"car": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("edge_tolerence = 3", "no key is called 'edge_tolerence'; did you mean 'edge_tolerance'"),
        ('iou = "high"', "iou: Expected `float`, got `str`"),
        ("iou = true", "iou: Expected `float`, got `bool`"),
        ("iou = 70", "iou is 70.0; use a number from"),
        ("min_size = nan", "min_size is nan"),
        ("[class.car]\nIoU = 0.7", "a key of the class 'car' is 'IoU'; use one of iou"),
        ('[class.car]\nrequire = ["tp>=1"]', "require is in the table [class.car]; move it"),
        ("[class.car]\nmin_confidence = 0.5", "min_confidence is in the table [class.car]; move"),
        ('[class.car]\niou = "0.7"', "iou is in the table [class.car], and is '0.7'; use a number"),
        ("[class.car]\niou = true", "and is True; use a number"),
        ('require = ["recal>=0.9"]', "names recal"),
        ("iou = 0.5\niou = = 3", "line 2"),
        ("ap = true\r\niou =\u00a00.5\r\n", r"column 6): 'iou =\xa00.5'"),
        ('ap_protocol = "COCO"', "use one of coco, voc07, voc"),
        ("", "it is empty, so it would check nothing"),
        ("\ufeff# iou = 0.5\n\n", "it is empty, so it would check nothing"),
        ("iou = 0.5".encode("utf-16"), "not UTF-8"),
        pytest.param("x = " + "[" * 50_000, "nested too deeply", id="deep"),
        pytest.param("#" * (2 << 20), "over the limit", id="large"),
    ],
)
def test_a_bad_spec_is_bad_usage_that_names_the_place(files, save, text, message):
    result = run("compare", *files, "--spec", save("spec.toml", text))
    assert result.exit_code == 2
    assert "spec.toml" in result.stderr
    assert message in result.stderr


def test_an_unknown_keyword_is_a_type_error(local, files):
    with pytest.raises(TypeError, match="min_sise"):
        local.compare(*files, min_sise=3)


def test_every_number_of_the_summary_can_be_ruled_on(local):
    sets = SAMPLE / "gold.json", SAMPLE / "predictions.json"
    summary = local.compare(*sets, ap=True).as_dict()
    label = next(iter(summary["classes"]))
    expected = {
        "large.recall": summary["sizes"]["large"]["recall"],
        "Medium.TP": summary["sizes"]["medium"]["tp"],
        "ap50": summary["ap"]["ap50"],
        "best_f1": summary["ap"]["best_f1"],
        f"{label}:ap": summary["ap"]["classes"][label],
        "thresholds.0.75.f1": summary["thresholds"]["0.75"]["f1"],
        "intervals.recall.low": summary["intervals"]["recall"][0],
        "findings": sum(summary["findings"].values()),
        "images": summary["images"],
        "candidate.boxes": summary["candidate"]["boxes"],
        "reference_faults.invalid": 0,
        f"classes.{label}.fp": summary["classes"][label]["fp"],
    }
    verdict = local.compare(*sets, ap=True, require=[f"{name}>=0" for name in expected]).verdict
    assert [one.value for one in verdict.rules] == list(expected.values())
    assert verdict.passed


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("ap>=0.5", "needs --ap"),
        ("thresholds.0.7.f1>=0.5", "did you mean 'thresholds.0.75.f1'"),
        ("car:images>=1", "names a class, but images has none"),
        ("tiny.recall>=0.5", "small.NAME"),
        ("small.recall>=80", "from 0 to 1"),
    ],
)
def test_a_rule_on_no_number_is_refused(local, rule, message):
    with pytest.raises(InvalidRequestError, match=message):
        local.compare(set_of([CAR]), set_of([CAR]), require=rule)


@pytest.mark.parametrize("rule", ["small.recall>=0.5", "idf1>=0.5", "switches<=5"])
def test_a_rule_with_nothing_to_judge_fails(local, rule):
    assert local.compare(set_of([CAR]), set_of([CAR]), require=rule).verdict.rules == [
        (rule, None, False)
    ]


def test_no_command_writes_over_the_spec(save):
    spec, gold = save("spec.json", "iou = 0.5"), SAMPLE / "gold.json"
    for command in (
        ("compare", gold, gold, "--findings"),
        ("check", gold, "--findings"),
        ("apply", gold, save("none.json", []), "-o"),
        ("merge", gold, gold, "-o"),
        ("convert", gold),
    ):
        assert "is the spec" in run(*command, spec, "--spec", spec).stderr
    assert spec.read_text() == "iou = 0.5"
