"""One suite for every kind of client."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import torch

import boxscore
from boxscore import DeadlineExceededError, InvalidBoxError, InvalidRequestError, TooLargeError
from boxscore.core import limits
from boxscore.sdk import read_ahead, sparse, tiling
from tests import boxes

PRED, TARGET = [0, 0, 8, 6], [0, 0, 16, 12]


def plain_iou(pred, target):
    low, high = (
        np.maximum(pred[..., :2], target[..., :2]),
        np.minimum(pred[..., 2:], target[..., 2:]),
    )
    overlap = (high - low).clip(0).prod(-1)
    areas = [(side[..., 2:] - side[..., :2]).prod(-1) for side in (pred, target)]
    return overlap / (areas[0] + areas[1] - overlap)


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(tiling, "REMOTE_BYTES", 1 << 14)
    for module in (sparse, tiling):
        monkeypatch.setattr(module, "TILE_SIDE", 16)
        monkeypatch.setattr(module, "MAX_TILE_SIDE", 100)
    monkeypatch.setattr(sparse, "TOP_K_PAIRS", 3000)
    monkeypatch.setattr(limits, "MATRIX_VALUES", 3000)
    monkeypatch.setattr(limits, "REQUEST_PAIRS", 400)


def test_scores_losses_and_grades(client):
    result = client.score([PRED], [TARGET], format="xyxy", losses=["diou", "log_iou"])
    assert {name: values[0] for name, values in result.scores.items()} == {
        "iou": 0.25,
        "giou": 0.25,
        "diou": 0.1875,
        "ciou": 0.1875,
    }
    assert result.losses["diou"][0] == 0.8125
    assert result.losses["log_iou"][0] == pytest.approx(np.log(4))
    assert (list(result.grades), list(result.invalid), result.gradients) == (["poor"], [], {})
    assert result.values.flags.writeable


def test_metrics_may_be_none_at_all_or_repeat(client):
    assert client.score(PRED, TARGET, format="xyxy", metrics=[]).scores == {}
    assert list(client.score(PRED, TARGET, format="xyxy", metrics=["ios"] * 2).scores) == ["ios"]


@pytest.mark.parametrize(
    ("convert", "dtype"),
    [
        (list, np.float64),
        (lambda box: [tuple(box)], np.float64),
        (np.float32, np.float32),
        (np.float16, np.float64),
        (np.uint8, np.float64),
        (lambda box: np.array(box, ">f4"), np.float32),
        (lambda box: np.array([box, box], order="F"), np.float64),
        (lambda box: np.repeat([box], 2, axis=1)[:, ::2], np.float64),
        (lambda box: np.array(box, object), np.float64),
        (lambda box: torch.tensor([box], dtype=torch.float32, requires_grad=True), np.float32),
        (lambda box: torch.tensor(box, dtype=torch.bfloat16), np.float64),
        (torch.tensor, np.float64),
    ],
)
def test_anything_array_like(client, convert, dtype):
    iou = client.score(convert(PRED), convert(TARGET), format="xyxy").scores["iou"]
    assert (iou[0], iou.dtype) == (0.25, dtype)


def test_empty_input(client):
    for target in ([], TARGET):
        result = client.score([], target, format="xyxy", losses=["iou"], gradients=True)
        assert result.scores["iou"].shape == (0,)
        assert result.gradients["iou"].shape == (0, 4)


@pytest.mark.parametrize("count", [7, 300_001, 1_100_000])
def test_any_size_and_one_box_against_many(client, count):
    pred, target = boxes.pairs(count)
    for sides in ((pred, target), (pred[0], target), (pred, target[:1])):
        iou = client.score(*sides, format="xyxy", metrics=["iou"]).scores["iou"]
        assert np.abs(iou - plain_iou(*sides)).max() < 1e-12


def test_split_gradients_keep_their_places(client, small_pieces):
    pred, target = boxes.pairs(5000)
    options = {"format": "xyxy", "losses": ["giou", "nwd"], "gradients": True}
    whole, end = (
        client.score(pred, target, **options),
        client.score(pred[-3:], target[-3:], **options),
    )
    np.testing.assert_allclose(whole.gradient_values[:, -3:], end.gradient_values, atol=1e-15)


def test_progress_counts_up_to_the_total(client, small_pieces):
    steps = []
    client.score(*boxes.pairs(1000), format="xyxy", progress=lambda *step: steps.append(step))
    assert len(steps) > 1
    assert steps == sorted(steps)
    assert steps[-1] == (1000, 1000)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ([5, 0, 1, 9], "negative width as xyxy"),
        ([0, 5, 9, 1], "negative height as xyxy"),
        ([0, np.nan, 1, 1], "NaN or infinite"),
        ([0, 0, np.inf, 1], "NaN or infinite"),
        ([-2e15, 0, 1, 1], "beyond ±1e\\+15"),
    ],
)
def test_an_invalid_box_is_named_with_its_cause(client, box, cause):
    with pytest.raises(InvalidBoxError, match=rf"target\[1\] has .*{cause}") as caught:
        client.score(PRED, [TARGET, box], format="xyxy")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.side, copy.index) == ("target", 1)
    pickle.dumps(caught.value.__context__)  # Dask pickles this too.


@pytest.mark.parametrize(
    "box", [[0.00019982811014698237, 0, -0.999800171889853, 9], [1, 0, -1e-30, 9]]
)
def test_an_inclusive_side_that_is_barely_negative_is_called_so(client, box):
    with pytest.raises(InvalidBoxError, match="negative width"):
        client.score([box], [TARGET], format="xyxy_inclusive")


def test_the_first_invalid_box_has_the_callers_index(client, small_pieces):
    pred, target = boxes.pairs(5000)
    pred[[4321, 4900], 2] = target[4500, 1] = np.nan
    with pytest.raises(InvalidBoxError, match=r"pred\[4321\]"):
        client.score(pred, target, format="xyxy")
    with pytest.raises(InvalidBoxError, match=r"target\[4500\]"):
        client.score_matrix(pred[:50], target, format="xyxy")
    result = client.score(pred, target, format="xyxy", losses=["ciou"], on_invalid="nan")
    assert list(result.invalid) == [4321, 4500, 4900]
    assert (np.isnan(result.values) == (result.grades == "invalid")).all()


def test_a_masked_box_is_invalid(client):
    with pytest.raises(InvalidBoxError):
        client.score(np.ma.masked_equal([PRED], 8), TARGET, format="xyxy")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "XYXY"}, "format is 'XYXY'; use one of xyxy, xywh"),
        ({"metrics": ["log_iou"]}, "metric is 'log_iou'; use one of iou, giou"),
        ({"gradients": True}, "gradients are of losses"),
        ({"on_invalid": "skip"}, "use one of raise, nan"),
        ({"nwd_scale": 0}, "nwd_scale is 0"),
        ({"nwd_scale": 10**400}, "nwd_scale is 1000"),
        ({"good_from": 0.95}, "at most excellent_from"),
        ({"timeout": float("nan")}, "timeout is nan"),
        ({"pred": [PRED] * 2, "target": [TARGET] * 3}, "pred has 2 boxes and target has 3"),
        ({"pred": [[1, 2, 3]]}, r"pred has the shape \(1, 3\)"),
        ({"pred": [PRED, [1, 2, 3]]}, r"pred\[1\] has 3 numbers"),
        ({"target": ["0", "0", "1", "1"]}, "boxes are numbers"),
        ({"target": None}, "target has the shape"),
    ],
)
def test_bad_arguments_are_explained(client, change, message):
    with pytest.raises(InvalidRequestError, match=message):
        client.score(**{"pred": PRED, "target": TARGET, "format": "xyxy"} | change)


@pytest.mark.parametrize("count", [1, 100_000])
def test_a_deadline(client, count):
    with pytest.raises(DeadlineExceededError, match="give a longer timeout"):
        client.score(*boxes.pairs(count), format="xyxy", timeout=0)


def crowded_image(shift):
    """A row of boxes of which each overlaps a hundred others, which takes seconds to match."""
    left = np.arange(limits.IMAGE_BOXES) / 10 + shift
    row = np.column_stack([left, 0 * left, left + 15, 0 * left + 10])
    return boxscore.AnnotationSet.from_arrays(["a.jpg"] * len(row), None, row, format="xyxy")


@pytest.mark.slow
def test_a_deadline_stops_the_matching_of_one_crowded_image(client):
    with pytest.raises(DeadlineExceededError):
        client.compare(crowded_image(0), crowded_image(2), timeout=0.5)
    one_box = boxscore.AnnotationSet.from_arrays(["a.jpg"], None, [PRED], format="xyxy")
    assert client.compare(one_box, one_box).tp == 1


@pytest.mark.parametrize("method", ["compare", "check", "score_sparse"])
def test_the_embedded_clients_own_timeout_stops_a_long_search(method):
    # Thin boxes that cross at one point: no index can rule a pair out, and few pairs overlap.
    needles = np.tile([0, 0, 1000, 0.001, 0], (16_000, 1))
    needles[:, 4] = np.linspace(0, 180, len(needles), endpoint=False)
    image = boxscore.AnnotationSet.from_arrays([1] * len(needles), None, needles, format="cxcywhr")
    client = boxscore.Client.local(timeout=0.02)
    call = {
        "compare": lambda: client.compare(image, image),
        "check": lambda: client.check(image),
        "score_sparse": lambda: client.score_sparse(needles, needles, format="cxcywhr", top_k=1),
    }[method]
    with pytest.raises(DeadlineExceededError):
        call()


def test_a_stream_keeps_order_even_if_its_source_reuses_buffers(client):
    sizes = [3, 0, 70_000, 1, 5000, *[8] * 300]
    buffers = np.empty((2, max(sizes), 4))

    def chunks():
        for seed, size in enumerate(sizes):
            buffers[:, :size] = boxes.pairs(size, seed=seed)
            yield buffers[:, :size]

    results = list(client.score_stream(chunks(), format="xyxy", metrics=["iou"]))
    assert list(map(len, results)) == sizes
    for seed, result in enumerate(results):
        expected = plain_iou(*boxes.pairs(len(result), seed=seed))
        np.testing.assert_allclose(result.scores["iou"], expected, atol=1e-12)


def test_a_stream_reads_only_a_little_ahead(client):
    numbers, pair = itertools.count(), boxes.pairs(read_ahead.MAX_PAIRS // 4)
    results = client.score_stream((pair for _ in numbers), format="xyxy")
    assert len(list(itertools.islice(results, 10))) == 10
    results.close()
    assert next(numbers) <= 14


@pytest.mark.parametrize(
    ("bad", "message"),
    [(([PRED, [9, 9, 1, 1]], TARGET), r"pred\[1\].*in chunk 2"), ([PRED] * 3, "chunk 2")],
)
def test_a_stream_yields_what_came_before_a_bad_chunk(client, bad, message):
    results = client.score_stream([(PRED, TARGET), (PRED, TARGET), bad], format="xyxy")
    assert len(list(itertools.islice(results, 2))) == 2
    with pytest.raises(InvalidRequestError, match=message):
        next(results)


def test_a_matrix_in_tiles(client, small_pieces):
    pred, target = boxes.everyday(210), boxes.everyday(330, seed=1)
    expected = plain_iou(pred[:, None], target[None])
    np.testing.assert_allclose(client.score_matrix(pred, target, format="xyxy"), expected, 0, 1e-12)

    rows, columns, scores = client.score_sparse(pred, target, format="xyxy", threshold=0.3)
    assert np.array_equal((rows, columns), (expected >= 0.3).nonzero())
    np.testing.assert_allclose(scores, expected[rows, columns])

    best = client.score_sparse(pred, target, format="xyxy", top_k=3)
    assert (best.columns.reshape(-1, 3) == np.argsort(-expected, kind="stable")[:, :3]).all()


def test_a_huge_dense_matrix_is_refused_with_advice(client):
    many = boxes.everyday(100_000)
    with pytest.raises(TooLargeError, match=r"10,000,000,000 cells.*score_sparse"):
        client.score_matrix(many, many, format="xyxy")


def test_a_sparse_result_is_bounded_too(client, monkeypatch):
    monkeypatch.setattr(limits, "CALL_SPARSE_ENTRIES", 99)
    with pytest.raises(TooLargeError, match="raise threshold"):
        client.score_sparse(*boxes.pairs(10), format="xyxy", threshold=0)
    with pytest.raises(InvalidRequestError, match="give threshold, top_k or both"):
        client.score_sparse(*boxes.pairs(10), format="xyxy")


def test_the_dense_form_refuses_the_sparse_forms_options(client):
    with pytest.raises(InvalidRequestError, match="options of score_sparse"):
        client.score_matrix(PRED, TARGET, format="xyxy", threshold=0.5)


def test_info(client):
    info = client.info()
    assert (info.version, info.device) == (boxscore.__version__, "cpu")
    assert info.limits["request_pairs"] == limits.REQUEST_PAIRS


@pytest.mark.parametrize(
    "pred",
    [
        [[0, 0, 1, 1], [0, None, 1, 1]],
        [[0, 0, 1, 1], [0, pd.NA, 1, 1]],
        [[0, 0, 1, 1], None],
        [np.array([0, 0, 1, 1]), pd.NA],
        pd.DataFrame([[0, 0, 1, 1], [0, None, 1, 1]], dtype="Int64"),
        pd.Series([[0, 0, 1, 1], None]),
    ],
)
def test_a_null_makes_its_box_invalid(local, pred):
    assert list(local.score(pred, [0, 0, 1, 1], format="xyxy", on_invalid="nan").invalid) == [1]
    with pytest.raises(InvalidBoxError, match=r"pred\[1\] has a coordinate that is NaN"):
        local.score(pred, [0, 0, 1, 1], format="xyxy")
