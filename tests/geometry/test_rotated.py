import numpy as np
import pytest
import shapely
from shapely import affinity

from boxscore import InvalidRequestError
from tests import boxes
from tests.geometry import exact

METRICS = ["iou", "ioa", "ios", "probiou", "diou"]


def polygon(cx, cy, w, h, degrees):
    # y points down, so counter-clockwise on screen is a negative angle to shapely.
    turned = affinity.rotate(shapely.box(-w / 2, -h / 2, w / 2, h / 2), -degrees, (0, 0))
    return affinity.translate(turned, cx, cy)


def cases():
    random = np.random.default_rng(3)
    pred, target = boxes.pairs(200, "cxcywhr")
    radians = np.radians(pred[:, 4])
    along = np.column_stack([np.cos(radians), -np.sin(radians), *np.zeros((3, 200))])
    grid = random.integers(1, 5, (2, 200, 5)) * [1, 1, 2, 2, 45.0]
    return {
        "general": (pred, target),
        "nearly identical": (pred, pred + 10.0 ** random.uniform(-12, -3, pred.shape)),
        "equal angles": (pred, np.hstack([target[:, :4], pred[:, 4:]])),
        "at right angles": (pred, np.hstack([target[:, :4], pred[:, 4:] + 90])),
        "sliding along shared edges": (pred, pred + along * pred[:, 2:3] / 3),
        "end to end": (pred, pred + along * pred[:, 2:3]),
        "contained": (pred * [1, 1, 0.01, 0.01, -1], pred),
        "on a grid": tuple(grid),
    }


@pytest.mark.parametrize("case", cases())
def test_agrees_with_shapely(scorer, case):
    pred, target = cases()[case]
    first, second = (np.array([polygon(*box) for box in side]) for side in (pred, target))
    # On a grid, shapely's overlay is robust for edges that nearly coincide.
    overlap = shapely.area(shapely.intersection(first, second, grid_size=1e-12))
    areas = shapely.area(first), shapely.area(second)
    iou, (low, high) = (
        overlap / (sum(areas) - overlap),
        np.split(shapely.bounds([first, second]), 2, 2),
    )
    squared_diagonal = np.square(high.max(0) - low.min(0)).sum(1)
    expected = {
        "iou": iou,
        "diou": iou - np.square(pred - target)[:, :2].sum(1) / squared_diagonal,
        "ioa": overlap / areas[0],
        "ios": overlap / np.minimum(*areas),
        "probiou": [exact.probiou(*pair) for pair in zip(pred, target, strict=True)],
    }
    scores = scorer.score(pred, target, format="cxcywhr", metrics=METRICS).scores
    for metric, truth in expected.items():
        matrix = scorer.score_matrix(pred, target, format="cxcywhr", metric=metric)
        for actual in (scores[metric], matrix.diagonal()):
            np.testing.assert_allclose(actual, truth, 0, 1e-7 if metric == "probiou" else 1e-9)


@pytest.mark.parametrize(("scale", "aspect", "shift"), [(1e-20, 1, 0), (1, 1, 1e12), (1, 1e6, 0)])
def test_tiny_far_and_flat_boxes_agree_with_exact_arithmetic(scorer, scale, aspect, shift):
    pred, target = boxes.pairs(60, "cxcywhr")
    target[:, 4] = pred[:, 4] + target[:, 4] / aspect
    for side in (pred, target):
        along, across, turn = side[:, 0] * aspect, side[:, 1], np.exp(-1j * np.radians(pred[:, 4]))
        centre = (along + 1j * across) * turn
        side[:, :3] = np.column_stack([centre.real, centre.imag, side[:, 2] * aspect])
        side[:, :4] = side[:, :4] * scale + [shift, -shift, 0, 0]
    overlap = np.array([exact.rotated_overlap(*pair) for pair in zip(pred, target, strict=True)])
    assert (overlap > 0).sum() > 10
    scores = scorer.score(pred, target, format="cxcywhr", metrics=METRICS).scores
    smaller = np.minimum(pred[:, 2] * pred[:, 3], target[:, 2] * target[:, 3])
    np.testing.assert_allclose(scores["ios"], overlap / smaller, 0, 1e-9)
    probiou = [exact.probiou(*pair) for pair in zip(pred, target, strict=True)]
    np.testing.assert_allclose(scores["probiou"], probiou, 0, 1e-7)


@pytest.mark.parametrize("turn", [0, 180, -360, 3.6e14])
def test_a_box_scores_exactly_one_against_itself(scorer, turn):
    pred = boxes.everyday(100, "cxcywhr").round() * [1e9, 1e9, 1e-9, 1, 1]
    result = scorer.score(pred, np.add(pred, [0, 0, 0, 0, turn]), format="cxcywhr", metrics=METRICS)
    assert (result.values == 1).all()


def test_boxes_apart_score_exactly_zero(scorer):
    pred, target = boxes.pairs(2000, "cxcywhr")
    apart = [polygon(*a).distance(polygon(*b)) > 1e-6 for a, b in zip(pred, target, strict=True)]
    result = scorer.score(pred[apart], target[apart], format="cxcywhr", losses=["log_iou"])
    assert len(result) > 300
    assert (result.scores["iou"] == 0).all()
    assert np.isposinf(result.losses["log_iou"]).all()


def test_a_speck_inside_a_giant(scorer):
    speck, giant = [3e8, -2e8, 1e-6, 2e-6, 17], [0, 0, 1e9, 2e9, -31]
    scores = scorer.score(speck, giant, format="cxcywhr", metrics=["ioa"]).scores
    assert scores["ioa"][0] == pytest.approx(1, abs=1e-12)


def test_angles_turn_counter_clockwise_on_screen(scorer):
    up_and_right = [3, -3, 1, 1, 0]
    bars = [[0, 0, 20, 2, 45], [0, 0, 20, 2, -45]]
    scores = scorer.score(up_and_right, bars, format="cxcywhr", metrics=["ioa"]).scores
    assert list(scores["ioa"]) == pytest.approx([1, 0])


def test_only_metrics_with_a_rotated_form(scorer):
    box = [0, 0, 2, 1, 30]
    assert list(scorer.score(box, box, format="cxcywhr").scores) == ["iou"]
    with pytest.raises(InvalidRequestError, match="giou has no agreed form for rotated boxes"):
        scorer.score(box, box, format="cxcywhr", losses=["giou"])
