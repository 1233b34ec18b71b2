import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from boxscore.core.vocabulary import LOSSES, METRICS
from tests import boxes

LOWEST = {"giou": -1, "diou": -1, "ciou": -1.5, "eiou": -3, "siou": -1.03}

anywhere, any_length = st.floats(-1e15, 1e15), st.floats(0, 1e15)
any_box = st.tuples(anywhere, anywhere, any_length, any_length)
# Sixteenths, so that shifting and scaling them is exact.
grid_box = st.tuples(*[st.integers(0, 400).map(lambda n: n / 16)] * 4)


def pairs_of(box):
    return st.lists(st.tuples(box, box), min_size=1, max_size=8).map(
        lambda pairs: np.array(pairs).transpose(1, 0, 2)
    )


def scores(scorer, pred, target, format="xywh", **options):
    return scorer.score(pred, target, format=format, metrics=METRICS, **options).scores


def assert_same(first, second, metrics=METRICS):
    for metric in metrics:
        np.testing.assert_allclose(first[metric], second[metric], 0, 1e-7, err_msg=metric)


@given(pairs_of(any_box | grid_box))
def test_ranges(scorer, pairs):
    got = scores(scorer, *pairs)
    for metric, values in got.items():
        assert ((values >= LOWEST.get(metric, 0) - 1e-12) & (values <= 1)).all(), metric
    for lower, upper in map(
        str.split, ("giou iou", "diou iou", "ciou diou", "eiou diou", "iou ioa", "ioa ios")
    ):
        assert (got[lower] <= got[upper] + 1e-12).all()


@given(pairs_of(any_box | grid_box))
def test_symmetry(scorer, pairs):
    symmetric = set(METRICS) - {"ioa"}
    assert_same(scores(scorer, *pairs), scores(scorer, *pairs[::-1]), symmetric)


@given(pairs_of(grid_box), st.integers(-45, 40))
def test_scale_invariance(scorer, pairs, power):
    scale = 3 * 2.0**power
    scaled = scores(scorer, *pairs * scale, nwd_scale=12.8 * scale)
    assert_same(scores(scorer, *pairs), scaled)


@given(pairs_of(grid_box), st.integers(-(2**47), 2**47), st.integers(-(2**47), 2**47))
def test_shift_invariance(scorer, pairs, x, y):
    assert_same(scores(scorer, *pairs), scores(scorer, *pairs + np.array([x, y, 0, 0])))


@given(pairs_of(grid_box), st.sampled_from(["xyxy", "cxcywh"]))
def test_formats_agree(scorer, pairs, format):
    converted = (boxes.from_xywh(side, format) for side in pairs)
    assert_same(scores(scorer, *pairs), scores(scorer, *converted, format))


@settings(max_examples=40)
@given(pairs_of(any_box | grid_box), st.sampled_from([np.float32, np.float64]))
def test_gradients_are_finite(scorer, pairs, dtype):
    result = scorer.score(*pairs.astype(dtype), format="xywh", losses=LOSSES, gradients=True)
    assert np.isfinite(result.gradient_values).all()
