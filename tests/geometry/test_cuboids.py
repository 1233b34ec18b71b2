"""3D boxes, against exact arithmetic."""

import numpy as np
import pytest

from boxscore import InvalidBoxError, InvalidRequestError
from tests import boxes
from tests.geometry import exact

FORMAT = "cxcyczlwhr"
METRICS = ["iou", "diou", "ioa", "ios"]
COUNT = 30


def cases():
    """Pairs by the name of what makes them hard."""
    random = np.random.default_rng(5)
    pred, target = boxes.pairs(COUNT, FORMAT)

    def powers(low, high, columns=1):
        return 10.0 ** random.uniform(low, high, (COUNT, columns))

    def scaled(x=1, y=1, z=1):
        factors = np.column_stack(np.broadcast_arrays(x, y, z, x, y, z, np.ones((COUNT, 1))))
        return pred * factors, target * factors

    def moved(box, forward=0, sideways=0, up=0):
        step = (forward + 1j * sideways) * np.exp(1j * np.radians(box[:, 6]))
        return box + np.column_stack([step.real, step.imag, up + 0 * step.real, 0 * box[:, 3:]])

    def with_heading(box, heading):
        return np.column_stack([box[:, :6], heading])

    tiny, huge = powers(-25, -4), powers(6, 12)
    far = np.hstack([powers(6, 14.9, 3) * random.choice([-1, 1], (COUNT, 3)), 0 * pred[:, 3:]])
    needle = pred * [1, 1, 1, 1e6, 1, 1, 1]
    other_needle = with_heading(needle, pred[:, 6] + target[:, 6] * 1e-7)
    grid = random.integers(0, 4, (2, COUNT, 7)) * [1, 1, 1, 2, 2, 2, 45.0]
    return {
        "everyday": (pred, target),
        "tiny": scaled(tiny, tiny, tiny),
        "huge": scaled(huge, huge, huge),
        "as flat as a sheet": scaled(z=tiny),
        "as tall as a mast": scaled(z=huge),
        "far from the origin": (pred + far, target + far),
        "flat and high up": tuple(side * [1, 1, 0, 1, 1, 1e-9, 1] + far for side in (pred, target)),
        "nearly identical": (pred, pred * (1 + powers(-15, -4, 7))),
        "nearly parallel": (pred, with_heading(target, pred[:, 6] + powers(-14, -3)[:, 0])),
        "nearly parallel needles": (needle, moved(other_needle, 1e6, pred[:, 4] / 3)),
        "at right angles": (pred, with_heading(target, pred[:, 6] + 90)),
        "nose to tail": (pred, moved(pred, forward=pred[:, 3])),
        "side by side": (pred, moved(pred, 1, sideways=pred[:, 4])),
        "stacked": (pred, moved(pred, 1, 1, up=pred[:, 5])),
        "sliding along shared faces": (pred, moved(pred, forward=pred[:, 3] / 3)),
        "a speck inside": (pred * [1, 1, 1, 1e-9, 1e-9, 1e-9, -1], moved(pred, 1, 1, 1)),
        "on a grid, with points, lines and sheets": tuple(grid),
    }


@pytest.mark.parametrize(("dtype", "bound"), [(np.float64, 1e-9), (np.float32, 1e-6)])
@pytest.mark.parametrize("case", cases())
def test_agrees_with_exact_arithmetic(scorer, case, dtype, bound):
    pred, target = (side.astype(dtype) for side in cases()[case])
    pairs = zip(map(tuple, pred.tolist()), map(tuple, target.tolist()), strict=True)
    truths = [exact.cuboid_scores(*pair) for pair in pairs]
    result = scorer.score(pred, target, format=FORMAT, metrics=METRICS, losses=["log_iou"])
    for metric in METRICS:
        matrix = scorer.score_matrix(pred, target, format=FORMAT, metric=metric)
        for actual in (result.scores[metric], matrix.diagonal()):
            np.testing.assert_allclose(actual, [one[metric] for one in truths], 0, bound, metric)
        assert (matrix <= 1).all()
    iou = np.exp(-result.losses["log_iou"])
    np.testing.assert_allclose(iou, [one["iou"] for one in truths], 0, bound)


@pytest.mark.parametrize("turn", [0, 180, -360])
def test_a_box_scores_exactly_one_against_itself(scorer, turn):
    every = np.concatenate([side for pair in cases().values() for side in pair])
    solid = every[(every[:, 3:6] > 0).all(1)]
    if turn:  # Only then is the sum of the angles exact.
        solid[:, 6] = solid[:, 6].round()
    same = np.add(solid, [0, 0, 0, 0, 0, 0, turn])
    assert (scorer.score(solid, same, format=FORMAT, metrics=METRICS).values == 1).all()
    assert (scorer.score_matrix(solid, same, format=FORMAT).diagonal() == 1).all()


def test_no_score_of_nearly_identical_boxes_is_above_one(scorer):
    pred = boxes.everyday(20_000, FORMAT)
    ulps = np.random.default_rng(0).integers(-2, 3, pred.shape)
    result = scorer.score(pred, pred + ulps * np.spacing(pred), format=FORMAT, metrics=METRICS)
    assert 1 - 1e-9 < result.values.min() <= result.values.max() <= 1


def test_the_heading_turns_from_x_toward_y(scorer):
    at_plus_x_plus_y = [3, 3, 0, 1, 1, 1, 0]
    bars = [[0, 0, 0, 20, 2, 2, 45], [0, 0, 0, 20, 2, 2, -45]]
    scores = scorer.score(at_plus_x_plus_y, bars, format=FORMAT, metrics=["ioa"]).scores
    assert list(scores["ioa"]) == pytest.approx([1, 0])


def test_boxes_on_one_level_overlap_as_their_footprints_do(scorer):
    footprints = boxes.pairs(200, "cxcywhr")
    expected = scorer.score(*footprints, format="cxcywhr").scores["iou"]
    result = scorer.score(*(boxes.in_3d(side, 7, 2) for side in footprints), format=FORMAT)
    assert list(result.scores) == ["iou"]
    np.testing.assert_allclose(result.scores["iou"], expected, 0, 1e-14)


def test_diou_pulls_a_box_down_onto_its_target(scorer):
    above, target = [0, 0, 9, 4, 2, 2, 30], [0, 0, 0, 4, 2, 2, 30]
    result = scorer.score(above, target, format=FORMAT, losses=["iou", "diou"], gradients=True)
    assert not result.gradients["iou"].any()
    assert result.gradients["diou"][0, 2] > 0


@pytest.mark.parametrize(("column", "side"), [(3, "length"), (4, "width"), (5, "height")])
def test_a_negative_side_is_named(scorer, column, side):
    pred, target = boxes.pairs(4, FORMAT)
    pred[:, :3] *= -1
    target[2, column] = -1
    with pytest.raises(InvalidBoxError, match=rf"target\[2\] has a negative {side} as {FORMAT}"):
        scorer.score(pred, target, format=FORMAT)
    assert scorer.score(pred, target, format=FORMAT, on_invalid="nan").invalid.tolist() == [2]


@pytest.mark.parametrize("metric", ["giou", "probiou"])
def test_only_metrics_with_a_3d_form(scorer, metric):
    with pytest.raises(InvalidRequestError, match="for 3D boxes; use one of iou, diou, ioa, ios"):
        scorer.score(*boxes.pairs(1, FORMAT), format=FORMAT, metrics=[metric])
