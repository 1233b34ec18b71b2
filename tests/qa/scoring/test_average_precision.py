import copy
import json
from dataclasses import astuple

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from benchmarks import datasets
from boxscore import AnnotationError, AnnotationSet, InvalidRequestError
from boxscore.qa.scoring.ap.ranking import Ranking
from tests.qa.scenes import SAMPLE, run, scattered, set_of


def by_pycocotools(document, results, cap=100):
    truth = COCO()
    truth.dataset = copy.deepcopy(document) | {"info": {}}
    truth.createIndex()
    evaluation = COCOeval(truth, truth.loadRes(copy.deepcopy(results)), "bbox")
    evaluation.params.maxDets = [1, min(10, cap), cap]
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    if cap != 100:  # Its summary looks for the cap of 100 for this one number.
        precision = evaluation.eval["precision"][:, :, :, 0, -1]
        evaluation.stats[0] = precision[precision >= 0].mean()
    return evaluation


def assert_equal(ap, evaluation):
    numbers = [-1 if one is None else one for one in astuple(ap)[:12]]
    assert numbers == pytest.approx(list(evaluation.stats), abs=1e-9, rel=0)


def random_sets(seed):
    """On a coarse grid, so that IoUs and areas tie with each other and with their bounds."""
    random = np.random.default_rng(seed)
    unit = [8, 3.2, 0.7, 16][seed % 4]
    ids = random.permutation(200)[:8].tolist()

    def anywhere():
        return np.r_[random.integers(0, 6, 2), random.integers(0 if seed % 5 == 0 else 1, 13, 2)]

    def entry(image, label, cells):
        return {
            "image_id": image,
            "category_id": label,
            "bbox": (cells * unit + [0.1 * (seed % 3), 0, 0, 0]).round(2).tolist(),
        }

    truths, results = [], []
    for image in ids:
        for _ in range(random.integers(0, 9)):
            label, cells = int(random.integers(1, 4)), anywhere()
            truth = entry(image, label, cells) | {"iscrowd": int(random.random() < 0.15)}
            truths.append(truth | {"area": np.prod(truth["bbox"][2:]) * random.choice([1, 0.6])})
            near = (
                cells + random.integers(-1, 2, 4) * (random.random(4) < 0.4)
                for _ in range(random.integers(4))
            )
            results += [entry(image, label, one) for one in near]
        many = 400 if image == ids[0] and seed % 3 == 0 else 3
        results += [entry(image, int(random.integers(1, 5)), anywhere()) for _ in range(many)]
    random.shuffle(results)
    document = {
        "images": [{"id": id, "file_name": f"{at}.jpg"} for at, id in enumerate(ids)],
        "categories": [{"id": id, "name": f"class {id}"} for id in range(1, 5)],
        "annotations": [
            one | {"id": int(id) + 1}
            for one, id in zip(truths, random.permutation(999), strict=False)
        ],
    }
    return document, [one | {"score": int(random.integers(1, 6)) / 5} for one in results]


@pytest.mark.parametrize("seed", range(60))
def test_random_sets_with_crowds_and_ties(local, save, seed):
    document, results = random_sets(seed)
    ap = local.compare(save("gold.json", document), save("found.json", results), ap=True).ap
    evaluation = by_pycocotools(document, results)
    assert_equal(ap, evaluation)
    by_class = evaluation.eval["precision"][:, :, :, 0, -1].mean(axis=(0, 1))
    expected = {f"class {id}": one for id, one in enumerate(by_class, 1) if one >= 0}
    assert {name: one for name, one in ap.classes.items() if one is not None} == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("gold", "found"),
    [
        ("coco-val100/instances_val2014_100", "coco-val100/instances_val2014_fakebbox100_results"),
        ("roboflow-cells/_annotations.coco", "roboflow-cells/coco_instances_results"),
        ("roboflow-cells/_annotations.coco", "roboflow-cells/inference_results"),
    ],
)
def test_real_files(client, corpus, gold, found):
    paths = corpus / f"{gold}.json", corpus / f"{found}.json"
    document, results = (json.loads(path.read_text()) for path in paths)
    report, as_saved = client.compare(*paths, ap=True), by_pycocotools(document, results)
    for one in document["annotations"]:
        one["id"] += 1  # pycocotools takes a match with the id 0 for none.
    assert_equal(report.ap, by_pycocotools(document, results))
    is_misread = abs(as_saved.stats[0] - report.ap.ap) > 1e-9
    assert any("the id 0" in note for note in report.notes) == is_misread


@pytest.mark.parametrize("formats", [("voc", "yolo"), ("cvat", "csv"), ("label-studio", "coco")])
def test_any_pair_of_formats(local, tmp_path, formats):
    reference = datasets.make_reference(30)
    sets = reference, datasets.make_candidate(reference)

    def written(formats):
        return [
            datasets.write(one, format, tmp_path / f"{at}{format}")
            for at, (one, format) in enumerate(zip(sets, formats, strict=True))
        ]

    coco = (json.loads(path.read_text()) for path in written(("coco", "coco-results")))
    assert_equal(local.compare(*written(formats), ap=True).ap, by_pycocotools(*coco))


def test_rotated_boxes_and_the_best_confidence(local):
    truth = [(name, "ship", (50, 50, 80, 10, 30)) for name in "abc"]
    found = [
        truth[0],
        truth[1],
        ("c", "ship", (50, 50, 80, 10, -30)),
        ("a", "ship", (9, 9, 2, 2, 0)),
    ]
    sets = set_of(truth, "cxcywhr"), set_of(found, "cxcywhr", confidences=[0.9, 0.6, 0.6, 0.2])
    ap = local.compare(*sets, ap=True).ap
    assert (ap.ap, ap.ar100, ap.ap_large) == (pytest.approx(67 / 101), pytest.approx(2 / 3), None)
    assert ap.best_confidence == 0.6
    assert ap.best_f1 == local.compare(*sets, min_confidence=0.6).f1 == 2 / 3


def test_empty_sides_and_missing_confidences(local):
    some, none = set_of([("a", "car", (0, 0, 9, 9))], confidences=[1]), set_of([], all_images=["a"])
    assert local.compare(some, none, ap=True).ap.ap == 0
    assert (
        local.compare(none, some, ap=True).ap.ap is local.compare(none, none, ap=True).ap.ap is None
    )
    with pytest.raises(AnnotationError, match=r"74 of the 74 .* have none"):
        local.compare(SAMPLE / "gold.json", SAMPLE / "vendor", ap=True)


@pytest.mark.parametrize("protocol", ["coco", "voc"])
def test_a_service_gives_the_same_over_many_requests(local, client, save, monkeypatch, protocol):
    monkeypatch.setattr("boxscore.sdk.group_chunks.REQUEST_ROWS", 20)
    files = list(map(save, ("gold.json", "found.json"), random_sets(3)))
    ap = client.compare(*files, ap_protocol=protocol).ap
    assert ap.ap > 0
    assert ap == local.compare(*files, ap_protocol=protocol).ap


def test_the_command():
    command = "compare", SAMPLE / "gold.json", SAMPLE / "predictions.json", "--ap"
    ap = json.loads(run(*command, "--json").stdout)["ap"]
    assert (ap["ap_small"], list(ap["classes"])) == (None, ["car", "person", "sign", "truck"])
    assert f"{ap['ap']:.4f}  {ap['ap50']:.4f}" in run(*command).stdout


@pytest.mark.parametrize("cap", [2, 10, 30, 255, 256, 1000])
def test_another_cap_on_detections(local, save, cap):
    document, results = random_sets(3)
    results += [one | {"score": one["score"] + 0.01} for one in results * 2]
    files = save("gold.json", document), save("found.json", results)
    ap = local.compare(*files, max_detections=cap).ap
    assert_equal(ap, by_pycocotools(document, results, cap))
    assert ap.ap_uncapped == local.compare(*files, max_detections=1000).ap.ap
    assert any(f"only the {cap} most" in note for note in ap.notes) == (cap < 1000)


@pytest.mark.parametrize(("seed", "iou", "threshold"), [(0, 0.5, 0), (1, 0.5, 0), (3, 0.75, 5)])
def test_curves_are_those_of_pycocotools(local, save, seed, iou, threshold):
    document, results = random_sets(seed)
    ap = local.compare(
        save("gold.json", document), save("found.json", results), ap=True, iou=iou
    ).ap
    evaluation = by_pycocotools(document, results)
    assert list(ap.curves) == [name for name, one in ap.classes.items() if one is not None]
    for name, curve in ap.curves.items():
        precision, scores = (
            evaluation.eval[key][threshold, :, int(name[-1]) - 1, 0, -1]
            for key in ("precision", "scores")
        )
        assert curve.recall.tolist() == evaluation.params.recThrs.tolist()
        assert curve.precision == pytest.approx(precision, abs=1e-12)
        assert np.nan_to_num(curve.confidence[1:]).tolist() == scores[1:].tolist()


def test_the_options_imply_ap_in_the_command_and_in_a_spec(save):
    command = "compare", SAMPLE / "gold.json", SAMPLE / "predictions.json"
    spec = save("spec.toml", 'ap_protocol = "voc07"\nmax_detections = 1\nrequire = ["ap>=0.99"]')
    failed = run(*command, "--spec", spec, "--json")
    ap = json.loads(failed.stdout)["ap"]
    assert (failed.exit_code, ap["protocol"], ap["max_detections"]) == (1, "voc07", 1)
    assert ap["ap"] < ap["ap_uncapped"]
    assert "AR300" in run(*command, "--max-detections", 300).stdout
    passed = run(*command, "--ap-protocol", "voc", "--require", "ap>=0.5")
    assert (passed.exit_code, "AP (voc)" in passed.stdout) == (0, True)
    # VOC has no such number, so the rule cannot be met.
    assert run(*command, "--ap-protocol", "voc", "--require", "ar100>=0.1").exit_code == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_detections": 0}, "from 1 to"),
        ({"max_detections": 2.5}, "whole number"),
        ({"max_detections": True}, "whole number"),
        ({"ap_protocol": "voc12"}, "voc07"),
        ({"ap_protocol": "voc", "ap": False}, "ap is false"),
    ],
)
def test_bad_options_are_refused_before_any_file_is_read(local, options, message):
    with pytest.raises(InvalidRequestError, match=message):
        local.compare("absent.json", "absent.json", **options)


@pytest.mark.parametrize("classes", [3, 1 << 20])
@pytest.mark.parametrize(
    "scores", [[0, 0.25, 1, np.inf], [0.1, 0.2], [-2, -0.0, 0, 1], [0.1, 0.1 + 1e-12, 1e99]]
)
def test_every_way_of_ranking_gives_the_plain_order(local, classes, scores):
    images, labels, boxes = scattered(images=100, per_image=50, classes=3)
    confidences = np.random.default_rng(0).choice(scores, len(boxes))
    found = AnnotationSet.from_arrays(images, labels, boxes, format="xyxy", confidences=confidences)
    side, image_rank = local.compare(found, found).alignment.candidate, np.arange(100)[::-1]
    plain = np.lexsort([side.position, image_rank[side.image], -side.confidence, side.label])
    assert Ranking.of(side, classes, image_rank).order.tolist() == plain.tolist()
