"""Files written by other tools. The counts come from an independent matcher."""

import json
import shutil

import pytest

from boxscore import read
from tests.qa.scenes import run

COCO = "coco-val100/instances_val2014"
CELLS = "roboflow-cells/_annotations.coco.json"
SAME_BOXES = [
    *(
        ("voc100/coco-a.json", f"voc100/{name}", 273)
        for name in ("coco-b.json", "cvat.xml", "voc", "yolo", "openimages.csv")
    ),
    ("rotated-three-ways/cvat.xml", "rotated-three-ways/label-studio.json", 2),
    ("rotated-three-ways/cvat.xml", "rotated-three-ways/yolo", 2),
    ("yolo-obb-welds", "yolo-obb-welds", 255),
]
CASES = [
    (f"{COCO}_100.json", f"{COCO}_fakebbox100_results.json", 0.5, (650, 84, 180)),
    (CELLS, "roboflow-cells/coco_instances_results.json", 0.5, (176, 73, 59)),
    (CELLS, "roboflow-cells/inference_results.json", 0.5, (34, 2, 201)),
    ("voc100/coco-a.json", "voc100/detections.json", 0.5, (226, 226, 47)),
    ("cvat-street/annotations.xml", "cvat-street/instances.json", 0.5, (100, 0, 25)),
    ("bccd/Annotations", "bccd/test.csv", 0.5, (1526, 0, 0)),
    *((*paths, iou, (boxes, 0, 0)) for *paths, boxes in SAME_BOXES for iou in (0.5, 0.99)),
]


@pytest.mark.parametrize(("reference", "candidate", "iou", "counts"), CASES)
def test_counts_embedded_and_remote(corpus, local, remote, reference, candidate, iou, counts):
    sets = read(corpus / reference), read(corpus / candidate)
    report = local.compare(*sets, iou=iou)
    assert (report.tp, report.fp, report.fn) == counts
    assert report.hints == []
    assert remote.compare(*sets, iou=iou) == report


def test_inputs_that_are_easy_to_misread(corpus, monkeypatch, tmp_path):
    folder = shutil.copytree(corpus.with_name("cases"), tmp_path / "cases")
    cases = json.loads((folder / "expected.json").read_text())
    counted = {name: case for name, case in cases.items() if "tp_fp_fn" in case}
    assert counted
    for name, case in counted.items():
        monkeypatch.chdir(folder / name)
        result = run(*case["command"].split(), "--json")
        if not (result.exit_code == 2 and case["may_stop"]):
            summary = json.loads(result.stdout)
            assert [summary[count] for count in ("tp", "fp", "fn")] == case["tp_fp_fn"], name


def test_three_annotators(corpus, client):
    agreement = client.agree(corpus / "label-studio/three-annotators.json")
    counts = {(p.first, p.second): (p.tally.tp, p.tally.fp, p.tally.fn) for p in agreement.pairs}
    assert counts == {("1", "2"): (11, 19, 19), ("1", "3"): (25, 6, 5), ("2", "3"): (11, 20, 19)}
    assert agreement.as_dict()["hints"] == []


def test_compare_needs_an_annotator_chosen(corpus):
    export = corpus / "label-studio/three-annotators.json"
    refusal = run("compare", export, export)
    assert refusal.exit_code == 2
    assert "--reference-annotator" in refusal.stderr
    chosen = run("compare", export, export, "--reference-annotator=1", "--candidate-annotator=3")
    assert ["25", "6", "5"] in [line.split()[:3] for line in chosen.stdout.splitlines()]


@pytest.mark.parametrize(
    ("reference", "candidate", "statement"),
    [
        ("bccd/Annotations", "bccd/test.csv", "271 images only in"),
        ("cvat-street/annotations.xml", "cvat-street/instances.json", "Building, Road, Roof"),
        (f"{COCO}_100.json", f"{COCO}_fakebbox100_results.json", "9 crowd boxes"),
        ("label-studio/sdk-mixed.json", "label-studio/sdk-mixed.json", "keypoint (2)"),
        ("odd/yolo-segments", "odd/yolo-segments", "bounding boxes"),
    ],
)
def test_the_summary_says_what_was_left_out(corpus, reference, candidate, statement):
    assert statement in run("compare", corpus / reference, corpus / candidate).stdout
