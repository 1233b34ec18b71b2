import json
import os
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from boxscore import InvalidBoxError
from boxscore.core.vocabulary import LOSSES, METRICS
from tests import boxes
from tests.geometry import exact


def bound(metric, dtype=np.float64):
    return 1e-6 if dtype == np.float32 else 1e-7 if metric == "probiou" else 1e-9


def assert_exact(scorer, pred, target, format, case):
    result = scorer.score(pred, target, format=format, metrics=METRICS, losses=LOSSES)
    expected = [exact.scores(*pair, format) for pair in zip(pred, target, strict=True)]
    for metric in METRICS:
        truth = np.array([scores[metric] for scores in expected])
        matrix = scorer.score_matrix(pred[:40], target[:40], format=format, metric=metric)
        for actual in (result.scores[metric], 1 - result.losses[metric], matrix.diagonal()):
            assert actual.dtype == pred.dtype
            error = np.abs(actual - truth[: len(actual)]).max()
            assert error <= bound(metric, pred.dtype), (case, metric)
    from_log = np.exp(-result.losses["log_iou"])
    assert np.abs(from_log - [scores["iou"] for scores in expected]).max() <= bound("", pred.dtype)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("format", boxes.UPRIGHT)
def test_hostile_boxes_agree_with_exact_arithmetic(scorer, format, dtype):
    for case, (pred, target) in boxes.hostile(40, format, dtype).items():
        assert_exact(scorer, pred, target, format, case)


@pytest.mark.slow
def test_coco_detections_agree_with_exact_arithmetic(scorer, corpus):
    folder = corpus / "coco-val100"
    truths = defaultdict(list)
    for box in json.loads((folder / "instances_val2014_100.json").read_bytes())["annotations"]:
        truths[box["image_id"]].append(box["bbox"])
    found = json.loads((folder / "instances_val2014_fakebbox100_results.json").read_bytes())
    pairs = np.array([(box["bbox"], truth) for box in found for truth in truths[box["image_id"]]])
    assert len(found) == 734
    assert_exact(scorer, pairs[:, 0], pairs[:, 1], "xywh", "COCO")


@pytest.mark.skipif("BOXSCORE_CASES" not in os.environ, reason="BOXSCORE_CASES is not set")
def test_worked_values(scorer):
    for case in json.loads(Path(os.environ["BOXSCORE_CASES"]).read_bytes()):
        pair, format = (case["pred"], case["target"]), case["format"]
        if case.get("invalid"):
            with pytest.raises(InvalidBoxError):
                scorer.score(*pair, format=format)
            continue
        scores = scorer.score(*pair, format=format, metrics=case["scores"]).scores
        for metric, value in case["scores"].items():
            assert scores[metric][0] == pytest.approx(value, abs=bound(metric), rel=0), case["case"]


@pytest.mark.parametrize("format", boxes.UPRIGHT)
def test_a_box_with_area_scores_exactly_one_against_itself(scorer, format):
    pred = np.concatenate([pred for pred, _ in boxes.hostile(200, format).values()])
    corners = [exact.corners(box, format) for box in pred]
    pred = pred[[x2 > x1 and y2 > y1 for x1, y1, x2, y2 in corners]]
    result = scorer.score(pred, pred, format=format, metrics=METRICS, losses=LOSSES)
    assert (result.values[: len(METRICS)] == 1).all()
    assert (result.values[len(METRICS) :] == 0).all()


@pytest.mark.parametrize("format", ["xyxy", "xywh", "cxcywh"])
def test_a_side_too_short_to_square_counts_as_zero(scorer, format):
    sliver, line = [0, 0, 1e-31, 4], [0, 0, 0, 4]
    for other in (sliver, [-1, 0, 3, 5]):
        results = (
            scorer.score(box, other, format=format, metrics=METRICS) for box in (sliver, line)
        )
        np.testing.assert_allclose(*(result.values for result in results), rtol=0, atol=1e-12)


def test_grades_and_their_bounds(scorer):
    pred = [[0, 0, iou, 1] for iou in (0.4034, 0.7335, 0.9364, 0.5, 0.9)]
    grades = scorer.score(pred, [0, 0, 1, 1], format="xywh").grades
    assert list(grades) == ["poor", "good", "excellent", "good", "excellent"]
    custom = scorer.score(pred, [0, 0, 1, 1], format="xywh", good_from=0.4, excellent_from=0.7)
    assert list(custom.grades) == ["good", "excellent", "excellent", "good", "excellent"]


def test_a_decimal_tie_meets_its_threshold(scorer):
    result = scorer.score([0.1, 0, 0.3, 1], [0.1, 0, 0.5, 1], format="xyxy")
    assert result.scores["iou"][0] < 0.5
    assert result.grades[0] == "good"


def test_grades_see_the_score_before_it_is_rounded_to_float32(scorer):
    pred, target = np.float32([[0, 0, 16383, 16385], [0, 0, 16384, 32768]])
    result = scorer.score(pred, target, format="xyxy")
    assert result.scores["iou"][0] == 0.5
    assert result.grades[0] == "poor"
