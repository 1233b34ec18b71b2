import os
import subprocess
import sys

import numpy as np
import pytest

from boxscore.core.vocabulary import LOSSES, supported
from tests import boxes


def gradients(scorer, pred, target, format, losses=LOSSES, **options):
    losses = supported(losses, format)
    return scorer.score(pred, target, format=format, losses=losses, gradients=True, **options)


def assert_match_finite_differences(scorer, pred, target, format):
    result = gradients(scorer, pred, target, format)
    iou, step = result.scores["iou"], 1e-5

    def losses(moved):
        at = scorer.score(moved, target, format=format, losses=result.losses).losses
        at["log_iou"] = np.where(iou > 0, at["log_iou"], 0)
        if "ciou" in at:  # alpha stays as it was at pred
            at["ciou"] = at["diou"] + aspect(pred) / (1 - iou + aspect(pred)) * aspect(moved)
        return at

    def aspect(moved):
        shift = {"xyxy": 0, "xyxy_inclusive": 1}.get(format)
        sides = [
            b[:, 2:] if shift is None else b[:, 2:] - b[:, :2] + shift for b in (moved, target)
        ]
        return 4 / np.pi**2 * np.subtract(*(np.arctan2(*side.T) for side in sides)) ** 2

    for column, nudge in enumerate(step * np.eye(pred.shape[1])):
        above, below = losses(pred + nudge), losses(pred - nudge)
        for name, table in result.gradients.items():
            slope = (above[name] - below[name]) / (2 * step)
            np.testing.assert_allclose(table[:, column], slope, 1e-4, 1e-7, err_msg=name)


@pytest.mark.parametrize("format", boxes.BOX_FORMATS)
def test_match_finite_differences(scorer, format):
    assert_match_finite_differences(scorer, *boxes.pairs(300, format), format)


@pytest.mark.parametrize("format", ["cxcywhr", "cxcyczlwhr"])
@pytest.mark.parametrize("turn", [0, 90, 180, 1e-14])
def test_match_finite_differences_where_edges_are_parallel(scorer, turn, format):
    pred, target = boxes.pairs(300, format)
    pred[:, -1] = pred[:, -1].round(1)
    target[:, -1] = pred[:, -1] + turn
    assert_match_finite_differences(scorer, pred, target, format)


@pytest.mark.parametrize("format", boxes.BOX_FORMATS)
def test_vanish_at_the_target(scorer, format):
    pred = boxes.everyday(50, format)
    assert np.abs(gradients(scorer, pred, pred, format).gradient_values).max() < 1e-12


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("format", boxes.BOX_FORMATS)
def test_are_finite_for_hostile_boxes(scorer, format, dtype):
    cases = boxes.hostile(40, format if format in boxes.UPRIGHT else "cxcywh", dtype).values()
    sides = [np.concatenate(side) for side in zip(*cases, strict=True)]
    if format not in boxes.UPRIGHT:
        angles = np.random.default_rng(0).choice([0, 1e-30, 30, 90], (2, len(sides[0])))
        sides = [
            boxes.turned(*one, format).astype(dtype) for one in zip(sides, angles, strict=True)
        ]
    result = gradients(scorer, *sides, format)
    assert result.gradient_values.dtype == dtype
    assert np.isfinite(result.gradient_values).all()


def test_iou_has_none_for_boxes_apart_where_giou_and_diou_pull(scorer):
    found = gradients(scorer, [0, 0, 2, 2], [9, 0, 2, 2], "cxcywh").gradients
    assert not found["iou"].any()
    assert not found["log_iou"].any()
    assert found["giou"][0, 0] < 0
    assert found["diou"][0, 0] < 0


def test_a_line_inside_its_target_is_pushed_to_widen(scorer):
    found = gradients(scorer, [5, 5, 0, 4], [5, 5, 10, 10], "cxcywh").gradients
    assert found["iou"][0, 2] == pytest.approx(-0.04)


def test_nothing_can_overlap_a_target_with_no_area(scorer):
    assert not gradients(scorer, [4, 1, 5, 3], [4, 0, 4, 3], "xyxy").gradients["iou"].any()


def test_an_angle_too_small_to_matter_changes_nothing(scorer):
    pred = [[1, 2, 4, 3, angle] for angle in (0, 1e-300)]
    losses = [name for name in LOSSES if name != "diou"]  # Its enclosing box has a kink at 0°.
    found = gradients(scorer, pred, [0, 0, 5, 4, 0], "cxcywhr", losses).gradient_values
    np.testing.assert_allclose(found[:, 1], found[:, 0], atol=1e-12)


def test_saturate_in_float32(scorer):
    pred, target = np.float32([[-1, 0, 1e-44, 1], [0, 0, 1, 1]])
    found = gradients(scorer, pred, target, "xyxy", ["log_iou"]).gradients
    assert found["log_iou"][0, 2] == np.finfo(np.float32).min


def test_are_nan_for_invalid_pairs_alone(scorer):
    pred = [[0, 0, 4, 4], [0, 0, -4, 4], [1, 1, np.nan, 4]]
    values = gradients(scorer, pred, [1, 1, 4, 4], "xywh", on_invalid="nan").gradient_values
    assert np.isfinite(values[:, 0]).all()
    assert np.isnan(values[:, 1:]).all()


WITHOUT_TORCH = """
import sys, boxscore
sys.modules["torch"] = None
result = boxscore.Client.local().score(
    [5, 5, 0, 4], [5, 5, 10, 10], format="cxcywh", metrics=[], losses=["iou"], gradients=True
)
print(*result.gradients["iou"][0])
"""


@pytest.mark.slow
def test_compile_and_run_without_torch(tmp_path):
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_TORCH], env=cold)
    assert list(map(float, printed.split())) == pytest.approx([0, 0, -0.04, 0])
