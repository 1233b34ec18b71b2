import csv
import json

import numpy as np
import pytest

from benchmarks.spoiling import ERRORS, ranking_precision, spoil
from boxscore import AnnotationSet, InvalidRequestError, read
from tests.qa.scenes import SAMPLE, jittered, run, scattered, set_of, write_coco

VENDOR, PREDICTIONS = SAMPLE / "vendor", SAMPLE / "predictions.json"
BOX = (10, 10, 110, 110)


def found(report):
    return [(one.kind, one.candidate_id, one.reference_id) for one in report.findings]


def test_each_fault_and_its_near_miss(client):
    rows = [
        ("a", "car", BOX, 9),
        ("a", "car", (10, 10, 110, 101), 8),
        ("a", "car", (10, 10, 110, 80), 7),
        ("b", "car", BOX, 1),
        ("b", "bus", (10, 10, 110, 100), 2),
        ("c", "car", (-1, 0, 201, 50), 3),
        ("c", "car", (150, 100, 250, 150), 4),
        ("c", "car", (5, 5, 5, 9), 5),
    ]
    report = client.check(set_of(rows, sizes={"c": (200, 200)}))
    assert found(report) == [
        ("invalid", 5, None),
        ("duplicate", 8, 9),
        ("conflict", 2, 1),
        ("outside", 4, None),
    ]
    assert [one.suspicion for one in report.findings] == [1, 0.91, 0.9, 0.5]
    assert report.findings[0].cause == "no area"
    assert report.worst_images() == [("c", 1, 2), ("a", 0.91, 1), ("b", 0.9, 1)]


def test_crowds_other_annotators_and_turned_corners(local):
    twice = [("a", "car", BOX)] * 2
    assert found(local.check(set_of(twice, crowd=[True, False]))) == []
    assert found(local.check(set_of(twice, annotators=["1", "2"]))) == []
    (finding,) = local.check(set_of(twice, annotators=["1", "1"])).findings
    assert (finding.kind, finding.annotator) == ("duplicate", "1")
    turned = [("a", "car", (50, 10, 80, 10, degrees)) for degrees in (5, 60)]
    assert found(local.check(set_of(turned, "cxcywhr"))) == [("outside", 1, None)]
    fractions = [("a", "car", (0, 0, 1.0001, 0.3)), ("a", "car", (0.5, 0.5, 1.1, 1))]
    assert found(local.check(set_of(fractions, normalized=True))) == [("outside", 1, None)]


def test_outliers_are_judged_within_their_class_and_image_size(local):
    def usual(label, side, count, scale=1):
        return [
            (f"{label}{scale}-{n}", label, (0, 0, scale * (side + n % 9), scale * side))
            for n in range(count)
        ]

    odd = [("x", "car", (0, 0, 4, 4), "tiny"), ("y", "car", (0, 0, 400, 25), "flat")]
    rows = [
        *usual("car", 100, 40),
        *usual("car", 100, 3, scale=8),
        *usual("ant", 5, 30),
        *usual("rare", 9, 5),
    ]
    rows = [
        (*row, str(at)) for at, row in enumerate([*rows, ("z", "rare", (0, 0, 400, 400))])
    ] + odd
    sizes = {row[0]: (4000, 4000) if "8-" in row[0] else (500, 500) for row in rows}
    assert found(local.check(set_of(rows, sizes=sizes))) == [
        ("outlier", "tiny", None),
        ("outlier", "flat", None),
    ]


def test_names_that_differ_only_in_spelling(local):
    names = [
        "Traffic Light",
        "traffic_light",
        "car",
        "cars",
        "bus",
        "café",
        "cafe",
        "C+",
        "C",
        "1.5",
        "15",
    ]
    report = local.check(set_of([(name, name, BOX) for name in names]))
    assert report.similar_classes == [
        ["Traffic Light", "traffic_light"],
        ["cafe", "café"],
        ["car", "cars"],
    ]
    assert "car and cars" in report.notes[0]
    renamed = local.check(
        set_of([(n, n, BOX) for n in ("car", "cars")]), rename_classes={"cars": "car"}
    )
    assert renamed.similar_classes == []


@pytest.mark.parametrize("confidence", [0.9, 90, None])
@pytest.mark.parametrize("images", [2, 60])
def test_a_good_model_finds_each_kind_of_label_error_and_no_more(client, images, confidence):
    boxes = np.array([(200 * at, 0, 200 * at + 80, 60 + at) for at in range(4)] * images, float)
    image, label = np.arange(images).repeat(4), np.tile(list("abcd"), images)
    sure = None if confidence is None else [confidence] * len(boxes)
    model = AnnotationSet.from_arrays(
        image, label, jittered(boxes, 0.01), format="xyxy", confidences=sure
    )
    label[1], boxes[2], boxes[4] = "c", boxes[2] + (40, 0, 40, 0), boxes[4] + (0, 300, 0, 300)
    report = client.check(AnnotationSet.from_arrays(image, label, boxes, format="xyxy"), model)
    assert sorted(found(report), key=str) == [
        ("extra", 4, None),
        ("misplaced", 2, 2),
        ("missing", None, 4),
        ("wrong_label", 1, 1),
    ]
    (wrong,) = report.findings.where(kind="wrong_label")
    assert (wrong.candidate_label, wrong.reference_label, wrong.confidence) == (
        "c",
        "b",
        confidence,
    )
    assert report.findings.where(kind="misplaced")[0].move == pytest.approx((-40, 0, -40, 0), abs=3)


def test_what_the_model_usually_gets_wrong_is_not_held_against_the_set(local):
    image, label, boxes = scattered(200)
    ours = AnnotationSet.from_arrays(image[1:], label[1:], boxes[1:], format="xyxy")
    known = (label != (label[0] + 1) % 4) & (image < 150)
    rows = [*zip(image[known], label[known], jittered(boxes, 0.02)[known], strict=True)]
    rows += [(at, "kite", (700, 0, 760, 50)) for at in range(100)]
    report = local.check(ours, set_of(rows, confidences=[0.9] * len(rows)))
    assert found(report)[0] == ("missing", None, 0)
    assert len(report.findings) < 5
    assert any("nothing on 50 images" in note for note in report.notes)
    everything = local.check(ours, set_of(rows, confidences=[0.9] * len(rows)), min_suspicion=0)
    assert everything.counts["missing"] > 90


def test_predictions_in_another_convention_get_a_hint(local):
    image, label, boxes = scattered()
    sets = (
        AnnotationSet.from_arrays(image, label, one, format="xyxy") for one in (boxes, boxes * 2)
    )
    assert "scaled by 2" in local.check(*sets).hints[0].message


def test_empty_sets(local):
    none, some = set_of([], all_images=["a"]), set_of([("a", "car", BOX)], confidences=[0.9])
    assert not local.check(none, require="invalid<=0").verdict.passed
    assert local.check(set_of([])).as_dict()["worst_images"] == []
    assert found(local.check(none, some)) == [("missing", None, 0)]
    assert local.check(some, none).counts["missing"] == 0


@pytest.mark.parametrize(
    "path",
    [
        "voc100/voc",
        "voc100/yolo",
        "roboflow-cells/_annotations.coco.json",
        "crowd/gold.csv",
        "cvat-street/annotations.xml",
        "bccd/Annotations",
        "coco-val100/instances_val2014_100.json",
        "label-studio/rotated.json",
        "yolo-obb-welds",
    ],
)
def test_real_sets_stay_quiet(local, corpus, path):
    report = local.check(corpus / path, image_size="640x640" if "welds" in path else None)
    assert len(report.findings) < 0.01 * len(report.alignment.candidate)


@pytest.mark.parametrize(
    ("gold", "model", "least"),
    [
        ("voc100/coco-a.json", "voc100/detections.json", 0.4),
        (
            "roboflow-cells/_annotations.coco.json",
            "roboflow-cells/coco_instances_results.json",
            0.65,
        ),
    ],
)
def test_spoiled_images_rank_first_with_a_real_detector(local, corpus, gold, model, least):
    clean, predictions, precisions = read(corpus / gold), read(corpus / model), []
    for seed in range(8):
        spoiled, errors = spoil(clean, seed)
        suspicion = {
            one.image: one.suspicion for one in local.check(spoiled, predictions).worst_images(None)
        }
        precisions.append(
            ranking_precision(np.array([suspicion[n] for n in clean.images]), errors, ERRORS)
        )
    assert np.mean(precisions) > least


def test_the_command(tmp_path, server):
    files = ["--findings", tmp_path / "f.csv", "--html", tmp_path / "f.html"]
    result = run(
        "check", VENDOR, "--predictions", PREDICTIONS, "--json", "--require=invalid<=0", *files
    )
    summary = json.loads(result.stdout)
    assert (result.exit_code, summary["verdict"]["passed"]) == (1, False)
    assert [summary["findings"][kind] for kind in ("invalid", "missing", "wrong_label")] == [
        1,
        2,
        3,
    ]
    with (tmp_path / "f.csv").open(encoding="utf-8-sig") as file:
        suspicion = [float(row["suspicion"]) for row in csv.DictReader(file)]
    assert suspicion == sorted(suspicion, reverse=True)
    assert len(suspicion) == sum(summary["findings"].values())
    remote = run(
        "check",
        VENDOR,
        "--predictions",
        PREDICTIONS,
        "--json",
        "--require=invalid<=0",
        "--server",
        server.address,
    )
    assert remote.stdout == result.stdout
    clean = run("check", SAMPLE / "gold.json", "--require=car:duplicate<=0")
    assert (clean.exit_code, clean.stdout.splitlines()[0]) == (0, "PASSED 1 rule. No findings.")


def test_rules_that_could_never_fail_are_refused(local, tmp_path):
    for rule, cause in (("missing<=0", "--predictions"), ("f1>=0.5", "use one of invalid")):
        with pytest.raises(InvalidRequestError, match=cause):
            local.check(VENDOR, require=rule)
    path = write_coco(tmp_path / "a.json", [("a.jpg", "car", [0, 0, 5, 5])])
    assert "overwritten" in run("check", path, "--findings", path).stderr


@pytest.mark.filterwarnings("error")
def test_infinite_boxes_give_strict_json_and_no_warning(local):
    wild = set_of([("a", "car", (np.inf, 0, np.inf, 9)), ("a", "car", BOX)])
    for report in (local.check(wild), local.check(wild, wild), local.compare(wild, wild)):
        assert "invalid" in json.dumps(report.as_dict(), allow_nan=False)


def test_new_names_are_for_the_set_too(local):
    ours = set_of([("x", "Car", BOX), ("b", "car", BOX)])
    model = set_of([("a", "car", BOX), ("b", "car", BOX)])
    report = local.check(ours, model, rename_classes={"Car": "car"}, rename_images={"x": "a"})
    assert (found(report), report.similar_classes) == ([], [])
